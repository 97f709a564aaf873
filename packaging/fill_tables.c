/* Copies a page of the manual or a Python file from standard input to standard output. Between a
 * comment "generated: WHAT" and the next "end generated", it writes what the tables of parameters,
 * actions and tools say. `make generate` runs it. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "server/api/targets.h"
#include "server/api/text.h"
#include "server/mcp/tools.h"

#define PYTHON_COLUMNS 100
#define UNSTATED_LIMIT 1000000 /* from here on, a limit is of no interest to a reader */

static const struct {
    const char *name;
    unsigned group;
} group_names[] = {
    {"view", PARAMS_VIEW},
    {"rate", PARAMS_RATE},
    {"after", PARAMS_AFTER},
    {"wait", PARAMS_WAIT},
    {"react", PARAMS_REACT},
    {"png", PARAMS_PNG},
    {"jpeg", PARAMS_JPEG},
    {"changes", PARAMS_CHANGES},
    {"diff", PARAMS_DIFF | PARAMS_UNTIL_MATCH},
    {"score", PARAMS_SCORE},
    {"find", PARAMS_UNTIL_FOUND | PARAMS_FIND},
    {"elements", PARAMS_ELEMENTS},
    {"diff_image", PARAMS_DIFF_IMAGE},
    {"colours", PARAMS_COLOURS},
    {"stream", PARAMS_STREAM},
    {"mjpeg", PARAMS_MJPEG},
    {"replay", PARAMS_REPLAY},
    {"input", PARAMS_INPUT},
    {"clipboard", PARAMS_CLIPBOARD},
};

static struct phrase join_choices(const struct field *field, const char *joint)
{
    struct phrase joined = {""};
    for (int i = 0; field->choices[i]; i++)
        text_append(joined.text, sizeof joined.text, "%s%s", i ? joint : "", field->choices[i]);
    return joined;
}

/* The last cell of a row. */
static void print_meaning(const struct field *field)
{
    printf(" %s", field->description);
    bool has_limit = field->highest && field->highest < UNSTATED_LIMIT;
    if (field->type == FIELD_INT && has_limit)
        printf(" From %d to %d.", field->lowest, field->highest);
    else if (field->type == FIELD_INT && field->lowest > 1)
        printf(" At least %d.", field->lowest);
    else if (field->type == FIELD_POSITIVE && has_limit)
        printf(" Above 0 and at most %d.", field->highest);
    puts(" |");
}

static void print_parameters(unsigned groups)
{
    puts("| parameter | default | meaning |\n| --- | --- | --- |");
    for (const struct field *field = parameter_table; field->name; field++) {
        if (!(field->group & groups))
            continue;
        const char *argument = field->type == FIELD_BOOL ? "0\\|1" : "N";
        if (field->argument)
            argument = field->argument;
        printf("| `%s=%s` |", field->name,
               field->choices ? join_choices(field, "\\|").text : argument);
        if (field->default_text)
            printf(" `%s`", field->default_text);
        fputs(" |", stdout);
        print_meaning(field);
    }
}

/* A cell. The list may be NULL. */
static void print_names(const struct field *list)
{
    for (int i = 0; list && list[i].name; i++)
        printf("%s `%s`", i ? "," : "", list[i].name);
    fputs(" |", stdout);
}

static void print_actions(void)
{
    puts("| example | fields | what it does |\n| --- | --- | --- |");
    for (int kind = 0; kind < ACTION_KIND_COUNT; kind++) {
        const struct action_spec *action = &action_table[kind];
        printf("| `{\"do\": \"%s\", %s}` |", action->name, action->example);
        print_names(action->fields);
        printf(" %s |\n", action->description);
    }
}

/* Leaves out those that are in `printed` with the same description, and adds the others. */
static void print_field_rows(const struct field *list, json_t *printed)
{
    for (const struct field *field = list; field->name; field++) {
        if (json_object_get(printed, field->description))
            continue;
        json_object_set_new(printed, field->description, json_true());
        printf("| `%s` |", field->name);
        if (field->choices)
            printf(" One of `%s`.", join_choices(field, "`, `").text);
        print_meaning(field);
    }
}

static void print_action_fields(void)
{
    puts("| field | meaning |\n| --- | --- |");
    json_t *printed = json_object();
    for (int kind = 0; kind < ACTION_KIND_COUNT; kind++)
        print_field_rows(action_table[kind].fields, printed);
    json_decref(printed);
}

static void print_target_fields(void)
{
    puts("| member | meaning |\n| --- | --- |");
    print_field_rows(target_fields, NULL);
}

static void print_tools(void)
{
    puts("| tool | arguments | what it does |\n| --- | --- | --- |");
    for (const struct tool *tool = tool_table; tool->name; tool++) {
        const struct action_spec *action = tool_action_spec(tool);
        printf("| `%s` |", tool->name);
        print_names(action ? action->fields : tool->arguments);
        printf(" %s |\n", action ? action->description : tool->description);
    }
}

static void print_tool_arguments(void)
{
    puts("| argument | meaning |\n| --- | --- |");
    print_field_rows(acting_arguments, NULL);
}

/* The members of a TypedDict. */
static void print_keywords(unsigned groups)
{
    for (const struct field *field = parameter_table; field->name; field++) {
        if (field->group & groups && field->choices)
            printf("    %s: Literal[\"%s\"]\n", field->name, join_choices(field, "\", \"").text);
        else if (field->group & groups)
            printf("    %s: %s\n", field->name, field_python_type(field));
    }
}

