/* Usage: stopwatch PORT ROUNDS
 *
 * Reads a gzipped /stream from that port of this machine, and copies the reply to stdout. In round
 * N, from 1, it fills the 8x16 box at 8 * N, 0 of $DISPLAY with the colour N. On stderr it prints
 * the milliseconds from each request to X until the stream's next bytes. */
#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

#include "bench/live/tool.h"

#define FIRST_PICTURE_MS 500
#define QUIET_MS 40

static int open_stream(int port)
{
    static const char request[] = "GET /stream HTTP/1.0\r\nAccept-Encoding: gzip\r\n\r\n";
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    need(fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0, "connect");
    need(write(fd, request, sizeof request - 1) > 0, "ask for the stream");
    return fd;
}

/* Returns when the bytes came. */
static double receive(int fd)
{
    static char buffer[1 << 16];
    ssize_t size = read(fd, buffer, sizeof buffer);
    double time_s = now_s();
    need(size > 0, "read the stream");
    fwrite(buffer, 1, (size_t)size, stdout);
    return time_s;
}

static void await_quiet(int fd, int quiet_ms)
{
    while (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, quiet_ms) > 0)
        receive(fd);
}

int main(int argc, char **argv)
{
    need(argc == 3, "run without PORT and ROUNDS");
    struct canvas canvas = canvas_open();
    int fd = open_stream((int)strtol(argv[1], NULL, 10));
    receive(fd);
    await_quiet(fd, FIRST_PICTURE_MS);
    for (uint32_t round = 1; round <= strtoul(argv[2], NULL, 10); round++) {
        xcb_change_gc(canvas.xcb, canvas.gc, XCB_GC_FOREGROUND, &round);
        xcb_poly_fill_rectangle(canvas.xcb, canvas.screen->root, canvas.gc, 1,
                                &(xcb_rectangle_t){(int16_t)(8 * round), 0, 8, 16});
        double began_s = now_s();
        xcb_flush(canvas.xcb);
        fprintf(stderr, "%f\n", (receive(fd) - began_s) * 1000);
        await_quiet(fd, QUIET_MS);
    }
    xcb_disconnect(canvas.xcb);
    return 0;
}
