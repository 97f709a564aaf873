/* Whether GNOME's screen is locked. It ends every session of the portal as it locks, and spends the
 * restore token of one that is asked for meanwhile. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <systemd/sd-bus.h>

/* A zeroed struct is one that is not connected, and not locked. It needs portal_init's library. */
struct screen_lock {
    sd_bus *bus;
    int awaited; /* replies */
    bool is_active;
    int64_t activated_us; /* when that was last announced */
    bool tells_time;
    uint32_t active_s; /* it counts from the start of the animation that comes before `is_active` */
};

/* Connects if need be. The answer is there once no reply is awaited. */
void screen_lock_ask(struct screen_lock *lock);
/* Takes in what has come. */
void screen_lock_serve(struct screen_lock *lock);
void screen_lock_close(struct screen_lock *lock);

static inline bool screen_is_locked(const struct screen_lock *lock)
{
    return lock->is_active || lock->active_s > 0;
}

/* Whether it was being locked at `time_us`, and not just afterwards. Ask a second after that. */
bool screen_was_locked_at(const struct screen_lock *lock, int64_t time_us);
