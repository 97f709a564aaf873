#include "capture/swap_chain.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"
#include "capture/backend.h"

/* A fence signals no descriptor, so it is asked, and the longer it takes the less often. */
#define FENCE_POLLS_PER_WAIT 8
#define LONGEST_FENCE_POLL_US (4 * US_PER_MS)

enum front_state {
    FRONT_GRABBED,
    FRONT_DRAWING, /* the GPU has not passed its fence */
    FRONT_READY,
};

struct swap_chain {
    /* These belong to the source's thread. */
    struct source source;
    struct swap_buffer *front;
    enum front_state front_state;
    int64_t taken_us;

    struct swap_buffer buffers[3];
    struct swap_buffer *back; /* the program's */
    int presented_fd;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    struct swap_buffer *pending;
    bool has_pending, keeps_every_frame, is_online, is_closed;
};

int swap_chain_new(struct swap_chain **out, bool keeps_every_frame, struct error *err)
{
    int fd = eventfd_open(err);
    if (fd < 0)
        return fd;
    struct swap_chain *chain = *out = malloc(sizeof *chain);
    if (!chain) {
        close(fd);
        return error_no_memory(err);
    }
    *chain = (struct swap_chain){.front = &chain->buffers[0],
                                 .pending = &chain->buffers[1],
                                 .back = &chain->buffers[2],
                                 .presented_fd = fd,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .changed = PTHREAD_COND_INITIALIZER,
                                 .keeps_every_frame = keeps_every_frame};
    return 0;
}

static void clear_buffer(struct swap_buffer *buffer)
{
    if (buffer->fence)
        buffer->engine->ops->fence_free(buffer->fence);
    if (buffer->engine)
        buffer->engine->ops->picture_free(buffer->engine, &buffer->picture);
    *buffer = (struct swap_buffer){0};
}

void swap_chain_free(struct swap_chain *chain)
{
    if (!chain)
        return;
    for (size_t i = 0; i < COUNT_OF(chain->buffers); i++)
        clear_buffer(&chain->buffers[i]);
    close(chain->presented_fd);
    free(chain);
}

static void set_flag(struct swap_chain *chain, bool *flag, bool value)
{
    pthread_mutex_lock(&chain->lock);
    *flag = value;
    pthread_cond_broadcast(&chain->changed);
    pthread_mutex_unlock(&chain->lock);
}

void swap_chain_allow_skipping(struct swap_chain *chain)
{
    set_flag(chain, &chain->keeps_every_frame, false);
    eventfd_write(chain->presented_fd, 1);
}

int swap_chain_back(struct swap_chain *chain, struct engine *engine, int width, int height,
                    struct swap_buffer **out, struct error *err)
{
    struct swap_buffer *back = *out = chain->back;
    if (back->engine == engine && back->picture.width == width && back->picture.height == height)
        return 0;
    clear_buffer(back);
    back->engine = engine;
    return engine->ops->picture_new(engine, &back->picture, width, height, err);
}

static void swap(struct swap_buffer **a, struct swap_buffer **b)
{
    struct swap_buffer *first = *a;
    *a = *b;
    *b = first;
}

int swap_chain_present(struct swap_chain *chain, struct error *err)
{
    struct swap_buffer *back = chain->back;
    const struct engine_ops *ops = back->engine->ops;
    back->time_us = clock_now_us();
    int status = ops->fence_queue ? ops->fence_queue(back->engine, &back->fence, err) : 0;
    if (status < 0)
        return status;
    pthread_mutex_lock(&chain->lock);
    while (chain->keeps_every_frame && chain->has_pending && !chain->is_closed)
        pthread_cond_wait(&chain->changed, &chain->lock);
    swap(&chain->back, &chain->pending);
    if (!chain->has_pending)
        eventfd_write(chain->presented_fd, 1);
    chain->has_pending = true;
    /* Or a request that follows the first frame could still find the source offline. */
    while (!chain->is_online && !chain->is_closed)
        pthread_cond_wait(&chain->changed, &chain->lock);
    bool is_closed = chain->is_closed;
    pthread_mutex_unlock(&chain->lock);
    return is_closed ? error_set(err, FAULT_CANCELLED, "the server has stopped") : 0;
}

/* The source's side. */

static void describe(struct source_status *status, const struct swap_buffer *buffer)
{
    status->online = true;
    status->error = (struct error){0};
    status->method = buffer->fence ? "cuda" : "host";
    status->width = buffer->picture.width;
    status->height = buffer->picture.height;
}

