#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "codec/decoder.h"
#include "server/commands/commands.h"
#include "server/commands/film.h"
#include "server/commands/progress.h"

#define CHUNK_BYTES (1 << 16)

struct decoding {
    const char *name; /* of the input */
    struct decoder *decoder;
    struct engine *engine;
    struct picture_sink sink;
    struct film film; /* used if it has an fps */
    uint64_t picture_count;
};

static int take_message(struct decoding *job, const struct decoded *message, struct error *err)
{
    const struct pixels *picture = NULL;
    if (message->kind == DECODED_MARK)
        return 0;
    if (message->kind == DECODED_PICTURE) {
        picture = decoder_picture(job->decoder);
        progress_show("picture %" PRIu64, ++job->picture_count);
    }
    if (job->film.fps > 0)
        return film_advance(&job->film, message->time_us, picture, err);
    if (picture && job->sink.takes_all)
        return picture_sink_write(&job->sink, job->engine, picture, 1, err);
    return 0;
}

static int blame_input(const struct decoding *job, struct error *err)
{
    if (job->picture_count == 0)
        return error_set(err, -EBADMSG, "%s: %s", job->name, err->text);
    return error_set(err, -EBADMSG, "%s, after picture %" PRIu64 ": %s", job->name,
                     job->picture_count, err->text);
}

static int take_bytes(struct decoding *job, const void *data, size_t size, struct error *err)
{
    if (decoder_feed(job->decoder, data, size, err) < 0)
        return blame_input(job, err);
    for (;;) {
        struct decoded message;
        if (decoder_next(job->decoder, &message, err) < 0)
            return blame_input(job, err);
        if (message.kind == DECODED_NOTHING)
            return 0;
        int status = take_message(job, &message, err);
        if (status < 0)
            return status;
    }
}

static int take_file(struct decoding *job, const char *path, struct error *err)
{
    bool standard = strcmp(path, "-") == 0;
    job->name = standard ? "standard input" : path;
    int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    int status = 0;
    ssize_t size = -1;
    uint8_t chunk[CHUNK_BYTES];
    while (fd >= 0 && status == 0 && (size = read(fd, chunk, sizeof chunk)) > 0)
        status = take_bytes(job, chunk, (size_t)size, err);
    if (size < 0)
        status = error_set(err, -EIO, "cannot read %s: %s", job->name, strerror(errno));
    if (fd >= 0)
        close(fd);
    return status;
}

static int finish(struct decoding *job, struct error *err)
{
    bool cut = decoder_mid_message(job->decoder);
    if (job->picture_count == 0)
        return error_set(err, -ENODATA, "%s %s", job->name,
                         cut ? "is cut short before its first picture" : "holds no picture");
    progress_erase();
    if (cut)
        log_line("warning: %s is cut short after picture %" PRIu64, job->name, job->picture_count);
    if (job->sink.takes_all)
        return film_finish(&job->film, err);
    return picture_sink_write(&job->sink, job->engine, decoder_picture(job->decoder), 1, err);
}

static int decode(struct decoding *job, const char *path, struct error *err)
{
    int status = take_file(job, path, err);
    if (status == -EBADMSG) {
        struct error lesser;
        film_finish(&job->film, &lesser); /* it holds the last good picture */
    }
    return status < 0 ? status : finish(job, err);
}

int command_decode(const struct invocation *call, struct error *err)
{
    const struct settings *settings = &call->settings;
    struct decoding job = {0};
    int status = picture_sink_init(&job.sink, settings, err);
    if (status == 0 && settings->constant_fps > 0 && !job.sink.takes_all)
        status = error_set(err, -EINVAL,
                           "--fps makes many pictures, so it needs -o - or a name "
                           "such as f%%04d.png");
    if (status == 0)
        status = settings_open_engine(settings, &job.engine, err);
    if (status == 0)
        status = decoder_new(&job.decoder, err);
    if (status == 0) {
        job.film = (struct film){job.engine, &job.sink, .fps = settings->constant_fps};
        status = decode(&job, call->operands[0], err);
        film_release(&job.film);
        decoder_free(job.decoder);
    }
    picture_sink_release(&job.sink);
    engine_close(job.engine);
    return status;
}
