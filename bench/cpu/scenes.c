/* Moving pictures: the recorded scenes against libx264rgb, and made ones against their true motion.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bench/cpu/sections.h"
#include "codec/cpu/motion_search.h"

#define MADE_FRAMES 40
#define MAX_PANES 3
#define FRAME_US 16667

/* For each frame after the first. */
struct cost {
    double bytes, ms;
};

struct true_motion {
    struct motion_vectors of_frame[MADE_FRAMES];
};

static const struct motion_vectors *told_vectors;

/* The linker's --wrap puts this in the place of the coder's search. */
__typeof__(motion_search_run) __wrap_motion_search_run, __real_motion_search_run;

struct motion_vectors __wrap_motion_search_run(struct motion_search *search,
                                               const struct pixels *now, const struct pixels *old,
                                               const struct tile_set *changed)
{
    return told_vectors ? *told_vectors : __real_motion_search_run(search, now, old, changed);
}

/* Codes and gzips the scene as a server would with no damage hints. `truth` may be NULL. */
static struct cost play(struct engine *engine, const struct album *scene, int width, int height,
                        const struct true_motion *truth, bool checks)
{
    struct coder *coder;
    struct gzipper *gzipper;
    struct decoder *decoder = open_decoder(true);
    struct drawing scaling = {0};
    struct bytes wire = {0};
    struct cost cost = {0};
    must(engine->ops->coder_new(engine, &coder, width, height, 1, &bench_error));
    must(gzipper_new(&gzipper, &bench_error));
    must(pixels_allocate(&scaling.to, width, height, &bench_error));
    for (int frame = 0; frame < scene->count; frame++) {
        double start = now_ms();
        struct coder_input input = {.pixels = scaling.from = scene->pictures[frame],
                                    .key = frame == 0};
        told_vectors = truth ? &truth->of_frame[frame] : NULL;
        if (!pixels_same_size(&scaling.from, &scaling.to)) {
            must(engine->ops->draw(engine, &scaling, &bench_error));
            input.pixels = scaling.to;
        }
        struct coded_tiles tiles;
        must(engine->ops->coder_submit(coder, &input, &bench_error));
        must(engine->ops->coder_collect(coder, &tiles, &bench_error));
        int64_t time_us = INT64_C(1800000000000000) + frame * FRAME_US; /* as long as a live one */
        wire.size = 0;
        if (tiles.tile_count > 0)
            must(gzip_message(gzipper,
                              frame ? message_update(&tiles, time_us)
                                    : message_key(&tiles, time_us, width, height),
                              &wire, &bench_error));
        if (frame > 0) {
            cost.ms += (now_ms() - start) / (scene->count - 1);
            cost.bytes += (double)wire.size / (scene->count - 1);
        }
        if (checks)
            insist_decodes_to(decoder, wire.data, wire.size, &input.pixels);
    }
    told_vectors = NULL;
    bytes_free(&wire);
    pixels_free(&scaling.to);
    decoder_free(decoder);
    gzipper_free(gzipper);
    engine->ops->coder_free(coder);
    return cost;
}

static struct cost our_cost(struct engine *engine, const struct album *scene, int width, int height)
{
    struct cost cost = play(engine, scene, width, height, NULL, true);
    double times[5];
    for (size_t i = 0; i < COUNT_OF(times); i++)
        times[i] = play(engine, scene, width, height, NULL, false).ms;
    cost.ms = median(times, COUNT_OF(times));
    return cost;
}

/* User time alone, which leaves out the pipe. */
static double children_ms(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)usage.ru_utime.tv_sec * 1e3 + (double)usage.ru_utime.tv_usec / 1e3;
}

/* Lines of ffmpeg's framecrc end with a packet's size and checksum. */
static double bytes_after_first_packet(FILE *listing)
{
    double bytes = 0;
    char line[256];
    for (int packet = 0; fgets(line, sizeof line, listing);) {
        char *checksum = strstr(line, ", 0x");
        if (line[0] == '#' || !checksum || packet++ == 0)
            continue;
        *checksum = '\0';
        bytes += strtod(strrchr(line, ',') + 1, NULL);
    }
    return bytes;
}

/* For that many frames in all, which it is given already scaled. The bytes leave out the first. */
static struct cost run_x264(const struct album *scene, int width, int height, const char *preset,
                            int frames)
{
    FILE *listing = tmpfile();
    insist(listing, "cannot make a temporary file");
    double start = children_ms();
    FILE *ffmpeg = popen(text("ffmpeg -v error -f rawvideo -pix_fmt bgr0 -s %dx%d -i - -threads 1 "
                              "-c:v libx264rgb -qp 0 -preset %s -f framecrc pipe:%d",
                              width, height, preset, fileno(listing)),
                         "w");
    insist(ffmpeg, "cannot start ffmpeg");
    for (int frame = 0; frame < frames; frame++) {
        struct pixels scaled = scaled_on_cpu(&scene->pictures[frame], width, height);
        for (int y = 0; y < height; y++)
            fwrite(pixels_row(&scaled, y), 4, (size_t)width, ffmpeg);
        pixels_free(&scaled);
    }
    insist(pclose(ffmpeg) == 0, "ffmpeg failed");
    rewind(listing);
    struct cost cost = {bytes_after_first_packet(listing), children_ms() - start};
    fclose(listing);
    return cost;
}

