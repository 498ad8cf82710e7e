#!/bin/sh
# Runs the commands in every `sh` block of the README and the manual, a page at a time in a scratch
# folder. A `yaml` block that opens with "# NAME.yaml" is saved there first, beside the files in
# tests/manual/PAGE. The tutorial has its own test. Usage: manual.sh PADDOCK
set -eu
PATH=$(dirname "$(realpath "$1")"):$PATH
export PKG_CONFIG_PATH="${PATH%%:*}/meson-uninstalled"
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

pages=0
for page in "$root/README.md" "$root"/docs/*.md; do
    name=$(basename "$page" .md)
    awk '/^```/ {inside = $0 == "```sh"; next} inside' "$page" >"$scratch/$name.sh"
    if [ "$name" = tutorial ] || [ ! -s "$scratch/$name.sh" ]; then
        continue
    fi
    echo "== $name"
    mkdir "$scratch/$name"
    [ ! -d "$root/tests/manual/$name" ] || cp -RL "$root/tests/manual/$name/." "$scratch/$name"
    awk -v folder="$scratch/$name" '/^```/ {file = ""; opens = $0 == "```yaml"; next}
        opens && /^# [a-z0-9-]+\.yaml$/ {file = folder "/" $2}
        {opens = 0}
        file {print >file}' "$page"
    (cd "$scratch/$name" && sh -ex "../$name.sh" >/dev/null)
    pages=$((pages + 1))
done
[ "$pages" -ge 5 ]

# Every link between the pages leads to a file.
cd "$root"
for page in README.md docs/*.md; do
    grep -o '](\([^)#:]\+\)[)#]' "$page" | sed 's/^](//; s/.$//' | while read -r target; do
        [ -e "$(dirname "$page")/$target" ] || {
            echo "$page links to $target, which is not there" >&2
            exit 1
        }
    done
done
