#include "server/formats/recording_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"

#define CHUNK_BYTES (1 << 16)

static int unreadable(const struct recording_reader *reader, struct error *err)
{
    return error_set(err, FAULT_FAILED, "cannot read %s: %s", reader->name, strerror(errno));
}

int recording_reader_open(struct recording_reader *reader, const char *path, struct error *err)
{
    bool standard = strcmp(path, "-") == 0;
    *reader = (struct recording_reader){.name = standard ? "standard input" : path};
    reader->fd =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    return reader->fd < 0 ? unreadable(reader, err) : decoder_new(&reader->decoder, err);
}

void recording_reader_close(struct recording_reader *reader)
{
    if (reader->name)
        close(reader->fd);
    decoder_free(reader->decoder);
}

int recording_reader_read(struct recording_reader *reader, uint8_t *buffer, int capacity,
                          struct error *err)
{
    ssize_t size = read(reader->fd, buffer, (size_t)capacity);
    if (size < 0)
        return unreadable(reader, err);
    int status = reader->copy ? output_write(reader->copy, buffer, (size_t)size, err) : 0;
    return status < 0 ? status : (int)size;
}

static int report_corrupt(const struct recording_reader *reader, struct error *err)
{
    if (reader->picture_count == 0)
        return error_set(err, FAULT_CORRUPT, "%s: %s", reader->name, err->text);
    return error_set(err, FAULT_CORRUPT, "%s, after picture %" PRIu64 ": %s", reader->name,
                     reader->picture_count, err->text);
}

int recording_reader_next(struct recording_reader *reader, struct decoded *out, struct error *err)
{
    for (;;) {
        if (decoder_next(reader->decoder, out, err) < 0)
            return report_corrupt(reader, err);
        if (out->kind == DECODED_PICTURE)
            progress_show("picture %" PRIu64, ++reader->picture_count);
        if (out->kind == DECODED_LOSS && !reader->is_rewound)
            log_line("warning: %s: %s", reader->name, out->text);
        if (out->kind != DECODED_NOTHING)
            return 1;
        if (reader->ended)
            return 0;
        uint8_t chunk[CHUNK_BYTES];
        int size = recording_reader_read(reader, chunk, sizeof chunk, err);
        if (size < 0)
            return size;
        reader->ended = size == 0;
        if (reader->ended)
            decoder_end(reader->decoder);
        else if (decoder_feed(reader->decoder, chunk, (size_t)size, err) < 0)
            return report_corrupt(reader, err);
    }
}

int recording_reader_check_end(const struct recording_reader *reader, struct error *err)
{
    bool cut = decoder_is_cut(reader->decoder);
    if (reader->picture_count == 0)
        return error_set(err, FAULT_FAILED, "%s %s", reader->name,
                         cut ? "is cut short before its first picture" : "holds no picture");
    if (decoder_cut_joins(reader->decoder) > 0)
        log_line("warning: %s joins recordings that are cut short: %" PRIu64, reader->name,
                 decoder_cut_joins(reader->decoder));
    if (cut)
        log_line("warning: %s is cut short after picture %" PRIu64, reader->name,
                 reader->picture_count);
    return 0;
}

int recording_reader_rewind(struct recording_reader *reader, struct error *err)
{
    if ((reader->copy && dup3(reader->copy->fd, reader->fd, O_CLOEXEC) < 0) ||
        lseek(reader->fd, 0, SEEK_SET) < 0)
        return unreadable(reader, err);
    reader->copy = NULL;
    reader->ended = false;
    reader->is_rewound = true;
    reader->picture_count = 0;
    decoder_free(reader->decoder);
    return decoder_new(&reader->decoder, err);
}

int64_t playhead_follow(struct playhead *playhead, const struct decoded *message)
{
    if (message->kind == DECODED_LOSS)
        return playhead->elapsed_us;
    int64_t gap_us =
        playhead->started ? format_time_between(playhead->last_time_us, message->time_us) : 0;
    if (message->kind == DECODED_MARK)
        return playhead->elapsed_us + gap_us;
    playhead->started |= message->kind == DECODED_PICTURE;
    playhead->last_time_us = message->time_us;
    return playhead->elapsed_us += gap_us;
}
