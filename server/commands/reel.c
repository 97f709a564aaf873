#include "server/commands/reel.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "server/commands/progress.h"

#define CHUNK_BYTES (1 << 16)

static int unreadable(const struct reel *reel, struct error *err)
{
    return error_set(err, FAULT_FAILED, "cannot read %s: %s", reel->name, strerror(errno));
}

int reel_open(struct reel *reel, const char *path, struct error *err)
{
    bool standard = strcmp(path, "-") == 0;
    *reel = (struct reel){.name = standard ? "standard input" : path};
    reel->fd =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    return reel->fd < 0 ? unreadable(reel, err) : decoder_new(&reel->decoder, err);
}

void reel_close(struct reel *reel)
{
    if (reel->name && reel->fd >= 0)
        close(reel->fd);
    decoder_free(reel->decoder);
}

int reel_read(struct reel *reel, uint8_t *buffer, int capacity, struct error *err)
{
    ssize_t size = read(reel->fd, buffer, (size_t)capacity);
    if (size < 0)
        return unreadable(reel, err);
    int status = reel->copy ? output_write(reel->copy, buffer, (size_t)size, err) : 0;
    return status < 0 ? status : (int)size;
}

static int blame(const struct reel *reel, struct error *err)
{
    if (reel->picture_count == 0)
        return error_set(err, FAULT_CORRUPT, "%s: %s", reel->name, err->text);
    return error_set(err, FAULT_CORRUPT, "%s, after picture %" PRIu64 ": %s", reel->name,
                     reel->picture_count, err->text);
}

int reel_next(struct reel *reel, struct decoded *out, struct error *err)
{
    for (;;) {
        if (decoder_next(reel->decoder, out, err) < 0)
            return blame(reel, err);
        if (out->kind == DECODED_PICTURE)
            progress_show("picture %" PRIu64, ++reel->picture_count);
        if (out->kind == DECODED_LOSS && !reel->is_rewound) {
            progress_erase();
            log_line("warning: %s: %s", reel->name, out->text);
        }
        if (out->kind != DECODED_NOTHING)
            return 1;
        if (reel->ended)
            return 0;
        uint8_t chunk[CHUNK_BYTES];
        int size = reel_read(reel, chunk, sizeof chunk, err);
        if (size < 0)
            return size;
        reel->ended = size == 0;
        if (reel->ended)
            decoder_end(reel->decoder);
        else if (decoder_feed(reel->decoder, chunk, (size_t)size, err) < 0)
            return blame(reel, err);
    }
}

int reel_judge(const struct reel *reel, struct error *err)
{
    bool cut = decoder_is_cut(reel->decoder);
    if (reel->picture_count == 0)
        return error_set(err, FAULT_FAILED, "%s %s", reel->name,
                         cut ? "is cut short before its first picture" : "holds no picture");
    progress_erase();
    if (decoder_cut_joins(reel->decoder) > 0)
        log_line("warning: %s joins recordings that are cut short: %" PRIu64, reel->name,
                 decoder_cut_joins(reel->decoder));
    if (cut)
        log_line("warning: %s is cut short after picture %" PRIu64, reel->name,
                 reel->picture_count);
    return 0;
}

int reel_rewind(struct reel *reel, struct error *err)
{
    if ((reel->copy && dup3(reel->copy->fd, reel->fd, O_CLOEXEC) < 0) ||
        lseek(reel->fd, 0, SEEK_SET) < 0)
        return unreadable(reel, err);
    reel->copy = NULL;
    reel->ended = false;
    reel->is_rewound = true;
    reel->picture_count = 0;
    decoder_free(reel->decoder);
    return decoder_new(&reel->decoder, err);
}
