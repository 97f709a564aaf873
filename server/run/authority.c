#include "server/run/authority.h"

#include <X11/Xauth.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_TRIES 20 /* a second apart */

static bool is_text(const char *field, size_t length, const char *text)
{
    return length == strlen(text) && memcmp(field, text, length) == 0;
}

static bool copy_other_entries(const char *path, FILE *to, const Xauth *own)
{
    FILE *from = fopen(path, "re");
    if (!from)
        return errno == ENOENT;
    bool copied = true;
    for (Xauth *entry; (entry = XauReadAuth(from)); XauDisposeAuth(entry)) {
        bool is_here = entry->family == FamilyWild ||
                       is_text(entry->address, entry->address_length, own->address);
        if (!is_here || !is_text(entry->number, entry->number_length, own->number))
            copied &= XauWriteAuth(to, entry) != 0;
    }
    fclose(from);
    return copied;
}

/* One entry as xauth writes it, and one for a client under another host name. */
static bool write_entries(const char *path, FILE *to, int display, const struct secret *cookie)
{
    char host[HOST_NAME_MAX + 1] = "", number[16], protocol[] = "MIT-MAGIC-COOKIE-1";
    gethostname(host, sizeof host);
    snprintf(number, sizeof number, "%d", display);
    Xauth local = {.family = FamilyLocal,
                   .address = host,
                   .address_length = strlen(host),
                   .number = number,
                   .number_length = strlen(number),
                   .name = protocol,
                   .name_length = strlen(protocol),
                   .data = cookie ? (char *)cookie->bytes : NULL,
                   .data_length = SECRET_BYTES};
    Xauth wild = local;
    wild.family = FamilyWild;
    wild.address_length = 0;
    return (!cookie || (XauWriteAuth(to, &local) && XauWriteAuth(to, &wild))) &&
           copy_other_entries(path, to, &local);
}

/* Whether it is missing, or entries and nothing else. */
static bool holds_only_cookies(const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return true;
    FILE *file = S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return S_ISREG(status.st_mode);
    long end = 0;
    for (Xauth *entry; (entry = XauReadAuth(file)); XauDisposeAuth(entry))
        end = ftell(file);
    fclose(file);
    return end == status.st_size;
}

int authority_set(const char *path, int display, const struct secret *cookie, struct error *err)
{
    if (!holds_only_cookies(path))
        return error_set(err, FAULT_FAILED, "%s is not an X authority file", path);
    char next[PATH_MAX + 2];
    snprintf(next, sizeof next, "%s-n", path);
    unlink(next);
    FILE *file = fdopen(open(next, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), "w");
    bool written = file && write_entries(path, file, display, cookie);
    if (file && fclose(file) == 0 && written && rename(next, path) == 0)
        return 0;
    error_describe(err, "cannot write %s: %s", path, strerror(errno));
    unlink(next);
    return FAULT_FAILED;
}

int authority_set_shared(const char *path, int display, const struct secret *cookie,
                         struct error *err)
{
    int locked = XauLockAuth(path, LOCK_TRIES, 1, LOCK_TRIES / 2);
    if (locked != LOCK_SUCCESS)
        return error_set(err, FAULT_FAILED, "cannot lock %s: %s", path, strerror(errno));
    int status = authority_set(path, display, cookie, err);
    XauUnlockAuth(path);
    return status;
}
