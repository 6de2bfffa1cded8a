/* Preloaded into the program by test_interruptions.py. Counts the calls that make or change a file, and
 * without FAULT_AT prints their names. At call number FAULT_AT it raises the signal SIGNAL_BEFORE or
 * SIGNAL_AFTER, or else fails as on a full disk. NETWORK_DISK refuses nameless files, as NFS does. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static atomic_long calls;

static int setting(const char *name)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

static bool is_doomed(const char *name)
{
    if (!setting("FAULT_AT")) dprintf(STDERR_FILENO, "call: %s\n", name);
    return ++calls == setting("FAULT_AT");
}

static void send(const char *when)
{
    if (setting(when)) kill(getpid(), setting(when));
}

/* The body of a function that stands in for `name`. */
#define STAND_IN(name, counts, ...)                                                                          \
    if (!(counts) || !is_doomed(#name)) return REAL(name)(__VA_ARGS__);                                      \
    if (!setting("SIGNAL_BEFORE") && !setting("SIGNAL_AFTER")) return errno = ENOSPC, -1;                    \
    send("SIGNAL_BEFORE");                                                                                   \
    __auto_type result = REAL(name)(__VA_ARGS__);                                                            \
    send("SIGNAL_AFTER");                                                                                    \
    return result

static bool is_file(int descriptor)
{
    struct stat about;
    return fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */
EXPORTED int open(const char *path, int flags, ...)
{
    bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE, creates = is_nameless || (flags & O_CREAT);
    va_list rest;
    va_start(rest, flags);
    mode_t mode = creates ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if (is_nameless && setting("NETWORK_DISK")) return errno = EOPNOTSUPP, -1;
    STAND_IN(open, creates, path, flags, mode);
}

EXPORTED int mkostemp(char *pattern, int flags)
{
    STAND_IN(mkostemp, true, pattern, flags);
}

EXPORTED ssize_t write(int descriptor, const void *bytes, size_t size)
{
    STAND_IN(write, is_file(descriptor), descriptor, bytes, size);
}

EXPORTED ssize_t pwrite64(int descriptor, const void *bytes, size_t size, off64_t offset)
{
    STAND_IN(pwrite64, true, descriptor, bytes, size, offset);
}

EXPORTED int close(int descriptor)
{
    /* Not the look at what an earlier run has left, which would shift the numbers. */
    bool was_written = (fcntl(descriptor, F_GETFL) & (O_ACCMODE | O_NONBLOCK)) == O_WRONLY;
    STAND_IN(close, was_written && is_file(descriptor), descriptor);
}

EXPORTED int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    STAND_IN(linkat, true, from_folder, from, to_folder, to, flags);
}

EXPORTED int rename(const char *from, const char *to)
{
    STAND_IN(rename, true, from, to);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
