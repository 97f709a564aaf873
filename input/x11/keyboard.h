/* Presses keysyms, whether or not the layout has them. */
#pragma once

#include "input/x11/echo.h"
#include "input/x11/loans.h"
#include "input/x11/posture.h"

/* A zeroed struct, given its session, is ready. */
struct keyboard {
    struct session *session;
    struct keymap keymap;
    struct posture posture;
    struct loans loans;
    struct echo echo;
    int64_t recall_us; /* when the loans end with no echo; 0 unless one is awaited for that */
    xcb_window_t deaf; /* a window that has let a question go unanswered */
};

int keyboard_press(struct keyboard *keyboard, uint32_t keysym, enum key_meaning meaning,
                   struct error *err);
void keyboard_release(struct keyboard *keyboard, uint32_t keysym);
int keyboard_type(struct keyboard *keyboard, const uint32_t *keysyms, size_t count,
                  struct error *err);

/* Comes before what may send keys to another program. It waits for this one to catch up. */
void keyboard_leave_program(struct keyboard *keyboard);

/* Ends the loans if their keys are up and have been dealt with, waiting so long for that. Returns
 * when to call it again, or INT64_MAX. */
int64_t keyboard_tidy(struct keyboard *keyboard, int64_t patience_us);

/* Ends the loans at once. */
void keyboard_close(struct keyboard *keyboard);
