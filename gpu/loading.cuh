/* NVIDIA's libraries are loaded at run time, so that the program starts without them. */
#pragma once

#include <dlfcn.h>

template <typename function> static bool find_call(void *library, const char *name, function *out)
{
    *out = reinterpret_cast<function>(dlsym(library, name));
    return *out != nullptr;
}
