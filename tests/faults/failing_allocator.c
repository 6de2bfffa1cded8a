/* Preloaded into the program by test_memory.py. Fails allocation number FAIL_ALLOCATION. With 0 it prints the
 * number of the first one on each path of calls. Those of C++ and iconv_open are left alone: they cannot
 * report it, so the program asks for headroom beforehand. For one thread only. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <iconv.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for the allocator underneath. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

#define EXPORTED __attribute__((visibility("default")))

enum { DEPTH = 32, PATH_SLOTS = 1000003, NEW_SIZE = 128 };

static long allocations, doomed;
static bool is_watching, is_seen[PATH_SLOTS];
static size_t operator_new; /* Where its code starts; it ends within NEW_SIZE. */

static bool is_new_path(void)
{
    void *frames[DEPTH];
    size_t hash = 0;
    for (int i = backtrace(frames, DEPTH); i-- > 0;) hash = 1000033 * hash + (size_t)frames[i];
    bool is_new = !is_seen[hash % PATH_SLOTS];
    is_seen[hash % PATH_SLOTS] = true;
    return is_new;
}

__attribute__((constructor)) static void start(void)
{
    const char *number = getenv("FAIL_ALLOCATION");
    doomed = number ? strtol(number, NULL, 10) : 0;
    operator_new = (size_t)dlsym(RTLD_DEFAULT, "_Znwm");
    is_new_path(); /* The first backtrace loads a library. */
    is_watching = true;
}

static bool fails(const void *caller)
{
    if (!is_watching || (size_t)caller - operator_new < NEW_SIZE) return false;
    if (++allocations == doomed) {
        errno = ENOMEM;
        return true;
    }
    is_watching = false;
    if (doomed == 0 && is_new_path()) dprintf(1, "allocation %ld\n", allocations);
    is_watching = true;
    return false;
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

EXPORTED iconv_t iconv_open(const char *tocode, const char *fromcode)
{
    is_watching = false;
    iconv_t converter = ((__typeof__(&iconv_open))dlsym(RTLD_NEXT, "iconv_open"))(tocode, fromcode);
    is_watching = true;
    return converter;
}
