/* What must happen before the libraries start themselves, which is before main.
 *
 * OpenBLAS is kept to one thread. Threads of its own would escape --threads and make results depend on the
 * machine's cores. It starts them as it is loaded, each with 128 MB, and under a cap on memory it then hangs
 * or kills the process. So until it has started, the process admits to one core only. */
#include <cblas.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/headroom.h"

static cpu_set_t cores;

/* The C library has no environment yet to set OPENBLAS_NUM_THREADS in. */
static void hide_cores(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    int current = sched_getcpu();
    if (current < 0 || sched_getaffinity(0, sizeof cores, &cores) != 0) return;
    CPU_SET(current, &one);
    sched_setaffinity(0, sizeof one, &one);
}

/* Fortran's run-time library crashes if it cannot allocate as it starts. */
static void require_memory(void)
{
    static const char message[] = "loamspec: error: out of memory\n";
    if (has_headroom(1 << 20)) return;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILURE);
}

__attribute__((section(".preinit_array"), used,
               aligned(sizeof(void *)))) static void (*const before_libraries[])(void) = {require_memory,
                                                                                          hide_cores};

__attribute__((constructor)) static void after_libraries(void)
{
    if (CPU_COUNT(&cores) > 0) sched_setaffinity(0, sizeof cores, &cores);
    openblas_set_num_threads(1);
}
