/* Where a command writes. An existing file stays as it is until its replacement is whole, and a new
 * one grows under its own name. A path of - is standard output. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* A zeroed struct is a closed one. */
struct output_file {
    const char *name; /* for messages */
    bool is_open;
    int fd;
    char created[PATH_MAX];  /* the file being written; empty for a pipe or a device */
    char replaced[PATH_MAX]; /* the one whose place it will take; or empty */
};

/* Makes the folders that lead to a file. If that fails, opening the file says why. */
void output_make_folder(const char *path);

/* Borrows the path, and makes its folder. */
int output_open(struct output_file *output, const char *path, struct error *err);
int output_write(struct output_file *output, const void *data, size_t size, struct error *err);

/* Both close it. output_finish puts the file in its place, and output_abandon leaves it under the
 * name `created`. */
int output_finish(struct output_file *output, struct error *err);
void output_abandon(struct output_file *output);

/* Finishes it if `status` is 0, or else removes what was written. Returns the outcome. */
int output_conclude(struct output_file *output, int status, struct error *err);

/* Whether output_open could be expected to work. It leaves nothing but the folder. */
int output_check(const char *path, struct error *err);

/* A file with no name that can be read back. It lies in the folder of `path`, as /tmp may be in
 * memory. Borrows the path. */
int output_open_scratch(struct output_file *output, const char *path, struct error *err);

/* Writes all of a file, or none. */
int output_save(const char *path, const void *data, size_t size, struct error *err);

/* The path for a command that may lack -o: that of -o, or else standard output, or else, if that is
 * a terminal, a dated name in `buffer`. */
const char *output_choose_path(const char *given, const char *extension, char buffer[NAME_MAX]);
