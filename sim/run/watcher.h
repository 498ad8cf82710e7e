/* What Paddock and its watcher, a library that is loaded into external policies, agree on. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>

/* Names the log. Each entry is a letter, a stamp, a space, an absolute path and a zero byte. A
 * watcher that cannot add to the log takes all permissions from it. */
#define PD_WATCH_LOG "PADDOCK_WATCH_LOG"

enum {
    PD_WATCH_READ = 'r',
    PD_WATCH_WRITTEN = 'w'
};

/* Changes whenever a file is saved. It is empty if there is no plain file. */
typedef struct {
    char text[96];
} PdStamp;

static inline PdStamp pd_stamp_of_status(const struct stat *status)
{
    PdStamp stamp = {""};
    if (S_ISREG(status->st_mode)) {
        snprintf(stamp.text, sizeof stamp.text, "%ju:%jd:%jd.%ld", (uintmax_t)status->st_ino,
                 (intmax_t)status->st_size, (intmax_t)status->st_mtim.tv_sec,
                 status->st_mtim.tv_nsec);
    }
    return stamp;
}

static inline PdStamp pd_stamp_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? pd_stamp_of_status(&status) : (PdStamp){""};
}
