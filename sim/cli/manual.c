#include "cli/command.h"
#include "layout.h"

#include <stdio.h>

/* Prints one line of text so that roff takes none of it for a request. */
static void print_text(const char *text)
{
    g_autoptr(GString) line = g_string_new(text);
    g_string_replace(line, "\\", "\\e", 0);
    g_string_replace(line, "-", "\\-", 0);
    g_string_replace(line, "'", "\\(aq", 0);
    g_string_replace(line, "`", "\\(ga", 0);
    printf("%s%s\n", *text == '.' ? "\\&" : "", line->str);
}

static void print_flag(const PdFlag *flag)
{
    g_autoptr(GString) label = g_string_new(NULL);
    if (flag->letter != 0) {
        g_string_append_printf(label, "-%c, ", flag->letter);
    }
    g_string_append_printf(label, "--%s %s", flag->name, flag->value != NULL ? flag->value : "");
    puts(".TP\n.B");
    print_text(g_strchomp(label->str));
    print_text(flag->help);
}

static void print_command(const PdCommand *command)
{
    g_autofree char *heading = g_strjoin(" ", "paddock", command->name, command->operands, NULL);
    g_autofree char *summary = g_strconcat(command->summary, ".", NULL);
    puts(".SS");
    print_text(heading);
    print_text(summary);
    for (const PdFlag *flag = command->flags; flag->name != NULL; flag++) {
        print_flag(flag);
    }
    puts(".PP\nFor example:\n.RS\n.EX");
    g_auto(GStrv) examples = g_strsplit(command->examples, "\n", -1);
    for (char **example = examples; *example != NULL; example++) {
        g_autofree char *line = g_strconcat("paddock ", *example, NULL);
        print_text(line);
    }
    puts(".EE\n.RE");
}

static bool run(const PdArguments *arguments, GError **error)
{
    (void)arguments, (void)error;
    puts(".TH PADDOCK 1 \"\" \"Paddock " PD_VERSION "\" \"User Commands\"\n"
         ".nh\n.ad l\n"
         ".SH NAME\npaddock \\- " PD_PURPOSE "\n"
         ".SH SYNOPSIS\n.B paddock\n.I COMMAND\n[\\fB\\-\\-help\\fR] ...\n.br\n"
         ".B paddock \\-\\-version\n"
         ".SH DESCRIPTION\n"
         "A scenario names a platform, a workload and one policy of each kind.\n"
         "A platform, workload or scenario is a shipped name, a path or an inline YAML map.\n"
         "Results go to standard output, and progress to standard error.\n"
         ".SH COMMANDS");
    for (const PdCommand *const *command = pd_commands; *command != NULL; command++) {
        print_command(*command);
    }
    puts(".SH EXIT STATUS\n" PD_EXIT_STATUSES ".\n"
         ".SH ENVIRONMENT\n"
         ".TP\n.B PADDOCK_ALLOW_CODE\n"
         "If it is 1, the modules and programs that files name may run, as with\n"
         ".BR \\-\\-allow\\-code .\n"
         ".SH FILES\nUnder the prefix of the installation:\n"
         ".TP\n.I share/paddock\nThe shipped platforms, workloads, scenarios and studies\n"
         ".TP\n.I share/doc/paddock\nThe manual, one page a topic, and examples");
    return true;
}

const PdCommand pd_manual_command = {
    "manual", "", 0, 0, "Print the man page", "manual | man -l -", (const PdFlag[]){{0}}, run,
};
