#include "tests/fuzz/play_video.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    play_video("mjpeg", data, size);
    return 0;
}
