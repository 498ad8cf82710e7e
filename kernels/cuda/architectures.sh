#!/bin/sh
# Prints nvcc's flags for those of our GPU architectures that this toolkit can build, such as all
# but Hopper before CUDA 11.8. If it can build none, as before CUDA 11 or beside a C++ compiler that
# it does not accept, this prints nvcc's complaint and fails.
# Usage: architectures.sh NVCC
set -eu

nvcc=$1
options=$(dirname "$0")/nvcc.options
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
echo '__global__ void probe() {}' >"$scratch/probe.cu"

flags=
newest=
# Turing, Ampere and Hopper.
for architecture in 75 80 90; do
    flag=-gencode=arch=compute_$architecture,code=sm_$architecture
    if "$nvcc" --options-file "$options" "$flag" -MD -MP -MF "$scratch/probe.d" \
        -c "$scratch/probe.cu" -o "$scratch/probe.o" >"$scratch/complaint" 2>&1; then
        flags="$flags$flag "
        newest=$architecture
    fi
done
if [ -z "$newest" ]; then
    echo "$nvcc cannot build the CUDA kernels:" >&2
    cat "$scratch/complaint" >&2
    exit 1
fi
# The driver compiles this PTX for any later GPU.
echo "$flags-gencode=arch=compute_$newest,code=compute_$newest"
