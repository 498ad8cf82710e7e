#!/bin/sh
# Clones a git URL, by default this repository's, then installs and uses it. Slow.
set -eu
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

git clone --quiet "${1:-file://$source}" "$scratch/clone"
install_from "$scratch/clone"
