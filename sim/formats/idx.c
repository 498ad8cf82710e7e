#include "formats/idx.h"

#include "base/arrays.h"
#include "formats/text.h"

#include <string.h>

enum {
    MOST_BYTES = 1024 * PD_MIB,
    UNSIGNED_BYTES = 0x08
};

static char *find_file(const char *folder, bool is_train, const char *part, GError **error)
{
    g_autoptr(GPtrArray) names = pd_folder_list(folder, "");
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name = g_ascii_strdown(names->pdata[i], -1);
        bool is_test = strstr(name, "t10k") != NULL || strstr(name, "test") != NULL;
        if ((is_train ? strstr(name, "train") != NULL : is_test) && strstr(name, part) != NULL &&
            *name != '.') {
            return g_build_filename(folder, names->pdata[i], NULL);
        }
    }
    pd_refuse(error, "%s has no file like %s-%s-idx%d-ubyte.gz", folder,
              is_train ? "train" : "t10k", part, strcmp(part, "images") == 0 ? 3 : 1);
    return NULL;
}

/* Returns the items' bytes, and their count and size. */
static guint8 *read_file(const char *path, int *count, int *size, GError **error)
{
    g_autoptr(GString) file = pd_bytes_read(path, MOST_BYTES, error);
    if (file == NULL) {
        return NULL;
    }
    const guint8 *bytes = (const guint8 *)file->str;
    size_t header = file->len >= 4 ? 4 + 4 * (size_t)bytes[3] : G_MAXSIZE;
    if (file->len < header || header == 4 || bytes[0] != 0 || bytes[1] != 0 ||
        bytes[2] != UNSIGNED_BYTES) {
        pd_refuse(error, "%s is not an IDX file of unsigned bytes, which starts with 00 00 08",
                  path);
        return NULL;
    }
    double total = 1;
    double items = 0;
    for (size_t at = 4; at < header; at += 4) {
        guint32 length = 0;
        memcpy(&length, bytes + at, sizeof length);
        total *= GUINT32_FROM_BE(length);
        items = at == 4 ? total : items;
    }
    if (total == 0 || total != (double)(file->len - header)) {
        pd_refuse(error,
                  "%s is truncated or damaged: its header promises %.0f bytes, and it has %zu",
                  path, total, file->len - header);
        return NULL;
    }
    *count = (int)items;
    *size = (int)(total / items);
    g_string_erase(file, 0, (gssize)header);
    return (guint8 *)g_string_free(g_steal_pointer(&file), FALSE);
}

static bool read_examples(const char *folder, bool is_train, PdExamples *examples, int *classes,
                          GError **error)
{
    g_autofree char *images = find_file(folder, is_train, "images", error);
    g_autofree char *labels = images != NULL ? find_file(folder, is_train, "labels", error) : NULL;
    int count = 0;
    int size = 0;
    g_autofree guint8 *label = labels != NULL ? read_file(labels, &count, &size, error) : NULL;
    examples->bytes =
        label != NULL ? read_file(images, &examples->count, &examples->features, error) : NULL;
    if (examples->bytes == NULL) {
        return false;
    }
    if (count != examples->count || size != 1) {
        return pd_refuse(error, "%s has %d images, but %s has %d labels; they must match", images,
                         examples->count, labels, count * size);
    }
    examples->labels = pd_new(uint32_t, count);
    for (int i = 0; i < count; i++) {
        examples->labels[i] = label[i];
        *classes = MAX(*classes, label[i] + 1);
    }
    return true;
}

bool pd_idx_read(const char *folder, PdDataset *dataset, GError **error)
{
    return read_examples(folder, true, &dataset->train, &dataset->classes, error) &&
           read_examples(folder, false, &dataset->test, &dataset->classes, error) &&
           (dataset->train.features == dataset->test.features ||
            pd_refuse(error, "%s: training images have %d values, but test images have %d", folder,
                      dataset->train.features, dataset->test.features));
}
