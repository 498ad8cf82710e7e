/* Runs gnuplot in a scratch folder, and moves what it made into place. */
#include "formats/output.h"
#include "formats/shipped.h"
#include "formats/text.h"
#include "run/staging.h"
#include "study/plot/lettering.h"
#include "study/plot/page.h"
#include "study/plot/styles.h"

#include <math.h>
#include <string.h>

static const double PNG_DPI = 300;

/* Pango takes 96 dots for an inch, and cairo's PDF has 72. */
static void set_terminal(GString *script, const char *image, double width_pt, double height_pt)
{
    if (g_str_has_suffix(image, ".png")) {
        double dots = PNG_DPI / 72;
        g_string_append_printf(script,
                               "set terminal pngcairo noenhanced font font size %.0f, %.0f "
                               "fontscale %.4g linewidth %.4g dashlength 2 pointscale %.4g\n",
                               width_pt * dots, height_pt * dots, 0.75 * dots, dots, dots);
    } else {
        g_string_append_printf(script,
                               "set terminal pdfcairo noenhanced font font size %.4fin, %.4fin "
                               "fontscale 0.75 linewidth 2 dashlength 2\n",
                               (width_pt + 0.01) / 72, (height_pt + 0.01) / 72);
    }
    g_autofree char *file =
        g_strconcat("./", image, g_str_has_suffix(image, ".svg") ? ".pdf" : "", NULL);
    g_autofree char *output = pd_gnuplot_quote(file);
    g_string_append_printf(script, "set output %s\n", output);
}

/* gnuplot's own SVG names its font and cannot embed it, so ours is made from a PDF. */
static void convert_to_svg(GString *script, const char *image)
{
    g_autofree char *word = g_shell_quote(image);
    g_autofree char *command =
        g_strdup_printf("pdftocairo -svg ./%s.pdf ./%s && rm ./%s.pdf", word, word, word);
    g_autofree char *quoted = pd_gnuplot_quote(command);
    g_string_append_printf(script, "system %s\nif (GPVAL_SYSTEM_ERRNO) { exit status 1 }\n",
                           quoted);
}

/* A first line by which a later save can tell that nobody has edited the rest. */
static char *seal_of(const char *text)
{
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strdup_printf("# Paddock figure, version 1, checksum %.16s\n", checksum);
}

static bool write_sealed(const char *path, GString *text, GError **error)
{
    g_autofree char *seal = seal_of(text->str);
    return pd_text_write(path, g_string_prepend(text, seal)->str, error);
}

static bool check_format(const char *path, GError **error)
{
    const char *suffix = strrchr(path, '.');
    return (suffix != NULL &&
            g_strv_contains((const char *[]){".png", ".svg", ".pdf", NULL}, suffix)) ||
           pd_refuse(error, "%s: a figure's name ends in .png, .svg or .pdf", path);
}

static bool check_source(const char *image, const char *suffix, GError **error)
{
    g_autofree char *path =
        g_strdup_printf("%.*s%s", (int)(strrchr(image, '.') - image), image, suffix);
    g_autofree char *text = NULL;
    const char *line_end = g_file_get_contents(path, &text, NULL, NULL) ? strchr(text, '\n') : NULL;
    g_autofree char *seal = line_end != NULL ? seal_of(line_end + 1) : NULL;
    return pd_output_check(path, seal != NULL && g_str_has_prefix(text, seal), error);
}

bool pd_figure_check_output(const char *path, GError **error)
{
    return check_format(path, error) && pd_output_check(path, false, error) &&
           check_source(path, ".gp", error) && check_source(path, ".dat", error);
}

