#include "base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

#define REDRAW_US (100 * US_PER_MS)
#define ERASE_TO_END "\033[K"

static int64_t next_draw_us = INT64_MAX;
static atomic_bool showing;

void progress_enable(void)
{
    next_draw_us = 0;
}

void progress_show(const char *format, ...)
{
    int64_t now_us = clock_now_us();
    if (now_us < next_draw_us)
        return;
    next_draw_us = now_us + REDRAW_US;
    if (!isatty(STDERR_FILENO))
        return;

    char line[80];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    /* The cursor goes back to the margin, so that results on the same terminal cover the line. */
    fprintf(stderr, "%s" ERASE_TO_END "\r", line);
    showing = true;
}

void progress_erase(void)
{
    if (atomic_exchange(&showing, false))
        fputs("\r" ERASE_TO_END, stderr);
}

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
    if (logger.write) {
        logger.write(logger.context, (const char *)line);
        return;
    }
    progress_erase();
    fprintf(stderr, "tilecast: %s\n", line);
}