/* A fence that has failed counts as passed: reading the frame then fails too, and says why. */
static void check_fence(struct swap_chain *chain)
{
    const struct swap_buffer *front = chain->front;
    if (chain->front_state == FRONT_DRAWING &&
        (!front->fence || front->engine->ops->fence_is_passed(front->fence)))
        chain->front_state = FRONT_READY;
}

static void chain_poll(struct source *source)
{
    struct swap_chain *chain = (struct swap_chain *)source;
    eventfd_read(chain->presented_fd, &(eventfd_t){0});
    check_fence(chain);
    pthread_mutex_lock(&chain->lock);
    source->status.keeps_every_frame = chain->keeps_every_frame;
    if (chain->has_pending && !chain->is_online) {
        describe(&source->status, chain->pending);
        chain->is_online = true;
        pthread_cond_broadcast(&chain->changed);
    }
    pthread_mutex_unlock(&chain->lock);
}

static struct source_wakeup chain_wakeup(struct source *source)
{
    const struct swap_chain *chain = (struct swap_chain *)source;
    int64_t now_us = clock_now_us();
    int64_t pause_us =
        earlier_us((now_us - chain->taken_us) / FENCE_POLLS_PER_WAIT, LONGEST_FENCE_POLL_US);
    return (struct source_wakeup){
        chain->presented_fd, chain->front_state == FRONT_DRAWING ? now_us + pause_us : INT64_MAX};
}

static bool chain_has_changes(const struct source *source, uint32_t window)
{
    struct swap_chain *chain = (struct swap_chain *)source;
    if (window != SOURCE_ROOT || chain->front_state != FRONT_GRABBED)
        return window != SOURCE_ROOT || chain->front_state == FRONT_READY;
    pthread_mutex_lock(&chain->lock);
    bool has_pending = chain->has_pending;
    pthread_mutex_unlock(&chain->lock);
    return has_pending;
}

/* A frame that the engine cannot read stays pending. The grab that follows the change of engine
 * counts as a fresh one, so it must find the newest. */
static void take_pending(struct swap_chain *chain)
{
    struct source *source = &chain->source;
    pthread_mutex_lock(&chain->lock);
    source->status.needs_gpu = chain->has_pending && chain->pending->picture.on_device &&
                               !(*source->options.accelerator.engine)->ops->borrow;
    source->status.gpu = chain->pending->gpu;
    if (chain->has_pending && !source->status.needs_gpu) {
        swap(&chain->front, &chain->pending);
        chain->has_pending = false;
        chain->front_state = FRONT_DRAWING;
        chain->taken_us = clock_now_us();
        pthread_cond_broadcast(&chain->changed);
    }
    pthread_mutex_unlock(&chain->lock);
}

static int chain_grab(struct source *source, uint32_t window, enum grab_mode mode,
                      struct frame *out, struct error *err)
{
    struct swap_chain *chain = (struct swap_chain *)source;
    if (window != SOURCE_ROOT)
        return source_has_no_windows(window, err);
    if (chain->front_state == FRONT_GRABBED)
        take_pending(chain);
    if (source->status.needs_gpu)
        return FAULT_PENDING;
    if (chain->front_state == FRONT_GRABBED && mode != GRAB_WHOLE)
        return 0;
    check_fence(chain);
    if (chain->front_state == FRONT_DRAWING)
        return FAULT_PENDING;
    const struct swap_buffer *front = chain->front;
    chain->front_state = FRONT_GRABBED;
    describe(&source->status, front);
    *out = (struct frame){.pixels = front->picture,
                          .time_us = front->time_us,
                          .place = pixels_bounds(&front->picture),
                          .grabbed_bytes = (size_t)4 * (size_t)front->picture.width *
                                           (size_t)front->picture.height};
    return 1;
}

static void chain_close(struct source *source)
{
    struct swap_chain *chain = (struct swap_chain *)source;
    set_flag(chain, &chain->is_closed, true);
}

int swap_chain_source_open(struct source **out, const struct source_options *options,
                           struct error *err)
{
    static const struct source_ops ops = {.close = chain_close,
                                          .wakeup = chain_wakeup,
                                          .poll = chain_poll,
                                          .has_changes = chain_has_changes,
                                          .grab = chain_grab};
    if (options->confinement.monitor || options->confinement.window)
        return error_set(err, FAULT_INVALID,
                         "a program's own frames have no --monitor or --window");
    struct source *source = *out = &options->swap_chain->source;
    *source = (struct source){&ops, *options, .status = {.kind = "array", .method = "host"}};
    error_describe(&source->status.error, "the program has shown no frame yet");
    return 0;
}
