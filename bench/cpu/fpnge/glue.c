/* The only file that needs fpnge's header, which is not in this repository. */
#include <fpnge.h>
#include <stdint.h>

size_t fpnge_code(const uint8_t *rgb, int width, int height, int level, uint8_t *out);

size_t fpnge_code(const uint8_t *rgb, int width, int height, int level, uint8_t *out)
{
    struct FPNGEOptions options;
    FPNGEFillOptions(&options, level, FPNGE_CICP_NONE);
    return FPNGEEncode(1, 3, rgb, (size_t)width, (size_t)3 * width, (size_t)height, out, &options);
}
