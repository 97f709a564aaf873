#include "server/loop/pool.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "server/loop/doorbell.h"

#define POOL_THREADS 4

struct task {
    void (*run)(void *context);
    void *context;
};

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t called;
    struct task untaken[POOL_THREADS];
    int untaken_count, unfinished_count;
    bool stopping;
    int doorbell;
    pthread_t threads[POOL_THREADS];
    int thread_count;
};

static void *work(void *context)
{
    struct pool *pool = context;
    pthread_setname_np(pthread_self(), "tilecast-worker");
    pthread_mutex_lock(&pool->lock);
    while (pool->untaken_count || !pool->stopping) {
        if (!pool->untaken_count) {
            pthread_cond_wait(&pool->called, &pool->lock);
            continue;
        }
        struct task task = pool->untaken[--pool->untaken_count];
        pthread_mutex_unlock(&pool->lock);
        task.run(task.context);
        pthread_mutex_lock(&pool->lock);
        pool->unfinished_count--;
        doorbell_ring(pool->doorbell);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

int pool_new(struct pool **out, int doorbell, struct error *err)
{
    struct pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return error_no_memory(err);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->called, NULL);
    pool->doorbell = doorbell;
    for (; pool->thread_count < POOL_THREADS; pool->thread_count++) {
        int failure = pthread_create(&pool->threads[pool->thread_count], NULL, work, pool);
        if (failure) {
            pool_free(pool);
            return error_set(err, -failure, "cannot start a thread: %s", strerror(failure));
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

static int count_unfinished(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    int count = pool->unfinished_count;
    pthread_mutex_unlock(&pool->lock);
    return count;
}

bool pool_is_idle(struct pool *pool)
{
    return count_unfinished(pool) == 0;
}

bool pool_has_room(struct pool *pool)
{
    return count_unfinished(pool) < POOL_THREADS;
}

void pool_submit(struct pool *pool, void (*run)(void *context), void *context)
{
    pthread_mutex_lock(&pool->lock);
    assert(pool->unfinished_count < POOL_THREADS);
    pool->unfinished_count++;
    pool->untaken[pool->untaken_count++] = (struct task){run, context};
    pthread_cond_signal(&pool->called);
    pthread_mutex_unlock(&pool->lock);
}
