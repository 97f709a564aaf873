/* Each button has a byte, which is 1 while it is down. Its holder has a lock on that byte. */
#include "input/wayland/held_buttons.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int held_buttons_open(const char *display)
{
    const char *folder = getenv("XDG_RUNTIME_DIR");
    char path[PATH_MAX];
    if (!folder)
        return -1;
    snprintf(path, sizeof path, "%s/tilecast-buttons-%s", folder, basename(display));
    return open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
}

void held_buttons_note(int fd, enum button button, bool down)
{
    struct flock lock = {down ? F_RDLCK : F_UNLCK, SEEK_SET, button, 1};
    if (pwrite(fd, &(uint8_t){down}, 1, button) == 1)
        fcntl(fd, F_OFD_SETLK, &lock);
}

bool held_buttons_is_abandoned(int fd, enum button button)
{
    uint8_t down;
    struct flock lock = {F_WRLCK, SEEK_SET, button, 1};
    return pread(fd, &down, 1, button) == 1 && down && fcntl(fd, F_OFD_GETLK, &lock) == 0 &&
           lock.l_type == F_UNLCK;
}
