/* A function that can fail returns a negative errno value and describes the fault here. */
#pragma once

struct error {
    char text[512];
    int cause; /* the code behind a more general one that is returned, or 0 */
};

/* Stores the text, with no cause, and returns `code`. The arguments may include err->text itself.
 */
int error_set(struct error *err, int code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Returns -ENOMEM. */
int error_no_memory(struct error *err);
