/* Tells a whole message from one that was cut and has another recording joined to it. Pixels can
 * spell anything, so a start within a message is not enough: docs/format.md has the rule. */
#pragma once

#include "codec/decode/reader.h"

enum seam_verdict {
    SEAM_UNKNOWN, /* until more bytes come */
    SEAM_NONE,
    SEAM_UNLIKELY, /* more bytes may yet show one, but those at hand end as a live stream rests */
    SEAM_FOUND,
};

/* Judges the message at the front of `bytes`. `ended` says that no more bytes follow them.
 * With SEAM_FOUND, the next recording starts at *offset. */
enum seam_verdict seam_find(struct reader bytes, bool ended, size_t *offset);
