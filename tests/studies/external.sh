#!/bin/bash
# An external policy of any kind that needs no Python. It keeps the batches, follows SSP's rule,
# sums through rank 0, or throttles. It relies on Paddock's writing no spaces.
set -eu

# Sets `value` to the number, or `values` to the list, of a key in `line`.
pick() { value=${line#*\""$1"\":} value=${value%%[,\}]*}; }
pick_list() {
    value=${line#*\""$1"\":[} value=${value%%]*}
    # shellcheck disable=SC2206
    values=(${value//,/ })
}

may_start() {
    pick worker && worker=$value
    pick slowest && slowest=$value
    pick_list iteration
    answer=', "start": false'
    ((values[worker] - slowest > staleness)) || answer=', "start": true'
}

plan() {
    local rank sends=
    pick_list gpu
    for ((rank = 1; rank < ${#values[@]}; rank++)); do
        sends+=",{\"round\": 0, \"from\": $rank, \"to\": 0, \"chunk\": 0, \"op\": \"reduce\"}"
        sends+=",{\"round\": 1, \"from\": 0, \"to\": $rank, \"chunk\": 0, \"op\": \"copy\"}"
    done
    answer=", \"chunks\": 1, \"sends\": [${sends#,}]"
}

read -r line
pick staleness && staleness=$value
while read -r line; do
    pick type
    case $value in
    '"may_start"') may_start ;;
    '"plan"') plan ;;
    '"choose"') answer=', "limit": 1e9' ;;
    *) answer= ;;
    esac
    pick question
    echo "{\"question\": $value$answer}"
done
