#include <errno.h>
#include <string.h>

#include "codec/files/picture_files.h"
#include "lib/analysis.h"
#include "lib/surface.h"
#include "server/commands/commands.h"
#include "server/commands/json_line.h"
#include "server/commands/output.h"
#include "server/commands/picture_format.h"
#include "server/report/report.h"
#include "server/settings/whole_file.h"

/* The largest picture, as 16-bit RGBA that does not compress, with room to spare. */
#define PNG_MAX_BYTES ((size_t)PICTURE_MAX_PIXELS * 9)

static int read_png(const char *path, struct pixels *out, struct error *err)
{
    struct bytes file = {0};
    int status = whole_file_read(path, PNG_MAX_BYTES, &file, err);
    if (status == 0 && png_file_read(file.data, file.size, out, err) < 0)
        status = error_set(err, -EBADMSG, "%s: %s", path, err->text);
    bytes_free(&file);
    return status;
}

static int compare(const struct settings *settings, const struct pixels *picture,
                   const struct pixels *baseline, struct diff_result *result, struct bytes *png,
                   struct error *err)
{
    struct surface surface = {0};
    int status = settings_open_engine(settings, &surface.engine, err);
    if (status < 0)
        return status;
    status = surface_update(&surface, picture, NULL, err);
    if (status >= 0)
        status = analysis_diff(surface.engine, &surface.picture, baseline, settings->threshold,
                               settings->diff_mode, result, png, err);
    struct engine *engine = surface.engine;
    surface_release(&surface);
    engine_close(engine);
    return status;
}

static int report(const struct settings *settings, const struct pixels *picture,
                  const struct pixels *baseline, struct error *err)
{
    const char *path = settings->output;
    struct diff_result result;
    struct bytes png = {0};
    int status = compare(settings, picture, baseline, &result, path ? &png : NULL, err);
    if (status >= 0 && path)
        status = output_save(path, png.data, png.size, err);
    bytes_free(&png);
    if (status < 0)
        return status;
    FILE *out = path && strcmp(path, "-") == 0 ? stderr : stdout;
    return json_line_print(out, report_diff(&result, picture->width, picture->height), err);
}

static int check_output(const struct settings *settings, struct error *err)
{
    const char *path = settings->output;
    struct picture_format format;
    if (!path ||
        (picture_format_choose(&format, path, settings, err) == 0 && format.kind == PICTURE_PNG))
        return 0;
    return error_set(err, -EINVAL, "the difference is a PNG, so %s should end in .png", path);
}

int command_diff(const struct invocation *call, struct error *err)
{
    struct pixels picture = {0}, baseline = {0};
    int status = check_output(&call->settings, err);
    if (status == 0)
        status = read_png(call->operands[0], &picture, err);
    if (status == 0)
        status = read_png(call->operands[1], &baseline, err);
    if (status == 0 && !pixels_same_size(&picture, &baseline))
        status = error_set(err, -ERANGE, "the sizes differ: %s is %dx%d and %s is %dx%d",
                           call->operands[0], picture.width, picture.height, call->operands[1],
                           baseline.width, baseline.height);
    if (status == 0)
        status = report(&call->settings, &picture, &baseline, err);
    pixels_free(&picture);
    pixels_free(&baseline);
    return status;
}
