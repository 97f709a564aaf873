/* A function that can fail returns an enum fault, and describes it in a struct error. */
#pragma once

/* All are negative, and far from any errno value. server/api/faults.c has the HTTP status, the
 * state and the exit status of each. */
enum fault {
    FAULT_FAILED = -1000, /* the system, a file or another program: only the text says more */
    FAULT_NO_MEMORY,
    FAULT_BUSY, /* past a limit, for now */
    FAULT_TIMEOUT,
    FAULT_CANCELLED, /* the program is stopping */
    FAULT_PENDING,   /* the answer is still to come */
    FAULT_RETRY,     /* something else must happen first; the caller can see to it */

    /* What was asked for is wrong. */
    FAULT_INVALID,
    FAULT_CORRUPT,   /* a file or a stream */
    FAULT_TOO_LARGE, /* a picture or a file */
    FAULT_OUTSIDE,   /* a crop misses the picture */
    FAULT_AMBIGUOUS, /* a target matches several things */
    FAULT_MISMATCH,  /* two pictures differ by more than is allowed */

    /* This machine or display cannot do it. */
    FAULT_UNSUPPORTED,
    FAULT_NO_LIBRARY,
    FAULT_NO_CUDA, /* in this build */
    FAULT_NO_GPU,
    FAULT_NO_PROGRAM,
    FAULT_NOT_EXECUTABLE,
    FAULT_BROKEN_PIPE, /* nobody reads the output any more */

    /* There is no such picture. */
    FAULT_OFFLINE,  /* the error's `cause` may say why */
    FAULT_REFUSED,  /* the display will not have us as its client */
    FAULT_ASKING,   /* the user is being asked for permission */
    FAULT_DECLINED, /* and has refused */
    FAULT_NO_WINDOW,
    FAULT_HIDDEN, /* the window exists, but is not shown or not in front */
    FAULT_NO_MONITOR,
    FAULT_NO_HISTORY,
    FAULT_EXPIRED, /* the history no longer holds that time */

    /* A request is refused. */
    FAULT_UNAUTHORIZED,
    FAULT_FORBIDDEN,
    FAULT_PAUSED, /* a person holds control */
    FAULT_NO_ROUTE,
    FAULT_WRONG_METHOD,
    FAULT_NOT_ACCEPTABLE,
    FAULT_PRECONDITION,
    FAULT_HEAD_TOO_LARGE,
    FAULT_BODY_TOO_LARGE,
    FAULT_END
};

struct error {
    char text[512];
    int cause; /* the fault behind a more general one that is returned, or 0 */
};

/* Stores the text, with no cause, and returns `fault`. The arguments may include err->text. */
int error_set(struct error *err, int fault, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same, where the fault is known already or is returned later. */
#define error_describe(err, ...) ((void)error_set(err, 0, __VA_ARGS__))

/* Returns FAULT_NO_MEMORY. */
int error_no_memory(struct error *err);