static bool write_sources(const PdFigure *figure, const char *folder, const char *stem,
                          const char *image, GError **error)
{
    g_autofree char *style_path = pd_shipped_path("plots/style.gp");
    g_autofree char *style = pd_text_read(style_path, PD_MIB, error);
    g_autofree int *styles = style != NULL ? pd_styles_choose(figure, error) : NULL;
    if (styles == NULL) {
        return false;
    }
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GString) data = g_string_new("# One block for each series.");
    PdPage page = {.figure = figure, .styles = styles, .script = body, .data = data};
    double width_pt = round(figure->width_pt);
    double height_pt = ceil(pd_page_legend(&page, pd_page_lay_out(&page)));
    pd_page_plot(&page);

    g_autofree char *data_name = g_strdup_printf("./%s.dat", stem);
    g_autofree char *quoted = pd_gnuplot_quote(data_name);
    g_autoptr(GString) script = g_string_new(NULL);
    g_string_printf(script,
                    "# Run gnuplot on this file, in its folder, to draw the figure again.\n\n%s\n"
                    "# Places are in points from the top left corner.\n"
                    "width = %.1f\nheight = %.1f\nX(x) = x / width\nY(y) = 1 - y / height\n"
                    "data = %s\n",
                    style, width_pt, height_pt, quoted);
    set_terminal(script, image, width_pt, height_pt);
    g_string_append(script, body->str);
    if (g_str_has_suffix(image, ".svg")) {
        convert_to_svg(script, image);
    }
    g_autofree char *script_path = g_strdup_printf("%s/%s.gp", folder, stem);
    g_autofree char *data_path = g_build_filename(folder, data_name, NULL);
    return write_sealed(script_path, script, error) && write_sealed(data_path, data, error);
}

static bool check_program(const char *name, const char *package, GError **error)
{
    g_autofree char *path = g_find_program_in_path(name);
    return path != NULL ||
           pd_fail(error, "this figure needs %s; install it (on Debian: %s)", name, package);
}

static bool run_gnuplot(const char *folder, const char *stem, GError **error)
{
    g_autofree char *script = g_strdup_printf("./%s.gp", stem);
    char *words[] = {"gnuplot", "--default-settings", script, NULL};
    g_autofree char *complaint = NULL;
    int status = 0;
    return g_spawn_sync(folder, words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                        NULL, NULL, &complaint, &status, error) &&
           (status == 0 ||
            pd_fail(error, "gnuplot could not draw %s: %s", stem, g_strstrip(complaint)));
}

/* Blanks a PDF's date, so that the same figure has the same bytes. cairo 1.18 compresses it. */
static void forget_date(char *bytes, size_t length)
{
    static const char key[] = "/CreationDate (";
    char *date = memmem(bytes, length, key, strlen(key));
    char *end = date != NULL ? strchr(date, ')') : NULL;
    if (end != NULL) {
        memset(date, ' ', (size_t)(end + 1 - date));
    }
}

static bool deliver(const char *scratch, const char *folder, const char *stem, const char *suffix,
                    GError **error)
{
    g_autofree char *from = g_strconcat(scratch, "/", stem, suffix, NULL);
    g_autofree char *to = g_strconcat(folder, "/", stem, suffix, NULL);
    g_autofree char *bytes = NULL;
    gsize length = 0;
    if (!g_file_get_contents(from, &bytes, &length, error)) {
        return false;
    }
    if (strcmp(suffix, ".pdf") == 0) {
        forget_date(bytes, length);
    } else if (strcmp(suffix, ".png") != 0) {
        return pd_text_write(to, bytes, error);
    }
    return g_file_set_contents(to, bytes, (gssize)length, error);
}

bool pd_figure_save(const PdFigure *figure, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *image = g_path_get_basename(path);
    const char *suffix = strrchr(image, '.');
    if (!check_format(path, error)) {
        return false;
    }
    if (pd_figure_is_empty(figure)) {
        return pd_refuse(error, "%s: there is nothing to draw", path);
    }
    if (!check_program("gnuplot", "gnuplot-nox", error) ||
        (strcmp(suffix, ".svg") == 0 && !check_program("pdftocairo", "poppler-utils", error))) {
        return false;
    }
    g_autofree char *stem = g_strndup(image, (gsize)(suffix - image));
    g_autofree char *scratch = g_dir_make_tmp("paddock-figure-XXXXXX", error);
    if (scratch == NULL) {
        return false;
    }
    bool is_saved = write_sources(figure, scratch, stem, image, error) &&
                    run_gnuplot(scratch, stem, error) &&
                    deliver(scratch, folder, stem, ".dat", error) &&
                    deliver(scratch, folder, stem, ".gp", error) &&
                    deliver(scratch, folder, stem, suffix, error);
    pd_remove_tree(scratch);
    return is_saved;
}
