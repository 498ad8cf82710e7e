#!/bin/sh
# Prints nvcc's flags for every GPU architecture that this toolkit can build, from Volta on. If it
# can build none, as before CUDA 11 or beside a C++ compiler that it does not accept, this prints
# nvcc's complaint and fails.
#
# CUDA_ARCHITECTURES, such as "80 90", names the only ones that are wanted, which builds faster.
# Usage: architectures.sh NVCC
set -eu

nvcc=$1
options=$(dirname "$0")/nvcc.options
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
echo '__global__ void probe() {}' >"$scratch/probe.cu"

refuse() {
    echo "$nvcc cannot build the CUDA kernels:" >&2
    cat "$scratch/complaint" >&2
    exit 1
}

# CUDA 11.0 cannot list its architectures, and has these.
"$nvcc" --list-gpu-code >"$scratch/listed" 2>/dev/null ||
    printf 'sm_%s\n' 70 72 75 80 >"$scratch/listed"
known=$(sed -n 's/^sm_\([0-9][0-9]*\)$/\1/p' "$scratch/listed" | sort -n)

# The locks need Volta, whose threads each make progress of their own.
oldest=70
chosen=
for architecture in $known; do
    case " ${CUDA_ARCHITECTURES:-$architecture} " in
    *" $architecture "*) [ "$architecture" -lt $oldest ] || chosen="$chosen $architecture" ;;
    esac
done
if [ -z "$chosen" ]; then
    echo "it has none of the architectures '${CUDA_ARCHITECTURES:-$oldest and later}'" \
        >"$scratch/complaint"
    refuse
fi

# The kernels need nothing that came after the first of a generation. So the source is compiled once
# for each generation, and only assembled for the others in it.
flags=
first=0
for architecture in $chosen; do
    if [ $((architecture / 10)) -ne $((first / 10)) ]; then
        first=$architecture
    fi
    flags="$flags-gencode=arch=compute_$first,code=sm_$architecture "
done
# The driver compiles this PTX for any later GPU.
ptx=-gencode=arch=compute_$first,code=compute_$first

"$nvcc" --options-file "$options" "$ptx" -MD -MP -MF "$scratch/probe.d" \
    -c "$scratch/probe.cu" -o "$scratch/probe.o" >"$scratch/complaint" 2>&1 || refuse
echo "$flags$ptx"
