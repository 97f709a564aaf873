/* Runs the C decoder over some bytes, and tells what came of it. */
#pragma once

#include "base/bytes.h"
#include "tests/unit/samples.h"

struct outcome {
    int status;
    bool cut;
    uint64_t cut_joins;
    char pictures[1024]; /* as in an .expect file */
};

struct outcome outcome_of(const uint8_t *data, size_t size, size_t piece_bytes);

/* As the server gzips, and with a trailer. */
void append_gzipped(struct bytes *out, const uint8_t *data, size_t size);
