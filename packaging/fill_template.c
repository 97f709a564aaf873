/* Copies a template from standard input to standard output, and puts the tables of commands and
 * options in place of its markers. */
#include <stdlib.h>
#include <string.h>

#include "server/settings/help.h"

static void print_roff(const char *text)
{
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            putchar('\\');
        putchar(*text);
    }
}

static void print_man_entry(const char *name, const char *arguments, const char *description)
{
    fputs(".TP\n\\fB", stdout);
    print_roff(name);
    fputs("\\fR\\fI", stdout);
    print_roff(arguments);
    fputs("\\fR\n", stdout);
    print_roff(description);
    putchar('\n');
}

static void print_man_commands(void)
{
    for (enum command command = 0; command < COMMAND_COUNT; command++) {
        const struct command_spec *spec = &command_specs[command];
        char arguments[64];
        snprintf(arguments, sizeof arguments, " %s", spec->arguments);
        print_man_entry(spec->name, arguments, spec->summary);
    }
}

static void print_man_options(void)
{
    for (const struct option_spec *option = option_specs; option->name; option++) {
        if (option->section)
            printf(".SS %s\n", option->section);
        struct option_words words = help_describe(option, true);
        print_man_entry(words.usage, "", words.description);
    }
}

static void print_bash_tables(void)
{
    puts("    local -A flags_of=(");
    for (enum command command = 0; command < COMMAND_COUNT; command++) {
        printf("        [%s]='", command_specs[command].name);
        for (const struct option_spec *option = option_specs; option->name; option++) {
            if (option_is_for(option, command))
                printf(" --%s", option->name);
        }
        puts("'");
    }
    puts("    ) values_of=(");
    for (const struct option_spec *option = option_specs; option->name; option++) {
        if (!option->argument)
            continue;
        printf("        [--%s]='%s", option->name,
               strcmp(option->argument, "FILE") == 0 ? "FILE" : "");
        for (int i = 0; option->choices && option->choices[i]; i++)
            printf(" %s", option->choices[i]);
        puts("'");
    }
    puts("    )");
}

int main(void)
{
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        if (strstr(line, "@TITLE@"))
            puts(".TH TILECAST 1 \"\" \"tilecast " TILECAST_VERSION "\"");
        else if (strstr(line, "@COMMANDS@"))
            print_man_commands();
        else if (strstr(line, "@OPTIONS@"))
            print_man_options();
        else if (strstr(line, "@TABLES@"))
            print_bash_tables();
        else
            fputs(line, stdout);
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
