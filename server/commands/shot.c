#include "base/log.h"
#include "server/commands/commands.h"
#include "server/commands/frame_reader.h"
#include "server/formats/output_file.h"
#include "server/formats/picture_format.h"

static int write_view(struct frame_reader *reader, const struct picture_format *format,
                      struct bytes *file, struct error *err)
{
    if (format->kind == PICTURE_PNG) /* spares a GPU the readback of raw pixels */
        return view_write_png(reader->view, file, err);
    struct pixels copy;
    int status = view_copy_to_host(reader->view, &copy, err);
    if (status < 0)
        return status;
    status = picture_format_write(format, reader->scene.engine, &copy, file, err);
    pixels_free(&copy);
    return status;
}

static int await_stillness(struct frame_reader *reader, struct error *err)
{
    int outcome = frame_reader_wait(reader, err);
    if (outcome == WAIT_TIMED_OUT)
        log_line("warning: the view did not settle within the timeout of %d ms",
                 reader->scene.settings->wait.timeout_ms);
    return outcome;
}

int command_shot(const struct invocation *call, struct error *err)
{
    const struct settings *settings = &call->settings;
    struct picture_format format;
    int status = picture_format_choose(&format, settings->output, settings, err);
    if (status >= 0)
        status = ignored_check_rects_only(&settings->wait.change.ignored, err);
    if (status < 0)
        return status;

    struct frame_reader reader;
    struct bytes file = {0};
    status = frame_reader_open(&reader, settings, false, err);
    if (status >= 0)
        status = wait_is_asked(&settings->wait) ? await_stillness(&reader, err)
                                                : frame_reader_next(&reader, err);
    if (status >= 0)
        status = write_view(&reader, &format, &file, err);
    if (status >= 0) {
        char dated[NAME_MAX];
        const char *path = output_choose_path(settings->output, "png", dated);
        status = output_save(path, file.data, file.size, err);
    }
    bytes_free(&file);
    frame_reader_close(&reader);
    return status;
}
