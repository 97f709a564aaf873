/* Names and ranges that the routes and the commands share. Each list is in the order of its enum
 * and ends with NULL, for value_choice. */
#pragma once

#define QUALITY_MIN 1
#define QUALITY_MAX 100
#define THRESHOLD_MAX 255
#define SEGMENT_LIMIT_MAX 256

enum png_compression {
    COMPRESSION_FAST,
    COMPRESSION_BEST,
};

enum fit {
    FIT_CONTAIN,
    FIT_EXACT,
};

enum on_timeout {
    ON_TIMEOUT_PICTURE,
    ON_TIMEOUT_FAIL,
};

extern const char *const compression_names[];
extern const char *const diff_mode_names[];
extern const char *const engine_choice_names[];
extern const char *const fit_names[];
extern const char *const on_timeout_names[];
