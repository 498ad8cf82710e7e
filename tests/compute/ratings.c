#include "load/data/ratings.h"
#include "base/random.h"
#include "support/program.h"

#include <zlib.h>

static PdRatings *read_text(const char *text, int hold_out, GError **error)
{
    write_file("ratings", "%s", text);
    return pd_ratings_read("ratings", NULL, hold_out, 1, error);
}

static void assert_entries(const pk_ratings *ratings, const pk_rating *expected, size_t count)
{
    g_assert_cmpuint(ratings->count, ==, count);
    for (size_t i = 0; i < count; i++) {
        g_assert_cmpuint(ratings->entries[i].user, ==, expected[i].user);
        g_assert_cmpuint(ratings->entries[i].item, ==, expected[i].item);
        g_assert_cmpfloat(ratings->entries[i].value, ==, expected[i].value);
    }
}

/* Users 2 and 10, and items 7 and 9, numbered in that order. */
static void assert_the_three(const PdRatings *ratings)
{
    static const pk_rating expected[] = {{1, 0, 3.5F}, {0, 1, 4}, {0, 0, -1}};
    g_assert_cmpuint(ratings->train.users, ==, 2);
    g_assert_cmpuint(ratings->train.items, ==, 2);
    assert_entries(&ratings->train, expected, G_N_ELEMENTS(expected));
}

static void every_format_gives_the_same_ratings(void)
{
    static const char *const texts[] = {
        "10,7,3.5\n2,9,4\n2,7,-1",
        "10\t7\t3.5\n2\t9\t4\n\n2\t7\t-1\n",
        "10::007::3.5::99\n2::9::4::98\n2::7::-1::97\n",
        " 10  7 3.5\n2 9 4\n# a remark\n2 7 -1e0\n",
        "%%MatrixMarket matrix coordinate real general\n% c\n10 9 3\n10 7 3.5\n2 9 4\n2 7 -1",
        "\xEF\xBB\xBFUser;Item;Rating\r\n10;7;3,5\r\n2;9;4\r\n;;\r\n2;7;-1\r\n",
        "Ratings for 2024\n\n10,7,3.5\n2,9,4\n2,7,-1\n",
        "Saved 3 May, 2024\n,rating,movieId,userId\n0,3.5,7,10\n1,4,9,2\n2,-1,7,2\n",
        "Keys,,Values\nrating,user,item\n3.5,10,7.0\n4,2,9\n-1,2.0,7\n",
        "Robert,x,3.5\nZo\u00EB,y,4\nZoe\u0308,x,-1\n",
        "# \"Stars\", by hand\n\n10|\"7\"|3.5\r2|9|4\r2|7|-1\r",
        "bob,\"two\nlines\",3.5\nal,\"two\nwords\",4\nal,\"two\nlines\",-1\n",
        "who,what,liking\n#bo,\"A, B\",\"3,5\"\nal,\"A, C\",4\nal,\"A, B\",-1\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(PdRatings) ratings = read_text(texts[i], 0, &error);
        g_assert_no_error(error);
        assert_the_three(ratings);
    }
    gzFile file = gzopen("ratings.gz", "wb");
    gzputs(file, texts[0]);
    gzclose(file);
    g_autoptr(PdRatings) unpacked = pd_ratings_read("ratings.gz", NULL, 0, 1, NULL);
    assert_the_three(unpacked);
}

static void a_symmetric_matrix_is_mirrored(void)
{
    g_autoptr(PdRatings) ratings = read_text(
        "%%MatrixMarket matrix coordinate integer symmetric\n2 2 2\n1 1 5\n2 1 3\n", 0, NULL);
    static const pk_rating expected[] = {{0, 0, 5}, {1, 0, 3}, {0, 1, 3}};
    assert_entries(&ratings->train, expected, G_N_ELEMENTS(expected));
}

