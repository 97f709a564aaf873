/* An OpenGL context with no window, and something to draw in it. */
#pragma once

#include <stdbool.h>

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>

/* Makes a context current on CUDA's device 0, with a framebuffer of this size bound. */
bool scene_open(int width, int height);
void scene_close(void);

/* A lit ball that rolls over a scrolling page. */
void scene_draw(long frame);
