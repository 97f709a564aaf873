#include "capture/portal/screen_lock.h"

#include "base/clock.h"

#define AT_ONCE_US (300 * US_PER_MS)
#define NAME "org.gnome.ScreenSaver"
#define PATH "/org/gnome/ScreenSaver"

static void take_activity(struct screen_lock *lock, sd_bus_message *message)
{
    int flag;
    lock->is_active = sd_bus_message_read(message, "b", &flag) > 0 && flag;
}

static int on_change(sd_bus_message *signal, void *context, sd_bus_error *unused)
{
    (void)unused;
    struct screen_lock *lock = context;
    take_activity(lock, signal);
    lock->activated_us = lock->is_active ? clock_now_us() : lock->activated_us;
    return 0;
}

static int on_activity(sd_bus_message *reply, void *context, sd_bus_error *unused)
{
    (void)unused;
    struct screen_lock *lock = context;
    take_activity(lock, reply);
    lock->awaited--;
    return 1;
}

static int on_active_time(sd_bus_message *reply, void *context, sd_bus_error *unused)
{
    (void)unused;
    struct screen_lock *lock = context;
    lock->active_s = 0;
    lock->tells_time = sd_bus_message_read(reply, "u", &lock->active_s) > 0;
    lock->awaited--;
    return 1;
}

static void call(struct screen_lock *lock, const char *method, sd_bus_message_handler_t on_reply)
{
    sd_bus_message *message = NULL;
    /* Another desktop must not start GNOME's service for this. */
    lock->awaited +=
        sd_bus_message_new_method_call(lock->bus, &message, NAME, PATH, NAME, method) >= 0 &&
        sd_bus_message_set_auto_start(message, false) >= 0 &&
        sd_bus_call_async(lock->bus, NULL, message, on_reply, lock, 0) >= 0;
    sd_bus_message_unref(message);
}

void screen_lock_ask(struct screen_lock *lock)
{
    static const char match[] = "type='signal',interface='" NAME "',member='ActiveChanged'";
    if (!lock->bus && (sd_bus_open_user(&lock->bus) < 0 ||
                       sd_bus_add_match_async(lock->bus, NULL, match, on_change, NULL, lock) < 0)) {
        screen_lock_close(lock);
        return;
    }
    call(lock, "GetActive", on_activity);
    call(lock, "GetActiveTime", on_active_time);
    screen_lock_serve(lock);
}

void screen_lock_serve(struct screen_lock *lock)
{
    int status = lock->bus != NULL;
    while (status > 0)
        status = sd_bus_process(lock->bus, NULL);
    if (status < 0)
        screen_lock_close(lock);
}

void screen_lock_close(struct screen_lock *lock)
{
    sd_bus_close_unref(lock->bus);
    *lock = (struct screen_lock){0};
}

bool screen_was_locked_at(const struct screen_lock *lock, int64_t time_us)
{
    int64_t delay_us = lock->activated_us - time_us;
    return (lock->tells_time ? lock->active_s > 0 : lock->is_active) ||
           (delay_us > -US_PER_S && delay_us < AT_ONCE_US);
}
