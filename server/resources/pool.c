#include "server/resources/pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#define POOL_THREADS 4

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t called;
    struct task *queue, **queue_end;
    int unfinished_count, unpaid_count;
    bool stopping;
    int wake_fd;
    pthread_t threads[POOL_THREADS];
    int thread_count;
};

static void *work(void *context)
{
    struct pool *pool = context;
    pthread_setname_np(pthread_self(), "tilecast-worker");
    pthread_mutex_lock(&pool->lock);
    while (pool->queue || !pool->stopping) {
        if (!pool->queue) {
            pthread_cond_wait(&pool->called, &pool->lock);
            continue;
        }
        struct task task = *pool->queue;
        pool->queue = task.next;
        if (!pool->queue)
            pool->queue_end = &pool->queue;
        pthread_mutex_unlock(&pool->lock);
        task.run(task.context);
        pthread_mutex_lock(&pool->lock);
        pool->unfinished_count--;
        pool->unpaid_count -= !task.paid;
        eventfd_write(pool->wake_fd, 1);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

int pool_new(struct pool **out, int wake_fd, struct error *err)
{
    struct pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return error_no_memory(err);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->called, NULL);
    pool->queue_end = &pool->queue;
    pool->wake_fd = wake_fd;
    for (; pool->thread_count < POOL_THREADS; pool->thread_count++) {
        int failure = pthread_create(&pool->threads[pool->thread_count], NULL, work, pool);
        if (failure) {
            pool_free(pool);
            return error_set(err, FAULT_FAILED, "cannot start a thread: %s", strerror(failure));
        }
    }
    *out = pool;
    return 0;
}

void pool_free(struct pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->called);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->called);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

static int read_count(struct pool *pool, const int *count)
{
    pthread_mutex_lock(&pool->lock);
    int value = *count;
    pthread_mutex_unlock(&pool->lock);
    return value;
}

bool pool_is_idle(struct pool *pool)
{
    return read_count(pool, &pool->unfinished_count) == 0;
}

bool pool_has_room(struct pool *pool)
{
    return read_count(pool, &pool->unpaid_count) < POOL_THREADS;
}

void pool_submit(struct pool *pool, struct task *task)
{
    task->next = NULL;
    pthread_mutex_lock(&pool->lock);
    pool->unfinished_count++;
    pool->unpaid_count += !task->paid;
    *pool->queue_end = task;
    pool->queue_end = &task->next;
    pthread_cond_signal(&pool->called);
    pthread_mutex_unlock(&pool->lock);
}
