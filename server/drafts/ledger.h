/* The exact picture that one client holds, and the coding of chosen tiles into it. */
#pragma once

#include "codec/gzip.h"
#include "server/drafts/film_map.h"

/* Host pictures with the margin that grain_of_tile asks for. A zeroed struct can be freed. */
struct padded {
    struct pixels whole, picture;
};

int padded_allocate(struct padded *padded, int width, int height, struct error *err);

/* A zeroed struct can be released. */
struct ledger {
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
int ledger_open(struct ledger *ledger, const struct pixels *screen, const struct tile_set *unknown,
                struct error *err);
void ledger_release(struct ledger *ledger);

/* Whether the tile differs from the screen outside that patch. */
bool ledger_differs(const struct ledger *ledger, const struct pixels *screen,
                    const struct map_tile *tile, const struct patch *patch);

/* Takes in the screen's pixels of a tile, outside that patch. */
void ledger_stage(struct ledger *ledger, const struct pixels *screen, int index,
                  const struct patch *patch);

/* Codes what is staged, and says about how many bytes that is once it is compressed. Then call one
 * of the next three: to drop it, to stage more and code anew, or to send it. The message is
 * borrowed until the next call. */
int ledger_code(struct ledger *ledger, size_t *wire_bytes, struct error *err);
int ledger_undo(struct ledger *ledger, struct error *err);
int ledger_retract(struct ledger *ledger, struct error *err);
int ledger_commit(struct ledger *ledger, int64_t time_us, struct message *out, struct error *err);
