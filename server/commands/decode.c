
#include "server/commands/artifact.h"
#include "server/commands/commands.h"
#include "server/commands/film.h"
#include "server/commands/reel.h"

struct decoding {
    struct reel reel;
    struct engine *engine;
    struct picture_sink sink;
    struct film film; /* used if it has an fps */
};

static int take_message(struct decoding *job, const struct decoded *message, struct error *err)
{
    const struct pixels *picture =
        message->kind == DECODED_PICTURE ? decoder_picture(job->reel.decoder) : NULL;
    if (job->film.fps > 0)
        return film_advance(&job->film, message, picture, err);
    if (picture && job->sink.takes_all)
        return picture_sink_write(&job->sink, job->engine, picture, 1, err);
    return 0;
}

static int take_messages(struct decoding *job, struct error *err)
{
    for (struct decoded message;;) {
        int status = reel_next(&job->reel, &message, err);
        if (status <= 0)
            return status;
        status = take_message(job, &message, err);
        if (status < 0)
            return status;
    }
}

static int decode(struct decoding *job, struct error *err)
{
    int status = take_messages(job, err);
    if (status == FAULT_CORRUPT) {
        struct error lesser;
        film_finish(&job->film, &lesser); /* it holds the last good picture */
    }
    if (status == 0)
        status = reel_judge(&job->reel, err);
    if (status < 0)
        return status;
    if (job->sink.takes_all)
        return film_finish(&job->film, err);
    return picture_sink_write(&job->sink, job->engine, decoder_picture(job->reel.decoder), 1, err);
}

static int decode_to_pictures(const struct invocation *call, struct error *err)
{
    const struct settings *settings = &call->settings;
    struct decoding job = {0};
    int status = picture_sink_init(&job.sink, settings, err);
    if (status == 0 && settings->constant_fps > 0 && !job.sink.takes_all)
        status = error_set(err, FAULT_INVALID,
                           "--fps makes many pictures, so it needs -o - or a name "
                           "such as f%%04d.png or run.mp4");
    if (status == 0)
        status = settings_open_engine(settings, &job.engine, err);
    if (status == 0)
        status = reel_open(&job.reel, call->operands[0], err);
    if (status == 0) {
        job.film = (struct film){
            .sink = &job.sink, .fps = settings->constant_fps, .canvas.engine = job.engine};
        status = decode(&job, err);
        film_release(&job.film);
    }
    reel_close(&job.reel);
    picture_sink_release(&job.sink);
    engine_close(job.engine);
    return status;
}

int command_decode(const struct invocation *call, struct error *err)
{
    const char *path = call->settings.output;
    if (!path || !artifact_is_named(path))
        return decode_to_pictures(call, err);
    int status = artifact_check(path, err);
    if (status < 0)
        return status;
    return artifact_convert_any(call->operands[0], path, call->settings.constant_fps, err);
}
