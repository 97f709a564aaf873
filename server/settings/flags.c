/* Reads the command line. */
#include "server/settings/assignments.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "server/api/values.h"

/* What getopt_long returns besides a letter. */
enum {
    FOUND_LONG_FLAG = 0,
    FOUND_WORD = 1,
    FOUND_NO_VALUE = ':',
    FOUND_UNKNOWN = '?',
};

struct getopt_tables {
    struct option *flags;
    char letters[64];
};

/* The words that are not flags: the command, then its operands, then one too many. */
struct words {
    const char *list[COMMAND_MAX_OPERANDS + 2];
    int count;
    char **program; /* all from the word after run, flags too */
};

static int build_tables(struct getopt_tables *getopt_tables, struct error *err)
{
    size_t count = 0;
    while (option_specs[count].name)
        count++;
    /* "-" keeps the words in their places, and ":" leaves the messages to us. */
    *getopt_tables = (struct getopt_tables){calloc(count + 1, sizeof *getopt_tables->flags), "-:"};
    if (!getopt_tables->flags)
        return error_no_memory(err);
    char *letter = strchr(getopt_tables->letters, '\0');
    for (size_t i = 0; i < count; i++) {
        const struct option_spec *option = &option_specs[i];
        getopt_tables->flags[i].name = option->name;
        getopt_tables->flags[i].has_arg = option->argument ? required_argument : optional_argument;
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && option->argument)
            *letter++ = ':';
    }
    return 0;
}

static int refuse_flag(struct span flag, struct error *err)
{
    const char *nearest = option_nearest(
        (struct span){flag.start + strspn(flag.start, "-"), flag.length - strspn(flag.start, "-")});
    if (nearest)
        return error_set(err, FAULT_INVALID, "unknown option %.*s; did you mean --%s?",
                         (int)flag.length, flag.start, nearest);
    return error_set(err, FAULT_INVALID, "unknown option %.*s; tilecast --help lists them",
                     (int)flag.length, flag.start);
}

/* Among xvfb-run's options alone. */
static const struct option_spec *expand_abbreviation(struct span name)
{
    for (const struct option_spec *option = option_specs; option->name; option++) {
        if (option->of_xvfb_run && strncmp(option->name, name.start, name.length) == 0)
            return option;
    }
    return NULL;
}

/* getopt_long takes any abbreviation. We do not, because any new option could break one. */
static const struct option_spec *identify(int found, struct span flag)
{
    if (found == FOUND_UNKNOWN)
        return NULL;
    if (span_skip(&flag, "--")) {
        const struct option_spec *option = option_find(flag, COMMAND_SERVE);
        return option ? option : expand_abbreviation(flag);
    }
    if (span_skip(&flag, "-") && option_find(flag, COMMAND_SERVE))
        return NULL; /* -output is not -o utput */
    const struct option_spec *option = option_specs;
    while (option->letter != (found == FOUND_NO_VALUE ? optopt : found))
        option++;
    return option;
}

static int add_flag(struct assignments *list, int found, char *typed, struct error *err)
{
    struct span flag = {typed, strcspn(typed, "=")};
    const struct option_spec *option = identify(found, flag);
    if (!option)
        return refuse_flag(flag, err);
    /* As in `--token $UNSET --listen ...`, where the next flag would pass for the value. */
    bool took_next_flag = optarg && !typed[flag.length] && strncmp(optarg, "--", 2) == 0;
    if (found == FOUND_NO_VALUE || took_next_flag)
        return error_set(err, FAULT_INVALID, "%s needs a value: %s %s", typed, typed,
                         option->argument);
    int status = assignments_add(list, option, span_of(optarg ? optarg : ""), 0, err);
    if (optarg && option->kind == OPTION_SECRET)
        memset(optarg, '*', strlen(optarg));
    return status;
}

static void add_word(struct words *words, const char *word)
{
    if (words->count < (int)COUNT_OF(words->list))
        words->list[words->count++] = word;
}

static bool awaits_program(const struct words *words)
{
    return words->count == 1 &&
           span_is(span_trimmed(words->list[0]), command_specs[COMMAND_RUN].name);
}

