/* Reads the groups of parameters that several routes share. */
#pragma once

#include "server/http/request.h"

/* These give FAULT_FORBIDDEN for a window or monitor of a confined server. */
int parameters_read_view(struct request *request, bool stream, struct view_params *view,
                         struct error *err);
int parameters_read_picture(struct request *request, struct picture_request *picture,
                            struct error *err);
/* A look that follows actions. Its wait holds the defaults. */
int parameters_read_reaction(struct request *request, struct picture_request *picture,
                             struct error *err);
/* A look that has a baseline. It fills in the threshold and max_pixels. */
int parameters_read_diff(struct request *request, struct picture_request *picture,
                         struct diff_options *options, struct error *err);

int parameters_read_clip(struct request *request, struct clip_range *options, struct error *err);
int parameters_read_compression(struct request *request, enum file_format *format,
                                struct error *err);
int parameters_read_quality(struct request *request, int *quality, struct error *err);

/* These are the parsers of values.h, on the parameter of that name. */
int parameter_int(struct request *request, const char *name, int lowest, int highest, int *out,
                  struct error *err);
int parameter_u64(struct request *request, const char *name, uint64_t *out, struct error *err);
int parameter_choice(struct request *request, const char *name, const char *const *choices,
                     int *out, struct error *err);
