#include "server/formats/steps_file.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "codec/png_writer.h"
#include "codec/step_picture.h"
#include "server/api/json_text.h"
#include "server/formats/recording_reader.h"

#define PICTURE_NAME "%s%04" PRIu64 ".png"

/* A long wait refers to a picture that many others have followed. */
#define PICTURES_KNOWN (1 << 16)

/* For the events of one line. As JSON values they take many times the room of their text. */
#define EVENTS_MAX 1000
#define EVENTS_MAX_BYTES ((size_t)16 << 20)

struct known_picture {
    int64_t number;
    uint64_t signatures; /* in the stream before it: each starts the numbers again */
    uint64_t file;
};

struct steps_file {
    struct recording_reader reader;
    struct output_file output;
    const char *path;
    char prefix[NAME_MAX + 1]; /* of its pictures' names */
    struct engine *engine;
    uint64_t step_count, file_count, missing_pictures, lost_events;

    struct bytes png, last_png;
    struct known_picture known[PICTURES_KNOWN];

    /* A line is written once the next step has come, as its `after` and its events may follow. */
    json_t *line;
    int64_t line_us;
    struct known_picture after;
    json_t *events; /* since that step's message */
    size_t events_bytes;
};

static int save_png(struct steps_file *file, struct error *err)
{
    char *path;
    if (asprintf(&path, "%.*s" PICTURE_NAME, (int)(basename(file->path) - file->path), file->path,
                 file->prefix, ++file->file_count) < 0)
        return error_no_memory(err);
    int status = output_save(path, file->png.data, file->png.size, err);
    free(path);
    struct bytes spare = file->last_png;
    file->last_png = file->png;
    file->png = spare;
    return status;
}

static int take_picture(struct steps_file *file, const struct decoded *message, struct error *err)
{
    struct step_picture coded;
    struct pixels picture;
    int status = step_picture_read(&coded, message->data, message->size, message->exact, err);
    if (status == 0)
        status = step_picture_draw(&coded, message->exact, file->engine, &picture, err);
    if (status < 0)
        return status == FAULT_CORRUPT ? 0 : status;
    file->png.size = 0;
    status = png_write_once(file->engine, &picture, PNG_COLOURS_RGB, &file->png, err);
    pixels_free(&picture);
    if (status == 0 && (file->png.size != file->last_png.size ||
                        memcmp(file->png.data, file->last_png.data, file->png.size) != 0))
        status = save_png(file, err);
    struct known_picture known = {coded.number, decoder_signature_count(file->reader.decoder),
                                  file->file_count};
    file->known[known.number % PICTURES_KNOWN] = known;
    if (known.number == file->after.number && known.signatures == file->after.signatures)
        file->after = known;
    return status;
}

/* Its file is 0 if it has not come. */
static struct known_picture find_picture(const struct steps_file *file, const json_t *step,
                                         const char *member)
{
    struct known_picture wanted = {json_integer_value(json_object_get(step, member)),
                                   decoder_signature_count(file->reader.decoder)};
    struct known_picture known = file->known[(uint64_t)wanted.number % PICTURES_KNOWN];
    return known.number == wanted.number && known.signatures == wanted.signatures ? known : wanted;
}

static void name_picture(struct steps_file *file, const char *member, struct known_picture picture)
{
    file->missing_pictures += !picture.file;
    json_object_set_new(file->line, member,
                        picture.file ? json_sprintf(PICTURE_NAME, file->prefix, picture.file)
                                     : json_null());
}

static double seconds_of(int64_t time_us)
{
    return (double)time_us / US_PER_S;
}

/* Gives the line the events that came before `until_s`. */
static void attach_events(struct steps_file *file, double until_s)
{
    json_t *own = json_object_get(file->line, "events"), *event;
    while ((event = json_array_get(file->events, 0)) &&
           json_real_value(json_object_get(event, "time")) < until_s) {
        json_array_append(own, event);
        json_array_remove(file->events, 0);
    }
}

static int write_line(struct steps_file *file, int64_t next_us, struct error *err)
{
    if (!file->line)
        return 0;
    name_picture(file, "after", file->after);
    attach_events(file, seconds_of(next_us));
    /* By hand, so that the time has the digits that it has in a reply. */
    char *members = json_dumps(file->line, JSON_COMPACT), *text;
    int length = members ? asprintf(&text, "{\"step\":%" PRIu64 ",\"time\":%" PRId64 ".%06d,%s\n",
                                    ++file->step_count, file->line_us / US_PER_S,
                                    (int)(file->line_us % US_PER_S), members + 1)
                         : -1;
    free(members);
    json_decref(file->line);
    file->line = NULL;
    if (length < 0)
        return error_no_memory(err);
    int status = output_write(&file->output, text, (size_t)length, err);
    free(text);
    return status;
}

