#include "server/settings/options.h"

#include "base/portable.h"

#define MOST_TYPOS 2

bool option_is_for(const struct option_spec *option, enum command command)
{
    return option->commands >> command & 1;
}

bool option_is_list(const struct option_spec *option)
{
    return option->kind >= OPTION_IGNORED;
}

bool option_is_inherited(const struct option_spec *option, enum command command)
{
    bool of_another_server = option->kind == OPTION_ADDRESS || option->kind == OPTION_SECRET ||
                             (option->protects && option->kind == OPTION_TEXT);
    return option_is_for(option, command) && !option->flag_only &&
           !(command == COMMAND_RUN && of_another_server);
}

const struct option_spec *option_find(struct span name, enum command command)
{
    const struct option_spec *found = NULL;
    for (const struct option_spec *option = option_specs; option->name; option++) {
        if (span_is(name, option->name) && (!found || option_is_for(option, command)))
            found = option;
    }
    return found;
}

const char *option_nearest(struct span name)
{
    if (name.length > TYPO_MAX_LENGTH)
        return NULL;
    /* What other servers call it. */
    if (span_is(name, "port") || span_is(name, "host") || span_is(name, "bind"))
        return "listen";
    const char *nearest = NULL;
    int allowed = min_int(MOST_TYPOS, (int)name.length / 2);
    for (const struct option_spec *option = option_specs; option->name; option++) {
        int typos = span_count_typos(name, span_of(option->name));
        if (typos <= allowed) {
            nearest = option->name;
            allowed = typos - 1;
        }
    }
    return nearest;
}
