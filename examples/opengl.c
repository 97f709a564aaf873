/* Renders with OpenGL and no window, and serves that. Only compressed bytes leave the GPU.
 *
 *     nvcc opengl.c opengl_scene.c $(pkg-config --cflags --libs tilecast-server egl opengl) -o
 * opengl
 *     ./opengl listen=8080 */
#include <tilecast_server.h>

#include "opengl_handover.h"

int main(int argc, char **argv)
{
    struct tilecast_server *server;
    check(tilecast_server_start(&server, settings_in(argc, argv), &error));
    fprintf(stderr, "serving %s\n", tilecast_server_url(server));
    require(scene_open(WIDTH, HEIGHT), "EGL gives no OpenGL context on GPU 0");
    struct handover handover = handover_open(WIDTH, HEIGHT);
    /* OpenGL stores the top row last. */
    ptrdiff_t row_bytes = (ptrdiff_t)4 * WIDTH;
    struct tilecast_array picture = {
        .data = (char *)handover.pixels_dev + (HEIGHT - 1) * row_bytes,
        .width = WIDTH,
        .height = HEIGHT,
        .channels = 4,
        .has_strides = true,
        .on_device = true,
        .strides = {.row_bytes = -row_bytes, .column_bytes = 4, .channel_bytes = 1}};

    for (long frame = 0; await_frame(frame, argc, argv); frame++) {
        scene_draw(frame);
        handover_begin(&handover);
        check(tilecast_server_show(server, &picture, &error));
        handover_end(&handover);
    }

    check(tilecast_server_stop(server, &error));
    handover_close(&handover);
    scene_close();
    return 0;
}
