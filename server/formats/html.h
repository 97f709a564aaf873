/* Writes a recording as a page that plays it. */
#pragma once

#include "server/formats/player_page.h"
#include "server/formats/recording_reader.h"

/* Start it as {.output = output}. */
struct html {
    struct output_file *output;
    struct player_page page;
    struct bytes text;
};

/* These three write at once. `packed` is the next piece of a stream in gzip or zstd. */
int html_begin(struct html *html, struct error *err);
int html_add(struct html *html, const uint8_t *packed, size_t size, struct error *err);
int html_end(struct html *html, struct error *err);
void html_release(struct html *html);

/* All of a page, from a reader that stands at its start. */
int html_write(struct recording_reader *reader, struct output_file *output, struct error *err);
