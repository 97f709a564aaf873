/* The parts of the X11 source that need no server. */
#include <endian.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "capture/monitors.h"
#include "capture/raw_picture.h"
#include "capture/x11/changes.h"
#include "capture/x11/fetch.h"
#include "capture/x11/framebuffer.h"

static struct error err;

static void converts_every_layout_in_place(void **state)
{
    (void)state;
    static const struct {
        int bits;
        bool big_endian;
        uint32_t masks[3];
        uint8_t orange[4];
        uint32_t expected;
    } layouts[] = {
        {8, false, {0x07, 0x38, 0xc0}, {0x27}, 0xff9200},
        {16, false, {0x7c00, 0x3e0, 0x1f}, {0x00, 0xfe}, 0xff8400},
        {16, true, {0xf800, 0x7e0, 0x1f}, {0xfc, 0x00}, 0xff8200},
        {24, false, {0xff0000, 0xff00, 0xff}, {0x00, 0x80, 0xff}, 0xff8000},
        {32, false, {0xff0000, 0xff00, 0xff}, {0x00, 0x80, 0xff, 0x00}, 0xff8000},
        {32, true, {0xff0000, 0xff00, 0xff}, {0x77, 0xff, 0x80, 0x00}, 0xff8000},
        {32, false, {0xff, 0xff00, 0xff0000}, {0xff, 0x80, 0x00, 0x77}, 0xff8000},
        {32, false, {0x3ff00000, 0xffc00, 0x3ff}, {0x00, 0x08, 0xf8, 0xff}, 0xff8000},
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        struct pixel_format format;
        assert_true(
            pixel_format_init(&format, layouts[i].bits, layouts[i].big_endian, layouts[i].masks));
        uint32_t row[7] = {0};
        for (int x = 0; x < 7; x += 2)
            memcpy((uint8_t *)row + x * format.pixel_bytes, layouts[i].orange, format.pixel_bytes);
        pixel_format_convert(&format, row, (uint8_t *)row, 7);
        for (int x = 0; x < 7; x++)
            assert_int_equal(row[x], x % 2 ? 0 : layouts[i].expected);
    }
}

static void refuses_layouts_that_it_cannot_read(void **state)
{
    (void)state;
    struct pixel_format format;
    assert_false(pixel_format_init(&format, 4, false, NULL));
    assert_false(pixel_format_init(&format, 0, false, (uint32_t[]){4, 2, 1}));
    assert_false(pixel_format_init(&format, 32, false, (uint32_t[]){0xff0000, 0, 0xff}));
    assert_false(pixel_format_init(&format, 32, false, (uint32_t[]){0x80000001, 2, 4}));
}

static void assert_bands_cover(const struct tile_set *tiles, int max_height)
{
    struct rect bands[MAX_BANDS];
    int count = bands_plan(tiles, max_height, bands);
    struct tile_set covered = {0};
    assert_int_equal(tile_set_resize(&covered, tiles->width, tiles->height, &err), 0);
    for (int i = 0, bottom = 0; i < count; i++) {
        struct rect band = bands[i];
        assert_in_range(band.height, 1, max_height);
        assert_in_range(band.y, bottom, tiles->height - band.height);
        assert_in_range(band.x + band.width, 1, tiles->width);
        tile_set_mark(&covered, band);
        bottom = band.y + band.height;
    }
    for (int i = 0; i < tiles->count; i++)
        assert_true(covered.marks[i] >= tiles->marks[i]);
    for (int row = 0; row < tiles->rows; row++)
        assert_int_equal(tile_set_any_in_row(&covered, row), tile_set_any_in_row(tiles, row));
    tile_set_free(&covered);
}

static void bands_cover_the_marked_tiles_and_no_other_rows(void **state)
{
    (void)state;
    unsigned seed = 1;
    struct tile_set tiles = {0};
    for (int round = 0; round < 500; round++) {
        int width = 1 + rand_r(&seed) % 900, height = 1 + rand_r(&seed) % 900;
        assert_int_equal(tile_set_resize(&tiles, width, height, &err), 0);
        for (int i = round % 6; i > 0; i--)
            tile_set_mark(&tiles, (struct rect){rand_r(&seed) % width, rand_r(&seed) % height,
                                                rand_r(&seed) % 300, rand_r(&seed) % 300});
        assert_bands_cover(&tiles, round % 2 ? height : TILE_SIDE);
    }
    tile_set_free(&tiles);
}

static void a_small_change_is_a_small_band_and_a_wide_one_is_whole_rows(void **state)
{
    (void)state;
    struct tile_set tiles = {0};
    assert_int_equal(tile_set_resize(&tiles, 1920, 1080, &err), 0);
    tile_set_mark(&tiles, (struct rect){700, 120, 2, 16});
    tile_set_mark(&tiles, (struct rect){100, 900, 1500, 180});
    struct rect bands[MAX_BANDS];
    assert_int_equal(bands_plan(&tiles, 1080, bands), 2);
    assert_true(rect_equal(bands[0], (struct rect){640, 64, 64, 128}));
    assert_true(rect_equal(bands[1], (struct rect){0, 896, 1920, 184}));
    tile_set_free(&tiles);
}

static void a_late_sweep_makes_up_for_all_that_it_missed(void **state)
{
    (void)state;
    for (int height = 1; height < 1200; height += 61) {
        struct changes changes = {.damage = 1};
        assert_int_equal(changes_reset(&changes, (struct rect){0, 0, 100, height}, &err), 0);
        tile_set_fill(&changes.marked, false);
        changes.sweep_due_us = clock_now_us() - 1700 * US_PER_MS;
        changes_sweep(&changes, 60);
        assert_int_equal(tile_set_marked(&changes.marked, changes.marked.count),
                         changes.marked.count);
        changes_free(&changes);
    }
}

