#include "formats/text.h"

#include <errno.h>
#include <string.h>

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

char *pd_text_read_lines(const char *path, size_t limit, size_t longest_line, GError **error)
{
    g_autoptr(GString) bytes = pd_bytes_read_to_zero(path, limit, longest_line, error);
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

char *pd_text_read(const char *path, size_t limit, GError **error)
{
    return pd_text_read_lines(path, limit, 0, error);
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
