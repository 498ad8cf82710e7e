#!/bin/sh
# Times `paddock sgd` beside LIBMF from text to a test RMSE: 5M power-law ratings, one thread, rank
# 32, both programs' defaults, no model saved. Each figure is the median of five alternating runs.
# Usage: tests/bench/sgd.sh MF_TRAIN [PADDOCK], with the path of LIBMF's mf-train. It needs GNU time.
set -eu
mf_train=$(realpath "${1:?name the path of mf-train}")
paddock=$(realpath "${2:-build/paddock}")
epochs=10
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Both read the same files, in LIBMF's format.
"$paddock" sgd --generate scale-free --users 200000 --items 20000 --ratings 5500000 --hold-out 11 \
    --rank 1 --epochs 1 --out made >/dev/null
for set in train test; do
    tail -n +2 "made/$set.csv" | tr , ' ' >"$set.txt"
done

# timed NAME COMMAND... adds CPU seconds and KiB to NAME.usage, and leaves the output in NAME.log.
timed() {
    name=$1
    shift
    env time --quiet --append -f '%U %S %M' -o "$name.usage" "$@" >"$name.log"
}

# LIBMF has no flag to save nothing, and writing even to /dev/null would cost it seconds. So it gets
# a path that it cannot open, which it finds out after training.
run_libmf() {
    timed libmf "$mf_train" -k 32 -s 1 -t "$epochs" -p test.txt train.txt missing/model ||
        grep -q 'cannot save model' libmf.log
}

# run_paddock NAME EPOCHS
run_paddock() {
    timed "$1" "$paddock" sgd train.txt --test test.txt --rank 32 --threads 1 --epochs "$2"
}

# Both print a line an epoch, with its number first and the test RMSE third.
test_rmses() {
    awk '$1 ~ /^[0-9]+$/ && $3 ~ /^[0-9.]+$/ {print $3}' "$1.log"
}

median() {
    sort -n | sed -n 3p
}

cpu_s() {
    awk '{print $1 + $2}' "$1.usage" | median
}

peak_mib() {
    awk '{print $3 / 1024}' "$1.usage" | median
}

# report NAME TITLE
report() {
    awk -v title="$2" -v rmse="$(test_rmses "$1" | tail -n 1)" \
        -v epochs="$(test_rmses "$1" | wc -l)" \
        -v cpu="$(cpu_s "$1")" -v their_cpu="$(cpu_s libmf)" \
        -v mib="$(peak_mib "$1")" -v their_mib="$(peak_mib libmf)" 'BEGIN {
        printf "%-26s %6d %9.3f %6.2f %6.2f %5.0f %7.2f\n", title, epochs, rmse, cpu,
            their_cpu / cpu, mib, mib / their_mib
    }'
}

for _ in 1 2 3 4 5; do
    run_libmf
    run_paddock same "$epochs"
    goal=$(test_rmses libmf | tail -n 1)
    enough=$(test_rmses same | awk -v goal="$goal" '$1 <= goal {print NR; exit}')
    run_paddock enough "${enough:?paddock did not reach the test RMSE of LIBMF}"
done

printf '%-26s %6s %9s %6s %6s %5s %7s\n' '' epochs 'test RMSE' 'CPU s' speed MiB memory
report libmf LIBMF
report enough "Paddock, to LIBMF's RMSE"
report same 'Paddock, as many epochs'
