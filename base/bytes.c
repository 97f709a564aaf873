#include "base/bytes.h"

#include <stdlib.h>
#include <string.h>

int bytes_reserve(struct bytes *bytes, size_t extra, struct error *err)
{
    if (extra <= bytes->capacity - bytes->size)
        return 0;
    size_t capacity = bytes->size + extra;
    if (capacity < bytes->capacity * 2)
        capacity = bytes->capacity * 2;
    uint8_t *data = realloc(bytes->data, capacity);
    if (!data)
        return error_no_memory(err);
    bytes->data = data;
    bytes->capacity = capacity;
    return 0;
}

int bytes_append(struct bytes *bytes, const void *data, size_t size, struct error *err)
{
    int status = bytes_reserve(bytes, size, err);
    if (status < 0 || size == 0)
        return status;
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
    return 0;
}

void bytes_free(struct bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct bytes){0};
}