/* Whole ids below 2^22 = 4194304 are not hashed, and 2^32 + 7 must not wrap round to 7. */
static void ids_of_every_size_are_told_apart_and_sorted(void)
{
    g_autoptr(PdRatings) ratings = read_text("4294967303,x,1\n"
                                             "4194304,x,1\n"
                                             "007,x,1\n"
                                             "4194303,x,1\n"
                                             "4294967302,x,1\n"
                                             "7a,x,1\n"
                                             "0,x,1\n"
                                             "04194304.0,x,1\n"
                                             "04194303.0,x,1\n"
                                             "7,x,1\n",
                                             0, NULL);
    static const char *const sorted[] = {"0",       "007",        "7a",        "4194303",
                                         "4194304", "4294967302", "4294967303"};
    static const uint32_t users[] = {6, 4, 1, 3, 5, 2, 0, 4, 3, 1};
    g_assert_cmpuint(ratings->train.users, ==, G_N_ELEMENTS(sorted));
    for (size_t i = 0; i < G_N_ELEMENTS(sorted); i++) {
        g_assert_cmpstr(ratings->user_ids->pdata[i], ==, sorted[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(users); i++) {
        g_assert_cmpuint(ratings->train.entries[i].user, ==, users[i]);
    }
}

static void write_entries(const char *path, const PdRatings *ratings, const pk_ratings *set)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (const pk_rating *rating = set->entries; rating < set->entries + set->count; rating++) {
        g_string_append_printf(lines, "%s %s %g\n", (char *)ratings->user_ids->pdata[rating->user],
                               (char *)ratings->item_ids->pdata[rating->item], rating->value);
    }
    write_file(path, "%s", lines->str);
}

static void holding_out_equals_a_test_file(void)
{
    g_autoptr(PdRatings) held = read_text("c,x,1\na,z,2\nb,y,4\nc,y,8\n", 2, NULL);
    g_assert_cmpuint(held->train.count, ==, 2);
    g_assert_cmpuint(held->test.count, ==, 2);
    float sum = 0;
    for (int i = 0; i < 2; i++) {
        sum += held->train.entries[i].value + held->test.entries[i].value;
    }
    g_assert_cmpfloat(sum, ==, 1 + 2 + 4 + 8);
    write_entries("train", held, &held->train);
    write_entries("test", held, &held->test);
    g_autoptr(PdRatings) split = pd_ratings_read("train", "test", 0, 1, NULL);
    assert_entries(&held->train, split->train.entries, split->train.count);
    assert_entries(&held->test, split->test.entries, split->test.count);
}

static void a_bad_line_is_named(void)
{
    static const char *const cases[][2] = {
        {"1,1,5\n2,2,five\n", "ratings:2: *'five' is not a number"},
        {"1,1,five\n2,2,5\n", "ratings:1: *not a number"},
        {"1,1\n2,2,5\n", "ratings:1: *no rating*"},
        {"1,1,5\n\n2,,5\n", "ratings:3: *no item*"},
        {"1,1,5\n2,2,3,5\n", "ratings:2: *4 cells and the first 3*"},
        {"1 1 5\n2 2 inf\n", "ratings:2: *limit*"},
        {"1;1;5\n2;2;1,234\n", "ratings:2: *thousands*"},
        {"1;1;3,5\n2;2;1.234\n", "ratings:2: the point *thousands*"},
        {"1,1,5\n2,\"2,5\n", "ratings:2: *quote*"},
        {"a,b,time,rating\n1,1,99,5\n", "ratings:1: *which columns*"},
        {"user,item,rating\n", "ratings: there are no ratings*"},
        {"%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 1\n", "ratings:1: *real*"},
        {"%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 5\n",
         "ratings:2: *promises 2*"},
        {"%%MatrixMarket matrix coordinate real general\n2 2 1\n3 1 5\n", "ratings:3: *outside*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("ratings", "%s", cases[i][0]);
        g_autofree char *pattern = g_strdup_printf("*%s*", cases[i][1]);
        paddock_fails(2, pattern, "sgd ratings");
    }
}

static void a_line_may_have_a_mib_and_no_more(void)
{
    for (gsize over = 0; over < 2; over++) {
        g_autofree char *id = g_strnfill((1 << 20) - 4 + over, 'x');
        g_autofree char *text = g_strdup_printf("1,1,5\r\n2,2,4\r\n%s,1,5\r\n3,3,3\r\n", id);
        write_file("plain", "%s", text);
        gzFile file = gzopen("packed", "wb");
        gzputs(file, text);
        gzclose(file);
        for (int is_packed = 0; is_packed < 2; is_packed++) {
            const char *path = is_packed ? "packed" : "plain";
            if (over) {
                paddock_fails(2, "*:3: *limit of 1 MiB*", "sgd %s", path);
            } else {
                paddock_ok("sgd %s --epochs 1 --threads 1", path);
            }
        }
    }
}

/* Ratings of 1 to 5 at random deviate by sqrt(2), which no model can beat on pairs it has not seen.
 */
static void a_repeated_pair_is_not_both_trained_and_tested_on(void)
{
    g_autoptr(GString) once = g_string_new(NULL);
    PdRandom random = {1, PD_DRAW_TEST, 0, 0};
    for (int pair = 0; pair < 60 * 30; pair++) {
        g_string_append_printf(once, "%d,%d,%d\n", pair / 30, pair % 30,
                               1 + pd_random_below(&random, 5));
    }
    write_file("thrice.csv", "%s%s%s", once->str, once->str, once->str);
    json_auto_t *fit = paddock_json("sgd thrice.csv --hold-out 10 --epochs 60 --threads 1");
    g_assert_cmpfloat(number_at(fit, "test_rmse"), >, 0.9 * sqrt(2));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    ADD_TEST(every_format_gives_the_same_ratings);
    ADD_TEST(a_symmetric_matrix_is_mirrored);
    ADD_TEST(ids_of_every_size_are_told_apart_and_sorted);
    ADD_TEST(holding_out_equals_a_test_file);
    ADD_TEST(a_repeated_pair_is_not_both_trained_and_tested_on);
    ADD_TEST(a_bad_line_is_named);
    ADD_TEST(a_line_may_have_a_mib_and_no_more);
    return g_test_run();
}
