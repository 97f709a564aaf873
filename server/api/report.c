#include "server/api/report.h"

#include <errno.h>
#include <string.h>

#include "lib/analysis.h"

#define BINS 256

static json_t *bins_json(const uint32_t bins[BINS])
{
    json_t *array = json_array();
    for (int i = 0; i < BINS; i++) {
        if (json_array_append_new(array, json_integer(bins[i])) < 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

static json_t *hsv_json(const uint32_t counts[BINS], uint64_t pixels)
{
    uint32_t normalized[BINS], quantized[BINS];
    for (int i = 0; i < BINS; i++) {
        normalized[i] = (uint32_t)histogram_normalize(counts[i], pixels);
        quantized[i] = (uint32_t)histogram_quantize((int)normalized[i]);
    }
    return json_pack("{so so so}", "counts", bins_json(counts), "normalized", bins_json(normalized),
                     "quantized", bins_json(quantized));
}

static json_t *shares_json(const uint32_t counts[SEGMENT_COUNT], uint64_t pixels)
{
    json_t *shares = json_object();
    for (int i = 0; i < SEGMENT_COUNT; i++) {
        json_t *share = json_real(counts[i] / (double)pixels);
        if (json_object_set_new(shares, segment_names[i], share) < 0) {
            json_decref(shares);
            return NULL;
        }
    }
    return shares;
}

json_t *report_histogram(const struct histogram *histogram)
{
    uint64_t pixels = histogram_pixels(histogram);
    return json_pack(
        "{sI so so so so so so sb}", "pixels", (json_int_t)pixels, "red", bins_json(histogram->red),
        "green", bins_json(histogram->green), "blue", bins_json(histogram->blue), "luma",
        bins_json(histogram->luma), "hsv", hsv_json(histogram->hsv, pixels), "segments",
        shares_json(histogram->segments, pixels), "blank", histogram_is_blank(histogram));
}

json_t *report_diff(const struct diff_result *diff, const struct diff_options *options,
                    const struct pixels *picture)
{
    double fraction = (double)diff->changed_pixels / ((double)picture->width * picture->height);
    json_t *box = diff->changed_pixels ? report_rect(diff->box) : json_null();
    return json_pack("{sI sf si so sb}", "changed_pixels", (json_int_t)diff->changed_pixels,
                     "fraction", fraction, "max_delta", diff->max_delta, "box", box, "match",
                     diff_is_match(diff, options));
}

json_t *report_rect(struct rect rect)
{
    return json_pack("{si si si si}", "x", rect.x, "y", rect.y, "width", rect.width, "height",
                     rect.height);
}

int report_print(FILE *out, json_t *json, struct error *err)
{
    if (!json)
        return error_no_memory(err);
    int status = 0;
    if (json_dumpf(json, out, REPORT_DUMP_FLAGS) < 0 || fputc('\n', out) < 0 || fflush(out) < 0)
        status = error_set(err, errno == EPIPE ? FAULT_BROKEN_PIPE : FAULT_FAILED,
                           "cannot print the result: %s", strerror(errno));
    json_decref(json);
    return status;
}
