#include "inspect.h"

json_t *imported(const char *arguments)
{
    paddock_ok("import %s --out p.yaml --force", arguments);
    return paddock_json("platform p.yaml --links");
}

double gigabytes_between(const json_t *platform, const char *from, const char *to)
{
    const json_t *links = json_object_get(platform, "link_list");
    double sum = 0;
    for (size_t i = 0; i < json_array_size(links); i++) {
        const json_t *link = json_array_get(links, i);
        if (g_str_equal(pd_json_get_text(link, "from"), from) &&
            g_str_equal(pd_json_get_text(link, "to"), to)) {
            sum += pd_json_get(link, "bandwidth") / 1e9;
        }
    }
    return sum;
}

void assert_counts(const json_t *platform, int gpus, int nodes, int nics, int switches)
{
    g_assert_cmpfloat(number_at(platform, "gpus"), ==, gpus);
    g_assert_cmpfloat(number_at(platform, "nodes"), ==, nodes);
    g_assert_cmpfloat(number_at(platform, "nics"), ==, nics);
    g_assert_cmpfloat(number_at(platform, "switches"), ==, switches);
}

void assert_file_matches(const char *path, const char *pattern)
{
    g_autofree char *text = read_file(path);
    if (!g_pattern_match_simple(pattern, text)) {
        g_error("%s does not match '%s':\n%s", path, pattern, text);
    }
}

void assert_survives_pasting(const char *kind, const char *text)
{
    static const struct {
        const char *head, *before, *after, *tab;
    } ways[] = {
        {"", "", "", "\t"},
        {"\xEF\xBB\xBF", "", "\r", "\t"},
        {"(base) me@login1:~/runs$ srun -N1 tool --flag=1\n", "", "", "    "},
        {"[me@login1 ~]$ cat file\n```\n", "  ", "  ", "\xC2\xA0 "},
        {"", "\x1b[4m", "\x1b[0m", "\t"},
        {"$ srun --label tool\n", " 0: ", "", "\t"},
        {"", "[1,0]<stdout>:", "", "\t"},
        {"", "[3] ", "", "\t"},
        {"", "node-07: ", "", "\t"},
    };
    g_autofree char *arguments = g_strconcat(kind, " pasted.txt", NULL);
    json_auto_t *clean = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autoptr(GString) pasted = g_string_new(ways[i].head);
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        for (char **line = lines; *line != NULL; line++) {
            g_string_append_printf(pasted, "%s%s%s\n", ways[i].before, *line, ways[i].after);
        }
        g_string_replace(pasted, "\t", ways[i].tab, 0);
        write_file("pasted.txt", "%s", pasted->str);
        json_auto_t *platform = imported(arguments);
        clean = clean != NULL ? clean : json_incref(platform);
        g_assert_true(json_equal(platform, clean));
    }
}

void assert_refused(const char *kind, const char *text, const char *pattern)
{
    write_file("bad.txt", "%s", text);
    paddock_fails(2, pattern, "import %s bad.txt --out refused", kind);
    g_assert_false(g_file_test("refused", G_FILE_TEST_EXISTS));
}

void assert_piped(const char *path, const char *arguments)
{
    g_autofree char *script = g_strdup_printf("cat %s | \"$0\" %s >/dev/null", path, arguments);
    char *words[] = {"sh", "-c", script, (char *)built_path("paddock"), NULL};
    int status = -1;
    g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, NULL);
    g_assert_cmpint(status, ==, 0);
}

const char *edited(const char *text, const char *old, const char *new)
{
    g_autoptr(GString) copy = g_string_new(text);
    g_assert_cmpuint(g_string_replace(copy, old, new, 1), ==, 1);
    return g_intern_string(copy->str);
}
