#!/bin/sh
# Installs build/ under a scratch prefix, moves that, and uses it as an ordinary user.
set -eu
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

meson install -C "$source/build" --quiet --destdir "$scratch/staged" >/dev/null
program=$(find "$scratch/staged" -type f -path '*/bin/paddock')
mv "${program%/bin/paddock}" "$scratch/moved"
use_installation "$scratch/moved"