static void damage_from_before_a_grab_joins_it(void **state)
{
    (void)state;
    struct changes changes = {.cleared_by = 0};
    assert_int_equal(changes_reset(&changes, (struct rect){10, 0, 128, 192}, &err), 0);
    changes_clear(&changes, NULL);
    changes_note(&changes, (xcb_rectangle_t){10, 0, 64, 128}, UINT32_MAX);
    const struct tile_set *taken = changes_take(&changes, NULL);
    changes_note(&changes, (xcb_rectangle_t){10, 0, 1, 1}, UINT32_MAX);
    changes_note(&changes, (xcb_rectangle_t){74, 64, 1, 1}, UINT32_MAX);
    changes_note(&changes, (xcb_rectangle_t){10, 128, 1, 1}, 0);
    assert_memory_equal(changes_missed(&changes)->marks, "\0\0\1\1\0\0", 6);
    assert_memory_equal(taken->marks, "\1\0\1\1\0\0", 6);
    assert_memory_equal(changes.marked.marks, "\0\0\0\0\1\0", 6);
    changes_free(&changes);
}

static void a_monitor_is_found_by_name_before_index(void **state)
{
    (void)state;
    const struct monitor monitors[] = {{"DP-1", {0, 0, 10, 10}, true}, {"0", {10, 0, 5, 5}, false}};
    struct rect found;
    assert_int_equal(monitors_find_place(monitors, 2, "0", &found, &err), 0);
    assert_int_equal(found.x, 10);
    assert_int_equal(monitors_find_place(monitors, 1, "0", &found, &err), 0);
    assert_int_equal(found.x, 0);
    assert_int_equal(monitors_find_place(monitors, 2, "2", &found, &err), FAULT_NO_MONITOR);
    assert_string_equal(err.text, "there is no monitor \"2\"; the monitors are 0 (DP-1), 1 (0)");
}

static void a_crop_never_reaches_out_of_its_area(void **state)
{
    (void)state;
    struct rect area = {100, 50, 40, 30};
    assert_int_equal(confinement_crop(&area, (struct rect){-20, 10, 999, 999}, &err), 0);
    assert_true(rect_equal(area, (struct rect){100, 60, 40, 20}));
    assert_int_equal(confinement_crop(&area, (struct rect){40, 0, 5, 5}, &err), FAULT_OUTSIDE);
}

#define SCREEN_SIDE 256

/* An XWD file with no colours, whose last byte is 1. Returns its descriptor. */
static int open_screen_file(struct framebuffer *framebuffer)
{
    static const struct accelerator none;
    uint32_t header[25] = {htobe32(sizeof header), htobe32(7),         [4] = htobe32(SCREEN_SIDE),
                           htobe32(SCREEN_SIDE),   [11] = htobe32(32), htobe32(4 * SCREEN_SIDE)};
    int fd = memfd_create("screen", MFD_CLOEXEC);
    assert_int_equal(write(fd, header, sizeof header), sizeof header);
    assert_int_equal(pwrite(fd, "\1", 1, sizeof header + 4L * SCREEN_SIDE * SCREEN_SIDE - 1), 1);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    *framebuffer = (struct framebuffer){path, &none};
    assert_int_equal(framebuffer_open(framebuffer, &err), 0);
    framebuffer->path = NULL;
    return fd;
}

static int last_byte(const struct framebuffer *framebuffer)
{
    return ((volatile uint8_t *)framebuffer->memory)[framebuffer->size - 1];
}

static volatile sig_atomic_t host_faults;

static void count_host_fault(int number)
{
    host_faults += number == SIGBUS;
}

static void cut_files_spare_other_sources_and_the_hosts_handler(void **state)
{
    (void)state;
    signal(SIGBUS, count_host_fault);
    struct framebuffer files[2];
    int fds[] = {open_screen_file(&files[0]), open_screen_file(&files[1])};
    for (int i = 0; i < 2; i++) {
        assert_int_equal(last_byte(&files[i]), 1);
        assert_true(framebuffer_is_whole(&files[i]));
        assert_int_equal(ftruncate(fds[i], 0), 0);
        assert_int_equal(last_byte(&files[i]), 0);
        assert_int_equal(ftruncate(fds[i], (off_t)files[i].size), 0);
        assert_false(framebuffer_is_whole(&files[i]));
        raise(SIGBUS);
        assert_int_equal(host_faults, i + 1);
        framebuffer_close(&files[i]);
        close(fds[i]);
    }
    assert_ptr_equal(signal(SIGBUS, SIG_DFL), count_host_fault);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(converts_every_layout_in_place),
        cmocka_unit_test(refuses_layouts_that_it_cannot_read),
        cmocka_unit_test(bands_cover_the_marked_tiles_and_no_other_rows),
        cmocka_unit_test(a_small_change_is_a_small_band_and_a_wide_one_is_whole_rows),
        cmocka_unit_test(a_late_sweep_makes_up_for_all_that_it_missed),
        cmocka_unit_test(damage_from_before_a_grab_joins_it),
        cmocka_unit_test(a_monitor_is_found_by_name_before_index),
        cmocka_unit_test(a_crop_never_reaches_out_of_its_area),
        cmocka_unit_test(cut_files_spare_other_sources_and_the_hosts_handler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
