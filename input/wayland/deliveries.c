#include "input/wayland/deliveries.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "input/clipboard_text.h"

#define PATIENCE_US (10 * US_PER_S)

const char *const text_types[] = {"text/plain;charset=utf-8", "UTF8_STRING", "text/plain", NULL};

bool text_type_is_better(const char *type, const char *other)
{
    return strcmp(type, "COMPOUND_TEXT") != 0 &&
           clipboard_type_rank(type) < clipboard_type_rank(other);
}

static void end(struct delivery *delivery)
{
    if (delivery->due_us)
        close(delivery->fd);
    bytes_free(&delivery->text);
    *delivery = (struct delivery){0};
}

void deliveries_add(struct deliveries *deliveries, int fd, const struct bytes *text)
{
    /* A reader may go away. */
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, NULL);

    struct delivery *slot = deliveries->slots;
    for (int i = 1; i < DELIVERIES_MAX; i++)
        slot = deliveries->slots[i].due_us < slot->due_us ? &deliveries->slots[i] : slot;
    end(slot);
    *slot = (struct delivery){clock_now_us() + PATIENCE_US, fd};
    if (fcntl(fd, F_SETFL, O_NONBLOCK) < 0 ||
        bytes_append(&slot->text, text->data, text->size, &(struct error){0}) < 0)
        end(slot);
}

int64_t deliveries_list(const struct deliveries *deliveries, struct pollfd fds[DELIVERIES_MAX])
{
    int64_t due_us = INT64_MAX;
    for (int i = 0; i < DELIVERIES_MAX; i++) {
        const struct delivery *slot = &deliveries->slots[i];
        fds[i] = (struct pollfd){slot->due_us ? slot->fd : -1, POLLOUT};
        due_us = slot->due_us ? earlier_us(due_us, slot->due_us) : due_us;
    }
    return due_us;
}

void deliveries_advance(struct deliveries *deliveries)
{
    for (struct delivery *slot = deliveries->slots; slot < deliveries->slots + DELIVERIES_MAX;
         slot++) {
        size_t left = slot->text.size - slot->written;
        ssize_t size = left ? write(slot->fd, slot->text.data + slot->written, left) : 0;
        slot->written += size > 0 ? (size_t)size : 0;
        if ((size_t)size == left || (size < 0 && errno != EAGAIN) || clock_now_us() >= slot->due_us)
            end(slot);
    }
}

void deliveries_free(struct deliveries *deliveries)
{
    for (int i = 0; i < DELIVERIES_MAX; i++)
        end(&deliveries->slots[i]);
}
