#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

int error_set(struct error *err, int fault, const char *format, ...)
{
    struct error described;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(described.text, sizeof described.text, format, arguments);
    va_end(arguments);
    described.cause = 0;
    *err = described;
    return fault;
}

int error_no_memory(struct error *err)
{
    return error_set(err, FAULT_NO_MEMORY, "out of memory");
}
