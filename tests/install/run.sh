#!/bin/sh
# Installs build/ under a scratch prefix, moves that, and uses it as an ordinary user.
set -eu
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

meson install -C "$source/build" --quiet --destdir "$scratch/staged" >/dev/null
program=$(find "$scratch/staged" -type f -path '*/bin/paddock')
mv "${program%/bin/paddock}" "$scratch/moved"
use_installation "$scratch/moved"

echo "the manual's embedding program, against the checkout"
export PKG_CONFIG_PATH="$source/build/meson-uninstalled"
awk '/^```/ {inside = $0 == "```c"; next} inside' "$source/docs/embedding.md" >"$scratch/first.c"
# shellcheck disable=SC2046 # the flags are split on purpose
cc "$scratch/first.c" -o "$scratch/first" $(pkg-config --cflags --libs paddock-embed) \
    "-Wl,-rpath,$(pkg-config --variable=library paddock-embed)"
"$scratch/first" | grep '^[0-9.]* s$'
