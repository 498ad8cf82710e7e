/* Tables as spreadsheets save them lose no row in silence. */
#include "base/quantity.h"
#include "io/rows.h"
#include "io/table.h"
#include "support/program.h"

static PdTable *table_of(const char *rows)
{
    write_file("table.csv", "a;b\n%s", rows);
    g_autoptr(GError) error = NULL;
    PdTable *table = pd_table_read("table.csv", (const char *[]){"a", "b", NULL}, &error);
    g_assert_no_error(error);
    return table;
}

static void only_remarks_are_passed_over(void)
{
    g_autoptr(PdTable) table = table_of("# a remark; with a separator\n\"# a quoted remark\";\n\n"
                                        "\"#1\";2\n#3;4\n#DIV/0!;5\n");
    g_assert_cmpint(pd_table_rows(table), ==, 2);
    g_assert_cmpstr(pd_table_text(table, 0, "a"), ==, "#1");
    g_assert_cmpstr(pd_table_text(table, 1, "a"), ==, "#DIV/0!");
}

static void a_row_is_placed_at_its_first_line(void)
{
    g_autoptr(PdTable) table = table_of("\"one\n\ntwo\";1\n\n3;4\n");
    g_assert_cmpstr(pd_table_text(table, 0, "a"), ==, "one\n\ntwo");
    g_assert_cmpint(pd_table_place(table, 0).line, ==, 2);
    g_assert_cmpint(pd_table_place(table, 1).line, ==, 6);
    write_file("open.csv", "\"A title's open quote\nstep,rank\n1,0\n2,\"0\n3,0\n");
    paddock_fails(2, "*open.csv:4: a quote is misplaced or never closed*",
                  "import stragglers open.csv");
}

static void a_streamed_file_may_have_any_line_ends_and_bytes(void)
{
    write_file("trace.csv", PD_BYTE_ORDER_MARK "\"A\"\tb\r\n1\t\r\xe9\t3\n\n4\t5");
    g_autoptr(PdRows) rows = pd_rows_stream("trace.csv", NULL);
    g_assert_true(pd_rows_find_header(rows, (const char *[]){"a", "b", NULL}, NULL));
    g_autoptr(GString) seen = g_string_new(NULL);
    while (pd_rows_next(rows)) {
        g_string_append_printf(seen, "%d:%s|%s ", rows->place.line, pd_cell(rows, 0),
                               pd_cell(rows, 1));
    }
    g_assert_true(pd_rows_check(rows, NULL));
    g_assert_cmpstr(seen->str, ==, "2:1| 3:\xe9|3 5:4|5 ");
}

/* Files are read 64 KiB at a time. The first line grows until each byte of the others, two of which
 * are in one character and three in one line end, has been the last of a block. */
static void a_row_may_straddle_two_blocks(void)
{
    static const char rest[] = "\r\r\n\u20ac,1\r\n\"a\nb\",2\rc , 3";
    for (gsize shift = 0; shift < sizeof rest; shift++) {
        g_autofree char *first = g_strnfill((1 << 16) - shift, 'x');
        write_file("long.csv", "%s%s", first, rest);
        g_autoptr(PdRows) rows = pd_rows_read("long.csv", PD_MIB, NULL);
        g_assert_true(pd_rows_next(rows));
        g_assert_cmpstr(pd_cell(rows, 0), ==, first);
        PdRowsMark second = pd_rows_mark(rows);
        for (int pass = 0; pass < 2; pass++) {
            g_autoptr(GString) seen = g_string_new(NULL);
            while (pd_rows_next(rows)) {
                g_string_append_printf(seen, "%d:%s|%s ", rows->place.line, pd_cell(rows, 0),
                                       pd_cell(rows, 1));
            }
            g_assert_cmpstr(seen->str, ==, "2:\u20ac|1 3:a\nb|2 5:c|3 ");
            pd_rows_return(rows, second);
        }
    }
}

static void a_bad_byte_is_found_before_any_row_is_read(void)
{
    g_autofree char *blank_lines = g_strnfill(100000, '\n');
    static const char *const endings[] = {"\xe9,1\n2,3\n", "1,\xe2\x82"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        write_file("late.csv", "%s%s", blank_lines, endings[i]);
        g_autoptr(GError) error = NULL;
        g_assert_null(pd_rows_read("late.csv", PD_MIB, &error));
        g_assert_nonnull(strstr(error->message, "late.csv:100001: this is not UTF-8"));
    }
}

/* Up to 15 digits take a short cut, which must round as the C library does. */
static void a_decimal_of_any_length_is_read_exactly(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 20000; trial++) {
        g_autoptr(GString) text = g_string_new(NULL);
        int digits = 1 + trial % 22;
        for (int i = 0; i < digits; i++) {
            g_string_append_c(text, (char)g_rand_int_range(random, '0', '9' + 1));
        }
        g_string_insert_c(text, g_rand_int_range(random, 0, digits + 1), '.');
        g_string_prepend(text, g_rand_boolean(random) ? "-" : "");
        double value = 0;
        g_assert_true(pd_number_parse(text->str, PD_POINT, &value));
        g_assert_cmpfloat(value, ==, g_ascii_strtod(text->str, NULL));
    }
    static const char *const others[] = {"", "-", ".", "-.", "1.2.3", "1,5", "1-"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        double value = 0;
        g_assert_false(pd_number_parse(others[i], PD_POINT, &value));
    }
}

static void a_no_break_space_is_a_space(void)
{
    g_autoptr(PdTable) table = table_of("big\u00a0cat\u00a0;1\n");
    g_assert_cmpstr(pd_table_text(table, 0, "a"), ==, "big cat");
}

static void each_column_settles_its_own_commas(void)
{
    g_autoptr(PdTable) table = table_of("1,250;1,250\n0,5;2,500\n");
    double value = 0;
    g_assert_true(pd_table_number(table, 0, "a", 0, &value, NULL));
    assert_near(value, 1.25, 0);
    g_assert_false(pd_table_number(table, 0, "b", 0, &value, NULL));
}

static void a_misspelt_model_is_not_taken_for_another(void)
{
    write_file("toy/validation-8.csv", "progress,metric,grad_sqr,grad_var\n1,1,1,1\n");
    write_file("times.csv", "model,gpu,batch,compute_ms\ntoy,x,1,1\ntoy.,x,2,2\n");
    paddock_fails(2, "*times.csv:3: 'toy.' looks like*",
                  "import pollux toy times.csv --parameters 9");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    ADD_TEST(only_remarks_are_passed_over);
    ADD_TEST(a_row_is_placed_at_its_first_line);
    ADD_TEST(a_streamed_file_may_have_any_line_ends_and_bytes);
    ADD_TEST(a_row_may_straddle_two_blocks);
    ADD_TEST(a_bad_byte_is_found_before_any_row_is_read);
    ADD_TEST(a_decimal_of_any_length_is_read_exactly);
    ADD_TEST(a_no_break_space_is_a_space);
    ADD_TEST(each_column_settles_its_own_commas);
    ADD_TEST(a_misspelt_model_is_not_taken_for_another);
    return g_test_run();
}
