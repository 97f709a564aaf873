/* The server of tilecast_server.h: a server whose source is a swap chain. */
#include "lib/tilecast_server.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/thread.h"
#include "capture/monitors.h"
#include "capture/swap_chain.h"
#include "codec/rules/array.h"
#include "lib/array_input.h"
#include "lib/public_error.h"
#include "server/api/json_text.h"
#include "server/formats/live_recording.h"
#include "server/server.h"
#include "server/settings/library_settings.h"

struct tilecast_server {
    struct settings settings;
    bool follows_frames; /* to whichever GPU they are on */
    struct array_engines engines;
    struct swap_chain *chain;
    const struct swap_buffer *last_shown;
    struct server *server;

    /* Streams and recordings start with a picture, so marks wait for the first frame. */
    pthread_mutex_t marks_lock;
    bool has_frame;
    struct bytes early_marks; /* each ends in a NUL */

    struct live_recording recording;
    bool has_recorder;
    atomic_bool recording_has_failed; /* once the next is set */
    struct error recording_error;
    bool has_reported_failure;
};

/* Errors come back from the calls, and nothing else is worth a line in the host's output. */
static void drop_line(void *context, const char *line)
{
    (void)context;
    (void)line;
}

static void append_line(void *context, const char *line)
{
    struct error *err = context;
    error_describe(err, "%s%s%s", err->text, err->text[0] ? "; " : "", line);
}

static void note_recording_failure(void *context, const struct error *why)
{
    struct tilecast_server *self = context;
    self->recording_error = *why;
    self->recording_has_failed = true;
    swap_chain_allow_skipping(self->chain);
}

/* Frames in host memory never start CUDA, unless a setting asks for it. */
static void settle_engine(struct tilecast_server *self)
{
    struct settings *settings = &self->settings;
    self->follows_frames = settings->engine == ENGINE_AUTO && settings->gpu == 0;
    if (settings->engine == ENGINE_AUTO)
        settings->engine = self->follows_frames ? ENGINE_CPU : ENGINE_CUDA;
    self->engines.threads = settings->threads;
}

static int start(struct tilecast_server *self, const char *const *given, struct error *err)
{
    struct settings *settings = &self->settings;
    pthread_mutex_init(&self->marks_lock, NULL);
    locale_t callers = locale_use_c();
    int status = library_settings_load(settings, given, err);
    uselocale(callers);
    if (status == 0 && settings->output)
        status = live_recording_open(&self->recording, settings->output, err);
    if (status == 0)
        status = swap_chain_new(&self->chain, settings->output, err);
    if (status < 0)
        return status;
    settle_engine(self);
    settings->swap_chain = self->chain;
    settings->log.write = drop_line;
    status = server_start(&self->server, &(struct server_options){settings}, err);
    return status < 0 ? status : server_wait_until_ready(self->server, err);
}

static void release(struct tilecast_server *self)
{
    server_free(self->server);
    live_recording_discard(&self->recording);
    swap_chain_free(self->chain);
    array_engines_close(&self->engines);
    settings_free(&self->settings);
    bytes_free(&self->early_marks);
    pthread_mutex_destroy(&self->marks_lock);
    free(self);
}

int tilecast_server_start(struct tilecast_server **out, const char *const *settings,
                          struct tilecast_error *error)
{
    struct error err;
    *out = calloc(1, sizeof **out);
    int status = *out ? start(*out, settings, &err) : error_no_memory(&err);
    if (status < 0 && *out) {
        release(*out);
        *out = NULL;
    }
    return public_status(status, &err, error);
}

const char *tilecast_server_url(const struct tilecast_server *server)
{
    return server_url(server->server);
}

struct own_job {
    struct job *job;
    struct tilecast_bytes *file; /* or NULL. It gets a copy of the answer's. */
};

static int run_job(struct loop *loop, void *context, struct error *err)
{
    struct own_job *own = context;
    struct waiter waiter;
    waiter_init(&waiter, -1);
    const struct answer *answer = loop_run_job(loop, own->job, &waiter);
    int status = answer->status;
    *err = answer->error;
    if (status == 0 && own->file) {
        const struct bytes *bytes = &answer->file->bytes;
        uint8_t *copy = malloc(bytes->size);
        if (copy)
            *own->file =
                (struct tilecast_bytes){memcpy(copy, bytes->data, bytes->size), bytes->size};
        else
            status = error_no_memory(err);
    }
    job_free(own->job);
    own->job = NULL;
    return status;
}

/* Takes the job, which is NULL if memory ran out. */
static int submit(struct tilecast_server *self, struct own_job own, struct error *err)
{
    int status = own.job ? server_use_loop(self->server, run_job, &own, err) : error_no_memory(err);
    job_free(own.job);
    return status;
}

static int check_frame(const struct tilecast_server *self, const struct tilecast_array *frame,
                       struct error *err)
{
    const struct settings *settings = &self->settings;
    if (frame->count > 1)
        return error_set(err, FAULT_INVALID, "a frame is one picture, not a batch of %d",
                         frame->count);
    if (!frame->on_device || self->follows_frames)
        return 0;
    if (settings->engine != ENGINE_CUDA)
        return error_set(err, FAULT_INVALID, "the frame is on a GPU, but --engine is %s",
                         engine_choice_names[settings->engine]);
    if (frame->gpu != settings->gpu)
        return error_set(err, FAULT_INVALID, "the frame is on GPU %d, but --gpu is %d", frame->gpu,
                         settings->gpu);
    return 0;
}

static int crop_array(struct array *array, struct rect crop, struct error *err)
{
    struct rect area = {0, 0, array->width, array->height};
    int status = confinement_crop(&area, crop, err);
    *array =
        array_moved(array, area.y * array->row_stride_bytes + area.x * array->column_stride_bytes);
    array->width = area.width;
    array->height = area.height;
    return status;
}

