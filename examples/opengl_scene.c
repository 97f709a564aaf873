#include "opengl_scene.h"

#include <stddef.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

static const char *const vertex_source =
    "#version 330\n"
    "void main() { gl_Position = vec4(gl_VertexID / 2 * 4 - 1, gl_VertexID % 2 * 4 - 1, 0, 1); }";

static const char *const fragment_source =
    "#version 330\n"
    "uniform int frame;\n"
    "uniform vec2 size;\n"
    "out vec3 colour;\n"
    "uint mixed(uint n) { n *= 0x9e3779b1u; n ^= n >> 15; return n * 0x85ebca77u >> 8; }\n"
    "void main() {\n"
    "    uvec2 page = uvec2(gl_FragCoord.x, size.y - gl_FragCoord.y + 3 * frame);\n"
    "    uvec2 cell = page / uvec2(12, 24), spot = page % uvec2(12, 24) / 3u;\n"
    "    uint glyph = mixed(cell.x + cell.y * 4096u) % 40u;\n"
    "    bool ink = glyph > 6u && spot.x < 3u && spot.y < 5u &&\n"
    "               (mixed(glyph) >> (spot.x + 3u * spot.y) & 1u) == 1u;\n"
    "    colour = ink ? vec3(mixed(cell.y) % 4u * 0.2, 0.7, 0.8) : vec3(0.08, 0.1, 0.14);\n"
    "    vec2 centre = size * (0.5 + 0.3 * sin(frame * vec2(0.02, 0.031)));\n"
    "    vec2 at = (gl_FragCoord.xy - centre) / (0.15 * size.y);\n"
    "    if (dot(at, at) < 1)\n"
    "        colour = vec3(1, 0.5, 0) * (0.3 + 0.7 * dot(vec3(at, sqrt(1 - dot(at, at))),\n"
    "                                                    vec3(-0.4, 0.5, 0.77)));\n"
    "}";

static EGLDisplay display;
static GLint frame_uniform;

static EGLDisplay display_of_cuda_device(void)
{
    PFNEGLQUERYDEVICESEXTPROC list =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    PFNEGLQUERYDEVICEATTRIBEXTPROC query =
        (PFNEGLQUERYDEVICEATTRIBEXTPROC)eglGetProcAddress("eglQueryDeviceAttribEXT");
    EGLDeviceEXT devices[32];
    EGLint count = 0;
    if (list && query)
        list(32, devices, &count);
    for (int i = 0; i < count; i++) {
        EGLAttrib cuda_device;
        if (query(devices[i], EGL_CUDA_DEVICE_NV, &cuda_device) && cuda_device == 0)
            return eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
    }
    return EGL_NO_DISPLAY;
}

static void add_shader(GLuint program, GLenum kind, const char *source)
{
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

bool scene_open(int width, int height)
{
    display = display_of_cuda_device();
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return false;
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        return false;

    GLuint framebuffer, colours, program = glCreateProgram();
    glGenRenderbuffers(1, &colours);
    glBindRenderbuffer(GL_RENDERBUFFER, colours);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width, height);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, colours);
    glViewport(0, 0, width, height);

    add_shader(program, GL_VERTEX_SHADER, vertex_source);
    add_shader(program, GL_FRAGMENT_SHADER, fragment_source);
    glLinkProgram(program);
    glUseProgram(program);
    glUniform2f(glGetUniformLocation(program, "size"), (float)width, (float)height);
    frame_uniform = glGetUniformLocation(program, "frame");
    return glGetError() == GL_NO_ERROR;
}

void scene_close(void)
{
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display);
}

void scene_draw(long frame)
{
    glUniform1i(frame_uniform, (GLint)frame);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}
