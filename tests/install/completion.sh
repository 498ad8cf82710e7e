#!/bin/bash
# Checks what the completion script, given as $1, offers.
set -eu
# shellcheck source=/dev/null
. "$1"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir runs
touch 'my scenario.yaml' rules.txt
set +e

status=0
# Takes the offers, joined by commas, and then the words typed.
offers() {
    local expected=$1 IFS=' '
    shift
    COMP_WORDS=(paddock "$@")
    COMP_CWORD=$#
    _paddock paddock "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    IFS=,
    if [ "${COMPREPLY[*]}" != "$expected" ]; then
        echo "after '${COMP_WORDS[*]}' it offers '${COMPREPLY[*]}', not '$expected'" >&2
        status=1
    fi
}

offers import imp
offers --version --v
offers slurm import sl
offers --force import slurm --fo
offers --seed run demo --see
offers demo run dem
offers 'my scenario.yaml' run my
offers mixed-16 platform mixed-1
offers hierarchical allreduce mixed-16 --policy hie
offers cpu,gpu sgd --device ''
offers gpu sgd --device = g
offers runs run demo --out ru
offers '' run demo --seed ru
exit $status
