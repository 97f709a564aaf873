#include "input/wayland/transfers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

#define TIMEOUT_US (10 * US_PER_S)

const char *const offered_types[CLIPBOARD_FORMAT_COUNT][OFFERED_TYPES_MAX + 1] = {
    [CLIPBOARD_TEXT] = {"text/plain;charset=utf-8", "UTF8_STRING", "text/plain"},
    [CLIPBOARD_PNG] = {CLIPBOARD_PNG_TYPE}};

bool type_is_better(enum clipboard_format format, const char *type, const char *other)
{
    return strcmp(type, "COMPOUND_TEXT") != 0 &&
           clipboard_type_rank(format, type) < clipboard_type_rank(format, other);
}

static void end(struct pipe_transfer *transfer)
{
    if (transfer->due_us)
        close(transfer->fd);
    bytes_free(&transfer->data);
    *transfer = (struct pipe_transfer){0};
}

void transfers_add(struct pipe_transfers *transfers, int fd, const struct bytes *data)
{
    /* A reader may go away. */
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, NULL);

    struct pipe_transfer *slot = transfers->slots;
    for (int i = 1; i < TRANSFERS_MAX; i++)
        slot = transfers->slots[i].due_us < slot->due_us ? &transfers->slots[i] : slot;
    end(slot);
    *slot = (struct pipe_transfer){clock_now_us() + TIMEOUT_US, fd};
    if (fcntl(fd, F_SETFL, O_NONBLOCK) < 0 ||
        bytes_append(&slot->data, data->data, data->size, &(struct error){0}) < 0)
        end(slot);
}

int64_t transfers_list(const struct pipe_transfers *transfers, struct pollfd fds[TRANSFERS_MAX])
{
    int64_t due_us = INT64_MAX;
    for (int i = 0; i < TRANSFERS_MAX; i++) {
        const struct pipe_transfer *slot = &transfers->slots[i];
        fds[i] = (struct pollfd){slot->due_us ? slot->fd : -1, POLLOUT};
        due_us = slot->due_us ? earlier_us(due_us, slot->due_us) : due_us;
    }
    return due_us;
}

void transfers_advance(struct pipe_transfers *transfers)
{
    for (struct pipe_transfer *slot = transfers->slots; slot < transfers->slots + TRANSFERS_MAX;
         slot++) {
        size_t left = slot->data.size - slot->written;
        ssize_t size = left ? write(slot->fd, slot->data.data + slot->written, left) : 0;
        slot->written += size > 0 ? (size_t)size : 0;
        if ((size_t)size == left || (size < 0 && errno != EAGAIN) || clock_now_us() >= slot->due_us)
            end(slot);
    }
}

void transfers_free(struct pipe_transfers *transfers)
{
    for (int i = 0; i < TRANSFERS_MAX; i++)
        end(&transfers->slots[i]);
}