/* The choices of an action's field have a type that is named for it, such as Button. */
static struct phrase type_of(const struct field *field)
{
    struct phrase type = {""};
    if (field->choices)
        text_append(type.text, sizeof type.text, "%c%s", toupper(field->name[0]), field->name + 1);
    else
        text_append(type.text, sizeof type.text, "%s", field_python_type(field));
    return type;
}

static void print_choices(void)
{
    json_t *schema = actions_schema(SCHEMA_FOR_PROGRAMS),
           *unprinted = json_object_get(schema, "properties");
    for (int kind = 0; kind < ACTION_KIND_COUNT; kind++) {
        for (const struct field *field = action_table[kind].fields; field->name; field++) {
            if (field->choices && json_object_del(unprinted, field->name) == 0)
                printf("%s = Literal[\"%s\"]\n", type_of(field).text,
                       join_choices(field, "\", \"").text);
        }
    }
    json_decref(schema);
}

/* In Python, "for" is a keyword. */
static const char *argument_of(const struct field *field)
{
    return strcmp(field->name, "for") == 0 ? "for_" : field->name;
}

/* Has `joint` before each argument. */
static void spell_arguments(const struct action_spec *action, const char *joint, char *out,
                            size_t capacity)
{
    out[0] = '\0';
    for (int i = 0; action->fields[i].name; i++) {
        const struct field *field = &action->fields[i];
        const char *quote = field->choices ? "\"" : "";
        if (i == action->positional_count)
            text_append(out, capacity, "%s*", joint);
        text_append(out, capacity, "%s%s: %s", joint, argument_of(field), type_of(field).text);
        if (field->default_text)
            text_append(out, capacity, " = %s%s%s", quote, field->default_text, quote);
        else if (!field->is_required)
            text_append(out, capacity, " | None = None");
    }
}

static void spell_fields(const struct action_spec *action, const char *joint, char *out,
                         size_t capacity)
{
    snprintf(out, capacity, "\"%s\"", action->name);
    for (const struct field *field = action->fields; field->name; field++)
        text_append(out, capacity, "%s%s=%s", joint, argument_of(field), argument_of(field));
}

static void print_body(const struct action_spec *action)
{
    char fields[1024];
    spell_fields(action, ", ", fields, sizeof fields);
    printf("        \"\"\"%s\"\"\"\n", action->description);
    if (strlen("        return self._do()") + strlen(fields) <= PYTHON_COLUMNS) {
        printf("        return self._do(%s)\n\n", fields);
    } else {
        spell_fields(action, ",\n            ", fields, sizeof fields);
        printf("        return self._do(\n            %s,\n        )\n\n", fields);
    }
}

/* Laid out as ruff would leave them. */
static void print_methods(void)
{
    for (int kind = 0; kind < ACTION_KIND_COUNT; kind++) {
        const struct action_spec *action = &action_table[kind];
        char arguments[1024];
        spell_arguments(action, ", ", arguments, sizeof arguments);
        if (strlen("    def (self) -> Outcome:") + strlen(action->name) + strlen(arguments) <=
            PYTHON_COLUMNS) {
            printf("    def %s(self%s) -> Outcome:\n", action->name, arguments);
        } else {
            spell_arguments(action, ",\n        ", arguments, sizeof arguments);
            printf("    def %s(\n        self%s,\n    ) -> Outcome:\n", action->name, arguments);
        }
        print_body(action);
    }
}

#define WORD_ENDS " ->\n"

/* The groups that the rest of a marker names. 0 if one is unknown. */
static unsigned read_groups(char **rest)
{
    unsigned groups = 0;
    for (const char *word; (word = strtok_r(NULL, WORD_ENDS, rest));) {
        size_t i = 0;
        while (i < COUNT_OF(group_names) && strcmp(group_names[i].name, word) != 0)
            i++;
        if (i == COUNT_OF(group_names))
            return 0;
        groups |= group_names[i].group;
    }
    return groups;
}

static bool fill(char *marker)
{
    static const struct {
        const char *name;
        void (*print)(void);
        void (*print_groups)(unsigned groups);
    } kinds[] = {
        {"parameters", .print_groups = print_parameters},
        {"actions", print_actions},
        {"action_fields", print_action_fields},
        {"target_fields", print_target_fields},
        {"tools", print_tools},
        {"tool_arguments", print_tool_arguments},
        {"keywords", .print_groups = print_keywords},
        {"choices", print_choices},
        {"methods", print_methods},
    };
    char *rest;
    const char *name = strtok_r(marker, WORD_ENDS, &rest);
    unsigned groups = read_groups(&rest);
    for (size_t i = 0; name && i < COUNT_OF(kinds); i++) {
        if (strcmp(kinds[i].name, name) != 0)
            continue;
        if (kinds[i].print)
            kinds[i].print();
        else
            kinds[i].print_groups(groups);
        return kinds[i].print || groups;
    }
    return false;
}

int main(void)
{
    char *line = NULL;
    size_t capacity = 0;
    bool is_good = true, is_generated = false;
    while (is_good && getline(&line, &capacity, stdin) >= 0) {
        is_generated &= !strstr(line, " end generated");
        if (is_generated)
            continue;
        fputs(line, stdout);
        char *marker = strstr(line, " generated: ");
        is_generated = marker;
        is_good = !marker || fill(marker + strlen(" generated: "));
    }
    free(line);
    if (is_good && !is_generated)
        return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    fputs("fill_tables: a marker names what there is not, or has no end\n", stderr);
    return EXIT_FAILURE;
}
