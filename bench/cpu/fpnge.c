#include "bench/cpu/fpnge.h"

#include <libyuv.h>
#include <stdlib.h>

/* It is there only with FPNGE. */
__attribute__((weak)) size_t fpnge_code(const uint8_t *rgb, int width, int height, int level,
                                        uint8_t *out);

static uint8_t *rgb_of(const struct fpnge_peer *peer, int item)
{
    return peer->rgb + (peer->album->pictures[item].data - peer->album->memory);
}

bool fpnge_peer_open(struct fpnge_peer *peer, const struct album *album, int level)
{
    if (!fpnge_code)
        return false;
    *peer = (struct fpnge_peer){album, level, allocate(album->bytes), allocate(2 * album->bytes)};
    for (int i = 0; i < album->count; i++) {
        const struct pixels *picture = &album->pictures[i];
        ARGBToRAW(picture->data, (int)picture->pitch_bytes, rgb_of(peer, i), 3 * picture->width,
                  picture->width, picture->height);
        size_t size =
            fpnge_code(rgb_of(peer, i), picture->width, picture->height, level, peer->out);
        insist_png_shows(peer->out, size, picture);
        peer->bytes += size;
    }
    return true;
}

void fpnge_peer_code(void *context, int item)
{
    const struct fpnge_peer *peer = context;
    const struct pixels *picture = &peer->album->pictures[item];
    fpnge_code(rgb_of(peer, item), picture->width, picture->height, peer->level, peer->out);
}

void fpnge_peer_close(struct fpnge_peer *peer)
{
    free(peer->rgb);
    free(peer->out);
}
