#include "server/commands/json_line.h"

#include <errno.h>
#include <string.h>

#include "server/api/report.h"

int json_line_print(FILE *out, json_t *json, struct error *err)
{
    if (!json)
        return error_no_memory(err);
    int status = 0;
    if (json_dumpf(json, out, REPORT_DUMP_FLAGS) < 0 || fputc('\n', out) < 0 || fflush(out) < 0)
        status = error_set(err, errno == EPIPE ? FAULT_BROKEN_PIPE : FAULT_FAILED,
                           "cannot print the result: %s", strerror(errno));
    json_decref(json);
    return status;
}
