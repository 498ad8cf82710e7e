#!/bin/sh
# How measure.sh copes with a host where things go wrong. Stand-ins play the driver and the build.
set -eu
unset CUDA_ARCHITECTURES

kernels=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/bin"
out=$scratch/out
export PATH="$scratch/bin:$PATH" NVCC="$scratch/bin/nvcc" SCRATCH="$scratch"

# Each stand-in fails if $FAILS names its stage.
cat >"$scratch/bin/nvidia-smi" <<'END'
#!/bin/sh
[ "$FAILS" != driver ] || { echo "No devices were found"; exit 6; }
if [ "$1" = -L ]; then echo "GPU 0: Stand-in"; else echo 9.0; fi
END
cat >"$scratch/bin/nvcc" <<'END'
#!/bin/sh
[ "$1" != --list-gpu-code ] || printf 'sm_80\nsm_90\n'
END
cat >"$scratch/bin/make" <<'END'
#!/bin/sh
for word; do
    case $word in
    BUILD=*) cp "$SCRATCH/program" "${word#BUILD=}/paddock-kernels" ;;
    all) echo "$CUDA_ARCHITECTURES" >"$SCRATCH/built" ;;
    check-gpu) echo "a check"; [ "$FAILS" != check ] || exit 2 ;;
    esac
done
END
cat >"$scratch/program" <<'END'
#!/bin/sh
[ "$1" != calibrate ] || echo "a timing" >"$4"
echo "from $1"
[ "$FAILS" != "$1" ] || { echo "a complaint" >&2; exit 1; }
END
chmod +x "$scratch"/bin/* "$scratch/program"

# Takes the stage that fails, the exit status, and the files that should be left.
expect() {
    status=0
    FAILS=$1 "$kernels/measure.sh" "$out" 2>"$scratch/errors" || status=$?
    files=$(find "$out" -type f -size +0 -printf '%f\n' 2>/dev/null | sort | xargs)
    if [ "$status" != "$2" ] || [ "$files" != "$3" ]; then
        echo "When $1 fails, expected status $2 and '$3', but got $status and '$files'" >&2
        exit 1
    fi
}

expect driver 1 ''
grep -q 'No devices were found' "$scratch/errors"
[ ! -e "$scratch/built" ]

everything='checks.txt log.txt profile.yaml results.md timings.csv'
expect nothing 0 "$everything"
grep -qx '90 *' "$scratch/built"
grep -qx 'from calibrate' "$out/profile.yaml"

expect check 1 "$everything"
grep -q 'these failed: checking$' "$out/log.txt"

# The last run's profile is gone, and no half of a new one takes its place.
expect calibrate 1 'checks.txt log.txt results.md timings.csv'
grep -q 'a complaint' "$out/log.txt"
