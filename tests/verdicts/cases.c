#include "cases.h"

#include "support/files.h"

void test_init_with_cases(int *argc, char ***argv)
{
    test_init(argc, argv);
    copy_tree(source_path("tests/verdicts/cases"), ".");
}

const char *row_text(const json_t *report, size_t row, const char *key)
{
    return pd_json_get_text(json_array_get(json_object_get(report, "rows"), row), key);
}

void paddock_prints(int status, const char *pattern, const char *words)
{
    g_auto(Outcome) outcome = paddock("%s", words);
    if (outcome.status != status || !g_pattern_match_simple(pattern, outcome.out)) {
        g_error("paddock %s\nwanted status %d and '%s'\ngot status %d and: %s%s", words, status,
                pattern, outcome.status, outcome.out, outcome.err);
    }
}
