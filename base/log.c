#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

void log_to(struct logger logger, const char *format, ...)
{
    unsigned char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf((char *)line, sizeof line, format, arguments);
    va_end(arguments);
    for (unsigned char *at = line; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) /* the C1 controls in UTF-8 */
            at[0] = at[1] = '?';
        else if (*at < ' ' || *at == 0x7f)
            *at = '?';
    }
    if (logger.write)
        logger.write(logger.context, (const char *)line);
    else
        fprintf(stderr, "tilecast: %s\n", line);
}