/* The steady state, as ours is: without its start-up and its key frame. */
static struct cost x264_cost(const struct album *scene, int width, int height, const char *preset)
{
    struct cost first = run_x264(scene, width, height, preset, 1);
    struct cost all = run_x264(scene, width, height, preset, scene->count);
    return (struct cost){all.bytes / (scene->count - 1), (all.ms - first.ms) / (scene->count - 1)};
}

void bench_scenes(struct engine *engine)
{
    static const struct target wire_bytes[SCENE_COUNT] = {
        {AT_MOST, 190, 100}, {AT_MOST, 5000, 0}, {AT_MOST, 21000, 0}, {AT_MOST, 11000, 0}};
    for (int i = 0; i < SCENE_COUNT; i++) {
        struct album scene = album_of_scene(scene_names[i]);
        struct cost ours = our_cost(engine, &scene, SCENE_WIDTH, SCENE_HEIGHT);
        struct cost x264 = x264_cost(&scene, SCENE_WIDTH, SCENE_HEIGHT, "ultrafast");
        report(text("%s, a frame with gzip", scene_names[i]), text("libx264rgb %.0f B", x264.bytes),
               ours.bytes, " B", wire_bytes[i]);
        report_speed("its CPU", ours.ms, "libx264rgb", x264.ms, 0, 0);
        x264 = x264_cost(&scene, SCENE_WIDTH, SCENE_HEIGHT, "veryfast");
        report_size("its bytes", ours.bytes, "libx264rgb at veryfast", x264.bytes, 0, 0);
        report_speed("its CPU", ours.ms, "libx264rgb at veryfast", x264.ms, 0, 0);
        ours = our_cost(engine, &scene, 1280, 720);
        x264 = x264_cost(&scene, 1280, 720, "ultrafast");
        report_size("at 1280x720", ours.bytes, "libx264rgb", x264.bytes, 0, 1);
        report_speed("its CPU, with our scaling", ours.ms, "libx264rgb", x264.ms, 0, 1);
        album_free(&scene);
    }
}

struct pane {
    struct rect place;
    int dx, dy;
    bool varies; /* each frame it goes from nothing to twice as far */
};

static const struct made_scene {
    const char *name;
    int pane_count;
    struct pane panes[MAX_PANES];
} made_scenes[] = {
    {"two panes", 2, {{{30, 70, 900, 980}, 0, 7, false}, {{960, 70, 930, 980}, 0, -19, false}}},
    {"sideways", 1, {{{100, 130, 1700, 800}, 11, 0, false}}},
    {"varying speed", 1, {{{0, 90, 1900, 990}, 0, 40, true}}},
    {"three panes, varying and slanting",
     3,
     {{{20, 40, 500, 1000}, 0, 14, true},
      {{560, 40, 1300, 600}, -9, 6, true},
      {{700, 700, 800, 300}, 20, 0, true}}},
};

static int this_frame(int speed, bool varies, unsigned short *seed)
{
    return varies ? speed * (int)(nrand48(seed) % 201) / 100 : speed;
}

/* Each pane looks at a screenshot, over a background that is another. */
static struct album make_scene(const struct made_scene *made, const struct album *screens,
                               int first, struct true_motion *truth)
{
    struct album scene = album_new(MADE_FRAMES, SCENE_WIDTH, SCENE_HEIGHT);
    unsigned short seed[3] = {(unsigned short)first};
    int xs[MAX_PANES] = {0}, ys[MAX_PANES] = {0};
    for (int frame = 0; frame < MADE_FRAMES; frame++) {
        copy_wrapped(scene.pictures[frame], &screens->pictures[first], 0, 0);
        for (int i = 0; i < made->pane_count; i++) {
            const struct pane *pane = &made->panes[i];
            int dx = this_frame(pane->dx, pane->varies, seed),
                dy = this_frame(pane->dy, pane->varies, seed);
            truth->of_frame[frame].list[i] = (struct motion_vector){(int16_t)dx, (int16_t)dy};
            truth->of_frame[frame].count = i + 1;
            copy_wrapped(pixels_crop(&scene.pictures[frame], pane->place),
                         &screens->pictures[(first + 1 + 3 * i) % screens->count], xs[i] += dx,
                         ys[i] += dy);
        }
    }
    return scene;
}

void bench_motion(struct engine *engine)
{
    struct album screens = album_of_files("screens/*.png");
    for (size_t i = 0; i < COUNT_OF(made_scenes); i++) {
        int takes = screens.count;
        double searched = 0, told = 0;
        for (int take = 0; take < takes; take++) {
            struct true_motion truth;
            struct album scene = make_scene(&made_scenes[i], &screens, take, &truth);
            searched += play(engine, &scene, SCENE_WIDTH, SCENE_HEIGHT, NULL, true).bytes;
            told += play(engine, &scene, SCENE_WIDTH, SCENE_HEIGHT, &truth, false).bytes;
            album_free(&scene);
        }
        report_size(made_scenes[i].name, searched / takes, "given the true vectors", told / takes,
                    1.3, 1.05);
    }
    album_free(&screens);
}
