#include "server/resources/notices.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

void notices_post(struct notices *notices, enum notice_topic topic, json_t *message)
{
    char *text = json_dumps(message, JSON_COMPACT);
    json_decref(message);
    pthread_mutex_lock(&notices->lock);
    free(notices->texts[topic]);
    notices->texts[topic] = text;
    notices->versions[topic]++;
    if (notices->wake_fd >= 0)
        eventfd_write(notices->wake_fd, 1);
    pthread_mutex_unlock(&notices->lock);
}

char *notices_read(struct notices *notices, enum notice_topic topic, uint64_t *version)
{
    pthread_mutex_lock(&notices->lock);
    bool is_new = notices->texts[topic] && notices->versions[topic] != *version;
    char *text = is_new ? strdup(notices->texts[topic]) : NULL;
    *version = notices->versions[topic];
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
    for (int topic = 0; topic < NOTICE_TOPIC_COUNT; topic++)
        free(notices->texts[topic]);
}
