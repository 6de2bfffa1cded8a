/* Preloaded into the program by test_allocations.py. Fails the program's own allocation number
 * FAIL_ALLOCATION, and with 0 prints how many there were. Those inside other libraries are left alone. */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for the allocator underneath. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

#define EXPORTED __attribute__((visibility("default")))

static atomic_long allocations;
static long doomed;
static unsigned long program_start;

/* The program lies within this distance of its headers, and shared libraries lie far away. */
static const unsigned long program_size = 1UL << 28;

__attribute__((constructor)) static void start(void)
{
    const char *number = getenv("FAIL_ALLOCATION");
    doomed = number ? strtol(number, NULL, 10) : 0;
    program_start = getauxval(AT_PHDR);
}

__attribute__((destructor)) static void finish(void)
{
    if (doomed == 0) fprintf(stderr, "\n%ld\n", atomic_load(&allocations));
}

static bool fails(const void *caller)
{
    return (unsigned long)caller - program_start < program_size && ++allocations == doomed;
}

EXPORTED void *malloc(size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : __libc_calloc(nmemb, size);
}

EXPORTED void *realloc(void *ptr, size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : __libc_realloc(ptr, size);
}
