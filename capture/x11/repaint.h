/* The server keeps nothing of a covered window until it is redirected. Its program then paints the
 * missing part, and a first picture taken before that would have a hole. */
#pragma once

#include "capture/x11/changes.h"

/* A zeroed struct awaits nothing. */
struct repaint {
    int64_t due_us; /* when it is over if nothing more is drawn; 0 once it is */
    int64_t give_up_us;
};

void repaint_await(struct repaint *repaint, struct changes *changes, struct link *link);

/* Call it after taking in events, while it is awaited. At its end every tile is marked. */
void repaint_follow(struct repaint *repaint, struct changes *changes, struct link *link);
