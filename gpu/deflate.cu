/* The host's side of deflating a PNG's bands. */
#include "gpu/deflate.cuh"

static size_t lay_out_device(deflate_job *job, uint8_t *memory)
{
    struct layout layout = {memory};
    size_t bands = job->band_count;
    layout.place(&job->states_dev, bands);
    layout.place(&job->filtered_dev, bands * PNG_BAND_ROWS * job->pixels.width);
    layout.place(&job->tokens_dev, bands * PNG_BAND_ROWS * job->pixels.width);
    layout.place(&job->blocks_dev, bands * job->slot_bytes);
    return layout.size;
}

static size_t lay_out_host(deflate_job *job, int files, uint8_t *memory)
{
    struct layout layout = {memory};
    size_t bands = job->band_count;
    layout.place(&job->replies_host, bands);
    layout.place(&job->blocks_host, bands * job->slot_bytes + (files + 1) * PNG_FILE_FRAME_BYTES);
    return layout.size;
}

int cuda_deflate_bands(struct engine *engine, const struct deflate_request *request,
                       struct deflated_band *bands, struct error *err)
{
    on_device scope(engine);
    cuda_engine *cuda = scope.cuda;
    uint16_t numbers[PNG_MAX_BANDS];
    int count = png_list_bands(request, numbers);
    if (count == 0)
        return 0;

    deflate_job job = {request->pixels, request->samples, count};
    job.slot_bytes = png_band_max_bytes(job.pixels.width, job.samples);
    TRY(buffer_reserve(cuda, &cuda->scratch_dev, lay_out_device(&job, nullptr), err));
    TRY(buffer_reserve(cuda, &cuda->bands_host, lay_out_host(&job, request->count, nullptr), err));
    lay_out_device(&job, cuda->scratch_dev.data);
    lay_out_host(&job, request->count, cuda->bands_host.data);
    TRY(send_argument(cuda, numbers, count * sizeof *numbers, (const void **)&job.bands_dev, err));
    TRY(stage_pixels(cuda, &job.pixels, nullptr, err));
    TRY(launch_filtering(cuda, job, err));
    TRY(launch_token_search(cuda, job, err));
    TRY(launch_code_building(cuda, job, err));
    TRY(launch_row_writing(cuda, job, err));
    TRY(launch_sending(cuda, job, err));
    TRY(end_staging(cuda, err));
    TRY(wait_for_work(cuda, err));

    for (int i = 0; i < count; i++) {
        struct band_reply reply = job.replies_host[i];
        bands[numbers[i]] = {job.blocks_host + reply.offset, reply.size, reply.crc, reply.adler,
                             reply.reads_row_above};
        engine->readback_bytes += sizeof reply + reply.size;
    }
    return 0;
}
