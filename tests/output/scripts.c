#include "scripts.h"

void write_shift(const char *folder, int shift)
{
    g_autofree char *path = g_build_filename(folder, "lib/shift.sh", NULL);
    write_file(path, "by=%d\n", shift);
}

void write_scripted(const char *folder)
{
    g_autofree char *script = g_build_filename(folder, "bin/policy.sh", NULL);
    write_file(script,
               "top=${0%%/*}/..\n"
               ". \"$top/lib/shift.sh\"\n"
               "echo started >>\"$top/log\"\n"
               "hook=$top/hook-$(wc -l <\"$top/log\")\n"
               "if [ -f \"$hook\" ]; then env -i PATH=$PATH sh \"$hook\"; rm \"$hook\"; fi\n"
               "read -r start; n=0\n"
               "while read -r line; do\n"
               "  n=$((n + 1))\n"
               "  echo \"{\\\"question\\\": $n, \\\"batch\\\": [$((50 + by)), $((50 - by))]}\"\n"
               "done\n");
    write_shift(folder, 10);
    shell_ok("sed 's|policy: static|policy: external, program: bin/policy.sh, interpreter: sh|' "
             "pair.yaml >'%s/scenario.yaml'",
             folder);
}
