#include "base/on_demand.h"

#include <dlfcn.h>
#include <pthread.h>

static int load(struct on_demand_library *library, struct error *err)
{
    void *handle = dlopen(library->file, RTLD_NOW);
    if (!handle)
        return error_set(err, FAULT_NO_LIBRARY, "%s", dlerror());
    for (const struct on_demand_function *function = library->functions; function->name;
         function++) {
        if (!(*function->address = dlsym(handle, function->name)))
            return error_set(err, FAULT_NO_LIBRARY, "%s is too old: it lacks %s", library->file,
                             function->name);
    }
    library->is_loaded = true;
    return 0;
}

int on_demand_load(struct on_demand_library *library, struct error *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    int status = library->is_loaded ? 0 : load(library, err);
    pthread_mutex_unlock(&lock);
    return status;
}
