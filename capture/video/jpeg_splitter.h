/* Finds each JPEG in bytes that hold many, with anything between them. It follows the segments'
 * lengths, so an embedded thumbnail is no frame, and it leaves all judgement to the decoder. */
#pragma once

#include "base/portable.h"

#define JPEG_MAX_BYTES ((size_t)1 << 28)

struct byte_span {
    size_t start, end;
};

/* Start it zeroed. */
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
