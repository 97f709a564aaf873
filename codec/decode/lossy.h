/* Decodes the lossy pictures of drafts, through libvpx and libjpeg. */
#pragma once

#include "base/pixels.h"
#include "codec/decode/reader.h"

/* A zeroed struct is an empty one, and so is a released one. */
struct lossy_decoder {
    struct pixels picture;     /* the last one */
    struct vpx_codec_ctx *vp8; /* if that was VP8 */
};

void lossy_decoder_release(struct lossy_decoder *decoder);

/* `codec` is an enum draft_codec, or else refused. The data must hold a picture of that size. */
int lossy_decode(struct lossy_decoder *decoder, int codec, struct byte_reader data, int width,
                 int height, struct error *err);

/* A frame of libvpx, to pixels of its size. */
struct vpx_image;
void lossy_convert_vp8(const struct vpx_image *frame, const struct pixels *to);
