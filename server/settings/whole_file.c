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

static int copy_as_text(const struct bytes *contents, const char *path, char **out,
                        struct error *err)
{
    if (contents->size > 0 && memchr(contents->data, '\0', contents->size))
        return error_set(err, FAULT_FAILED, "%s is not UTF-8 text: save it in that encoding", path);
    struct span text = {contents->size ? (const char *)contents->data : "", contents->size};
    span_skip(&text, "\xef\xbb\xbf");
    *out = strndup(text.start, text.length);
    return *out ? 0 : error_no_memory(err);
}

int whole_file_text(const char *path, char **out, struct error *err)
{
    struct bytes contents = {0};
    int status = whole_file_read(path, TEXT_MAX_BYTES, &contents, err);
    if (status == 0)
        status = copy_as_text(&contents, path, out, err);
    bytes_free(&contents);
    return status;
}