static int scan(struct assignments *list, struct words *words, int argc, char **argv,
                struct error *err)
{
    struct getopt_tables getopt_tables;
    int status = build_tables(&getopt_tables, err);
    optind = 0;
    while (status == 0) {
        char *typed = argv[max_int(optind, 1)];
        int found = getopt_long(argc, argv, getopt_tables.letters, getopt_tables.flags, NULL);
        if (found == -1)
            break;
        if (found == FOUND_WORD && awaits_program(words)) {
            optind--;
            break;
        }
        if (found == FOUND_WORD)
            add_word(words, typed);
        else
            status = add_flag(list, found, typed, err);
    }
    for (int i = optind; status == 0 && i < argc && !words->program; i++) { /* after -- */
        if (awaits_program(words))
            words->program = &argv[i];
        else
            add_word(words, argv[i]);
    }
    free(getopt_tables.flags);
    return status;
}

static int refuse_word(const char *word, const char *problem, const char *advice, struct error *err)
{
    bool unused;
    if (*word && value_bool("", word, &unused, err) > 0)
        return error_set(err, FAULT_INVALID,
                         "%s \"%s\"; a switch takes its value with =, as in --gray=%s", problem,
                         word, word);
    return error_set(err, FAULT_INVALID, "%s \"%s\"; %s", problem, word, advice);
}

static int take_command(struct invocation *invocation, const char *word, struct error *err)
{
    for (enum command command = 0; command < COMMAND_COUNT; command++) {
        if (span_is(span_trimmed(word), command_specs[command].name)) {
            invocation->command = command;
            invocation->command_given = true;
            return 0;
        }
    }
    return refuse_word(word, "unknown command", "see tilecast --help", err);
}

static int take_operands(struct invocation *invocation, const char *const *operands, int count,
                         struct error *err)
{
    const struct command_spec *command = &command_specs[invocation->command];
    bool writes =
        option_is_for(option_find(span_of("output"), invocation->command), invocation->command);
    if (count > command->operand_count)
        return refuse_word(operands[command->operand_count], "unexpected argument",
                           writes ? "a file to write goes after -o"
                                  : "a file to read is given as in --source stream:FILE",
                           err);
    if (count < command->operand_count)
        return error_set(err, FAULT_INVALID, "a file is missing: tilecast %s %s", command->name,
                         command->arguments);
    for (int i = 0; i < count; i++)
        invocation->operands[i] = operands[i];
    return 0;
}

/* The command may come after its flags, so they are matched to it last. */
static int match_flags(struct assignments *list, enum command command, struct error *err)
{
    for (size_t i = 0; i < list->count; i++) {
        const char *name = list->items[i].option->name;
        const struct option_spec *option = option_find(span_of(name), command);
        if (!option_is_for(option, command))
            return error_set(err, FAULT_INVALID, "%s has no option --%s; see tilecast %s --help",
                             command_specs[command].name, name, command_specs[command].name);
        list->items[i].option = option;
    }
    return 0;
}

int flags_parse(struct invocation *invocation, struct assignments *list, int argc, char **argv,
                struct error *err)
{
    struct words words = {0};
    int status = scan(list, &words, argc, argv, err);
    if (status < 0)
        return status;
    bool help_word = words.count > 0 && strcmp(words.list[0], "help") == 0;
    invocation->wants_help = help_word || assignments_find(list, "help");
    invocation->wants_version = assignments_find(list, "version") != NULL;

    int used = help_word;
    if (used < words.count)
        status = take_command(invocation, words.list[used++], err);
    if (status < 0 || invocation->wants_help || invocation->wants_version)
        return status;
    invocation->program = words.program;
    if (invocation->command == COMMAND_RUN && !words.program)
        return error_set(err, FAULT_INVALID, "a command is missing: tilecast run %s",
                         command_specs[COMMAND_RUN].arguments);
    status = take_operands(invocation, words.list + used, words.count - used, err);
    return status < 0 ? status : match_flags(list, invocation->command, err);
}
