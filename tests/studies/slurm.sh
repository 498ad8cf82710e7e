#!/bin/bash
# Holds a sweep on a real one-node Slurm against the same sweep without it.
# Usage, as root: tests/studies/slurm.sh build/paddock
# Needs Debian's slurmctld, slurmd, slurm-client, munge, iproute2 and procps. The daemons live in
# namespaces of their own, which have only a loopback interface and end with this script.
set -euo pipefail

if [ "${1:-}" != --inside ]; then
    paddock=$(realpath "${1:?name the paddock program}")
    exec unshare --net --uts --pid --fork --kill-child --mount-proc "$0" --inside "$paddock"
fi
paddock=$2
scratch=$(mktemp -d)
export SLURM_CONF=$scratch/slurm.conf
PATH=$PATH:/usr/sbin:/sbin

finish() {
    local status=$?
    [ "$status" = 0 ] || tail -n 15 "$scratch"/*.log >&2
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$scratch"
    exit "$status"
}
daemons=()
trap finish EXIT

await() {
    for _ in $(seq 300); do
        "$@" && return
        sleep 0.2
    done
    echo "FAIL: waited a minute for: $*" >&2
    return 1
}

node_is_idle() { [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]; }
queue_is_empty() { [ -z "$(squeue --noheader)" ]; }
task_uses_all_processors() { pgrep -f -- '-j 4 --phase' >/dev/null; }
task_is_running() { [ -n "$(squeue --noheader --states=running)" ]; }

start_slurm() {
    hostname localhost
    ip link set lo up
    # Slurm resolves no name on a machine whose only address is 127.0.0.1.
    ip address add 127.0.0.2/8 dev lo
    chmod 755 "$scratch"
    mungekey --create --keyfile "$scratch/munge.key"
    munged --foreground --key-file "$scratch/munge.key" --socket "$scratch/munge.socket" \
        --pid-file "$scratch/munge.pid" --seed-file "$scratch/munge.seed" 2>"$scratch/munge.log" &
    daemons+=($!)
    cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES
EOF
    mkdir "$scratch/state" "$scratch/spool"
    await test -S "$scratch/munge.socket"
    slurmctld -D >"$scratch/slurmctld.log" 2>&1 &
    daemons+=($!)
    slurmd -D >"$scratch/slurmd.log" 2>&1 &
    daemons+=($!)
    await node_is_idle
}

start_slurm
# Every awkward character must stay text, in the study's name and in each path.
# shellcheck disable=SC2016
odd='=it'\''s "a" `touch ran` $(touch ran) 5%j & é_'
mkdir "$scratch/$odd"
cd "$scratch/$odd"
cat >"$odd.yaml" <<EOF
scenario: demo
variants:
  equal: {batch: static, tune: {batch.global: [512, 2048]}}
  tree: {batch: static, allreduce: tree}
vary: {jitter: [2%, 5%]}
seeds: 4
keep: workers
EOF
sweep=("$paddock" sweep "$odd.yaml" --set stop.steps=50)

"${sweep[@]}" --out here >here.txt
"${sweep[@]}" --out "$odd" --slurm 3 --sbatch=--cpus-per-task=2 >there.txt
diff -r --exclude=slurm here "$odd"
cmp here.txt there.txt
[ -e "$odd/slurm/tune-2.log" ]
[ -e "$odd/slurm/report-2.log" ]
[ -z "$(find "$scratch" -name ran)" ]
echo "ok: an array gives the same bytes, and odd names stay text"

"${sweep[@]}" --out "$odd" --slurm 3 --seeds 5 2>&1 >/dev/null | grep '^4 new runs'
echo "ok: only new runs are submitted"

"${sweep[@]}" --out "$odd" --slurm 3 --force >/dev/null
diff -r --exclude=slurm here "$odd"
echo "ok: an array replaces a sweep"

"${sweep[@]}" --out 'back\slash' --slurm 1 --sbatch=--exclusive >/dev/null
diff -r --exclude=slurm here 'back\slash'
[ -e 'back\slash/slurm/report-0.log' ]
echo "ok: a folder that Slurm's patterns cannot name still gets its logs"

if "${sweep[@]}" --out refused --slurm 2 --sbatch=--partition=absent 2>refused.txt; then
    exit 1
fi
grep -q 'sbatch did not take the array' refused.txt
echo "ok: a refusal is reported"

"${sweep[@]}" --set stop.steps=100000000 --out cut --slurm 1 --sbatch=--exclusive 2>cut.txt &
submitter=$!
await task_is_running
await task_uses_all_processors
kill "$submitter"
wait "$submitter" || true
grep 'is cancelled' cut.txt
await queue_is_empty
grep -q CANCELLED cut/slurm/tune-0.log
"${sweep[@]}" --out cut --slurm 2 >/dev/null
diff -r --exclude=slurm here cut
echo "ok: an interrupt cancels the array, its log says so, and the folder can be used again"
