/* Renders with OpenGL and no window. Only compressed bytes leave the GPU.
 *
 *     nvcc opengl.c opengl_scene.c $(pkg-config --cflags --libs tilecast egl opengl) -o opengl
 *     ./opengl | tilecast --source stream:- */
#include "opengl_handover.h"

int main(int argc, char **argv)
{
    struct tilecast_settings settings = {
        .width = WIDTH, .height = HEIGHT, .engine = TILECAST_ENGINE_CUDA};
    struct tilecast_encoder *encoder;
    check(tilecast_encoder_new(&encoder, &settings, &error));
    require(scene_open(WIDTH, HEIGHT), "EGL gives no OpenGL context on GPU 0");
    struct handover handover = handover_open(WIDTH, HEIGHT);

    for (long frame = 0; await_frame(frame, argc, argv); frame++) {
        scene_draw(frame);
        handover_submit(&handover, encoder, frame * FRAME_US);
        write_oldest(encoder);
    }

    handover_close(&handover);
    scene_close();
    tilecast_encoder_free(encoder);
    return 0;
}
