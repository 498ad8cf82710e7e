#!/bin/sh
# Beside an old toolkit, the build asks only for what that toolkit has.
set -eu

kernels=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# A stand-in for nvcc, which fails if a flag or its options file has the word $LACKS.
cat >"$scratch/nvcc" <<'END'
#!/bin/sh
if { echo "$@"; cat "$2"; } | grep -qF -- "$LACKS"; then
    echo "nvcc fatal   : Unsupported '$LACKS'" >&2
    exit 1
fi
END
chmod +x "$scratch/nvcc"

# Takes what the toolkit lacks, and the flags that the build should then use.
expect_flags() {
    flags=$(LACKS=$1 "$kernels/cuda/architectures.sh" "$scratch/nvcc")
    if [ "$flags" != "$2" ]; then
        echo "Without $1, expected '$2' but got '$flags'" >&2
        exit 1
    fi
}

# Takes what the toolkit lacks, and prints what make would run.
make_plan() {
    LACKS=$1 make --dry-run -C "$kernels" "BUILD=$scratch/build" "NVCC=$scratch/nvcc" all
}

up_to_ampere='-gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_80,code=sm_80'
expect_flags nothing \
    "$up_to_ampere -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_90,code=compute_90"

# CUDA 11.0 to 11.7.
expect_flags compute_90 "$up_to_ampere -gencode=arch=compute_80,code=compute_80"
make_plan compute_90 >"$scratch/plan"
grep -q 'nvcc .*code=sm_80' "$scratch/plan"
LACKS=compute_90 make -s -C "$kernels" "BUILD=$scratch/build" "NVCC=$scratch/nvcc" \
    "$scratch/build/cuda/mf.cu.o"

# CUDA 10, beside which the kernels are built for the CPU alone.
make_plan c++17 >"$scratch/plan" 2>"$scratch/errors"
grep -q 'cuda/absent.c' "$scratch/plan"
grep -qF "Unsupported 'c++17'" "$scratch/errors"
