/* The public encoder on pictures in registered host memory and on the device. */
#include <pthread.h>

#include "bench/gpu/sections.h"

#define COPIES 8
#define LAPS 20
#define ROUNDS 5

/* An album in both places. */
struct supply {
    struct album album;
    uint8_t *memory_dev;
};

static struct supply supply_of(struct album album)
{
    struct supply supply = {.album = album};
    must_cuda(cudaHostRegister(album.memory, album.bytes, cudaHostRegisterDefault));
    must_cuda(cudaMalloc((void **)&supply.memory_dev, album.bytes));
    must_cuda(cudaMemcpy(supply.memory_dev, album.memory, album.bytes, cudaMemcpyHostToDevice));
    return supply;
}

static void supply_free(struct supply *supply)
{
    must_cuda(cudaFree(supply->memory_dev));
    must_cuda(cudaHostUnregister(supply->album.memory));
    album_free(&supply->album);
}

static uint8_t *on_device(const struct supply *supply, int item)
{
    return supply->memory_dev + (supply->album.pictures[item].data - supply->album.memory);
}

struct feed {
    const struct supply *supply;
    bool on_device;
    struct tilecast_settings settings;
    struct tilecast_encoder *encoder;
    cudaStream_t stream;
    struct tilecast_bytes last;
    double bytes, fps;
};

static struct feed feed_open(const struct supply *supply, bool device, int divisor,
                             enum tilecast_output output)
{
    struct feed feed = {.supply = supply,
                        .on_device = device,
                        .settings = {.width = supply->album.pictures->width / divisor,
                                     .height = supply->album.pictures->height / divisor,
                                     .output = output}};
    feed.encoder = open_encoder(feed.settings);
    must_cuda(cudaStreamCreateWithFlags(&feed.stream, cudaStreamNonBlocking));
    return feed;
}

static void feed_close(struct feed *feed)
{
    tilecast_encoder_free(feed->encoder);
    must_cuda(cudaStreamDestroy(feed->stream));
}

static void submit(struct feed *feed, int item, bool key)
{
    const struct pixels *host = &feed->supply->album.pictures[item];
    struct tilecast_picture picture = {.data = feed->on_device ? on_device(feed->supply, item)
                                                               : host->data,
                                       .width = host->width,
                                       .height = host->height,
                                       .on_device = feed->on_device,
                                       .key = key,
                                       .cuda_stream = feed->stream};
    must_library(tilecast_encoder_submit(feed->encoder, &picture, &library_error));
}

static void code_still(void *context, int item)
{
    struct feed *feed = context;
    submit(feed, item, true);
    feed->last = collect(feed->encoder);
}

/* One way or the other, between pinned memory and the device. */
static void copy_raw(void *context, int item)
{
    const struct feed *feed = context;
    const struct pixels *host = &feed->supply->album.pictures[item];
    uint8_t *device = on_device(feed->supply, item);
    must_cuda(cudaMemcpyAsync(feed->on_device ? host->data : device,
                              feed->on_device ? device : host->data, picture_bytes(host),
                              cudaMemcpyDefault, feed->stream));
    must_cuda(cudaStreamSynchronize(feed->stream));
}

/* Reports the latency, and returns it as a multiple of the raw copy's. */
static double time_stills(const char *work, struct feed feed, double must_ms, double aim_ms)
{
    struct contender field[] = {{code_still, &feed, 0}, {copy_raw, &feed, 0}};
    race(field, COUNT_OF(field), COPIES, 25);
    struct pixels expected = scaled_on_cpu(&feed.supply->album.pictures[COPIES - 1],
                                           feed.settings.width, feed.settings.height);
    insist_output_shows(feed.settings.output, feed.last, &expected);
    report(work,
           text("%zu kB; raw %s %.3f ms", feed.last.size / 1000,
                feed.on_device ? "readback" : "upload", field[1].ms / COPIES),
           field[0].ms / COPIES, " ms", (struct target){AT_MOST, must_ms, aim_ms});
    pixels_free(&expected);
    feed_close(&feed);
    return field[0].ms / field[1].ms;
}

