#!/bin/sh
# Beside any toolkit, the build asks for all that the toolkit has, and no more.
set -eu
unset CUDA_ARCHITECTURES

kernels=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# A stand-in for nvcc. It lists the architectures in $HAS, and fails if a flag or its options file
# has the word $LACKS.
cat >"$scratch/nvcc" <<'END'
#!/bin/sh
if { echo "$@"; cat "${2:-/dev/null}"; } | grep -qF -- "${LACKS:-nothing}"; then
    echo "nvcc fatal   : Unsupported '$LACKS'" >&2
    exit 1
fi
if [ "$1" = --list-gpu-code ]; then
    printf 'sm_%s\n' $HAS
fi
END
chmod +x "$scratch/nvcc"

# Takes the flags that the build should use, each cut short to its two names.
expect_flags() {
    flags=$("$kernels/cuda/architectures.sh" "$scratch/nvcc" |
        sed 's/-gencode=arch=compute_\([0-9]*\),code=/\1:/g')
    if [ "$flags" != "$1" ]; then
        echo "With $HAS, expected '$1' but got '$flags'" >&2
        exit 1
    fi
}

# Prints what make would run.
make_plan() {
    make --dry-run -C "$kernels" "BUILD=$scratch/build" "NVCC=$scratch/nvcc" all
}

# Part of CUDA 13, which lists them out of order.
export HAS='75 80 89 90 100 110 103'
expect_flags '75:sm_75 80:sm_80 80:sm_89 90:sm_90 100:sm_100 100:sm_103 110:sm_110 110:compute_110'
(
    export CUDA_ARCHITECTURES=89
    expect_flags '89:sm_89 89:compute_89'
    export CUDA_ARCHITECTURES=10
    make_plan >"$scratch/plan" 2>"$scratch/errors"
    grep -qF "none of the architectures '10'" "$scratch/errors"
)

# Part of CUDA 11.1 to 11.7.
HAS='52 61 70 75 80 86'
expect_flags '70:sm_70 70:sm_75 80:sm_80 80:sm_86 80:compute_80'
export LACKS=compute_90
make_plan >"$scratch/plan"
grep -q 'nvcc .*code=sm_86' "$scratch/plan"
make -s -C "$kernels" "BUILD=$scratch/build" "NVCC=$scratch/nvcc" "$scratch/build/cuda/mf.cu.o"

# CUDA 11.0.
LACKS=--list-gpu-code
expect_flags '70:sm_70 70:sm_72 70:sm_75 80:sm_80 80:compute_80'

# CUDA 10, beside which the kernels are built for the CPU alone.
LACKS=c++17
make_plan >"$scratch/plan" 2>"$scratch/errors"
grep -q 'cuda/absent.c' "$scratch/plan"
grep -qF "Unsupported 'c++17'" "$scratch/errors"
