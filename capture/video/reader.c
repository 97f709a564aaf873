#include "capture/video/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/accelerator.h"

#define PIPE_BYTES (1 << 20)
#define PIECE_BYTES ((size_t)1 << 18)

/* "-" is standard input. The path must outlive it. */
static int input_file_open(struct input_file *input, const char *path, struct error *err)
{
    bool standard = strcmp(path, "-") == 0;
    /* Without O_NONBLOCK, opening a FIFO would wait for its writer. */
    int fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                      : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    *input = (struct input_file){.name = standard ? "standard input" : path, .fd = fd};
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

static ssize_t input_file_read(struct input_file *input, void *to, size_t size, struct error *err)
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

int input_file_fill(struct input_file *input, void *to, size_t size, size_t *filled,
                    struct error *err)
{
    while (*filled < size) {
        ssize_t count = input_file_read(input, (uint8_t *)to + *filled, size - *filled, err);
        if (count <= 0)
            return (int)count;
        *filled += (size_t)count;
    }
    return 1;
}

int input_file_append(struct input_file *input, struct bytes *to, struct error *err)
{
    int status = bytes_reserve(to, PIECE_BYTES, err);
    if (status < 0)
        return status;
    ssize_t count = input_file_read(input, to->data + to->size, PIECE_BYTES, err);
    if (count <= 0)
        return (int)count;
    to->size += (size_t)count;
    return 1;
}

static void release(const struct frame_pair *pair, struct frame_memory *memory)
{
    if (memory->data) {
        accelerator_unpin(pair->accelerator, memory->data);
        munmap(memory->data, memory->size);
    }
    *memory = (struct frame_memory){0};
}

int frame_pair_prepare(struct frame_pair *pair, size_t size, struct error *err)
{
    if (pair->next.size == size)
        return 0;
    release(pair, &pair->next);
    void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return error_no_memory(err);
    madvise(data, size, MADV_HUGEPAGE);
    pair->next = (struct frame_memory){data, size};
    accelerator_pin(pair->accelerator, data, size);
    return 0;
}

uint8_t *frame_pair_swap(struct frame_pair *pair)
{
    struct frame_memory spare = pair->shown;
    pair->shown = pair->next;
    pair->next = spare;
    return pair->shown.data;
}

void frame_pair_free(struct frame_pair *pair)
{
    release(pair, &pair->shown);
    release(pair, &pair->next);
}

static const struct video_format *const formats[] = {&raw_format, &image_format, &y4m_format,
                                                     &mjpeg_format, &stream_format};

static const struct video_format *find_format(const char *spec)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        size_t length = strlen(formats[i]->kind);
        if (strncmp(spec, formats[i]->kind, length) == 0 && spec[length] == ':')
            return formats[i];
    }
    return NULL;
}

static int start(struct video_reader *reader, const char *spec, struct error *err)
{
    const char *path = strchr(spec, ':') + 1;
    int status = reader->format->start ? reader->format->start(reader, &path, err) : 0;
    if (status < 0)
        return status;
    if (!*path)
        return error_set(err, FAULT_INVALID, "the source \"%s\" names no file; - is standard input",
                         spec);
    return input_file_open(&reader->input, path, err);
}

int reader_open(struct video_reader **out, const struct source_options *options, struct error *err)
{
    const struct video_format *format = find_format(options->spec);
    if (!format)
        return error_set(err, FAULT_INVALID,
                         "the source \"%s\" is none of auto, x11, wayland, portal, raw:WxH:FILE, "
                         "image:FILE, y4m:FILE, mjpeg:FILE and stream:FILE",
                         options->spec);
    struct video_reader *reader = calloc(1, format->reader_bytes);
    if (!reader)
        return error_no_memory(err);
    *reader = (struct video_reader){.format = format,
                                    .input.fd = -1,
                                    .frames.accelerator = &options->accelerator,
                                    .fps = options->fps,
                                    .log = options->log};
    int status = start(reader, options->spec, err);
    if (status < 0)
        reader_close(reader);
    else
        *out = reader;
    return status;
}

void reader_close(struct video_reader *reader)
{
    if (!reader)
        return;
    if (reader->format->finish)
        reader->format->finish(reader);
    frame_pair_free(&reader->frames);
    if (reader->input.fd >= 0)
        close(reader->input.fd);
    free(reader);
}

const struct video_format *reader_better_format(const struct video_reader *reader)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *signature = formats[i]->signature;
        if (signature && formats[i] != reader->format &&
            memcmp(reader->input.opening, signature, strlen(signature)) == 0)
            return formats[i];
    }
    return NULL;
}
