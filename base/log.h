#pragma once

/* Where the lines of a server or a source go. A zeroed struct stands for standard error. */
struct logger {
    void (*write)(void *context, const char *line); /* from any thread; the line has no newline */
    void *context;
};

/* Logs one line, from any thread. Control characters become '?', so that outside text can neither
 * forge a line nor drive the terminal. */
void log_to(struct logger logger, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* To standard error. It is for the commands, and not for code that a server runs. */
#define log_line(...) log_to((struct logger){0}, __VA_ARGS__)

/* Until this, no progress is shown: standard error may be that of a host program. */
void progress_enable(void);

/* A line on standard error that is redrawn in place, if that is a terminal. Call it as often as you
 * like, from the main thread: it draws a few times a second. A log line erases it. */
void progress_show(const char *format, ...) __attribute__((format(printf, 1, 2)));

void progress_erase(void);