/* NULL if it is faulty. */
static json_t *object_of(const struct decoded *message)
{
    json_t *json = json_loadb((const char *)message->data, message->size, JSON_ALLOW_NUL, NULL);
    if (json_is_object(json))
        return json;
    json_decref(json);
    return NULL;
}

static int take_step(struct steps_file *file, const struct decoded *message, struct error *err)
{
    json_t *step = object_of(message);
    if (!step)
        return 0;
    int status = write_line(file, message->time_us, err);
    /* Every line has these, so that a table can be made of them. */
    const json_t *source = json_object_get(step, "source");
    file->line = json_pack("{s[] sO? sO? sn sn sn}", "actions", "width", json_array_get(source, 2),
                           "height", json_array_get(source, 3), "before", "after", "wait");
    static const char *const left_out[] = {"step", "time", "area"};
    for (size_t i = 0; i < COUNT_OF(left_out); i++)
        json_object_del(step, left_out[i]);
    if (json_object_update(file->line, step) < 0 ||
        json_object_set_new(file->line, "events", json_array()) < 0)
        status = error_no_memory(err);
    name_picture(file, "before", find_picture(file, step, "before"));
    file->after = find_picture(file, step, "after");
    file->line_us = message->time_us;
    attach_events(file, seconds_of(INT64_MAX));
    file->events_bytes = 0;
    json_decref(step);
    return status;
}

static void take_event(struct steps_file *file, const struct decoded *message)
{
    if (json_array_size(file->events) == EVENTS_MAX ||
        file->events_bytes + message->size > EVENTS_MAX_BYTES) {
        file->lost_events++;
        return;
    }
    json_t *event = object_of(message);
    file->events_bytes += message->size;
    json_object_set_new(event, "time", json_real(seconds_of(message->time_us)));
    json_array_append_new(file->events, event);
}

static int take_messages(struct steps_file *file, struct error *err)
{
    int status = 0;
    for (struct decoded message;
         status >= 0 && (status = recording_reader_next(&file->reader, &message, err)) > 0;) {
        if (message.kind == DECODED_STEP_PICTURE)
            status = take_picture(file, &message, err);
        else if (message.kind == DECODED_STEP)
            status = take_step(file, &message, err);
        else if (message.kind == DECODED_EVENT)
            take_event(file, &message);
    }
    return status < 0 ? status : recording_reader_check_end(&file->reader, err);
}

static void warn(const struct steps_file *file)
{
    const char *name = file->reader.name;
    if (file->step_count == 0)
        log_line("warning: %s has no steps. A stream or a replay has them only if it was fetched "
                 "with the control token",
                 name);
    if (file->missing_pictures > 0)
        log_line("warning: %s lacks %" PRIu64 " of its steps' pictures, which are null", name,
                 file->missing_pictures);
    if (file->step_count > 0 && file->lost_events > 0)
        log_line("warning: %s has too many events between two steps, and %" PRIu64 " are left out",
                 name, file->lost_events);
}

static int write_all(struct steps_file *file, struct error *err)
{
    struct error fault;
    int read = take_messages(file, &fault);
    bool is_usable = read == 0 || (read == FAULT_CORRUPT && file->line);
    int status = is_usable ? write_line(file, INT64_MAX, err) : read;
    status = output_conclude(&file->output, status, err);
    if (status == 0)
        warn(file);
    return read < 0 ? error_set(err, read, "%s", fault.text) : status;
}

/* Files in one folder must not replace each other's pictures: a.jsonl has a-0001.png. */
static int choose_prefix(struct steps_file *file, struct error *err)
{
    const char *name = basename(file->path);
    if (strcmp(name, "steps.jsonl") != 0)
        snprintf(file->prefix, sizeof file->prefix, "%.*s-", (int)(strrchr(name, '.') - name),
                 name);
    return text_is_utf8(file->prefix, strlen(file->prefix))
               ? 0
               : error_set(err, FAULT_INVALID, "the name %s is not UTF-8, as JSON must be", name);
}

int steps_file_write(const char *recording_path, const char *path, struct engine *engine,
                     struct error *err)
{
    struct steps_file *file = calloc(1, sizeof *file);
    if (!file)
        return error_no_memory(err);
    file->path = path;
    file->engine = engine;
    file->events = json_array();
    int status = recording_reader_open(&file->reader, recording_path, err);
    if (status == 0)
        status = choose_prefix(file, err);
    if (status == 0)
        status = output_open(&file->output, path, err);
    if (status == 0) {
        decoder_give_steps(file->reader.decoder);
        status = write_all(file, err);
    }
    recording_reader_close(&file->reader);
    json_decref(file->line);
    json_decref(file->events);
    bytes_free(&file->png);
    bytes_free(&file->last_png);
    free(file);
    return status;
}
