#include "lib/array_input.h"

#include "codec/rules/array.h"
#include "lib/engine_choice.h"
#include "lib/public_error.h"

_Static_assert(TILECAST_UINT8 == (int)SAMPLE_UINT8 && TILECAST_FLOAT16 == (int)SAMPLE_FLOAT16 &&
                   TILECAST_BFLOAT16 == (int)SAMPLE_BFLOAT16 &&
                   TILECAST_FLOAT32 == (int)SAMPLE_FLOAT32 &&
                   TILECAST_FLOAT64 == (int)SAMPLE_FLOAT64,
               "the public types are numbered as ours are");

void array_engines_close(struct array_engines *engines)
{
    engine_close(engines->cpu);
    engine_close(engines->cuda);
}

static int choose_engine(struct array_engines *engines, const struct tilecast_array *given,
                         struct engine **out, struct error *err)
{
    int status = 0;
    if (!given->on_device && !engines->cpu)
        status = engine_open_cpu(&engines->cpu, CPU_BEST, engines->threads, err);
    if (given->on_device && !engines->cuda) {
        engines->gpu = given->gpu;
        status = engine_open_cuda(&engines->cuda, given->gpu, err);
    }
    if (status < 0)
        return status;
    if (given->on_device && given->gpu != engines->gpu)
        return error_set(err, FAULT_INVALID,
                         "the array is on GPU %d, but earlier ones were on GPU %d", given->gpu,
                         engines->gpu);
    *out = given->on_device ? engines->cuda : engines->cpu;
    return 0;
}

static int check_fields(const struct tilecast_array *given, struct error *err)
{
    if (!reserved_is_zero(given->reserved))
        return error_set(err, FAULT_INVALID, "the array's reserved fields are not zero");
    if ((unsigned)given->type > TILECAST_FLOAT64)
        return error_set(err, FAULT_INVALID, "type %d is no tilecast_type", given->type);
    if (given->channels != 1 && given->channels != 3 && given->channels != 4)
        return error_set(err, FAULT_INVALID, "the array has %d channels, expected 1, 3 or 4",
                         given->channels);
    if (given->count < 0)
        return error_set(err, FAULT_INVALID, "count is %d, expected 0 or more", given->count);
    int status = pixels_check_size(given->width, given->height, err);
    if (status == 0 && !given->data)
        return error_set(err, FAULT_INVALID, "the array's data is NULL");
    return status;
}

static struct tilecast_strides strides_of(const struct tilecast_array *given, ptrdiff_t size)
{
    ptrdiff_t column = size * given->channels, row = column * given->width;
    return given->has_strides ? given->strides
                              : (struct tilecast_strides){row * given->height, row, column, size};
}

int array_input_open(struct array_input *out, struct array_engines *engines,
                     const struct tilecast_array *given, struct error *err)
{
    int status = check_fields(given, err);
    if (status < 0)
        return status;
    enum sample_type type = (enum sample_type)given->type;
    struct tilecast_strides strides = strides_of(given, sample_bytes(type));
    const uint8_t *first = given->data;
    if (((intptr_t)first | strides.picture_bytes | strides.row_bytes | strides.column_bytes |
         strides.channel_bytes) %
        sample_bytes(type))
        return error_set(err, FAULT_INVALID, "the array's samples are not aligned to their size");
    ptrdiff_t next = given->channels == 1 ? 0 : strides.channel_bytes;
    *out = (struct array_input){.array = {.red = given->bgr ? first + 2 * next : first,
                                          .green = first + next,
                                          .blue = given->bgr ? first : first + 2 * next,
                                          .alpha = given->channels == 4 ? first + 3 * next : NULL,
                                          .column_stride_bytes = strides.column_bytes,
                                          .row_stride_bytes = strides.row_bytes,
                                          .picture_stride_bytes = strides.picture_bytes,
                                          .width = given->width,
                                          .height = given->height,
                                          .type = type},
                                .count = max_int(given->count, 1),
                                .cuda_stream = given->cuda_stream};
    return choose_engine(engines, given, &out->engine, err);
}

int array_input_read(const struct array_input *input, const struct pixels *to,
                     enum alpha_use alpha_use, struct error *err)
{
    struct engine *engine = input->engine;
    const struct engine_ops *ops = engine->ops;
    const struct array *array = &input->array;
    if (!ops->borrow)
        return ops->convert_array(engine, to, array, alpha_use, err);
    ptrdiff_t corner =
        array_row_offset(array, to->height - 1) + (array->width - 1) * array->column_stride_bytes;
    int status = ops->borrow(engine, array->red, array->blue + corner, input->cuda_stream, err);
    if (status == 0)
        status = ops->convert_array(engine, to, array, alpha_use, err);
    return status < 0 ? status : ops->give_back(engine, input->cuda_stream, err);
}
