/* The CPU engine's state and operations, for the files that make it up. */
#pragma once

#include "base/bytes.h"
#include "codec/cpu/kernels.h"
#include "codec/cpu/workers.h"

struct cpu_engine {
    struct engine engine;
    struct cpu_kernels kernels;
    struct workers *workers;
    struct bytes tables; /* for the length of one operation */
    struct bytes bands;  /* the result of deflate_bands */
};

static inline struct cpu_engine *cpu_engine_of(struct engine *engine)
{
    return (struct cpu_engine *)engine;
}

int cpu_draw(struct engine *engine, const struct drawing *drawing, struct error *err);
int cpu_blend(struct engine *engine, const struct pixels *to, const struct cursor *cursor,
              struct error *err);
int cpu_convert_yuv(struct engine *engine, const struct pixels *to, const struct yuv_planes *from,
                    struct error *err);
int cpu_convert_array(struct engine *engine, const struct pixels *to, const struct array *from,
                      enum alpha_use alpha_use, struct error *err);

int cpu_coder_new(struct engine *engine, struct coder **out, int width, int height, int in_flight,
                  struct error *err);
void cpu_coder_free(struct coder *coder);
int cpu_coder_submit(struct coder *coder, const struct coder_input *input, struct error *err);
int cpu_coder_submit_kept(struct coder *coder, const struct tile_set *tiles, struct error *err);
int cpu_coder_pack(struct coder *coder, struct error *err);
int cpu_coder_collect(struct coder *coder, struct coded_tiles *out, struct error *err);

int cpu_deflate_bands(struct engine *engine, const struct deflate_request *request,
                      struct deflated_band *bands, struct error *err);

int cpu_diff(struct engine *engine, const struct diff_request *request, struct diff_result *out,
             struct error *err);
int cpu_find(struct engine *engine, const struct find_request *request, int *done,
             struct error *err);
int cpu_score(struct engine *engine, const struct score_request *request, int *loss,
              struct error *err);
int cpu_histogram(struct engine *engine, const struct pixels *picture, struct segment_limits limits,
                  struct histogram *out, struct error *err);
int cpu_segment(struct engine *engine, const struct pixels *picture, struct segment_limits limits,
                const struct pixels *to, struct error *err);
