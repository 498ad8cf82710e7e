#!/usr/bin/env bash
# Builds, checks, calibrates and benchmarks the kernels on this host, within 8 minutes.
# Leaves checks.txt, profile.yaml and results.md in OUT.
set -euo pipefail

if [[ $# -lt 1 || $# -gt 2 || $1 == -* || ! ${2:-gpu} =~ ^(gpu|cpu)$ ]]; then
    echo "usage: $0 OUT [gpu|cpu]" >&2
    exit 2
fi
out=$1
device=${2:-gpu}
kernels=$(dirname "$(realpath "$0")")
limit_s=470

mkdir -p "$out"
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT

# Runs a stage in what is left of the time.
stage() {
    local name=$1 status=0
    shift
    echo "[$SECONDS s] $name" >&2
    timeout "$((limit_s > SECONDS ? limit_s - SECONDS : 1))" "$@" || status=$?
    if [[ $status -eq 124 ]]; then
        echo "$name did not finish within $limit_s s" >&2
    fi
    [[ $status -eq 0 ]] || exit 1
}

make=(make -s -C "$kernels" -j "$(nproc)" "BUILD=$build")
checks=check-gpu
if [[ $device == cpu ]]; then
    make+=(NVCC=)
    checks=check
fi

stage building "${make[@]}" all
stage checking "${make[@]}" "$checks" | tee "$out/checks.txt"
stage calibrating "$build/paddock-kernels" calibrate "$device" >"$build/profile.yaml"
cp "$build/profile.yaml" "$out/profile.yaml"
stage benchmarking "$build/paddock-kernels" bench "$device" | tee "$out/results.md"
echo "[$SECONDS s] wrote $out/profile.yaml and $out/results.md" >&2
