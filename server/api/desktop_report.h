/* Windows and launched programs as JSON. The caller owns each; NULL means that memory ran out. */
#pragma once

#include <jansson.h>

#include "capture/window.h"
#include "input/launcher.h"

/* `place` stands for its own, as a view shows that. The process is for the control token alone. */
json_t *report_window(const struct window *window, struct rect place, bool with_pid);

/* pid, program, status (null until it exits), signal (if one killed it) and output */
json_t *report_program(const struct launched_program *program);
