#pragma once

/* Prints one line on stderr, from any thread. Control characters become '?', so that outside text
 * can neither forge a line nor drive the terminal. The library never calls it. */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
