/* Draws rippling rings with a CUDA kernel, and serves them. Only compressed bytes leave the GPU.
 *
 *     nvcc cuda.cu $(pkg-config --cflags --libs tilecast-server) -o cuda
 *     ./cuda listen=8080 */
#include <tilecast_server.h>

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
    struct tilecast_server *server;
    check(tilecast_server_start(&server, settings_in(argc, argv), &error));
    fprintf(stderr, "serving %s\n", tilecast_server_url(server));
    uchar4 *pixels_dev;
    cudaStream_t stream;
    check_cuda(cudaMalloc(&pixels_dev, sizeof(uchar4) * WIDTH * HEIGHT));
    check_cuda(cudaStreamCreate(&stream));
    struct tilecast_array picture = {.data = pixels_dev,
                                     .width = WIDTH,
                                     .height = HEIGHT,
                                     .channels = 4,
                                     .on_device = true,
                                     .cuda_stream = stream};

    for (long frame = 0; await_frame(frame, argc, argv); frame++) {
        draw<<<dim3(WIDTH / 128, HEIGHT), 128, 0, stream>>>(pixels_dev, frame * FRAME_US * 1e-6f);
        check_cuda(cudaGetLastError());
        check(tilecast_server_show(server, &picture, &error));
    }

    check(tilecast_server_stop(server, &error));
    check_cuda(cudaStreamDestroy(stream));
    check_cuda(cudaFree(pixels_dev));
    return 0;
}
