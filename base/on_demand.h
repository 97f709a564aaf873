/* Calls into a shared library that is loaded only when it is needed, so that the program starts
 * without it. The callers, and inline functions of its headers, use its own names as usual.
 *
 *     #define FUNCTIONS(X) X(one) X(other)
 *     ON_DEMAND_LIBRARY(library, "libname.so.1", FUNCTIONS)
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct on_demand_function {
    const char *name;
    void **address;
};

struct on_demand_library {
    const char *file;
    const struct on_demand_function *functions; /* up to a zeroed one */
    bool is_loaded;
};

/* No function may be called until this has succeeded. Safe from any thread. FAULT_NO_LIBRARY names
 * the file. */
int on_demand_load(struct on_demand_library *library, struct error *err);

#if defined(__x86_64__)
#define ON_DEMAND_JUMP(slot) "jmp *" slot "(%rip)"
#elif defined(__aarch64__)
#define ON_DEMAND_JUMP(slot) "adrp x16, " slot "\nldr x16, [x16, :lo12:" slot "]\nbr x16"
#else
#define ON_DEMAND_JUMP(slot) ".error \"base/on_demand.h has no jump for this processor\""
#endif

/* A jump passes on any arguments, which C cannot do for a variadic function. */
#define ON_DEMAND_STUB(name)                                                                       \
    __attribute__((used)) static void *name##_address;                                             \
    __asm__(".pushsection .text\n.balign 4\n.globl " #name "\n.hidden " #name "\n.type " #name     \
            ", %function\n" #name ":\n" ON_DEMAND_JUMP(#name "_address") "\n.popsection");

#define ON_DEMAND_ROW(name) {#name, &name##_address},

#define ON_DEMAND_LIBRARY(variable, file, FUNCTIONS)                                               \
    FUNCTIONS(ON_DEMAND_STUB)                                                                      \
    static struct on_demand_library variable = {                                                   \
        file, (const struct on_demand_function[]){FUNCTIONS(ON_DEMAND_ROW){0}}, false};
