/* nvCOMP's batched coders, as contenders. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct peer;

struct peer_coder {
    const char *name;
    void (*measure)(struct peer *peer);
    void (*compress)(struct peer *peer, int item);
};

/* It ends with one that has no name. */
extern const struct peer_coder peer_coders[];

/* For `count` pictures of `size` bytes, one after the other. */
struct peer *peer_new(const struct peer_coder *coder, uint8_t *pictures_dev, size_t size, int count,
                      size_t chunk_bytes);

/* Compresses a picture, and copies as many bytes as that gave to the host. It is charged neither
 * for joining its chunks nor for finding their total. */
void peer_code(void *peer, int item);

/* Frees it, and returns the bytes of a picture. */
size_t peer_finish(struct peer *peer);
