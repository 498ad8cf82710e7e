#!/bin/sh
# Does a user's jobs in the present folder, with nothing but the installation under the prefix $1.
set -eu
prefix=$1
PATH=$prefix/bin:$PATH
PKG_CONFIG_PATH=$(dirname "$(find "$prefix"/lib* -name paddock-embed.pc | head -n 1)")
export PKG_CONFIG_PATH
examples=$prefix/share/doc/paddock/examples
libdir=$(pkg-config --variable=libdir paddock-embed)

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

echo "the main job and its plots"
paddock run demo --out saddle | grep 'Time to'
paddock plot saddle --kind accuracy >/dev/null
test -s saddle/plots/accuracy.png || fail "there is no plot"

echo "every module, scenario and platform"
for module in "$libdir"/paddock/*.so "$libdir"/paddock/backends/*.so; do
    ! ldd "$module" | grep 'not found' || fail "$module lacks a library"
done
paddock policies >policies.txt
grep -q saddle policies.txt || fail "no policy is listed"
for file in "$prefix"/share/paddock/scenarios/*.yaml; do
    paddock run "$(basename "$file" .yaml)" --set 'stop={steps: 2}' >/dev/null
done
for file in "$prefix"/share/paddock/platforms/*.yaml; do
    paddock platform "$(basename "$file" .yaml)" >/dev/null
done
paddock compare demo --vary batch.policy=static,dbs --seeds 2 --set 'stop={steps: 5}' >/dev/null
# With no GPU this fails, but only after it has loaded the back end.
paddock sgd --generate road --ratings 1000 --epochs 1 --device gpu >gpu.txt 2>&1 ||
    { [ $? = 1 ] && ! grep 'cannot load' gpu.txt; } || fail "$(cat gpu.txt)"

echo "a policy module"
# shellcheck disable=SC2046 # the flags are split on purpose
cc -shared -fPIC "$examples/policy/proportional.c" -o proportional.so \
    $(pkg-config --cflags --libs paddock)
! pkg-config --libs paddock | grep -e -lpaddock || fail "modules would link the library"
paddock conform ./proportional.so >/dev/null

echo "a module with another stamp, and the command that rebuilds it"
cp "$examples/policy/proportional.c" stale.c
echo 'const long paddock_policy[16] = {1};' | cc -shared -fPIC -x c - -o stale.so
paddock policies ./stale.so 2>&1 | grep -o 'cc -shared.*' | env -u PKG_CONFIG_PATH sh
paddock policies ./stale.so >/dev/null

echo "an embedding program"
# shellcheck disable=SC2046
cc "$examples/embed/compare.c" -o compare $(pkg-config --cflags --libs paddock-embed)
# Through a link and a relative path, as the library must still find its data.
ln -s "$libdir" libraries
LD_LIBRARY_PATH=libraries ./compare >compare.txt
[ "$(grep -c ' [0-9.]* s$' compare.txt)" = 6 ] || fail "the example printed $(cat compare.txt)"
# shellcheck disable=SC2016 # the backquotes are Markdown's
zcat -f "$prefix"/share/doc/paddock/docs/embedding.md* | sed -n '/^```c$/,/^```$/{/^```/!p}' >first.c
# shellcheck disable=SC2046
cc first.c -o first $(pkg-config --cflags --libs paddock-embed)
LD_LIBRARY_PATH=$libdir ./first | grep -q '^[0-9.]* s$' || fail "the manual's program printed no time"
nm -D --defined-only --without-symbol-versions "$libdir/libpaddock.so" |
    awk '$2 != "A" { print $3 }' | sort >exported.txt
grep -v '^ \?/\?\*' "$prefix/include/paddock/embed.h" | grep -o 'paddock_[a-z_]*(' | tr -d '(' |
    sort | diff - exported.txt || fail "the library's symbols differ from its header's"

echo "the Python package"
package=$prefix/share/paddock/python
! find "$package" -name __pycache__ | grep . || fail "Python's caches were installed"
for file in launch.py pyproject.toml paddock/py.typed paddock/torch/__init__.py; do
    test -f "$package/$file" || fail "$package lacks $file"
done
if command -v python3 >/dev/null; then
    # With no PATH, it can only find the program of the installation that it lies in.
    steps=$(env PATH=/nowhere PYTHONPATH="$package" "$(command -v python3)" -B -c '
import paddock
print(paddock.run("demo", set={"stop.steps": 7}).summary["steps"])')
    [ "$steps" = 7 ] || fail "the Python package ran $steps steps, not 7"
fi

echo "the man page and completion"
zcat -f "$prefix"/share/man/man1/paddock.1* | grep -q '^paddock run SCENARIO' ||
    fail "the man page lacks 'run'"
bash -c '. "$0" && complete -p paddock' \
    "$prefix/share/bash-completion/completions/paddock.bash" >/dev/null
echo "The installation under $prefix works."
