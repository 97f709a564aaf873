/* Splits a stream of JPEGs, checks each and decodes it. */
#pragma once

#include "base/portable.h"
#include "capture/video/reader.h"
#include "codec/jpeg_guard.h"

#define JPEG_MAX_BYTES ((size_t)1 << 28)

struct byte_span {
    size_t start, end;
};

/* Finds each JPEG in bytes that hold many, with anything between them. It follows the segments'
 * lengths, so an embedded thumbnail is no frame, and it leaves all judgement to the decoder. Start
 * it zeroed. */
struct jpeg_splitter {
    size_t start;  /* no byte before this is needed again */
    size_t at;     /* the bytes before this have been scanned */
    bool inside;   /* a JPEG has begun at `start` */
    bool headless; /* outside one, data has passed: that of a JPEG whose start is lost */
};

/* How many bytes at the end are no picture's data: zeros, or text such as a multipart boundary. */
size_t jpeg_filler_bytes(const uint8_t *data, size_t size);

/* False if it needs more bytes. What it finds may lack its start or its end. */
bool jpeg_splitter_next(struct jpeg_splitter *splitter, const uint8_t *data, size_t size,
                        struct byte_span *out);

/* At the end of input: gives the JPEG that has begun, if there is one. */
bool jpeg_splitter_finish(struct jpeg_splitter *splitter, const uint8_t *data, size_t size,
                          struct byte_span *out);

/* A GPU's decoder shows damaged data without complaint, so this checks the data first, in a
 * fraction of the time of decoding it. Call it right after jpeg_read_header. True for a baseline
 * colour file, of a common subsampling, whose one scan holds exactly its blocks. */
bool jpeg_scan_is_sound(const struct jpeg_decompress_struct *jpeg);

struct jpeg_frame {
    struct yuv_planes yuv;
    struct pixels pixels; /* in its place for a JPEG with no such planes, as an RGB one */
    bool by_gpu;
};

/* Decodes as far as the YUV planes, and leaves their conversion to the engine. The result lies in
 * frames->next. FAULT_CORRUPT for a corrupt one, and FAULT_TOO_LARGE for one too large. */
int jpeg_frame_decode(const uint8_t *data, size_t size, struct frame_pair *frames,
                      struct jpeg_frame *out, struct error *err);
