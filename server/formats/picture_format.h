/* The kinds of picture file that the commands write. */
#pragma once

#include "base/bytes.h"
#include "server/settings/settings.h"

enum picture_kind {
    PICTURE_PNG,
    PICTURE_BEST_PNG,
    PICTURE_JPEG,
    PICTURE_PPM,
};

struct picture_format {
    enum picture_kind kind;
    int quality;
    bool gray;
};

/* PNG, unless the extension says otherwise. FAULT_INVALID for a format that we do not write. */
int picture_format_choose(struct picture_format *out, const char *path,
                          const struct settings *settings, struct error *err);

/* Replaces the contents of `file`. The picture is BGRX in host memory. */
int picture_format_write(const struct picture_format *format, struct engine *engine,
                         const struct pixels *picture, struct bytes *file, struct error *err);
