/* A coder's last picture. While little changes it can be packed, and is then unpacked only where it
 * is needed. */
#pragma once

#include "codec/packed_picture.h"

/* Start it zeroed, but for `pixels`. */
struct kept_picture {
    struct pixels pixels;         /* from pixels_allocate_framed */
    struct packed_picture packed; /* what is still good of the last packing */
    struct tile_set absent;       /* from `pixels`; it has no size before the first packing */
    bool is_packed;               /* so that some may be */
};

void kept_picture_free(struct kept_picture *kept);

int kept_picture_pack(struct kept_picture *kept, struct error *err);

/* Makes the pixels good in these tiles, when each is moved by `reach.x, reach.y` and grown by
 * `reach.width, reach.height`. */
void kept_picture_unpack(struct kept_picture *kept, const struct tile_set *tiles,
                         struct rect reach);
/* `pixels` may then lie elsewhere. */
int kept_picture_unpack_all(struct kept_picture *kept, struct error *err);

/* Call it for the unpacked tiles that are written to. */
void kept_picture_note_changes(struct kept_picture *kept, const struct tile_set *changed);