void bench_latency(void)
{
    const enum tilecast_output rle = TILECAST_OUTPUT_STREAM, png = TILECAST_OUTPUT_PNG;
    struct supply desktops = supply_of(album_of_desktops(COPIES));
    time_stills("4K desktop, host to RLE", feed_open(&desktops, false, 1, rle), 1.2, 0.95);
    time_stills("the same, halved", feed_open(&desktops, false, 2, rle), 1.2, 0.95);
    time_stills("4K desktop, host to PNG", feed_open(&desktops, false, 1, png), 1.4, 1.1);
    time_stills("4K desktop, device to PNG", feed_open(&desktops, true, 1, png), 0.7, 0.4);
    double share =
        time_stills("4K desktop, device to RLE", feed_open(&desktops, true, 1, rle), 0.25, 0.15);
    report("the same, against the raw readback", "", 1 / share, "x faster",
           (struct target){AT_LEAST, 2.5, 4});
    supply_free(&desktops);

    struct supply noise = supply_of(album_of_noise(COPIES, 3840, 2160));
    share = time_stills("4K noise, device to RLE", feed_open(&noise, true, 1, rle), 0, 0);
    report("the same, as time against the raw readback", "", share, "x",
           (struct target){AT_MOST, 1.5, 1});
    supply_free(&noise);
}

static void check_scene(struct feed *feed)
{
    const struct album *scene = &feed->supply->album;
    struct decoder *decoder = open_decoder(false);
    for (int frame = 0; frame < scene->count; frame++) {
        submit(feed, frame, false);
        struct tilecast_bytes bytes = collect(feed->encoder);
        insist_decodes_to(decoder, bytes.data, bytes.size, &scene->pictures[frame]);
        feed->bytes += (double)bytes.size;
    }
    decoder_free(decoder);
}

/* Plays the scene over and over, with as many frames in flight as there can be. */
static void *play_scene(void *context)
{
    struct feed *feed = context;
    int count = feed->supply->album.count, frames = LAPS * count;
    double start = now_ms();
    for (int step = 0; step < frames + TILECAST_MAX_IN_FLIGHT - 1; step++) {
        if (step < frames)
            submit(feed, step % count, false);
        if (step >= TILECAST_MAX_IN_FLIGHT - 1)
            collect(feed->encoder);
    }
    feed->fps = frames * 1e3 / (now_ms() - start);
    return NULL;
}

/* Each on a thread of its own. It leaves their median speeds. */
static void play_together(struct feed *feeds, int count)
{
    double speeds[2][ROUNDS];
    for (int i = 0; i < count; i++)
        check_scene(&feeds[i]);
    for (int round = 0; round < ROUNDS; round++) {
        pthread_t threads[2];
        for (int i = 0; i < count; i++)
            insist(pthread_create(&threads[i], NULL, play_scene, &feeds[i]) == 0, "no thread");
        for (int i = 0; i < count; i++) {
            pthread_join(threads[i], NULL);
            speeds[i][round] = feeds[i].fps;
        }
    }
    for (int i = 0; i < count; i++) {
        feeds[i].fps = median(speeds[i], ROUNDS);
        feed_close(&feeds[i]);
    }
}

void bench_throughput(void)
{
    struct supply scenes[SCENE_COUNT];
    for (int i = 0; i < SCENE_COUNT; i++) {
        scenes[i] = supply_of(album_of_scene(scene_names[i]));
        struct feed feed = feed_open(&scenes[i], false, 1, TILECAST_OUTPUT_STREAM);
        play_together(&feed, 1);
        report(text("%s from host memory", scene_names[i]), "", feed.fps, " fps",
               (struct target){AT_LEAST, 2000, 4000});
    }
    struct feed pair[] = {feed_open(&scenes[2], true, 1, TILECAST_OUTPUT_STREAM),
                          feed_open(&scenes[3], true, 1, TILECAST_OUTPUT_STREAM)};
    play_together(pair, 2);
    for (int i = 0; i < 2; i++) {
        report(text("%s from the device, beside %s", scene_names[2 + i], scene_names[3 - i]), "",
               pair[i].fps, " fps", (struct target){AT_LEAST, 2500, 6000});
        report("its bytes over the bus, against raw",
               text("%.0f kB a frame", pair[i].bytes / 1e3 / scenes[i].album.count),
               (double)scenes[i].album.bytes / pair[i].bytes, "x fewer",
               (struct target){AT_LEAST, 100, 0});
    }
    for (int i = 0; i < SCENE_COUNT; i++)
        supply_free(&scenes[i]);
}
