#include "server/settings/whole_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "server/api/text.h"

#define CHUNK_BYTES (1 << 16)
#define TEXT_MAX_BYTES (1 << 20)

static int read_all(FILE *file, const char *path, size_t limit, struct bytes *out,
                    struct error *err)
{
    size_t count;
    do {
        int status = bytes_reserve(out, CHUNK_BYTES, err);
        if (status < 0)
            return status;
        count = fread(out->data + out->size, 1, CHUNK_BYTES, file);
        out->size += count;
        if (out->size > limit)
            return error_set(err, FAULT_TOO_LARGE, "%s is larger than %zu MB", path, limit >> 20);
    } while (count == CHUNK_BYTES);
    return ferror(file) ? error_set(err, FAULT_FAILED, "cannot read %s: %s", path, strerror(errno))
                        : 0;
}

int whole_file_read(const char *path, size_t limit, struct bytes *out, struct error *err)
{
    if (strcmp(path, "-") == 0)
        return read_all(stdin, "standard input", limit, out, err);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_set(err, FAULT_FAILED, "cannot read %s: %s", path, strerror(errno));
    int status = read_all(file, path, limit, out, err);
    fclose(file);
    return status;
}

int whole_file_text(const char *path, char **out, struct error *err)
{
    struct bytes contents = {0};
    int status = whole_file_read(path, TEXT_MAX_BYTES, &contents, err);
    struct span text = {contents.size ? (const char *)contents.data : "", contents.size};
    if (status == 0 && memchr(text.start, '\0', text.length))
        status =
            error_set(err, FAULT_FAILED, "%s is not UTF-8 text: save it in that encoding", path);
    span_skip(&text, "\xef\xbb\xbf");
    if (status == 0 && !(*out = strndup(text.start, text.length)))
        status = error_no_memory(err);
    bytes_free(&contents);
    return status;
}
