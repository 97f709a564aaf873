#include "capture/video/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIPE_BYTES (1 << 20)
#define PIECE_BYTES ((size_t)1 << 18)

int input_open(struct input *input, const char *path, struct error *err)
{
    bool standard = strcmp(path, "-") == 0;
    /* Without O_NONBLOCK, opening a FIFO would wait for its writer. */
    int fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                      : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    *input = (struct input){.name = standard ? "standard input" : path, .fd = fd};
    struct stat facts;
    if (fd < 0 || fstat(fd, &facts) < 0)
        return error_set(err, FAULT_FAILED, "cannot open %s: %s", input->name, strerror(errno));
    if (S_ISDIR(facts.st_mode))
        return error_set(err, FAULT_FAILED, "cannot open %s: %s", input->name, strerror(EISDIR));
    input->is_file = S_ISREG(facts.st_mode);
    if (S_ISFIFO(facts.st_mode)) /* at its usual size, a 1080p frame takes 127 wake-ups */
        fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
    return 0;
}

void input_close(struct input *input)
{
    if (input->fd >= 0)
        close(input->fd);
    input->fd = -1;
}

ssize_t input_read(struct input *input, void *to, size_t size, struct error *err)
{
    if (input->budget == 0)
        return FAULT_PENDING;
    input->budget--;
    /* Standard input may be shared, so it is asked first rather than made non-blocking. */
    if (!input->is_file && poll(&(struct pollfd){.fd = input->fd, .events = POLLIN}, 1, 0) <= 0)
        return FAULT_PENDING;
    ssize_t count = read(input->fd, to, size);
    for (ssize_t i = 0; i < count && input->opening_size < sizeof input->opening; i++)
        input->opening[input->opening_size++] = ((uint8_t *)to)[i];
    if (count >= 0)
        return count;
    if (errno == EAGAIN || errno == EINTR)
        return FAULT_PENDING;
    return error_set(err, FAULT_FAILED, "cannot read it: %s", strerror(errno));
}

int input_fill(struct input *input, void *to, size_t size, size_t *filled, struct error *err)
{
    while (*filled < size) {
        ssize_t count = input_read(input, (uint8_t *)to + *filled, size - *filled, err);
        if (count <= 0)
            return (int)count;
        *filled += (size_t)count;
    }
    return 1;
}

int input_append(struct input *input, struct bytes *to, struct error *err)
{
    int status = bytes_reserve(to, PIECE_BYTES, err);
    if (status < 0)
        return status;
    ssize_t count = input_read(input, to->data + to->size, PIECE_BYTES, err);
    if (count <= 0)
        return (int)count;
    to->size += (size_t)count;
    return 1;
}
