/* Whether GNOME's screen is locked. It ends every session of the portal as it locks, and spends the
 * restore token of one that is asked for meanwhile. */
#pragma once

#include <stdbool.h>
#include <systemd/sd-bus.h>

/* A zeroed struct is one that is not connected, and not locked. It needs portal_init's library. */
struct screen_lock {
    sd_bus *bus;
    int awaited; /* replies */
    bool is_active;
    bool has_been_active; /* for a second, which counts from the start of the animation */
    unsigned lockings;    /* rises whenever it is found locked */
};

/* Connects if need be. The answer is there once no reply is awaited. */
void screen_lock_ask(struct screen_lock *lock);
/* Takes in what has come. */
void screen_lock_serve(struct screen_lock *lock);
void screen_lock_close(struct screen_lock *lock);

static inline bool screen_is_locked(const struct screen_lock *lock)
{
    return lock->is_active || lock->has_been_active;
}
