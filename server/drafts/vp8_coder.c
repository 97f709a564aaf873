#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <vpx/vp8cx.h>
#include <vpx/vpx_encoder.h>

#include "codec/decode/lossy.h"
#include "server/drafts/lossy_coder.h"

#define SPEED (-11) /* fixed; a positive one would vary with the machine's load */
#define SEEKABLE_FRAMES 120
#define BUFFER_MS 240
#define KEY_FRAME_PERCENT 300 /* of another frame's bytes */
#define MAX_KBPS 100000
/* libvpx counts its quantizers from 0 to 63, and their steps grow about geometrically. */
#define FIRST_QUANTIZER 4.7
#define QUANTIZER_GROWTH 1.0555
#define IMPROVES_US US_PER_S /* after its last change, a tile goes on getting sharper */
#define OVERSIZE_US (2 * US_PER_S)

struct vp8_coder {
    struct lossy_coder coder;
    bool seekable;
    /* A new size costs a key frame, so this is loose: whole tiles, and slow to shrink. */
    struct rect area;
    int64_t fitted_us;
    vpx_codec_ctx_t codec;
    vpx_codec_enc_cfg_t config;
    vpx_image_t *image; /* NULL until the codec is open */
    vpx_active_map_t active;
    int64_t clock_us;
};

static void close_codec(struct vp8_coder *own)
{
    vpx_codec_destroy(&own->codec);
    vpx_img_free(own->image);
    free(own->active.active_map);
    *own = (struct vp8_coder){.coder = own->coder, .seekable = own->seekable};
}

static unsigned index_of(double quantizer)
{
    double index = log(quantizer / FIRST_QUANTIZER) / log(QUANTIZER_GROWTH);
    return (unsigned)clamp_int((int)lround(index), 0, 63);
}

static void set_rate(vpx_codec_enc_cfg_t *config, const struct lossy_input *input)
{
    config->rc_target_bitrate = (unsigned)fmin(fmax(input->budget.bytes_per_s / 125, 8), MAX_KBPS);
    config->rc_min_quantizer = index_of(input->finest);
    config->rc_max_quantizer = index_of(input->coarsest);
}

static void configure(struct vp8_coder *own, const struct lossy_input *input)
{
    vpx_codec_enc_cfg_t *config = &own->config;
    vpx_codec_enc_config_default(vpx_codec_vp8_cx(), config, 0);
    config->g_w = (unsigned)own->area.width;
    config->g_h = (unsigned)own->area.height;
    config->g_timebase = (vpx_rational_t){1, US_PER_S};
    config->g_lag_in_frames = 0;
    config->kf_mode = own->seekable ? VPX_KF_AUTO : VPX_KF_DISABLED;
    config->kf_max_dist = SEEKABLE_FRAMES;
    config->rc_end_usage = VPX_CBR;
    config->rc_undershoot_pct = 100;
    config->rc_overshoot_pct = 100;
    config->rc_buf_sz = BUFFER_MS;
    config->rc_buf_initial_sz = config->rc_buf_optimal_sz = BUFFER_MS * 3 / 4;
    set_rate(config, input);
}

static int open_codec(struct vp8_coder *own, struct rect area, const struct lossy_input *input,
                      struct error *err)
{
    close_codec(own);
    own->area = area;
    configure(own, input);
    own->active.cols = (unsigned)divide_up(area.width, BLOCK_SIDE);
    own->active.rows = (unsigned)divide_up(area.height, BLOCK_SIDE);
    own->active.active_map = calloc((size_t)own->active.rows * own->active.cols + 1, 1);
    own->image = vpx_img_alloc(NULL, VPX_IMG_FMT_I420, own->config.g_w, own->config.g_h, TILE_SIDE);
    if (!own->active.active_map || !own->image ||
        vpx_codec_enc_init(&own->codec, vpx_codec_vp8_cx(), &own->config, 0) != VPX_CODEC_OK) {
        close_codec(own);
        error_no_memory(err);
        return FAULT_NO_MEMORY;
    }
    vpx_codec_control(&own->codec, VP8E_SET_CPUUSED, SPEED);
    vpx_codec_control(&own->codec, VP8E_SET_MAX_INTRA_BITRATE_PCT, KEY_FRAME_PERCENT);
    return 0;
}

/* BT.601 with limited range. The loops have a fixed length, so that they become vector code. */
static void convert_luma(uint8_t *restrict to, const uint32_t *restrict row)
{
    for (int x = 0; x < TILE_SIDE; x++) {
        uint16_t red = row[x] >> 16 & 255, green = row[x] >> 8 & 255, blue = row[x] & 255;
        to[x] = (uint8_t)((uint16_t)(66 * red + 129 * green + 25 * blue + 0x1080) >> 8);
    }
}

static void convert_chroma(uint8_t *restrict u, uint8_t *restrict v, const uint32_t *restrict row,
                           const uint32_t *restrict below)
{
    const uint32_t outer = 0xff00ff;
    for (size_t x = 0; x < TILE_SIDE / 2; x++) {
        uint32_t a = row[2 * x], b = row[2 * x + 1], c = below[2 * x], d = below[2 * x + 1];
        uint32_t sides = (a & outer) + (b & outer) + (c & outer) + (d & outer);
        uint32_t means = (sides + 0x20002) >> 2;
        uint16_t red = means >> 16 & 255, blue = means & 255,
                 green = (uint16_t)((a + b + c + d - sides + 0x200) >> 10);
        u[x] = (uint8_t)((uint16_t)(112 * blue - 74 * green - 38 * red + 0x8080) >> 8);
        v[x] = (uint8_t)((uint16_t)(112 * red - 94 * green - 18 * blue + 0x8080) >> 8);
    }
}

