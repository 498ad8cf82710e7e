#!/bin/bash
# What a sweep adds to each run in time and memory, and how often its intervals hold a known truth.
# Usage: tests/bench/sweep.sh build/paddock. Needs GNU time.
set -euo pipefail
paddock=$(realpath "${1:?name the paddock program}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cat >one.yaml <<EOF
platform: {gpus: [{name: g0, type: any}]}
workload: {gradient: 1MB, compute: {any: {fixed: 10ms, per_sample: 1ms}}}
batch: {global: 10}
stop: {steps: 1}
EOF

# A run of one step does next to nothing, so all that it costs is overhead.
measure() {
    local what=$1 runs=$2
    shift 2
    env time -o usage -f '%U %S %M' "$paddock" sweep '{scenario: one.yaml}' --out out --force -j 1 \
        "$@" >/dev/null 2>&1
    awk -v what="$what" -v runs="$runs" '{
        printf "%-28s %6.2f ms of CPU a run, peak %5.1f MiB\n", what, 1000 * ($1 + $2) / runs, $3 / 1024
    }' usage
}
measure "100 seeds" 100 --seeds 100
measure "10,000 seeds" 10000 --seeds 10000
measure "10,000 points" 10000 --set "vary.batch.global=[$(seq -s, 100)]" \
    --set "vary.workload.gradient=[$(seq -s, -f %gMB 100)]"

# Jitter has a mean of 1, so 20 steps of 10 + 10 ms take 0.4 s on average, with jitter or without.
# The steady variant's speed-up is then 1, but for a bias of 5%^2 / 20 / 2, or 0.006%.
trials=1000
covered=0
for trial in $(seq $trials); do
    verdict=$("$paddock" compare one.yaml --vary jitter=5%,0% --seeds 5 --set stop.steps=20 \
        --set first_seed=$((5 * trial)))
    [[ $verdict != *"no detectable difference"* ]] || covered=$((covered + 1))
done
echo "95% intervals of 5 seeds held the true speed-up in $covered of $trials comparisons"
