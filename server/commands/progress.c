#include "server/commands/progress.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

#define REDRAW_US (100 * US_PER_MS)
#define ERASE_TO_END "\033[K"

static int64_t next_draw_us;
static bool showing;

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
    if (showing)
        fputs("\r" ERASE_TO_END, stderr);
    showing = false;
}
