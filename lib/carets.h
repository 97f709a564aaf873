/* Recognises the blinking of text cursors on a surface. A change that has the shape of a bar or a
 * block is in doubt, until it is undone in the time of a blink or that time has passed. */
#pragma once

#include "base/clock.h"
#include "lib/small_changes.h"

/* No caret stays longer in one phase while it blinks. Firefox's is the longest, at 1200 ms. */
#define BLINK_MAX_US (1500 * US_PER_MS)
#define CARETS_MAX 4

struct caret {
    struct rect place;  /* empty for none */
    bool blinks;        /* else it is in doubt */
    uint64_t since_seq; /* it alone has changed its tiles since then */
    int64_t began_us, changed_us;
    uint64_t signature; /* these two are of its first change */
    bool stands_out;
};

/* Start it zeroed. */
struct carets {
    struct caret list[CARETS_MAX];
    struct small_changes changes;
    struct rect last_blinker; /* the place of the caret that was recognised last */
    int64_t *redrawn_us;      /* for each tile: when a caret that is not listed may have gone off */
    bool unwatched;           /* set it when changes may go unseen until the next update */
};

enum change_kind {
    CHANGE_NONE,
    CHANGE_BLINK,
    CHANGE_IN_DOUBT,
    CHANGE_REAL,
};

struct change {
    enum change_kind kind;
    int64_t changed_us,
        until_us; /* of one in doubt: when it last changed, and is real if no blink */
};

void carets_release(struct carets *carets);

/* Call it after each change of the surface. The rest is as for small_changes_update. */
int carets_update(struct carets *carets, const struct surface *surface,
                  const struct stored_picture *earlier, uint64_t earlier_seq, int64_t now_us,
                  struct error *err);

/* One that lies at least partly in that area, or NULL. */
const struct caret *carets_at(const struct carets *carets, struct rect area);

/* What has happened since `seq` to the tiles that `area` touches. */
struct change carets_explain(const struct carets *carets, const struct surface *surface,
                             struct rect area, uint64_t seq, int64_t now_us);

/* What its changes since `seq` are. CHANGE_REAL if its tiles have had others. */
struct change caret_explain(const struct caret *caret, uint64_t seq, int64_t now_us);

bool caret_is_bar(const struct caret *caret);
