#!/bin/sh
# Makes the shipped workloads, straggler traces, fitted platforms and GPU profiles, and
# docs/validation.md, again from the measurements.
# Usage, in a built checkout: traces/regenerate.sh DATA
set -eu
data=$(realpath "$1")
cd "$(dirname "$0")/.."

credit='Resampled from the measurements of Pollux (OSDI 2021) and Sia (SOSP 2023)'
for model in bert cifar10 deepspeech2 imagenet ncf yolov3; do
    build/paddock import pollux "$data/pollux/$model" --out "traces/workloads/$model.yaml" --force \
        --source "$credit, github.com/petuum/adaptdl, Apache-2.0"
done

origin='github.com/ByteDance-Seed/StragglerAnalysis, Apache-2.0'
for job in AR SE; do
    name=bytedance-$(echo "$job" | tr '[:upper:]' '[:lower:]')
    build/paddock import stragglers "$data/stragglers/bytedance/compute-per-step-$job.csv" \
        --ranks 16 --steps 24 --name "$name" --out "traces/stragglers/$name.yaml" --force \
        --source "Ratios derived from trace $job of $origin"
    # Each job ran on GPUs of one type, so its slow ranks are true stragglers on any platform.
    sed -i '/^includes_gpu_speed:/d' "traces/stragglers/$name.yaml"
done

traces/fit-profiles.sh "$data"
build/paddock validate "$data" --models . --out docs/validation.md --force
