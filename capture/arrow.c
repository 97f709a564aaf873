#include "capture/arrow.h"

#define WIDTH 11
#define HEIGHT 17
#define o 0xffffffff
#define X 0xff000000

struct cursor arrow_cursor(void)
{
    static const uint32_t argb[HEIGHT][WIDTH] = {
        {o},
        {o, o},
        {o, X, o},
        {o, X, X, o},
        {o, X, X, X, o},
        {o, X, X, X, X, o},
        {o, X, X, X, X, X, o},
        {o, X, X, X, X, X, X, o},
        {o, X, X, X, X, X, X, X, o},
        {o, X, X, X, X, X, X, X, X, o},
        {o, X, X, X, X, X, o, o, o, o, o},
        {o, X, X, o, X, X, o},
        {o, X, o, 0, o, X, X, o},
        {o, o, 0, 0, o, X, X, o},
        {o, 0, 0, 0, 0, o, X, X, o},
        {0, 0, 0, 0, 0, o, X, X, o},
        {0, 0, 0, 0, 0, 0, o, o},
    };
    return (struct cursor){(const uint32_t *)argb, {0, 0, WIDTH, HEIGHT}, .shape = 1};
}
