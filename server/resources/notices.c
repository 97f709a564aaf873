#include "server/resources/notices.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

void notices_post(struct notices *notices, enum notice_kind kind, json_t *message)
{
    char *text = json_dumps(message, JSON_COMPACT);
    json_decref(message);
    pthread_mutex_lock(&notices->lock);
    free(notices->texts[kind]);
    notices->texts[kind] = text;
    notices->versions[kind]++;
    if (notices->wake_fd >= 0)
        eventfd_write(notices->wake_fd, 1);
    pthread_mutex_unlock(&notices->lock);
}

char *notices_read(struct notices *notices, enum notice_kind kind, uint64_t *version)
{
    pthread_mutex_lock(&notices->lock);
    bool is_new = notices->texts[kind] && notices->versions[kind] != *version;
    char *text = is_new ? strdup(notices->texts[kind]) : NULL;
    *version = notices->versions[kind];
    pthread_mutex_unlock(&notices->lock);
    return text;
}

void notices_set_wake_fd(struct notices *notices, int wake_fd)
{
    pthread_mutex_lock(&notices->lock);
    notices->wake_fd = wake_fd;
    pthread_mutex_unlock(&notices->lock);
}

void notices_free(struct notices *notices)
{
    for (int kind = 0; kind < NOTICE_KIND_COUNT; kind++)
        free(notices->texts[kind]);
}
