/* What the server has to tell the people who have control. Only the latest notice on each topic is
 * kept, so nothing queues up for a slow link. Safe from any thread. */
#pragma once

#include <jansson.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum notice_topic {
    NOTICE_CURSOR,
    NOTICE_CLIPBOARD,
    NOTICE_TOPIC_COUNT,
};

/* Start it as NOTICES_INITIALIZER. */
struct notices {
    atomic_int listener_count; /* control sockets. With none, nothing need be watched or posted. */
    pthread_mutex_t lock;      /* for the rest */
    int wake_fd;               /* an eventfd that each post signals, or -1 */
    char *texts[NOTICE_TOPIC_COUNT];
    uint64_t versions[NOTICE_TOPIC_COUNT];
};

#define NOTICES_INITIALIZER                                                                        \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER, .wake_fd = -1                                           \
    }

/* Takes the message, an object with a "type". NULL withdraws the last one. */
void notices_post(struct notices *notices, enum notice_topic topic, json_t *message);

/* The JSON text of a notice that is newer than *version, which it updates; or NULL. The caller
 * frees it. */
char *notices_read(struct notices *notices, enum notice_topic topic, uint64_t *version);

void notices_set_wake_fd(struct notices *notices, int wake_fd);
void notices_free(struct notices *notices);
