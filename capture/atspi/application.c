#include "capture/atspi/application.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "capture/atspi/calls.h"
#include "capture/atspi/doubts.h"
#include "capture/atspi/walk.h"
#include "capture/programs/procfs.h"

/* A program that does not answer is given up on once it has been found asleep so often, has worked
 * for so long, or has taken so long. One that waits for a processor, or whose bus does, is not
 * hung. */
#define SILENCE_CHECK_US (100 * US_PER_MS)
#define SILENT_SLEEPS_MAX 5
#define SILENT_WORK_US US_PER_S
#define FIRST_SILENT_WORK_US (3 * US_PER_S) /* it builds its tree when it is first asked */
#define SILENCE_MAX_US (10 * US_PER_S)

/* A page is drawn by another process, which tells the browser of its changes only this often. */
#define CHROMIUM_LAG_US (550 * US_PER_MS)
#define GECKO_LAG_US (100 * US_PER_MS)
/* A browser asks that process for the page's tree only once it has been asked itself. */
#define FIRST_PAGE_US (2 * US_PER_S)
#define FIRST_PAGE_POLL_US (30 * US_PER_MS)

struct application *application_new(sd_bus *bus, const char *bus_name)
{
    struct application *application = calloc(1, sizeof *application);
    if (!application)
        return NULL;
    application->bus = bus;
    application->bus_name = strdup(bus_name);
    if (!application->bus_name) {
        free(application);
        return NULL;
    }
    call_for_pid(application);
    return application;
}

void application_free(struct application *application)
{
    calls_cancel(application);
    sd_bus_slot_unref(application->event_slot);
    sd_bus_close_unref(application->direct);
    nodes_free(&application->nodes);
    tile_set_free(&application->damage);
    tile_set_free(&application->recent_damage);
    bytes_free(&application->shown);
    free(application->bus_name);
    free(application);
}

void application_sync(struct application *application)
{
    if (!application->call_count)
        call_to_sync(application);
}

void application_begin_reading(struct application *application, const struct screen_report *screen)
{
    /* At first all counts as damaged, though the screen may have been still for long. */
    application->has_lagged = !application->root;
    if (!application->root) {
        if (!(application->root = nodes_get(&application->nodes, ATSPI_ROOT_PATH)))
            return;
        doubts_follow_events(application);
        call_to_greet(application);
        call_to_sync(application);
    }
    if (application->stage != APPLICATION_DONE) /* nothing of half a reading is trusted */
        application->has_missed_damage = true;
    doubts_take_screen(application, screen);
    application->stage = APPLICATION_GREETING;
}

/* Returns when to look again, or 0 if it is hung. */
static int64_t watch_silence(struct application *application)
{
    struct silence *silence = &application->silence;
    int64_t now_us = clock_now_us();
    if (!silence->since_us)
        silence->since_us = silence->checked_us = now_us;
    if (!silence->is_hung && now_us >= silence->checked_us + SILENCE_CHECK_US) {
        int64_t cpu_us = procfs_cpu_us(application->pid);
        if (silence->checked_us == silence->since_us)
            silence->cpu_us = cpu_us;
        silence->checked_us = now_us;
        silence->sleeps += application->pid && !procfs_is_runnable(application->pid) &&
                           !procfs_is_runnable(bus_peer(application->bus));
        int64_t work_us = application->finished_round ? SILENT_WORK_US : FIRST_SILENT_WORK_US;
        silence->is_hung = silence->sleeps >= SILENT_SLEEPS_MAX ||
                           cpu_us - silence->cpu_us >= work_us ||
                           now_us - silence->since_us >= SILENCE_MAX_US;
    }
    return silence->is_hung ? 0 : silence->checked_us + SILENCE_CHECK_US;
}

static bool shows_page(const struct application *application)
{
    int count;
    const struct shown_node *list = shown_nodes(application, &count);
    while (count > 0 && !list[count - 1].is_in_page)
        count--;
    return count > 0;
}

/* When a browser's tree will have caught up with the screen. It waits once in a reading. */
static int64_t caught_up_us(struct application *application, bool has_page_changed)
{
    bool is_chromium = application->toolkit == TOOLKIT_CHROMIUM;
    int64_t now_us = clock_now_us();
    if (!application->first_page_due_us && (is_chromium || application->lacks_page))
        application->first_page_due_us = now_us + FIRST_PAGE_US;
    if (now_us < application->first_page_due_us &&
        (is_chromium ? !shows_page(application) : application->lacks_page))
        return now_us + FIRST_PAGE_POLL_US;
    if (!has_page_changed || application->has_lagged)
        return 0;
    application->has_lagged = true;
    return application->damaged_us + (is_chromium ? CHROMIUM_LAG_US : GECKO_LAG_US);
}

static void end_check(struct application *application, const struct screen_report *screen)
{
    bool has_page_changed = doubts_widen(application, screen);
    application->due_us =
        application_is_browser(application) ? caught_up_us(application, has_page_changed) : 0;
    bool lags = clock_now_us() < application->due_us;
    application->stage = lags ? APPLICATION_LAGGING : APPLICATION_SEARCHING;
    if (!lags)
        tile_set_fill(&application->damage, false);
}

/* Takes one step, for which no answer is outstanding. */
static void step(struct application *application, const struct screen_report *screen)
{
    if (application->stage == APPLICATION_GREETING || application->stage == APPLICATION_LAGGING) {
        doubts_begin_round(application, screen);
        application->stage = APPLICATION_CHECKING;
        return;
    }
    walk_application(application, screen);
    if (application->call_count)
        return;
    application->finished_round = application->round;
    if (application->stage == APPLICATION_CHECKING) {
        end_check(application, screen);
    } else {
        nodes_sweep(&application->nodes, application->root, ++application->walk);
        application->stage = APPLICATION_DONE;
    }
}

/* Its own socket has failed, and with it all that was asked there. The bus will do. */
static void start_over(struct application *application)
{
    calls_cancel(application);
    application->direct = sd_bus_close_unref(application->direct);
    application->shown.size = 0;
    nodes_free(&application->nodes);
    application->root = nodes_get(&application->nodes, ATSPI_ROOT_PATH);
    application->stage = application->root ? APPLICATION_GREETING : APPLICATION_DONE;
}

int64_t application_advance(struct application *application, const struct screen_report *screen)
{
    if (application->direct && !bus_dispatch(application->direct))
        start_over(application);
    while (!application->call_count) {
        if (!screen || application->stage == APPLICATION_DONE)
            return 0;
        if (application->stage == APPLICATION_LAGGING && clock_now_us() < application->due_us)
            return application->due_us;
        step(application, screen);
    }
    return watch_silence(application);
}
