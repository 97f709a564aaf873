/* What a stream: source holds besides its pictures, for a caller that makes a recording of it. */
#pragma once

#include "capture/source.h"
#include "codec/decoder.h"

struct annotation_listener {
    /* Gets each mark and loss as it is read, with its time counted as the frames' times are. */
    void (*hear)(void *context, const struct decoded *annotation);
    void *context;
};

/* Any source may be given. The others have nothing to tell. */
void source_listen_for_annotations(struct source *source, struct annotation_listener listener);
