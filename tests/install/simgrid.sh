#!/bin/sh
# Runs the engine's tests on the SimGrid that pkg-config finds, with nothing else of the build: it
# needs only a compiler, GLib and Random123. As in libpaddock, the adapter's symbols are hidden.
set -eu
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

cd "$scratch"
sim=$source/sim
flags="-O1 -Wall -Wextra -Wconversion -Werror -D_GNU_SOURCE -I$sim -I$sim/include
    $(pkg-config --cflags glib-2.0 simgrid | sed 's/\(^\| \)-I/ -isystem /g')"
echo '{ global: pd_*; local: *; };' >exports.map
# shellcheck disable=SC2046,SC2086 # the flags are split on purpose
{
    c++ -std=c++17 $flags -shared -fPIC -Wl,--version-script=exports.map "$sim/engine/fluid.cpp" \
        -o fluid.so $(pkg-config --libs simgrid)
    cc -std=c17 $flags "$source/tests/unit/engine.c" "$sim"/engine/*.c "$sim"/base/*.c \
        "$sim/cluster/topology.c" "$sim/cluster/router.c" ./fluid.so -o test-engine \
        $(pkg-config --libs glib-2.0) -lm
}
./test-engine
echo "SimGrid $(pkg-config --modversion simgrid) passes."
