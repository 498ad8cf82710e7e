/* Logs the files that a program opens. It is loaded into external policies, and all that they
 * start, twice: by LD_PRELOAD to stand in for the C library's ways of opening a file, and by
 * LD_AUDIT to be told of each shared library. It may use the C library only. */
#include "watcher.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void log_entry(char use, PdStamp stamp, const char *path)
{
    const char *log_path = getenv(PD_WATCH_LOG);
    if (log_path == NULL || *stamp.text == '\0') {
        return;
    }
    char entry[PATH_MAX + sizeof stamp + 2];
    int length = snprintf(entry, sizeof entry, "%c%s %s", use, stamp.text, path) + 1;
    /* The log is opened each time, since programs close descriptors that they do not know. */
    int log = (int)syscall(SYS_openat, AT_FDCWD, log_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (log < 0 || write(log, entry, (size_t)length) != length) {
        chmod(log_path, 0);
    }
    if (log >= 0) {
        close(log);
    }
}

/* Python opens DIR/__pycache__/NAME.TAG.pyc in place of DIR/NAME.py, and rewrites it at will. So
 * the source is what counts. False for any other path. */
static bool log_python_source(const char *path)
{
    static const char cache[] = "/__pycache__/";
    const char *folder_end = strstr(path, cache);
    if (folder_end == NULL) {
        return false;
    }
    const char *name = folder_end + strlen(cache);
    char source[PATH_MAX];
    snprintf(source, sizeof source, "%.*s/%.*s.py", (int)(folder_end - path), path,
             (int)strcspn(name, "."), name);
    log_entry(PD_WATCH_READ, pd_stamp_of(source), source);
    return true;
}

static void log_opening(int descriptor, const char *path, bool writes)
{
    int saved_errno = errno;
    struct stat status;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0) {
        char absolute[PATH_MAX] = "";
        if (path[0] != '/') {
            char link[64];
            snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
            path = readlink(link, absolute, sizeof absolute - 1) > 0 ? absolute : link;
        }
        if (!log_python_source(path)) {
            log_entry(writes ? PD_WATCH_WRITTEN : PD_WATCH_READ, pd_stamp_of_status(&status), path);
        }
    }
    errno = saved_errno;
}

typedef union {
    void *address;
    int (*openat)(int folder, const char *path, int flags, ...);
    FILE *(*fopen)(const char *path, const char *mode);
} Function;

static int open_and_log(int folder, const char *path, int flags, mode_t mode)
{
    Function real = {dlsym(RTLD_NEXT, "openat64")};
    int descriptor = real.openat(folder, path, flags, mode);
    log_opening(descriptor, path, (flags & O_ACCMODE) != O_RDONLY);
    return descriptor;
}

static bool takes_mode(int flags)
{
    return (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
}

/* The headers rename and wrap the C library's functions, so ours get their names as symbols. */
int watched_open(const char *path, int flags, ...) __asm__("open");
int watched_openat(int folder, const char *path, int flags, ...) __asm__("openat");
FILE *watched_fopen(const char *path, const char *mode) __asm__("fopen");

int watched_open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return open_and_log(AT_FDCWD, path, flags, mode);
}

int watched_openat(int folder, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return open_and_log(folder, path, flags, mode);
}

FILE *watched_fopen(const char *path, const char *mode)
{
    Function real = {dlsym(RTLD_NEXT, "fopen64")};
    FILE *file = real.fopen(path, mode);
    if (file != NULL) {
        log_opening(fileno(file), path, strpbrk(mode, "wa+") != NULL);
    }
    return file;
}

/* The names under which programs with large files, or with _FORTIFY_SOURCE, call the same. */
#define ALSO_NAMED(name, original, function)                                                       \
    __typeof__(function) watched_##name __asm__(#name) __attribute__((alias(original)))
ALSO_NAMED(open64, "open", watched_open);
ALSO_NAMED(__open_2, "open", watched_open);
ALSO_NAMED(__open64_2, "open", watched_open);
ALSO_NAMED(openat64, "openat", watched_openat);
ALSO_NAMED(__openat_2, "openat", watched_openat);
ALSO_NAMED(__openat64_2, "openat", watched_openat);
ALSO_NAMED(fopen64, "fopen", watched_fopen);

/* These two are the dynamic linker's auditing interface; see rtld-audit(7). */
unsigned int la_version(unsigned int version)
{
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

// NOLINTNEXTLINE(readability-non-const-parameter,readability-inconsistent-declaration-parameter-name)
unsigned int la_objopen(struct link_map *object, Lmid_t list, uintptr_t *cookie)
{
    (void)list, (void)cookie;
    const char *name = object->l_name[0] != '\0' ? object->l_name : "/proc/self/exe";
    char resolved[PATH_MAX];
    /* A library is often reached by a link, and the link may be what changes. */
    bool is_lasting = object->l_name[0] == '/';
    const char *path = is_lasting ? name : realpath(name, resolved);
    if (path != NULL) {
        log_entry(PD_WATCH_READ, pd_stamp_of(path), path);
    }
    return 0;
}