static int present(struct tilecast_server *self, const struct tilecast_array *frame,
                   struct error *err)
{
    struct array_input input;
    struct swap_buffer *back;
    int status = check_frame(self, frame, err);
    if (status == 0)
        status = array_input_open(&input, &self->engines, frame, err);
    if (status == 0)
        status = crop_array(&input.array, self->settings.view.shape.crop, err);
    if (status == 0)
        status = swap_chain_back(self->chain, input.engine, input.array.width, input.array.height,
                                 &back, err);
    if (status != 0)
        return status;
    input.array.alpha = NULL;
    back->gpu = frame->gpu;
    self->last_shown = back;
    status = array_input_read(&input, &back->picture, ALPHA_COPY, err);
    if (status == 0)
        status = swap_chain_present(self->chain, err);
    return status == FAULT_CANCELLED && server_join(self->server, err) < 0 ? FAULT_FAILED : status;
}

static void start_recorder(struct tilecast_server *self)
{
    struct recorder_options options = {&self->recording.writer, note_recording_failure, self};
    struct error err;
    self->has_recorder = server_start_recorder(self->server, options, &err) == 0;
    if (!self->has_recorder)
        note_recording_failure(self, &err);
}

static int follow_first_frame(struct tilecast_server *self, struct error *err)
{
    if (self->settings.output)
        start_recorder(self);
    pthread_mutex_lock(&self->marks_lock);
    self->has_frame = true;
    const char *marks = (const char *)self->early_marks.data;
    int status = 0;
    for (size_t at = 0; at < self->early_marks.size && status == 0; at += strlen(marks + at) + 1)
        status = submit(self, (struct own_job){mark_job_new(marks + at)}, err);
    pthread_mutex_unlock(&self->marks_lock);
    return status;
}

static int report_recording_failure(struct tilecast_server *self, struct error *err)
{
    if (!self->recording_has_failed || self->has_reported_failure)
        return 0;
    self->has_reported_failure = true;
    *err = self->recording_error;
    return FAULT_FAILED;
}

int tilecast_server_show(struct tilecast_server *server, const struct tilecast_array *frame,
                         struct tilecast_error *error)
{
    struct error err;
    int status = present(server, frame, &err);
    if (status == 0 && !server->has_frame)
        status = follow_first_frame(server, &err);
    if (status == 0)
        status = report_recording_failure(server, &err);
    return public_status(status, &err, error);
}

int tilecast_server_synchronize(struct tilecast_server *server, struct tilecast_error *error)
{
    struct error err;
    const struct swap_buffer *last = server->last_shown;
    int status = last && last->fence ? last->engine->ops->fence_wait(last->fence, &err) : 0;
    return public_status(status, &err, error);
}

static int mark(struct tilecast_server *self, const char *text, struct error *err)
{
    size_t size = strlen(text);
    if (size == 0 || size > MARK_MAX_BYTES || !text_is_utf8(text, size))
        return error_set(err, FAULT_INVALID, "a mark is 1 to %d bytes of UTF-8", MARK_MAX_BYTES);
    pthread_mutex_lock(&self->marks_lock);
    int status = self->has_frame ? submit(self, (struct own_job){mark_job_new(text)}, err)
                                 : bytes_append(&self->early_marks, text, size + 1, err);
    pthread_mutex_unlock(&self->marks_lock);
    return status;
}

int tilecast_server_mark(struct tilecast_server *server, const char *text,
                         struct tilecast_error *error)
{
    struct error err;
    return public_status(mark(server, text, &err), &err, error);
}

int tilecast_server_snapshot(struct tilecast_server *server, struct tilecast_bytes *png,
                             struct tilecast_error *error)
{
    struct error err;
    struct picture_request request = {.view = settings_default_view(&server->settings, false)};
    *png = (struct tilecast_bytes){0};
    struct own_job own = {snapshot_job_new(&request, FILE_PNG, 0), png};
    return public_status(submit(server, own, &err), &err, error);
}

struct finishing {
    struct tilecast_server *self;
    struct error trouble;
};

static void *keep_recording(void *context)
{
    struct finishing *finishing = context;
    live_recording_keep(&finishing->self->recording, !finishing->self->recording_has_failed,
                        (struct logger){append_line, &finishing->trouble});
    return NULL;
}

/* Making a video writes to ffmpeg, so it is done on a thread that takes no SIGPIPE. */
static int finish_recording(struct tilecast_server *self, struct error *err)
{
    struct finishing finishing = {self};
    if (self->recording_has_failed)
        finishing.trouble = self->recording_error;
    pthread_t thread;
    if (thread_start_masked(&thread, "tilecast-keep", keep_recording, &finishing, err) == 0)
        pthread_join(thread, NULL);
    else
        keep_recording(&finishing);
    *err = finishing.trouble;
    return err->text[0] ? FAULT_FAILED : 0;
}

int tilecast_server_stop(struct tilecast_server *server, struct tilecast_error *error)
{
    if (!server)
        return 0;
    struct error err, recording_err;
    /* This grabs the last frame, for the streams to end on. They end all the same if it fails. */
    struct view_params view = settings_default_view(&server->settings, false);
    if (server->has_frame)
        submit(server, (struct own_job){facts_job_new(&view)}, &err);
    server_stop(server->server);
    int status = server_join(server->server, &err);
    if ((server->has_recorder || server->recording_has_failed) &&
        finish_recording(server, &recording_err) < 0) {
        if (status == 0 || strstr(recording_err.text, err.text))
            err.text[0] = '\0';
        append_line(&err, recording_err.text);
        status = FAULT_FAILED;
    }
    release(server);
    return public_status(status, &err, error);
}
