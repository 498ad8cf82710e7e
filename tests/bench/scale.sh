#!/bin/sh
# Times the simulator at scale: CPU seconds and peak memory of each case, and the ratios between
# cases that differ tenfold. Usage: tests/bench/scale.sh [PADDOCK]. It needs GNU time.
set -eu
paddock=$(realpath "${1:-build/paddock}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Prints a row, and leaves the figures in $cpu and $mib.
measure() {
    label=$1
    shift
    env time -f '%U %S %M' -o usage "$paddock" "$@" --json >result.json
    cpu=$(awk '{print $1 + $2}' usage)
    mib=$(awk '{printf "%.0f", $3 / 1024}' usage)
    printf '%-62s %7.2f CPU s %6s MiB\n' "$label" "$cpu" "$mib"
}

ratio() {
    awk -v label="$1" -v a="$2" -v b="$3" 'BEGIN {printf "  %-60s %7.2f\n", label, a / b}'
}

field() {
    sed -n "s/^  \"$1\": \(.*\),/\1/p" result.json
}

awk 'BEGIN {
    print "gpus:"
    for (i = 0; i < 1024; i++) print "- g" i
    print "links:"
    for (i = 0; i < 1024; i++)
        printf "- {between: [g%d, g%d], bandwidth: 50GiB/s, latency: 500ns}\n", i, (i + 1) % 1024
}' >ring.yaml
measure "1 GiB ring on 1,024 GPUs" allreduce ring.yaml --policy ring --sizes 1GiB

cat >large.yaml <<END
platform:
  nodes:
    - {count: 1024, gpus: 8, gpu: a100, interconnect: nvswitch-a100, nics: 8, nic: hdr}
    - {count: 1024, gpus: 8, gpu: v100, interconnect: nvswitch-v100, nics: 8, nic: edr}
  fabric: {kind: fat-tree, rails: true}
workload: imagenet
batch: {policy: saddle, global: 1048576}
allreduce: ring
jitter: 2%
stop: {steps: 100}
END
large() {
    label=$1
    shift
    measure "$label" run large.yaml --set workload.learner=null "$@"
}
large "16,384 mixed GPUs, saddle, 100 steps"
many=$cpu
large "  with traces" --out traces
large "  with hierarchical" --set allreduce=hierarchical
tenth='--set platform.nodes.0.count=102 --set platform.nodes.1.count=103 --set batch.global=104960'
# shellcheck disable=SC2086 # split on purpose
large "1,640 of them" $tenth
ratio "time for ten times the GPUs" "$many" "$cpu"
few_cpu=$cpu few_mib=$mib
# shellcheck disable=SC2086
large "1,640 of them, 1,000 steps" $tenth --set stop.steps=1000
ratio "time for ten times the steps" "$cpu" "$few_cpu"
ratio "memory for ten times the steps" "$mib" "$few_mib"

measure "ImageNet to accuracy on 64 GPUs at a batch of 6,400" run demo --set workload=imagenet \
    --set 'batch={policy: static, global: 6400}' --set platform.nodes.0.count=4 \
    --set platform.nodes.1.count=4 --set platform.nodes.2.count=4 --set platform.nodes.3.count=4
for policy in static saddle; do
    measure "ImageNet on mixed-16, $policy, 200,000 steps" run demo --set workload=imagenet \
        --set "batch={policy: $policy, global: 1600}" --set stop.steps=200000
    ratio "million worker-steps a CPU second" "$(($(field steps) * 16))" "${cpu}e6"
done

cat >servers.yaml <<END
platform: {nodes: [{count: 1024, gpu: t4, nic: edr}, {count: 8, gpus: 0, nic: edr}]}
workload: cifar10
batch: {global: 4096}
servers: 8
jitter: 2%
stop: {steps: 1}
END
measure "One step of 1,024 workers on 8 shards" run servers.yaml
measure "fashion-mixed" run fashion-mixed
