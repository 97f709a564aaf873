/* A line on standard error that is redrawn in place. It shows only on a terminal. */
#pragma once

/* Call it as often as there is news: it draws a few times a second. */
void progress_show(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Makes room for a message. */
void progress_erase(void);
