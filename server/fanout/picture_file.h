/* A PNG or JPEG file of one picture, made once and shared by all who send it. */
#pragma once

#include "base/bytes.h"
#include "server/resources/budget.h"

enum file_format {
    FILE_PNG,
    FILE_BEST_PNG,
    FILE_JPEG,
    FILE_FORMAT_COUNT,
};

struct picture_file {
    atomic_int references;
    enum file_format format;
    struct account *account;
    atomic_bool done; /* until then, the rest belongs to whoever writes it */
    int status;
    struct error error;
    struct bytes bytes;
};

/* An empty one. NULL if memory runs out. */
struct picture_file *picture_file_new(enum file_format format, struct account *account);

/* Ends the writing, which failed if `status` is below 0. From any thread. */
void picture_file_finish(struct picture_file *file, int status);

struct picture_file *picture_file_ref(struct picture_file *file);
/* From any thread. Clears the pointer; NULL is fine. */
void picture_file_unref(struct picture_file **file);
