/* The first line of a YUV4MPEG2 file. */
#pragma once

#include "base/pixels.h"

#define Y4M_MAGIC "YUV4MPEG2"

struct y4m_header {
    int width, height;
    double fps;      /* 0 if it does not say */
    int plane_count; /* 1 for mono, 3, or 4 with alpha */
    int chroma_shift_x, chroma_shift_y;
    bool full_range;
};

/* `tags` is what follows the magic, and gets cut up. */
int y4m_header_parse(char *tags, struct y4m_header *out, struct error *err);

size_t y4m_frame_bytes(const struct y4m_header *header);
struct yuv_planes y4m_frame_planes(const struct y4m_header *header, const uint8_t *frame);
