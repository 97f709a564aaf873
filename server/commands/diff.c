#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "codec/files/picture_files.h"
#include "lib/surface.h"
#include "server/api/report.h"
#include "server/commands/commands.h"
#include "server/formats/output_file.h"
#include "server/formats/picture_format.h"
#include "server/settings/whole_file.h"

/* The largest picture, as 16-bit RGBA that does not compress, with room to spare. */
#define PNG_MAX_BYTES ((size_t)PICTURE_MAX_PIXELS * 9)

static int read_png(const char *path, struct pixels *out, struct error *err)
{
    struct bytes file = {0};
    int status = whole_file_read(path, PNG_MAX_BYTES, &file, err);
    if (status == 0 && png_file_read_alpha(file.data, file.size, out, err) < 0)
        status = error_set(err, FAULT_CORRUPT, "%s: %s", path, err->text);
    bytes_free(&file);
    return status;
}

static int compare(const struct settings *settings, const struct pixels pair[2],
                   const struct diff_options *options, struct diff_result *result, double *score,
                   struct bytes *png, struct error *err)
{
    struct engine *engine;
    int status = settings_open_engine(settings, &engine, err);
    if (status < 0)
        return status;
    struct surface surface = {.engine = engine};
    struct baseline baseline = {0};
    status = surface_update(&surface, &pair[0], NULL, err);
    if (status >= 0)
        status = baseline_set(&baseline, engine, &pair[1], options->ignored->transparent, err);
    if (status >= 0)
        status = baseline_compare(&baseline, engine, &surface.picture, options, result, png, err);
    *score = baseline.score;
    baseline_release(&baseline, engine);
    surface_release(&surface);
    engine_close(engine);
    return status;
}

/* `pair` is the picture, then the baseline. */
static int report(const struct settings *settings, const struct pixels pair[2],
                  const struct diff_options *options, struct error *err)
{
    const char *path = settings->output;
    struct diff_result result;
    double score;
    struct bytes png = {0};
    int status = compare(settings, pair, options, &result, &score, path ? &png : NULL, err);
    if (status >= 0 && path)
        status = output_save(path, png.data, png.size, err);
    bytes_free(&png);
    if (status < 0)
        return status;
    FILE *out = path && strcmp(path, "-") == 0 ? stderr : stdout;
    json_t *json = report_diff(&result, options, pair);
    if (options->needle)
        json_object_set_new(json, "score", json_real(score));
    status = report_print(out, json, err);
    bool has_bar = settings->max_pixels >= 0 || settings->min_score > 0;
    /* A mismatch sets the exit status even if nobody reads the output. */
    if ((status < 0 && status != FAULT_BROKEN_PIPE) || !has_bar || diff_is_match(&result, options))
        return status;
    if (options->needle)
        return error_set(err, FAULT_MISMATCH, "the score is %g, and --min-score is %g", score,
                         options->min_score);
    return error_set(err, FAULT_MISMATCH, "%" PRIu64 " pixels differ, and --max-pixels is %d",
                     result.changed_pixels, options->max_pixels);
}

static int check_output(const struct settings *settings, struct error *err)
{
    const char *path = settings->output;
    struct picture_format format;
    if (!path ||
        (picture_format_choose(&format, path, settings, err) == 0 && format.kind == PICTURE_PNG))
        return 0;
    return error_set(err, FAULT_INVALID, "the difference is a PNG, so %s should end in .png", path);
}

int command_diff(const struct invocation *call, struct error *err)
{
    struct pixels pair[2] = {0};
    int status = check_output(&call->settings, err);
    for (size_t i = 0; i < COUNT_OF(pair) && status == 0; i++)
        status = read_png(call->operands[i], &pair[i], err);
    if (status == 0 && !pixels_same_size(&pair[0], &pair[1]))
        status = error_set(err, FAULT_OUTSIDE, "the sizes differ: %s is %dx%d and %s is %dx%d",
                           call->operands[0], pair[0].width, pair[0].height, call->operands[1],
                           pair[1].width, pair[1].height);
    const struct settings *settings = &call->settings;
    struct diff_options options = {settings->threshold, max_int(settings->max_pixels, 0),
                                   settings->diff_mode, &settings->wait.change.ignored,
                                   settings->min_score};
    struct needle *needle = NULL;
    if (status == 0)
        status = baseline_make_needle(&needle, &pair[1], &options, err);
    options.needle = needle;
    if (status == 0)
        status = report(settings, pair, &options, err);
    free(needle);
    pixels_free(&pair[0]);
    pixels_free(&pair[1]);
    return status;
}