static void convert_tile(struct vp8_coder *own, const struct pixels *screen,
                         const struct map_tile *tile)
{
    uint32_t filled[TILE_SIDE][TILE_SIDE];
    struct pixels square = {(uint8_t *)filled, sizeof *filled, TILE_SIDE, TILE_SIDE};
    struct rect place = tile->place;
    if (tile->cover.box.width * tile->cover.box.height == TILE_SIDE * TILE_SIDE)
        square = pixels_crop(screen, place);
    else
        lossy_fill_tile(&square, screen, tile);
    const vpx_image_t *image = own->image;
    ptrdiff_t left = place.x - own->area.x, top = place.y - own->area.y;
    for (int y = 0; y < place.height; y++) {
        const uint32_t *row = pixels_row(&square, y);
        convert_luma(image->planes[0] + (top + y) * image->stride[0] + left, row);
        ptrdiff_t at = (top + y) / 2 * image->stride[1] + left / 2;
        if (y % 2 == 0)
            convert_chroma(image->planes[1] + at, image->planes[2] + at, row,
                           pixels_row(&square, y + 1));
    }
}

static void activate(struct vp8_coder *own, struct rect box)
{
    box = rect_moved(box, -own->area.x, -own->area.y);
    for (int row = box.y / BLOCK_SIDE; row * BLOCK_SIDE < box.y + box.height; row++) {
        for (int column = box.x / BLOCK_SIDE; column * BLOCK_SIDE < box.x + box.width; column++)
            own->active.active_map[(size_t)row * own->active.cols + (size_t)column] = 1;
    }
}

/* Returns 1 if it has begun afresh. */
static int fit_area(struct vp8_coder *own, const struct lossy_input *input, struct error *err)
{
    struct rect needed = {0}, area;
    for (int i = 0; i < input->map->count; i++) {
        if (tile_is_covered(&input->map->tiles[i]))
            needed = rect_union(needed, input->map->tiles[i].place);
    }
    bool is_snug =
        3 * (int64_t)needed.width * needed.height > 2 * (int64_t)own->area.width * own->area.height;
    bool shrinks = input->is_video && !is_snug && input->now_us > own->fitted_us + OVERSIZE_US;
    if (is_snug)
        own->fitted_us = input->now_us;
    /* Before a key frame, libvpx must also forget what its last frames cost. */
    if (!shrinks && !input->is_key && rect_contains(own->area, needed))
        return 0;
    if (shrinks || input->is_key)
        area = needed;
    else /* a drag or a scroll would go on outgrowing it */
        area = input->is_video ? rect_union(own->area, needed) : pixels_bounds(input->screen);
    int status = open_codec(own, area, input, err);
    own->fitted_us = input->now_us;
    return status < 0 ? status : 1;
}

static int code(struct lossy_coder *coder, const struct lossy_input *input, struct draft *draft,
                struct error *err)
{
    struct vp8_coder *own = (struct vp8_coder *)coder;
    int is_key = fit_area(own, input, err);
    if (is_key < 0)
        return is_key;
    memset(own->active.active_map, 0, (size_t)own->active.rows * own->active.cols);
    for (const struct map_tile *tile = input->map->tiles;
         tile < input->map->tiles + input->map->count; tile++) {
        bool is_covered = tile_is_covered(tile);
        if (is_key ? rect_contains(own->area, tile->place) : is_covered && tile->repaint)
            convert_tile(own, input->screen, tile);
        bool improves = tile_has_video(tile) && input->now_us < tile->changed_us + IMPROVES_US;
        if (is_covered && (is_key || tile->repaint || improves))
            activate(own, tile->cover.box);
    }
    set_rate(&own->config, input);
    vpx_codec_enc_config_set(&own->codec, &own->config);
    vpx_codec_control(&own->codec, VP8E_SET_ACTIVEMAP, &own->active);
    vpx_codec_encode(&own->codec, own->image, own->clock_us,
                     (unsigned long)input->budget.interval_us, 0, VPX_DL_REALTIME);
    own->clock_us += input->budget.interval_us;
    const vpx_codec_cx_pkt_t *packet =
        vpx_codec_get_cx_data(&own->codec, &(vpx_codec_iter_t){NULL});
    if (!packet || packet->kind != VPX_CODEC_CX_FRAME_PKT)
        return error_set(err, FAULT_FAILED, "libvpx gave no frame: %s",
                         vpx_codec_error(&own->codec));
    int index = 0;
    vpx_codec_control(&own->codec, VP8E_GET_LAST_QUANTIZER_64, &index);
    coder->quantizer = FIRST_QUANTIZER * pow(QUANTIZER_GROWTH, index);
    draft->codec = DRAFT_VP8;
    draft->area = own->area;
    int status = bytes_append(&draft->data, packet->data.frame.buf, packet->data.frame.sz, err);
    return status < 0 ? status : is_key;
}

static int decode(struct lossy_coder *coder, const struct draft *draft, struct pixels *out,
                  struct error *err)
{
    const vpx_image_t *frame = vpx_codec_get_preview_frame(&((struct vp8_coder *)coder)->codec);
    if (!frame)
        return error_set(err, FAULT_FAILED, "libvpx does not show its last frame");
    int status = pixels_allocate(out, draft->area.width, draft->area.height, err);
    if (status == 0)
        lossy_convert_vp8(frame, out);
    return status;
}

static void free_coder(struct lossy_coder *coder)
{
    close_codec((struct vp8_coder *)coder);
    free(coder);
}

struct lossy_coder *vp8_coder_new(bool seekable)
{
    struct vp8_coder *own = malloc(sizeof *own);
    if (own)
        *own = (struct vp8_coder){.coder = {code, decode, free_coder}, .seekable = seekable};
    return (struct lossy_coder *)own;
}
