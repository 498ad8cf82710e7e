#include "formats/compute/ratings.h"

#include "base/arrays.h"
#include "formats/compute/ids.h"
#include "formats/compute/kernel_error.h"
#include "formats/compute/rating_lines.h"

typedef struct {
    PdIds users, items;
    GArray *train, *test;
    int hold_out; /* 1 while the test file is read */
} Collector;

static Collector collector_new(int hold_out)
{
    return (Collector){
        .users = pd_ids_new(),
        .items = pd_ids_new(),
        .train = pd_array_new(pk_rating),
        .test = pd_array_new(pk_rating),
        .hold_out = hold_out,
    };
}

static void collector_clear(Collector *collector)
{
    pd_ids_clear(&collector->users);
    pd_ids_clear(&collector->items);
    g_array_unref(collector->train);
    g_array_unref(collector->test);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Collector, collector_clear)

static void collect(Collector *collector, pk_rating rating)
{
    guint ordinal = collector->train->len + collector->test->len + 1;
    bool is_held = collector->hold_out > 0 && ordinal % (guint)collector->hold_out == 0;
    g_array_append_val(is_held ? collector->test : collector->train, rating);
}

static void collect_line(const char *user, const char *item, float value, void *context)
{
    Collector *collector = context;
    uint32_t user_number = pd_ids_number(&collector->users, user);
    collect(collector, (pk_rating){user_number, pd_ids_number(&collector->items, item), value});
}

static void renumber(Collector *collector)
{
    g_autofree uint32_t *user = pd_ids_sort(&collector->users);
    g_autofree uint32_t *item = pd_ids_sort(&collector->items);
    GArray *sets[] = {collector->train, collector->test};
    for (size_t set = 0; set < G_N_ELEMENTS(sets); set++) {
        for (guint i = 0; i < sets[set]->len; i++) {
            pk_rating *rating = &g_array_index(sets[set], pk_rating, i);
            *rating = (pk_rating){user[rating->user], item[rating->item], rating->value};
        }
    }
}

static PdRatings *take_sets(Collector *collector, uint32_t users, uint32_t items, GError **error)
{
    if (collector->hold_out > 0 && (collector->test->len == 0 || collector->train->len == 0)) {
        pd_refuse(error, "holding out one in %d of %u ratings leaves none to %s on",
                  collector->hold_out, collector->train->len + collector->test->len,
                  collector->test->len == 0 ? "test" : "train");
        return NULL;
    }
    PdRatings *ratings = g_new0(PdRatings, 1);
    ratings->train = ratings->test = (pk_ratings){.users = users, .items = items};
    ratings->train.entries = g_array_steal(collector->train, &ratings->train.count);
    ratings->test.entries = g_array_steal(collector->test, &ratings->test.count);
    return ratings;
}

PdRatings *pd_ratings_read(const char *path, const char *test_path, int hold_out, GError **error)
{
    g_auto(Collector) collector = collector_new(hold_out);
    if (!pd_rating_lines_read(path, collect_line, &collector, error)) {
        return NULL;
    }
    collector.hold_out = 1;
    if (test_path != NULL && !pd_rating_lines_read(test_path, collect_line, &collector, error)) {
        return NULL;
    }
    collector.hold_out = hold_out;
    renumber(&collector);
    PdRatings *ratings = take_sets(&collector, collector.users.spellings->len,
                                   collector.items.spellings->len, error);
    if (ratings != NULL) {
        ratings->user_ids = g_ptr_array_ref(collector.users.spellings);
        ratings->item_ids = g_ptr_array_ref(collector.items.spellings);
    }
    return ratings;
}

PdRatings *pd_ratings_generate(pk_graph_kind kind, pk_ratings size, uint64_t seed, int hold_out,
                               GError **error)
{
    pk_error fault;
    if (!pk_ratings_generate(&size, kind, seed, &fault)) {
        pd_kernel_failed(error, &fault);
        return NULL;
    }
    g_auto(Collector) collector = collector_new(hold_out);
    for (size_t i = 0; i < size.count; i++) {
        collect(&collector, size.entries[i]);
    }
    pk_ratings_clear(&size);
    return take_sets(&collector, size.users, size.items, error);
}

void pd_ratings_free(PdRatings *ratings)
{
    if (ratings == NULL) {
        return;
    }
    g_free(ratings->train.entries);
    g_free(ratings->test.entries);
    g_clear_pointer(&ratings->user_ids, g_ptr_array_unref);
    g_clear_pointer(&ratings->item_ids, g_ptr_array_unref);
    g_free(ratings);
}
