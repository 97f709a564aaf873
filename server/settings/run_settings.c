#include "server/settings/run_settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/settings/option_value.h"

#define BLANKS " \t\r\n"

static int set_from_argument(struct settings *settings, const char *name, const char *text,
                             struct error *err)
{
    int status = option_value_set(settings, option_find(span_of(name), COMMAND_RUN), text, err);
    return status < 0 ? error_set(err, status, "--server-args: %s", err->text) : 0;
}

/* Xvfb reads only the numbers of "-screen 0, 1024x768x24+32" or "-screen scrn ...", and such lines
 * are common. */
static bool is_first_screen(char *const *words, size_t count)
{
    return count >= 3 && strcmp(words[0], "-screen") == 0 && strtol(words[1], NULL, 10) == 0;
}

/* The display's number and the size of its screen become settings, which the run must know. */
static int take_xvfb_arguments(struct settings *settings, char **words, size_t count,
                               const struct assignments *flags, struct error *err)
{
    bool are_flags = assignments_find(flags, "server-args");
    int status = 0;
    for (size_t i = 0; i < count && status >= 0; i++) {
        if (is_first_screen(words + i, count - i)) {
            char *size = words[i += 2];
            size[strcspn(size, "+,")] = '\0';
            if (!assignments_find(flags, "size"))
                status = set_from_argument(settings, "size", size, err);
            else if (are_flags)
                status = error_set(err, FAULT_INVALID,
                                   "--size cannot go with -screen 0: give one of them");
        } else if (words[i][0] == ':') {
            words[i][strcspn(words[i], ".")] = '\0';
            status = set_from_argument(settings, "server-num", words[i] + 1, err);
        } else {
            status = text_list_add(&settings->xvfb_arguments, words[i], err);
        }
    }
    return status;
}

/* At blanks, with no quoting, as xvfb-run splits them. */
static int split_server_args(struct settings *settings, const struct assignments *flags,
                             struct error *err)
{
    struct text_list words = {0};
    int status = 0;
    char *rest = settings->server_args;
    for (char *word; status == 0 && (word = strsep(&rest, BLANKS));)
        status = *word ? text_list_add(&words, word, err) : 0;
    if (status == 0)
        status = take_xvfb_arguments(settings, words.items, words.count, flags, err);
    text_list_free(&words);
    return status;
}

static int settle_max_size(struct settings *settings, struct error *err)
{
    struct screen_size size = settings->size, *largest = &settings->max_size;
    if (!largest->width)
        *largest = size;
    largest->depth = size.depth;
    if (largest->width >= size.width && largest->height >= size.height)
        return 0;
    return error_set(err, FAULT_INVALID,
                     "--max-size %dx%d is too small for the screen, which starts at %dx%d",
                     largest->width, largest->height, size.width, size.height);
}

/* The files of xvfb-run's flags are this run's alone: one may be its standard output. */
static bool is_passed_on(const struct option_spec *option)
{
    return (option->flag_only || option_is_inherited(option, COMMAND_RUN)) &&
           strcmp(option->name, "error-file") != 0 && strcmp(option->name, "auth-file") != 0;
}

/* For a command that starts more displays like its own, as the pytest plugin does for workers. */
static int list_flags(struct settings *settings, const struct assignments *flags, struct error *err)
{
    size_t size;
    FILE *list = open_memstream(&settings->run_flags, &size);
    if (!list)
        return error_no_memory(err);
    for (size_t i = 0; i < flags->count; i++) {
        const struct option_spec *option = flags->items[i].option;
        if (!is_passed_on(option))
            continue;
        fprintf(list, "--%s=", option->name);
        for (const char *at = flags->items[i].text; *at; at++)
            fputc(*at == '\n' ? ' ' : *at, list);
        fputc('\n', list);
    }
    if (settings->desktop) /* however it was asked for */
        fputs("--desktop=1\n", list);
    return fclose(list) == 0 ? 0 : error_no_memory(err);
}

int run_settings_prepare(struct settings *settings, const struct assignments *flags,
                         struct error *err)
{
    if (settings->desktop && settings->session_bus == BUS_SHARED)
        return error_set(err, FAULT_INVALID,
                         "--desktop cannot go with --session-bus shared, since a session has only "
                         "one accessibility bus");
    settings->prints_url = assignments_find(flags, "listen");
    int status = split_server_args(settings, flags, err);
    if (status == 0)
        status = settle_max_size(settings, err);
    return status < 0 ? status : list_flags(settings, flags, err);
}
