#!/bin/sh
# Fits the shipped GPU profiles to published timings of their kernels.
# Usage, in a built checkout: traces/fit-profiles.sh DATA
set -eu
data=$(realpath "$1")/gpu-kernels
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Copies a table with a column that says whose it is.
credit() {
    sed -e 's/\r$//' -e '1s/$/,source/' -e "2,\$s|\$|,$2|" "$data/$1.csv" >"$work/$1.csv"
}
credit aiconfigurator github.com/ai-dynamo/aiconfigurator
credit aiconfigurator-attention github.com/ai-dynamo/aiconfigurator
credit vidur github.com/microsoft/vidur
credit deepbench github.com/baidu-research/DeepBench
credit neusight github.com/sitar-lab/NeuSight
credit cudnn-attention github.com/NVIDIA/cudnn-frontend
credit cudnn-norms github.com/NVIDIA/cudnn-frontend

# Vidur's norms and gated units are an inference engine's, and half as fast as those of training.
grep -Ev ',(rmsnorm|silu_mul),' "$work/vidur.csv" >"$work/vidur-products.csv"

# fit TYPE DONOR 'GPU...' TABLE...
# The parts that the tables lack are scaled from the donor's profile, unless that is -.
fit() {
    type=$1 donor=$2 gpus=$3
    shift 3
    cp "platforms/datasheets/$type.yaml" "$work/datasheet.yaml"
    [ "$donor" = - ] || echo "like: $donor.yaml" >>"$work/datasheet.yaml"
    for table; do
        shift
        set -- "$@" "$work/$table.csv"
    done
    for gpu in $gpus; do
        set -- "$@" --gpu "$gpu"
    done
    build/paddock calibrate kernels "$@" --like "$work/datasheet.yaml" --out "$work/$type.yaml" \
        --force --source "The peaks of platforms/datasheets/$type.yaml, and each part's source" |
        sed '/^Large/,$d'
    echo
}

# Where two types lend each other parts, the first is fitted alone, and again after the second.
fit t4 - t4 deepbench neusight

fit v100-pcie - v100-pcie neusight >/dev/null
fit v100 v100-pcie v100-sxm2 deepbench
fit v100-pcie v100 v100-pcie neusight

fit a100-pcie-40gb - a100-pcie-40 neusight >/dev/null
fit a100-pcie a100-pcie-40gb a100-pcie-80 neusight >/dev/null
fit a100 a100-pcie 'a100-sxm4-80 a100' aiconfigurator aiconfigurator-attention vidur-products
fit a100-pcie a100 a100-pcie-80 neusight
fit a100-pcie-40gb a100 a100-pcie-40 neusight

fit l4 - l4 neusight >/dev/null
fit l40s l4 l40s aiconfigurator aiconfigurator-attention
fit l4 l40s l4 neusight
fit a40 l40s a40 vidur
fit rtxpro6000 l40s rtx-pro-6000 aiconfigurator aiconfigurator-attention

fit h200 a100 h200 cudnn-attention cudnn-norms >/dev/null
fit h100 h200 'h100-sxm h100' aiconfigurator aiconfigurator-attention vidur-products neusight
fit h200 h100 h200 aiconfigurator aiconfigurator-attention cudnn-attention cudnn-norms

fit gb200 h200 gb200 cudnn-attention cudnn-norms >/dev/null
fit b200 gb200 b200 aiconfigurator aiconfigurator-attention
fit gb200 b200 gb200 cudnn-attention cudnn-norms
fit gb300 b200 gb300 cudnn-attention cudnn-norms

for datasheet in platforms/datasheets/*.yaml; do
    cp "$work/$(basename "$datasheet")" platforms/gpus/
done
