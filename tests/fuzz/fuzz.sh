#!/bin/sh
# Fuzzes our parsers with libFuzzer, under ASan and UBSan. It needs clang and libclang-rt-dev.
# Usage: tests/fuzz/fuzz.sh [SECONDS [TARGET...]]; by default 30 seconds for each in samples/.
# Corpora, logs and findings stay in build-fuzz/work/TARGET. Once a finding is fixed, copy it to
# findings/TARGET/, where the tests replay it.
set -eu
cd "$(dirname "$0")/../.."
root=$PWD

seconds=${1:-30}
[ $# -eq 0 ] || shift
if [ $# -eq 0 ]; then
    for folder in tests/fuzz/samples/*; do
        set -- "$@" "${folder##*/}"
    done
fi

flags='-g1 -fsanitize=address,fuzzer-no-link,float-cast-overflow -fno-sanitize-recover=all'
flags="$flags -include$root/tests/robustness/known_leaks.h"
[ -f build-fuzz/build.ninja ] ||
    CC=${CC:-clang} CXX=${CXX:-clang++} meson setup build-fuzz -Dcuda=disabled -Db_lundef=false \
        -Db_sanitize=address,undefined -Doptimization=1 -Ddebug=false -Dc_args="$flags"
ninja -C build-fuzz fuzz

status=0
for target; do
    work=$root/build-fuzz/work/$target
    rm -rf "$work/files"
    mkdir -p "$work/corpus" "$work/files"
    if (cd "$work/files" && FUZZ_TARGET=$target G_SLICE=always-malloc \
        "$root/build-fuzz/tests/fuzz/fuzzer" -max_total_time="$seconds" -timeout=30 -max_len=8192 \
        -dict="$root/tests/fuzz/edges.dict" -artifact_prefix="$work/" \
        "$work/corpus" "$root/tests/fuzz/samples/$target") \
        >"$work/log" 2>&1; then
        echo "$target: $(tail -n 1 "$work/log")"
    else
        echo "$target: FAILED; see $work/log"
        status=1
    fi
done
exit $status
