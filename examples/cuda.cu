/* Draws rippling rings with a CUDA kernel. Only compressed bytes leave the GPU.
 *
 *     nvcc cuda.cu $(pkg-config --cflags --libs tilecast) -o cuda
 *     ./cuda | tilecast --source stream:- */
#include "example.h"

static __global__ void draw(uchar4 *pixels, float seconds)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    float near = hypotf(x - WIDTH * (0.5f + 0.3f * sinf(seconds)), y - HEIGHT * 0.4f);
    float far = hypotf(x - WIDTH * 0.5f, y - HEIGHT * (0.5f + 0.3f * cosf(seconds)));
    bool first = (int)(near / 32) % 2, second = (int)(far / 48) % 2;
    pixels[y * WIDTH + x] =
        make_uchar4(first ? 255 : 20, 40 + 80 * (first + second), second ? 255 : 60, 255);
}

static void check_cuda(cudaError_t result)
{
    require(result == cudaSuccess, cudaGetErrorString(result));
}

int main(int argc, char **argv)
{
    struct tilecast_settings settings = {
        .width = WIDTH, .height = HEIGHT, .engine = TILECAST_ENGINE_CUDA};
    struct tilecast_encoder *encoder;
    check(tilecast_encoder_new(&encoder, &settings, &error));
    uchar4 *pixels_dev;
    cudaStream_t stream;
    check_cuda(cudaMalloc(&pixels_dev, sizeof(uchar4) * WIDTH * HEIGHT));
    check_cuda(cudaStreamCreate(&stream));

    long frame = 0;
    for (; await_frame(frame, argc, argv); frame++) {
        draw<<<dim3(WIDTH / 128, HEIGHT), 128, 0, stream>>>(pixels_dev, frame * FRAME_US * 1e-6f);
        check_cuda(cudaGetLastError());
        struct tilecast_picture picture = {.data = pixels_dev,
                                           .width = WIDTH,
                                           .height = HEIGHT,
                                           .format = TILECAST_RGBA,
                                           .on_device = true,
                                           .cuda_stream = stream,
                                           .time_us = frame * FRAME_US};
        check(tilecast_encoder_submit(encoder, &picture, &error));
        if (frame > 0) /* the one before, which was coded while this one was drawn */
            write_oldest(encoder);
    }
    if (frame > 0)
        write_oldest(encoder);

    tilecast_encoder_free(encoder);
    check_cuda(cudaStreamDestroy(stream));
    check_cuda(cudaFree(pixels_dev));
    return 0;
}
