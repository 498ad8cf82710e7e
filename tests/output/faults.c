/* Makes the n-th write fail as on a full disk. A write is a call that makes a file or a folder,
 * renames one, sets a mode, or sends data to a file. Data that fails is half written. */
#include "faults.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static FaultPlan *plan;
static pid_t program;

__attribute__((constructor)) static void map_plan(void)
{
    int file = (int)syscall(SYS_openat, AT_FDCWD, getenv(FAULT_PLAN), O_RDWR);
    plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    program = getpid();
    unsetenv("LD_PRELOAD");
}

static bool must_fail(void)
{
    if (plan == NULL) {
        return false;
    }
    int write = ++plan->writes;
    if (plan->at == 0 || write < plan->at || (write > plan->at && plan->kind == FAULT_ONCE)) {
        return false;
    }
    if (plan->kind == FAULT_KILL) {
        kill(program, SIGKILL);
        raise(SIGKILL);
    }
    errno = ENOSPC;
    return true;
}

static bool loses_data(int file)
{
    struct stat status;
    if (file <= STDERR_FILENO || fstat(file, &status) != 0 || !S_ISREG(status.st_mode) ||
        (fcntl(file, F_GETFL) & O_ACCMODE) == O_RDONLY || !must_fail()) {
        return false;
    }
    return ftruncate(file, status.st_size / 2) == 0;
}

typedef union {
    void *address;
    int (*on_stream)(FILE *stream);
    FILE *(*fopen)(const char *path, const char *mode);
} Function;

/* The headers rename and wrap the C library's functions, so ours get their names as symbols. */
int faulty_rename(const char *from, const char *to) __asm__("rename");
int faulty_mkdir(const char *path, mode_t mode) __asm__("mkdir");
int faulty_chmod(const char *path, mode_t mode) __asm__("chmod");
int faulty_open(const char *path, int flags, ...) __asm__("open64");
FILE *faulty_fopen(const char *path, const char *mode) __asm__("fopen64");
int faulty_fsync(int file) __asm__("fsync");
int faulty_fclose(FILE *stream) __asm__("fclose");
int faulty_dprintf(int file, const char *format, ...) __asm__("dprintf");

int faulty_rename(const char *from, const char *to)
{
    return must_fail() ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int faulty_mkdir(const char *path, mode_t mode)
{
    return access(path, F_OK) != 0 && must_fail() ? -1 : mkdirat(AT_FDCWD, path, mode);
}

int faulty_chmod(const char *path, mode_t mode)
{
    return must_fail() ? -1 : fchmodat(AT_FDCWD, path, mode, 0);
}

int faulty_open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return (flags & O_CREAT) != 0 && must_fail() ? -1 : openat(AT_FDCWD, path, flags, mode);
}

FILE *faulty_fopen(const char *path, const char *mode)
{
    Function real = {dlsym(RTLD_NEXT, "fopen64")};
    return *mode == 'w' && must_fail() ? NULL : real.fopen(path, mode);
}

int faulty_fsync(int file)
{
    return loses_data(file) ? -1 : 0;
}

int faulty_fclose(FILE *stream)
{
    Function real = {dlsym(RTLD_NEXT, "fclose")};
    fflush(stream);
    bool has_failed = loses_data(fileno(stream));
    int status = real.on_stream(stream);
    if (has_failed) {
        errno = ENOSPC;
        return EOF;
    }
    return status;
}

int faulty_dprintf(int file, const char *format, ...)
{
    va_list rest;
    va_start(rest, format);
    int length = vdprintf(file, format, rest);
    va_end(rest);
    return loses_data(file) ? -1 : length;
}
