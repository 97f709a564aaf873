/* The recent past of the default view, gzipped: a chain of updates, with a whole picture (a key
 * frame) beside it now and then. A clip starts from the nearest key frame, so cutting one takes
 * little decoding however long the past is. The oldest key frame goes together with the updates up
 * to the next. */
#pragma once

#include "server/fanout/clip.h"

struct replay;

/* `overflow` counts what it has dropped and a clip still holds. NULL if memory runs out. */
struct replay *replay_new(int seconds, size_t max_bytes, struct account *overflow);
void replay_free(struct replay *replay);

/* These two copy the packet's gzip encoding. If memory runs out, the history is dropped. A key
 * frame is the picture after the last update. */
void replay_add(struct replay *replay, const struct packet *packet);
void replay_add_key(struct replay *replay, const struct packet *key);
bool replay_wants_key(const struct replay *replay);

/* Drops what is too old or over the limit, and returns the bytes that are left. */
size_t replay_trim(struct replay *replay, int64_t now_us);

struct clip_form {
    bool gzip;
    bool has_steps; /* and their pictures, and events */
};

/* Gathers that stretch, as far as it is kept, into a clip that is yet to be cut. FAULT_EXPIRED if
 * none of it is. With a start of REPLAY_OLDEST it reaches back as many seconds as the replay is to
 * keep. */
#define REPLAY_OLDEST INT64_MIN
int replay_gather(const struct replay *replay, int64_t now_us, int64_t start_us, int64_t end_us,
                  struct clip_form form, struct clip **out, struct error *err);
