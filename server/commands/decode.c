
#include "server/commands/commands.h"
#include "server/formats/convert.h"
#include "server/formats/picture_sequence.h"
#include "server/formats/recording_reader.h"

struct decoding {
    struct recording_reader reader;
    struct engine *engine;
    struct picture_sequence sequence;
    struct constant_rate rate; /* used if it has an fps */
};

static int take_message(struct decoding *job, const struct decoded *message, struct error *err)
{
    const struct pixels *picture =
        message->kind == DECODED_PICTURE ? decoder_picture(job->reader.decoder) : NULL;
    if (job->rate.fps > 0)
        return constant_rate_advance(&job->rate, message, picture, err);
    if (picture && job->sequence.takes_all)
        return picture_sequence_write(&job->sequence, job->engine, picture, 1, err);
    return 0;
}

static int take_messages(struct decoding *job, struct error *err)
{
    for (struct decoded message;;) {
        int status = recording_reader_next(&job->reader, &message, err);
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
        constant_rate_finish(&job->rate, &lesser); /* it holds the last good picture */
    }
    if (status == 0)
        status = recording_reader_check_end(&job->reader, err);
    if (status < 0)
        return status;
    if (job->sequence.takes_all)
        return constant_rate_finish(&job->rate, err);
    return picture_sequence_write(&job->sequence, job->engine, decoder_picture(job->reader.decoder),
                                  1, err);
}

static int decode_to_pictures(const struct invocation *call, struct error *err)
{
    const struct settings *settings = &call->settings;
    struct decoding job = {0};
    int status = picture_sequence_init(&job.sequence, settings, err);
    if (status == 0 && settings->constant_fps > 0 && !job.sequence.takes_all)
        status = error_set(err, FAULT_INVALID,
                           "--fps makes many pictures, so it needs -o - or a name "
                           "such as f%%04d.png or run.mp4");
    if (status == 0)
        status = settings_open_engine(settings, &job.engine, err);
    if (status == 0)
        status = recording_reader_open(&job.reader, call->operands[0], err);
    if (status == 0) {
        job.rate = (struct constant_rate){
            .sequence = &job.sequence, .fps = settings->constant_fps, .canvas.engine = job.engine};
        status = decode(&job, err);
        constant_rate_release(&job.rate);
    }
    recording_reader_close(&job.reader);
    picture_sequence_release(&job.sequence);
    engine_close(job.engine);
    return status;
}

int command_decode(const struct invocation *call, struct error *err)
{
    const char *path = call->settings.output;
    if (!path || !convert_is_target(path))
        return decode_to_pictures(call, err);
    int status = convert_check_target(path, err);
    if (status < 0)
        return status;
    return convert_any_recording(call->operands[0], path, call->settings.constant_fps, err);
}
