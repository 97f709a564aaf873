#include "bench/finding.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "codec/rules/colour.h"
#include "lib/search.h"

#define NEEDLE_WIDTH 100
#define NEEDLE_HEIGHT 32
#define NEEDLES 32
#define LEAST_DEVIATION 15 /* of luma: OpenCV's score means nothing for a plain needle */
#define PEER "bench/match_template.py"

struct finding_case {
    struct view *view;
    struct pixels needle;
    struct rect peer_place;
    double peer_ms;
};

struct finding {
    struct finding_case *cases;
    double min_score;
};

static bool has_contrast(const struct pixels *needle)
{
    double sum = 0, squares = 0, count = NEEDLE_WIDTH * NEEDLE_HEIGHT;
    for (int y = 0; y < NEEDLE_HEIGHT; y++) {
        for (int x = 0; x < NEEDLE_WIDTH; x++) {
            int luma = luma_of(pixels_row(needle, y)[x]);
            sum += luma;
            squares += luma * luma;
        }
    }
    return squares / count - sum * sum / (count * count) >= LEAST_DEVIATION * LEAST_DEVIATION;
}

/* From a random place, the same in each run. */
static void cut_needle(struct pixels *needle, const struct pixels *screen, unsigned *seed)
{
    must(pixels_allocate(needle, NEEDLE_WIDTH, NEEDLE_HEIGHT, &bench_error));
    while (!has_contrast(needle)) {
        int x = rand_r(seed) % (screen->width - NEEDLE_WIDTH);
        int y = rand_r(seed) % (screen->height - NEEDLE_HEIGHT);
        copy_wrapped(*needle, screen, x, y);
    }
    for (int y = 0; y < NEEDLE_HEIGHT; y++)
        for (int x = 0; x < NEEDLE_WIDTH; x++)
            pixels_row(needle, y)[x] |= 0xff000000;
}

/* The peer reads the screens, which lie one below the other, and then the needles. */
static void ask_peer(struct finding_case *cases, const struct album *screens)
{
    char path[] = "/tmp/tilecast-bench-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    insist(file && fwrite(screens->memory, screens->bytes, 1, file), "cannot write to /tmp");
    for (const struct finding_case *one = cases; one < cases + NEEDLES; one++)
        for (int y = 0; y < NEEDLE_HEIGHT; y++)
            fwrite(pixels_row(&one->needle, y), 4, NEEDLE_WIDTH, file);
    insist(fclose(file) == 0, "cannot write to /tmp");
    const char *command =
        text("${PYTHON:-/usr/bin/python3} " PEER " %s %d %d %d %d %d", path, screens->count,
             screens->pictures->height, screens->pictures->width, NEEDLE_HEIGHT, NEEDLE_WIDTH);
    FILE *peer = popen(command, "r"); /* NOLINT(cert-env33-c): the command is our own */
    int answers = 0;
    for (char line[100]; peer && answers < NEEDLES && fgets(line, sizeof line, peer); answers++) {
        char *rest;
        cases[answers].peer_ms = strtod(line, &rest);
        int x = (int)strtol(rest, &rest, 10), y = (int)strtol(rest, &rest, 10);
        cases[answers].peer_place = (struct rect){x, y, NEEDLE_WIDTH, NEEDLE_HEIGHT};
    }
    unlink(path);
    insist(answers == NEEDLES && pclose(peer) == 0,
           PEER " failed: run this in the checkout, with python3-opencv installed");
}

static struct search *search_whole(const struct pixels *needle, struct view *view, double min_score)
{
    struct search *search;
    must(search_open(&search, needle, min_score, &bench_error));
    must(search_update(search, view, INT64_MAX, &bench_error));
    return search;
}

static void find_one(void *context, int item)
{
    const struct finding *finding = context;
    const struct finding_case *one = &finding->cases[item];
    search_close(search_whole(&one->needle, one->view, finding->min_score));
}

/* A needle that fits all along a line is reported once, so OpenCV's place is checked alone. */
static void insist_peer_place_matches(const struct finding_case *one)
{
    struct view part = {one->view->surface};
    must(view_refresh(&part, one->peer_place, NULL, &bench_error));
    struct search *search = search_whole(&one->needle, &part, 0.9);
    size_t count;
    search_matches(search, &count);
    insist(count == 1, "OpenCV's best place is no match");
    search_close(search);
    view_release(&part);
}

/* Returns how many of the needles have OpenCV's best place among their matches. */
static int count_agreeing(const struct finding *finding)
{
    int agreeing = 0;
    for (const struct finding_case *one = finding->cases; one < finding->cases + NEEDLES; one++) {
        struct search *search = search_whole(&one->needle, one->view, finding->min_score);
        size_t count;
        const struct search_match *matches = search_matches(search, &count);
        insist(count > 0 && matches[0].score == 1, "a needle was not found");
        for (size_t i = 0; i < count; i++)
            agreeing += rect_equal(matches[i].place, one->peer_place);
        search_close(search);
    }
    return agreeing;
}

static void report_finding(struct finding finding, const char *size_name, struct target target)
{
    double peer_ms = 0;
    for (int i = 0; i < NEEDLES; i++)
        peer_ms += finding.cases[i].peer_ms / NEEDLES;
    int agreeing = count_agreeing(&finding);
    struct contender ours = {find_one, &finding, 0};
    race(&ours, 1, NEEDLES, 7);
    double ms = ours.ms / NEEDLES;
    bool in_ms = target.direction == AT_MOST;
    report(text("100x32 in %s, min_score=%g", size_name, finding.min_score),
           text("%.2f ms; OpenCV %.0f ms, same place for %d of %d", ms, peer_ms, agreeing, NEEDLES),
           in_ms ? ms : peer_ms / ms, in_ms ? " ms" : "x faster", target);
}

void bench_finding_in(struct engine *engine, const struct album *screens, const char *size_name,
                      struct target exact, struct target scored)
{
    struct surface *surfaces = allocate((size_t)screens->count * sizeof *surfaces);
    struct view *views = allocate((size_t)screens->count * sizeof *views);
    for (int i = 0; i < screens->count; i++) {
        surfaces[i] = (struct surface){engine};
        views[i] = (struct view){&surfaces[i]};
        must(surface_update(&surfaces[i], &screens->pictures[i], NULL, &bench_error));
        must(view_refresh(&views[i], pixels_bounds(&screens->pictures[i]), NULL, &bench_error));
    }
    struct finding_case cases[NEEDLES];
    unsigned seed = 1;
    for (int i = 0; i < NEEDLES; i++) {
        cases[i].view = &views[i % screens->count];
        cut_needle(&cases[i].needle, &screens->pictures[i % screens->count], &seed);
    }
    ask_peer(cases, screens);
    for (int i = 0; i < NEEDLES; i++)
        insist_peer_place_matches(&cases[i]);
    report_finding((struct finding){cases, 1}, size_name, exact);
    report_finding((struct finding){cases, 0.9}, size_name, scored);
    report_finding((struct finding){cases, 0.8}, size_name, scored);
    for (int i = 0; i < NEEDLES; i++)
        pixels_free(&cases[i].needle);
    for (int i = 0; i < screens->count; i++) {
        view_release(&views[i]);
        surface_release(&surfaces[i]);
    }
    free(views);
    free(surfaces);
}
