#include "server/settings/help.h"

#include <string.h>

#define PAGE_COLUMNS 80
#define LEFT_COLUMNS 26

struct option_words help_describe(const struct option_spec *option, bool name_commands)
{
    struct option_words words = {0};
    char short_form[] = {'-', option->letter, ',', ' ', '\0'};
    snprintf(words.usage, sizeof words.usage, "%s--%s%s%s", option->letter ? short_form : "",
             option->name, option->argument ? " " : "", option->argument ? option->argument : "");

    char *text = words.description;
    size_t capacity = sizeof words.description;
    for (enum command command = 0; command < COMMAND_COUNT; command++) {
        if (name_commands && !option_is_for(option, COMMAND_SERVE) &&
            option_is_for(option, command))
            text_append(text, capacity, "%s%s", *text ? ", " : "", command_specs[command].name);
    }
    text_append(text, capacity, "%s%s%s", *text ? ": " : "", option->help,
                option_is_list(option) ? " May be repeated." : "");
    for (int i = 0; option->choices && option->choices[i]; i++)
        text_append(text, capacity, "%s%s%s", i ? ", " : " One of ", option->choices[i],
                    option->choices[i + 1] ? "" : ".");
    if (option->run_default_text)
        text_append(text, capacity, " Default: %s; for run, %s.", option->default_text,
                    option->run_default_text);
    else if (option->default_text)
        text_append(text, capacity, " Default: %s.", option->default_text);
    return words;
}

/* Carries on from `column`, and ends the line. */
static void print_wrapped(FILE *out, const char *text, int column, int indent)
{
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length >= PAGE_COLUMNS)
            column = fprintf(out, "\n%*s", indent, "") - 1;
        column += fprintf(out, "%s%.*s", column > indent ? " " : "", length, text);
        text += length + (text[length] == ' ');
    }
    fputc('\n', out);
}

static void print_entry(FILE *out, const char *term, const char *text)
{
    int column = fprintf(out, "  %s", term);
    if (column + 2 > LEFT_COLUMNS) {
        fputc('\n', out);
        column = 0;
    }
    fprintf(out, "%*s", LEFT_COLUMNS - column, "");
    print_wrapped(out, text, LEFT_COLUMNS, LEFT_COLUMNS);
}

/* `command` is NULL for all of them. */
static void print_options(FILE *out, const enum command *command)
{
    const char *heading = NULL;
    for (const struct option_spec *option = option_specs; option->name; option++) {
        if (option->section)
            heading = option->section;
        if (command && !option_is_for(option, *command))
            continue;
        if (heading)
            fprintf(out, "\n%s:\n", heading);
        heading = NULL;
        struct option_words words = help_describe(option, !command);
        print_entry(out, words.usage, words.description);
    }
}

void help_print_all(FILE *out)
{
    fputs("Usage: tilecast [COMMAND] [OPTION...]\n\n"
          "A Linux screen as a URL: exact snapshots, a lossless stream and a viewer.\n\n"
          "Commands:\n",
          out);
    for (enum command command = 0; command < COMMAND_COUNT; command++) {
        const struct command_spec *spec = &command_specs[command];
        char term[64];
        snprintf(term, sizeof term, "%s %s", spec->name, spec->arguments);
        print_entry(out, term, spec->summary);
    }
    print_options(out, NULL);
    fputc('\n', out);
    print_wrapped(out,
                  "A switch is written --gray or --gray=0. Each option of serve can also be a "
                  "variable, such as TILECAST_MAX_CLIENTS=50, or a key in the --config file, such "
                  "as {\"max-clients\": 50}. A flag beats a variable, which beats the file.",
                  0, 0);
}

void help_print_command(FILE *out, enum command command)
{
    const struct command_spec *spec = &command_specs[command];
    fprintf(out, "Usage: tilecast %s [OPTION...]%s%s\n\n", spec->name, *spec->arguments ? " " : "",
            spec->arguments);
    print_wrapped(out, spec->summary, 0, 0);
    print_options(out, &command);
}
