#!/bin/sh
# Makes the release tarball of the last commit from build/, then installs and uses it. Slow.
set -eu
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

meson dist -C "$source/build" --no-tests --allow-dirty >/dev/null
version=$("$source/build/paddock" --version | cut -d ' ' -f 2)
tar -xf "$source/build/meson-dist/paddock-$version.tar.xz" -C "$scratch"
install_from "$scratch/paddock-$version"
