#!/usr/bin/env bash
# Builds, checks, calibrates and benchmarks the kernels on this host, within 8 minutes.
# Leaves checks.txt, timings.csv, profile.yaml and results.md in OUT, and its own messages in
# log.txt. A stage that fails does not stop the next, and what it had written is kept.
set -uo pipefail

if [[ $# -lt 1 || $# -gt 2 || $1 == -* || ! ${2:-gpu} =~ ^(gpu|cpu)$ ]]; then
    echo "usage: $0 OUT [gpu|cpu]" >&2
    exit 2
fi
out=$1
device=${2:-gpu}
kernels=$(dirname "$(realpath "$0")")

# Assumed: the checks take under a minute. Their own limit leaves time to calibrate if one hangs.
limit_s=470
checks_limit_s=100

give_up() {
    echo "$0: $1" >&2
    exit 1
}

say() {
    echo "[$SECONDS s] $1" | tee -a "$out/log.txt" >&2
}

# Runs a command for at most so many seconds, and no longer than is left.
failures=()
stage() {
    local name=$1 allowed_s=$2 left_s=$((limit_s - SECONDS)) status
    shift 2
    allowed_s=$((left_s < allowed_s ? left_s : allowed_s))
    say "$name"
    if ((allowed_s < 1)); then
        status=124
    else
        # The pipe takes only the command's errors, so its output goes where the caller sends it.
        { timeout --kill-after=3 "$allowed_s" "$@" 2>&1 >&3 | tee -a "$out/log.txt" >&2; } 3>&1
        status=$?
    fi
    if ((status == 124)); then
        say "$name ran out of time"
    elif ((status != 0)); then
        say "$name failed with status $status"
    fi
    ((status == 0)) || failures+=("$name")
    return $status
}

# Stops at once without a driver, and else builds for the GPUs that are here alone.
look_for_gpu() {
    local nvcc=${NVCC:-$(command -v nvcc || echo /usr/local/cuda/bin/nvcc)} present
    command -v nvidia-smi >/dev/null || give_up "found no NVIDIA driver: nvidia-smi is missing"
    gpus=$(timeout 30 nvidia-smi -L 2>&1) || give_up "the NVIDIA driver finds no GPU: $gpus"
    command -v "$nvcc" >/dev/null || give_up "found no nvcc; put it on the PATH, or name it in NVCC"
    # An old driver cannot say, and an old toolkit may not know the GPU. Then all are built.
    present=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | tr -d . | tr '\n' ' ')
    if CUDA_ARCHITECTURES=$present "$kernels/cuda/architectures.sh" "$nvcc" >/dev/null 2>&1; then
        export CUDA_ARCHITECTURES=$present
    else
        "$kernels/cuda/architectures.sh" "$nvcc" >/dev/null || give_up "nvcc does not work"
    fi
    make+=("NVCC=$nvcc")
}

build=$(mktemp -d) || exit 1
trap 'rm -rf "$build"' EXIT
# A newer compiler's warning is no reason to measure nothing.
make=(make -s -k -C "$kernels" -j "$(nproc)" "BUILD=$build" WARNINGS=-Wall)
gpus=
if [[ $device == gpu ]]; then
    look_for_gpu
else
    make+=(NVCC=)
fi

mkdir -p "$out" && : >"$out/log.txt" || exit 1
# An earlier run's files must not pass for this one's.
rm -f "$out"/{checks.txt,timings.csv,profile.yaml,results.md}
[[ -z $gpus ]] || say "$gpus"

program=$build/paddock-kernels
stage building $limit_s "${make[@]}" all device-tests
[[ -x $program ]] || give_up "the build failed; see $out/log.txt"

stage checking $checks_limit_s "${make[@]}" "check-$device" >"$out/checks.txt"
if stage calibrating $limit_s "$program" calibrate "$device" --table "$out/timings.csv" \
    >"$build/profile.yaml"; then
    cp "$build/profile.yaml" "$out/profile.yaml" || failures+=("saving the profile")
fi
stage benchmarking $limit_s "$program" bench "$device" >"$out/results.md"

if ((${#failures[@]} > 0)); then
    say "kept what there is in $out, but these failed: ${failures[*]}"
    exit 1
fi
say "wrote checks.txt, timings.csv, profile.yaml and results.md in $out"
