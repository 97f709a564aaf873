#include "capture/video/jpeg.h"
#include "tests/fuzz/play_video.h"

/* Such a JPEG takes seconds to decode, and runs no other code than a small one. */
static bool may_be_large(const uint8_t *data, size_t size)
{
    for (size_t i = 0; i + 8 < size; i++) {
        bool starts_frame = data[i] == 0xff && (data[i + 1] & 0xf4) == 0xc0;
        int height = data[i + 5] << 8 | data[i + 6], width = data[i + 7] << 8 | data[i + 8];
        if (starts_frame && max_int(width, height) <= PICTURE_MAX_SIDE && width * height > 1 << 18)
            return true;
    }
    return false;
}

/* Only a source with a GPU would reach it. */
static void check_scan(const uint8_t *data, size_t size)
{
    struct error err;
    struct jpeg_guard guard;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_guard_start(&guard, &err)};
    if (!setjmp(guard.failed)) {
        jpeg_create_decompress(&jpeg);
        jpeg_mem_src(&jpeg, data, size);
        jpeg_read_header(&jpeg, TRUE);
        jpeg_scan_is_sound(&jpeg);
    }
    jpeg_destroy_decompress(&jpeg);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (may_be_large(data, size))
        return -1;
    play_video("mjpeg", data, size);
    check_scan(data, size);
    return 0;
}
