/* The exact picture that one client holds, and the coding of chosen tiles into it. */
#pragma once

#include "codec/gzip.h"
#include "server/drafts/video_map.h"

/* A zeroed struct can be released. */
struct reference {
    struct engine *engine;
    struct coder *coder;
    struct gzipper *gzipper;
    struct bytes scratch;
    struct pixels held, undo;
    struct tile_set staged;
    struct tile_set unknown; /* to us, until the first message; `held` has them black */
    bool begins_with_key;
    struct coded_tiles coded;
};

/* The client has `screen`, but for the unknown tiles; or with NULL for those, nothing. */
int reference_open(struct reference *reference, const struct pixels *screen,
                   const struct tile_set *unknown, struct error *err);
void reference_release(struct reference *reference);

/* Whether the tile differs from the screen outside that patch. */
bool reference_differs(const struct reference *reference, const struct pixels *screen,
                       const struct map_tile *tile, const struct patch *patch);

/* Takes in the screen's pixels of a tile, outside that patch. */
void reference_stage(struct reference *reference, const struct pixels *screen, int index,
                     const struct patch *patch);

/* Fills a part of a staged tile with the background that the screen has there. */
void reference_blank(struct reference *reference, const struct pixels *screen, struct rect box);

/* Codes what is staged, and says about how many bytes that is once it is compressed. Then call one
 * of the next three: to drop it, to stage more and code anew, or to send it. The message is
 * borrowed until the next call. */
int reference_code(struct reference *reference, size_t *wire_bytes, struct error *err);
int reference_undo(struct reference *reference, struct error *err);
int reference_retract(struct reference *reference, struct error *err);
int reference_commit(struct reference *reference, int64_t time_us, struct message *out,
                     struct error *err);
