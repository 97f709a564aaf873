#include "server/resources/pool.h"
#include "base/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#define POOL_THREADS 4

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t called;
    struct task *queue, **queue_end;
    atomic_int unfinished_count, unbudgeted_count;
    bool stopping;
    int wake_fd;
    pthread_t threads[POOL_THREADS];
    int thread_count;
};

static void *work(void *context)
{
    struct pool *pool = context;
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
        pool->unbudgeted_count -= !task.is_budgeted;
        eventfd_write(pool->wake_fd, 1);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static int add_thread(struct pool *pool, struct error *err)
{
    int status =
        thread_start(&pool->threads[pool->thread_count], "tilecast-worker", work, pool, err);
    pool->thread_count += status == 0;
    return status;
}

int pool_new(struct pool **out, int wake_fd, struct error *err)
{
    struct pool *pool = malloc(sizeof *pool);
    if (!pool)
        return error_no_memory(err);
    *pool = (struct pool){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                          .queue_end = &pool->queue, .wake_fd = wake_fd};
    if (add_thread(pool, err) < 0) {
        pool_free(pool);
        return FAULT_FAILED;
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
    free(pool);
}

bool pool_is_idle(struct pool *pool)
{
    return pool->unfinished_count == 0;
}

bool pool_has_room(struct pool *pool)
{
    return pool->unbudgeted_count < POOL_THREADS;
}

void pool_submit(struct pool *pool, struct task *task)
{
    task->next = NULL;
    pthread_mutex_lock(&pool->lock);
    /* Most servers never need a second. If the system refuses one, the others do its share. */
    if (++pool->unfinished_count > pool->thread_count && pool->thread_count < POOL_THREADS)
        add_thread(pool, &(struct error){0});
    pool->unbudgeted_count += !task->is_budgeted;
    *pool->queue_end = task;
    pool->queue_end = &task->next;
    pthread_cond_signal(&pool->called);
    pthread_mutex_unlock(&pool->lock);
}
