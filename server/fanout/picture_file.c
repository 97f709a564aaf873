#include "server/fanout/picture_file.h"

#include <stdlib.h>

struct picture_file *picture_file_new(enum file_format format, struct account *account)
{
    struct picture_file *file = malloc(sizeof *file);
    if (file)
        *file = (struct picture_file){.references = 1, .format = format, .account = account};
    return file;
}

void picture_file_finish(struct picture_file *file, int status)
{
    file->account->bytes += file->bytes.size;
    file->status = status;
    file->done = true;
}

struct picture_file *picture_file_ref(struct picture_file *file)
{
    file->references++;
    return file;
}

void picture_file_unref(struct picture_file **file)
{
    if (*file && --(*file)->references == 0) {
        (*file)->account->bytes -= (*file)->bytes.size;
        bytes_free(&(*file)->bytes);
        free(*file);
    }
    *file = NULL;
}
