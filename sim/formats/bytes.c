#include "formats/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BLOCK = 1 << 16,
    /* Input of unknown size waits on disk once there is this much, until it has ended. */
    MOST_HELD = 32 * PD_MIB,
    /* Past this size, gzip may expand only so many times. Real data stays below 30, and a file
     * made to fill the memory reaches 1,000. */
    FREELY_UNPACKED = 64 * PD_MIB,
    MOST_EXPANSION = 200
};

typedef struct {
    PdPlace place;
    size_t limit;
    gzFile file;
    bool is_sized; /* a plain file, whose size has been checked */
    GString *held;
    FILE *parked; /* what came before `held`; or NULL */
    size_t parked_bytes;
} Reading;

static void reading_clear(Reading *reading)
{
    g_clear_pointer(&reading->file, gzclose);
    g_clear_pointer(&reading->parked, fclose);
    if (reading->held != NULL) {
        g_string_free(reading->held, TRUE);
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static bool check_size(const Reading *reading, size_t size, GError **error)
{
    return size <= reading->limit ||
           pd_refuse_at(error, reading->place, "it is larger than the limit of %zu MiB",
                        reading->limit / PD_MIB);
}

static bool check_expansion(const Reading *reading, size_t size, GError **error)
{
    z_off_t packed = size > FREELY_UNPACKED ? gzoffset(reading->file) : -1; /* unknown in a pipe */
    return packed <= 0 || size / (size_t)packed <= MOST_EXPANSION ||
           pd_refuse_at(error, reading->place,
                        "it expands past the limit of %d times its size; unpack it with gunzip",
                        MOST_EXPANSION);
}

/* A gzip file ends with its unpacked size modulo 4 GiB, which saves seconds of unpacking. A cut
 * file ends with anything, so the claim counts only where the file could hold so much. */
static bool check_trailer(const Reading *reading, int descriptor, off_t packed, GError **error)
{
    uint32_t trailer = 0;
    size_t claimed = pread(descriptor, &trailer, 4, packed - 4) == 4 ? GUINT32_FROM_LE(trailer) : 0;
    return claimed <= MAX(reading->limit, FREELY_UNPACKED) ||
           claimed / MOST_EXPANSION > (size_t)packed ||
           pd_refuse_at(error, reading->place,
                        "unpacked, it is larger than the limit of %zu MiB, or else it is cut short",
                        reading->limit / PD_MIB);
}

static bool open_input(Reading *reading, GError **error)
{
    struct stat status;
    int descriptor = open(reading->place.file, O_RDONLY | O_CLOEXEC);
    reading->file = gzdopen(descriptor, "rb");
    if (reading->file == NULL || fstat(descriptor, &status) != 0) {
        return pd_refuse_at(error, reading->place, "cannot read it: %s", g_strerror(errno));
    }
    if (!S_ISREG(status.st_mode)) {
        return true;
    }
    reading->is_sized = gzdirect(reading->file);
    return check_size(reading, (size_t)status.st_size, error) &&
           (reading->is_sized || check_trailer(reading, descriptor, status.st_size, error));
}

static bool fail_to_park(const Reading *reading, GError **error)
{
    return pd_fail(error, "cannot keep a copy of %s in %s: %s; set TMPDIR to a folder with room",
                   reading->place.file, g_get_tmp_dir(), g_strerror(errno));
}

static bool park(Reading *reading, GError **error)
{
    if (reading->parked == NULL) {
        g_autofree char *path = NULL;
        int descriptor = g_file_open_tmp("paddock-XXXXXX", &path, error);
        if (descriptor < 0) {
            return false;
        }
        g_unlink(path);
        reading->parked = fdopen(descriptor, "w+b");
    }
    if (fwrite(reading->held->str, 1, reading->held->len, reading->parked) != reading->held->len ||
        fflush(reading->parked) != 0) {
        return fail_to_park(reading, error);
    }
    reading->parked_bytes += reading->held->len;
    g_string_truncate(reading->held, 0);
    return true;
}

static bool unpark(Reading *reading, GError **error)
{
    size_t tail_bytes = reading->held->len;
    char *bytes = g_string_set_size(reading->held, reading->parked_bytes + tail_bytes)->str;
    memmove(bytes + reading->parked_bytes, bytes, tail_bytes);
    return (fseek(reading->parked, 0, SEEK_SET) == 0 &&
            fread(bytes, reading->parked_bytes, 1, reading->parked) == 1) ||
           fail_to_park(reading, error);
}

static bool check_stream(const Reading *reading, GError **error)
{
    int code = Z_OK;
    gzerror(reading->file, &code);
    return code == Z_OK ||
           pd_refuse_at(error, reading->place, "cannot read it: %s",
                        code == Z_ERRNO ? g_strerror(errno) : "the gzip data is cut or damaged");
}

static bool read_to_end(Reading *reading, bool stops_at_zero, GError **error)
{
    for (bool goes_on = true; goes_on;) {
        if (!reading->is_sized && reading->held->len >= MOST_HELD && !park(reading, error)) {
            return false;
        }
        size_t had = reading->held->len;
        char *block = g_string_set_size(reading->held, had + BLOCK)->str + had;
        int got = gzread(reading->file, block, BLOCK);
        g_string_truncate(reading->held, had + (size_t)MAX(got, 0));
        size_t size = reading->parked_bytes + reading->held->len;
        if (!check_size(reading, size, error) || !check_expansion(reading, size, error)) {
            return false;
        }
        goes_on = got == BLOCK && !(stops_at_zero && memchr(block, '\0', BLOCK) != NULL);
    }
    return check_stream(reading, error);
}

static GString *read_all(const char *path, size_t limit, bool stops_at_zero, GError **error)
{
    g_auto(Reading) reading = {.place = {path, 0}, .limit = limit, .held = g_string_new(NULL)};
    return open_input(&reading, error) && read_to_end(&reading, stops_at_zero, error) &&
                   (reading.parked == NULL || unpark(&reading, error))
               ? g_steal_pointer(&reading.held)
               : NULL;
}

GString *pd_bytes_read(const char *path, size_t limit, GError **error)
{
    return read_all(path, limit, false, error);
}

GString *pd_bytes_read_to_zero(const char *path, size_t limit, GError **error)
{
    return read_all(path, limit, true, error);
}

FILE *pd_bytes_open(const char *path, size_t limit, GError **error)
{
    g_auto(Reading) reading = {.place = {path, 0}, .limit = limit, .held = g_string_new(NULL)};
    if (!open_input(&reading, error) ||
        (!reading.is_sized && !(read_to_end(&reading, false, error) && park(&reading, error)))) {
        return NULL;
    }
    FILE *file = reading.is_sized ? fopen(path, "rbe") : g_steal_pointer(&reading.parked);
    if (file == NULL) {
        pd_refuse_at(error, reading.place, "cannot read it: %s", g_strerror(errno));
        return NULL;
    }
    char mark[3] = "";
    bool has_mark = pread(fileno(file), mark, 3, 0) == 3 && memcmp(mark, "\xEF\xBB\xBF", 3) == 0;
    fseek(file, has_mark ? 3 : 0, SEEK_SET);
    return file;
}
