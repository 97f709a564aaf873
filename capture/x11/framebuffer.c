#include "capture/x11/framebuffer.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xcb/xfixes.h>

/* The big-endian words of an XWD header that matter. The colours and then the pixels follow it. */
enum {
    XWD_HEADER_BYTES = 0,
    XWD_VERSION = 1,
    XWD_WIDTH = 4,
    XWD_HEIGHT = 5,
    XWD_PIXEL_BITS = 11,
    XWD_PITCH_BYTES = 12,
    XWD_COLOURS = 19,
    XWD_WORDS = 25,
};
#define XWD_COLOUR_BYTES 12

/* Reading a mapped file past its end raises SIGBUS, and the only other way to read it is a copy. A
 * process has one handler for that, so all sources share this. The handler is in place only while
 * some file is mapped, and passes every other fault on to the one that it replaced. */
static struct {
    pthread_mutex_t lock; /* no mapped file is read under it, so the handler may take it */
    struct framebuffer *first;
    bool is_installed;
    struct sigaction previous;
} guard = {PTHREAD_MUTEX_INITIALIZER};

/* Puts black pages in place of the mapping that holds `address`. False if none of ours does. */
static bool replace_cut_mapping(const uint8_t *address)
{
    pthread_mutex_lock(&guard.lock);
    struct framebuffer *cut = guard.first;
    while (cut && (address < cut->memory || address >= cut->memory + cut->size))
        cut = cut->next;
    if (cut)
        cut->was_cut = true;
    bool replaced = cut && mmap(cut->memory, cut->size, PROT_READ,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
    pthread_mutex_unlock(&guard.lock);
    return replaced;
}

static void on_bus_error(int number, siginfo_t *fault, void *context)
{
    if (fault->si_code == BUS_ADRERR && replace_cut_mapping(fault->si_addr))
        return;
    const struct sigaction *previous = &guard.previous;
    if (previous->sa_handler == SIG_DFL || previous->sa_handler == SIG_IGN) {
        sigaction(number, previous, NULL);
        raise(number);
    } else if (previous->sa_flags & SA_SIGINFO) {
        previous->sa_sigaction(number, fault, context);
    } else {
        previous->sa_handler(number);
    }
}

static void guard_add(struct framebuffer *framebuffer)
{
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    pthread_mutex_lock(&guard.lock);
    if (!guard.is_installed)
        guard.is_installed = sigaction(SIGBUS, &action, &guard.previous) == 0;
    framebuffer->next = guard.first;
    guard.first = framebuffer;
    pthread_mutex_unlock(&guard.lock);
}

static void guard_remove(const struct framebuffer *framebuffer)
{
    pthread_mutex_lock(&guard.lock);
    struct framebuffer **place = &guard.first;
    while (*place != framebuffer)
        place = &(*place)->next;
    *place = framebuffer->next;
    /* A handler that has been set since then stays, and may still call ours. */
    struct sigaction current;
    if (!guard.first && sigaction(SIGBUS, NULL, &current) == 0 &&
        current.sa_sigaction == on_bus_error)
        guard.is_installed = sigaction(SIGBUS, &guard.previous, NULL) < 0;
    pthread_mutex_unlock(&guard.lock);
}

int framebuffer_open(struct framebuffer *framebuffer, struct error *err)
{
    /* Nothing is written, but CUDA registers only memory that could be. */
    int fd = open(framebuffer->path, O_RDWR | O_CLOEXEC | O_NONBLOCK),
        access = PROT_READ | PROT_WRITE;
    if (fd < 0 && errno != ENOENT) {
        fd = open(framebuffer->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        access = PROT_READ;
    }
    if (fd < 0)
        return error_set(err, FAULT_FAILED, "cannot open %s: %s", framebuffer->path,
                         strerror(errno));
    uint32_t words[XWD_WORDS] = {0};
    bool has_header = pread(fd, words, sizeof words, 0) == sizeof words;
    for (int i = 0; i < XWD_WORDS; i++)
        words[i] = be32toh(words[i]);
    uint64_t start = words[XWD_HEADER_BYTES] + (uint64_t)words[XWD_COLOURS] * XWD_COLOUR_BYTES;
    size_t size = start + (uint64_t)words[XWD_PITCH_BYTES] * words[XWD_HEIGHT];
    bool is_sound =
        has_header && words[XWD_VERSION] == 7 && start % 4 == 0 &&
        words[XWD_PITCH_BYTES] % 4 == 0 &&
        (words[XWD_WIDTH] | words[XWD_HEIGHT]) <= PICTURE_MAX_SIDE &&
        (uint64_t)words[XWD_WIDTH] * words[XWD_PIXEL_BITS] <= (uint64_t)8 * words[XWD_PITCH_BYTES];
    void *memory = is_sound ? mmap(NULL, size, access, MAP_SHARED, fd, 0) : MAP_FAILED;
    if (memory == MAP_FAILED) {
        close(fd);
        return error_set(err, FAULT_FAILED,
                         "%s is not a screen's file: `Xvfb -fbdir DIR` makes DIR/Xvfb_screen0",
                         framebuffer->path);
    }
    framebuffer->fd = fd;
    framebuffer->size = size;
    framebuffer->memory = memory;
    framebuffer->was_cut = false;
    framebuffer->pixels = (struct pixels){framebuffer->memory + start, words[XWD_PITCH_BYTES],
                                          (int)words[XWD_WIDTH], (int)words[XWD_HEIGHT]};
    guard_add(framebuffer);
    return 0;
}

/* Two screens may look alike, so it inverts a pixel and puts it back, while no other client runs.
 */
static bool is_of_display(const struct framebuffer *framebuffer, struct x11_connection *conn)
{
    xcb_connection_t *xcb = conn->xcb;
    const volatile uint8_t *corner = framebuffer->pixels.data;
    xcb_gcontext_t pen = xcb_generate_id(xcb);
    xcb_grab_server(xcb);
    /* Xvfb draws the pointer into the file. It stays hidden for as long as we are connected. */
    if (conn->has.xfixes)
        xcb_xfixes_hide_cursor(xcb, conn->screen->root);
    xcb_create_gc(xcb, pen, conn->screen->root, XCB_GC_FUNCTION | XCB_GC_SUBWINDOW_MODE,
                  (uint32_t[]){XCB_GX_INVERT, XCB_SUBWINDOW_MODE_INCLUDE_INFERIORS});
    uint8_t seen[2];
    for (int i = 0; i < 2; i++) {
        xcb_poly_point(xcb, XCB_COORD_MODE_ORIGIN, conn->screen->root, pen, 1, &(xcb_point_t){0});
        x11_sync(conn);
        seen[i] = *corner;
    }
    xcb_free_gc(xcb, pen);
    xcb_ungrab_server(xcb);
    x11_flush(conn);
    return (seen[0] ^ seen[1]) == 0xff;
}

int framebuffer_check(struct framebuffer *framebuffer, struct x11_connection *conn,
                      struct rect screen, struct error *err)
{
    bool is_new = !framebuffer->memory;
    int status = is_new ? framebuffer_open(framebuffer, err) : 0;
    if (status < 0)
        return status;
    if (!framebuffer_is_whole(framebuffer))
        status = error_set(err, FAULT_FAILED, "%s has been cut short", framebuffer->path);
    else if (!rect_contains(pixels_bounds(&framebuffer->pixels), screen) ||
             (is_new && !is_of_display(framebuffer, conn)))
        status =
            error_set(err, FAULT_FAILED, "%s is not the screen of this display", framebuffer->path);
    if (status == 0 && is_new)
        accelerator_pin(framebuffer->accelerator, framebuffer->memory, framebuffer->size);
    if (status < 0)
        framebuffer_close(framebuffer);
    return status;
}

bool framebuffer_is_whole(const struct framebuffer *framebuffer)
{
    struct stat file;
    return !framebuffer->was_cut && fstat(framebuffer->fd, &file) == 0 &&
           (size_t)file.st_size >= framebuffer->size;
}

void framebuffer_close(struct framebuffer *framebuffer)
{
    if (!framebuffer->memory)
        return;
    accelerator_unpin(framebuffer->accelerator, framebuffer->memory);
    guard_remove(framebuffer);
    munmap(framebuffer->memory, framebuffer->size);
    close(framebuffer->fd);
    framebuffer->memory = NULL;
}
