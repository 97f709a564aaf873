/* What a file's name says of its format, so that no format is written under another's name. */
#pragma once

enum file_type {
    FILE_TYPE_NONE,    /* an extension such as "tmp", or what mktemp makes up, promises nothing */
    FILE_TYPE_FOREIGN, /* a known format that we do not write */
    FILE_TYPE_STEPS,
    FILE_TYPE_PNG,
    FILE_TYPE_JPEG,
    FILE_TYPE_PPM,
    FILE_TYPE_STREAM,
    FILE_TYPE_STREAM_GZIP,
    FILE_TYPE_STREAM_ZSTD,
    FILE_TYPE_HTML,
    FILE_TYPE_MP4,
};

/* Case is ignored, and NULL is FILE_TYPE_NONE. */
enum file_type file_type_of(const char *path);

/* What decided that, with no dot before it, such as "gif" or "html.gz". */
const char *file_type_extension(const char *path);
