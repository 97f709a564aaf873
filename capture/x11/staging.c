#include "capture/x11/staging.h"

#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include "capture/accelerator.h"

static void *map(size_t size, int flags, int fd)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static void *share_by_fd(struct link *link, xcb_shm_seg_t segment, size_t size)
{
    int fd = link->has.shm_fd ? memfd_create("tilecast", MFD_CLOEXEC) : -1;
    if (fd < 0)
        return NULL;
    void *memory = ftruncate(fd, (off_t)size) == 0 ? map(size, MAP_SHARED, fd) : NULL;
    if (!memory) {
        close(fd);
        return NULL;
    }
    /* XCB closes the descriptor. */
    if (link_check(link, xcb_shm_attach_fd_checked(link->xcb, segment, fd, false)))
        return memory;
    munmap(memory, size);
    return NULL;
}

static void *share_by_id(struct link *link, xcb_shm_seg_t segment, size_t size)
{
    int id = link->has.shm ? shmget(IPC_PRIVATE, size, IPC_CREAT | 0600) : -1;
    if (id < 0)
        return NULL;
    void *memory = shmat(id, NULL, 0);
    shmctl(id, IPC_RMID, NULL); /* Linux lets the server attach it all the same */
    if ((intptr_t)memory == -1)
        return NULL;
    bool attached = link_check(link, xcb_shm_attach_checked(link->xcb, segment, id, false));
    /* To a server in another IPC namespace, the id may name some other segment. */
    struct shmid_ds state;
    if (attached && shmctl(id, IPC_STAT, &state) == 0 && state.shm_nattch > 1)
        return memory;
    if (attached)
        xcb_shm_detach(link->xcb, segment);
    shmdt(memory);
    return NULL;
}

static void *allocate(const struct staging *staging, size_t size)
{
    if (staging->method == STAGING_SHM_FD)
        return share_by_fd(staging->link, staging->segment, size);
    if (staging->method == STAGING_SHM_SYSV)
        return share_by_id(staging->link, staging->segment, size);
    return map(size, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

int staging_fit(struct staging *staging, size_t size, struct error *err)
{
    if (size <= staging->size && size > staging->size / 2)
        return 0;
    staging_release(staging);
    staging->segment = xcb_generate_id(staging->link->xcb);
    while (!(staging->memory = allocate(staging, size))) {
        if (!link_is_up(staging->link)) {
            if (staging->link->has.shm) /* it will still attach it, when it wakes */
                xcb_shm_detach(staging->link->xcb, staging->segment);
            return error_set(err, FAULT_OFFLINE, "the X server did not answer");
        }
        if (staging->method == STAGING_GET_IMAGE)
            return error_no_memory(err);
        staging->method++;
    }
    staging->size = size;
    accelerator_pin(staging->accelerator, staging->memory, size);
    return 0;
}

void staging_release(struct staging *staging)
{
    if (!staging->memory)
        return;
    accelerator_unpin(staging->accelerator, staging->memory);
    if (staging->method != STAGING_GET_IMAGE)
        xcb_shm_detach(staging->link->xcb, staging->segment);
    if (staging->method == STAGING_SHM_SYSV)
        shmdt(staging->memory);
    else
        munmap(staging->memory, staging->size);
    staging->memory = NULL;
    staging->size = 0;
}

const char *staging_method_name(enum staging_method method)
{
    static const char *const names[] = {"shm-fd", "shm-sysv", "get-image"};
    return names[method];
}
