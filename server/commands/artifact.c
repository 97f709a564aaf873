#include "server/commands/artifact.h"

#include <unistd.h>

#include "base/log.h"
#include "server/commands/ffmpeg.h"
#include "server/commands/html.h"
#include "server/commands/mp4.h"
#include "server/commands/progress.h"
#include "server/commands/recording.h"

bool artifact_is_named(const char *path)
{
    return html_is_named(path) || mp4_is_named(path);
}

int artifact_check(const char *path, struct error *err)
{
    int status = artifact_is_named(path) ? 0 : recording_check_name(path, err);
    if (status == 0)
        status = output_check(path, err);
    struct ffmpeg_abilities abilities;
    return status == 0 && mp4_is_named(path) ? ffmpeg_probe(&abilities, err) : status;
}

struct conversion {
    const char *path;
    double fps;
    uint64_t pictures_to_check;
    struct reel reel;
    struct mp4_plan plan;
};

/* The first of two readings. It returns FAULT_CORRUPT at a fault. */
static int survey(struct conversion *job, struct error *err)
{
    for (struct decoded message; job->reel.picture_count < job->pictures_to_check;) {
        int status = reel_next(&job->reel, &message, err);
        if (status <= 0)
            return status < 0 ? status : reel_judge(&job->reel, err);
        if (mp4_is_named(job->path))
            status = mp4_plan_add(&job->plan, &message, decoder_picture(job->reel.decoder), err);
        if (status < 0)
            return status;
    }
    return 0;
}

/* A video outlasts the warning, so its last chapter says the same. */
static int add_last_chapter(struct conversion *job, bool is_corrupt, struct error *err)
{
    const struct decoder *decoder = job->reel.decoder;
    struct decoded loss = {.kind = DECODED_LOSS};
    if (is_corrupt || decoder_is_cut(decoder))
        loss.text = "the recording is cut short here";
    else if (decoder_cut_joins(decoder) > 0)
        loss.text = "some of the joined recordings are cut short";
    return loss.text && mp4_is_named(job->path) ? mp4_plan_add(&job->plan, &loss, NULL, err) : 0;
}

static int write_artifact(struct conversion *job, bool is_corrupt, struct error *err)
{
    struct output output = {0};
    int status = add_last_chapter(job, is_corrupt, err);
    if (status == 0)
        status = reel_rewind(&job->reel, err);
    if (status == 0)
        status = output_open(&output, job->path, err);
    if (status < 0)
        return status;
    status = mp4_is_named(job->path) ? mp4_write(&job->plan, &job->reel, job->fps, &output, err)
                                     : html_write(&job->reel, &output, err);
    if (status < 0 || !is_corrupt || !output.replaced[0])
        return output_conclude(&output, status, err);
    output_abandon(&output);
    progress_erase();
    log_line("%s stays as it was, and the pictures before the fault are in %s", job->path,
             output.created);
    return 0;
}

static int survey_and_write(struct conversion *job, struct error *err)
{
    struct error fault;
    int surveyed = survey(job, &fault);
    bool usable = surveyed == 0 || (surveyed == FAULT_CORRUPT && job->reel.picture_count > 0);
    int status = usable ? write_artifact(job, surveyed < 0, err) : 0;
    if (status == 0 && surveyed < 0)
        return error_set(err, surveyed, "%s", fault.text);
    return status;
}

static int convert(struct conversion *job, const char *recording_path, struct error *err)
{
    struct output copy = {0};
    int status = reel_open(&job->reel, recording_path, err);
    if (status == 0 && lseek(job->reel.fd, 0, SEEK_CUR) != 0) {
        status = output_open_scratch(&copy, job->path, err);
        job->reel.copy = &copy;
    }
    if (status == 0 && mp4_is_named(job->path))
        status = mp4_plan_init(&job->plan, job->path, err);
    if (status == 0)
        status = survey_and_write(job, err);
    mp4_plan_release(&job->plan);
    output_abandon(&copy);
    reel_close(&job->reel);
    return status;
}

int artifact_convert(const char *recording_path, const char *path, struct error *err)
{
    struct conversion job = {path, .pictures_to_check = mp4_is_named(path) ? UINT64_MAX : 1};
    return convert(&job, recording_path, err);
}

int artifact_convert_any(const char *recording_path, const char *path, double fps,
                         struct error *err)
{
    if (fps > 0 && !mp4_is_named(path))
        return error_set(err, FAULT_INVALID,
                         "a page keeps every picture at its time, so drop --fps");
    struct conversion job = {path, fps, .pictures_to_check = UINT64_MAX};
    return convert(&job, recording_path, err);
}
