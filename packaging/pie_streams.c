/* Debian's static libraries are compiled for programs, and expect stdin and stderr to lie in the
 * file that they are linked into. mk/dist.mk points them at these copies. */
#include <stdio.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): ld's --wrap chooses these names. */
extern __attribute__((visibility("default"))) FILE *__real_stdin, *__real_stderr;
FILE *__wrap_stdin, *__wrap_stderr;

__attribute__((constructor(101))) static void copy_streams(void)
{
    __wrap_stdin = __real_stdin;
    __wrap_stderr = __real_stderr;
}
/* NOLINTEND(bugprone-reserved-identifier) */
