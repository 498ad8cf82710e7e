#include "formats/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum {
    BLOCK = 1 << 16,
    /* Past this size, gzip may expand only so many times. Real data stays below 30, and a file
     * made to fill the memory reaches 1,000. */
    FREELY_UNPACKED = 64 * PD_MIB,
    MOST_EXPANSION = 200
};

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(gzFile, gzclose, NULL)

static bool check_size(PdPlace place, size_t size, size_t limit, GError **error)
{
    return size <= limit ||
           pd_refuse_at(error, place, "it is larger than the limit of %zu MiB", limit / PD_MIB);
}

static bool check_expansion(PdPlace place, gzFile file, size_t size, GError **error)
{
    z_off_t packed = size > FREELY_UNPACKED ? gzoffset(file) : -1; /* unknown in a pipe */
    return packed <= 0 || size / (size_t)packed <= MOST_EXPANSION ||
           pd_refuse_at(error, place,
                        "it expands past the limit of %d times its size; unpack it with gunzip",
                        MOST_EXPANSION);
}

/* Long text stops at a zero byte, which the caller is going to refuse. */
static GString *read_bytes(PdPlace place, size_t limit, bool is_text, GError **error)
{
    struct stat status;
    g_auto(gzFile) file = gzopen(place.file, "rbe");
    if (file == NULL || stat(place.file, &status) != 0) {
        pd_refuse_at(error, place, "cannot read it: %s", g_strerror(errno));
        return NULL;
    }
    if (!check_size(place, (size_t)status.st_size, limit, error)) {
        return NULL;
    }
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (bool goes_on = true; goes_on;) {
        size_t had = bytes->len;
        int got = gzread(file, g_string_set_size(bytes, had + BLOCK)->str + had, BLOCK);
        g_string_truncate(bytes, had + (size_t)MAX(got, 0));
        if (!check_size(place, bytes->len, limit, error) ||
            !check_expansion(place, file, bytes->len, error)) {
            return NULL;
        }
        goes_on = got == BLOCK && !(is_text && had > FREELY_UNPACKED &&
                                    memchr(bytes->str + had, '\0', BLOCK) != NULL);
    }
    int code = Z_OK;
    gzerror(file, &code);
    if (code != Z_OK) {
        pd_refuse_at(error, place, "cannot read it: %s",
                     code == Z_ERRNO ? g_strerror(errno) : "the gzip data is cut or damaged");
        return NULL;
    }
    return g_steal_pointer(&bytes);
}

GString *pd_bytes_read(const char *path, size_t limit, GError **error)
{
    return read_bytes((PdPlace){path, 0}, limit, false, error);
}

static void unify_line_ends(char *text)
{
    char *out = strchr(text, '\r');
    if (out == NULL) {
        return;
    }
    for (const char *in = out; *in != '\0'; in++) {
        if (*in != '\r') {
            *out++ = *in;
        } else if (in[1] != '\n' && in[1] != '\r') {
            *out++ = '\n';
        }
    }
    *out = '\0';
}

char *pd_text_read(const char *path, size_t limit, GError **error)
{
    g_autoptr(GString) bytes = read_bytes((PdPlace){path, 0}, limit, true, error);
    if (bytes == NULL) {
        return NULL;
    }
    const char *bad = NULL;
    if (!g_utf8_validate_len(bytes->str, bytes->len, &bad)) {
        PdPlace place = {path, 1};
        for (const char *at = bytes->str; at < bad; at++) {
            place.line += *at == '\n';
        }
        pd_refuse_at(error, place, "this is not UTF-8 text; save the file as UTF-8");
        return NULL;
    }
    if (g_str_has_prefix(bytes->str, "\xEF\xBB\xBF")) {
        g_string_erase(bytes, 0, 3);
    }
    unify_line_ends(bytes->str);
    return g_string_free(g_steal_pointer(&bytes), FALSE);
}

bool pd_output_check(const char *path, bool force, GError **error)
{
    return force || !g_file_test(path, G_FILE_TEST_EXISTS) ||
           pd_refuse(error, "%s exists already; choose another name, or add --force to replace it",
                     path);
}

bool pd_text_write(const char *path, const char *text, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        return pd_fail(error, "cannot make the folder %s: %s", folder, g_strerror(errno));
    }
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return pd_refuse(error, "%s is not a plain file; name one to write to", path);
    }
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

const char *pd_path_stem(const char *path)
{
    g_autofree char *name = g_filename_display_basename(path);
    char *dot = strrchr(name, '.');
    if (dot != NULL && dot != name) {
        *dot = '\0';
    }
    return g_intern_string(name);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *pd_folder_list(const char *folder, const char *suffix)
{
    GPtrArray *names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        if (g_str_has_suffix(name, suffix)) {
            g_ptr_array_add(names, g_strdup(name));
        }
    }
    g_ptr_array_sort(names, compare_names);
    return names;
}
