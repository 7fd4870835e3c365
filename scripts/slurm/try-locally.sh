#!/bin/bash
# Runs solve.sbatch on a real one-node Slurm, through a pre-emption and a wall-time warning, and checks the results.
# The cluster lives in a temporary folder and a network namespace that has only loopback.
#
#   apt-get install slurmctld slurmd slurm-client munge iproute2
#   sudo scripts/slurm/try-locally.sh target/release/monster-sudoku
set -euo pipefail

if [[ ${IN_NAMESPACE:-} != yes ]]; then
    IN_NAMESPACE=yes exec unshare --net "$0" "$@"
fi
scripts=$(realpath "$(dirname "$0")/..")
MONSTER_SUDOKU=$(realpath "${1:?give the path of the monster-sudoku binary}")
cluster=$(mktemp -d)
export MONSTER_SUDOKU SLURM_CONF=$cluster/slurm.conf
cd "$cluster"

daemons=()
clean_up() {
    local status=$?
    ((status == 0)) || tail -n 20 ./*.log ./*.out >&2 || true
    timeout 10 scancel --me || true
    kill "${daemons[@]}" || true
    wait
    rm -rf "$cluster"
}
trap clean_up EXIT

# await DESCRIPTION COMMAND...
await() {
    local deadline=$((SECONDS + 180))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || { echo "gave up waiting until $1" >&2; exit 1; }
        sleep 0.3
    done
    echo "ok: $1"
}
node_is_idle() { [[ $(sinfo --noheader --partition=main --format=%t) == idle ]]; }
queue_is_empty() { local jobs; jobs=$(squeue --noheader) && [[ -z $jobs ]]; }
has_snapshot() { compgen -G "work/checkpoint/*/*.snapshot"; }
has_resumed() { (($(grep -c "resuming from the checkpoint" "slurm-${job}_1.out") >= $1)); }

start_cluster() {
    ip link set lo up
    ip addr add 127.0.0.2/8 dev lo
    chmod 755 .
    mkdir state spool
    mungekey --create --keyfile=munge.key
    munged --foreground --force --key-file=munge.key --socket="$cluster/munge.socket" \
        --pid-file=munge.pid --seed-file=munge.seed 2>munge.log &
    daemons+=($!)
    cat >slurm.conf <<END
ClusterName=local
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$cluster/munge.socket,cred_expire=5
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=localhost Default=YES PriorityTier=1
PartitionName=urgent Nodes=localhost PriorityTier=2
END
    await "munge is up" test -S munge.socket
    slurmctld -D >slurmctld.log 2>&1 &
    daemons+=($!)
    slurmd -D -N localhost >slurmd.log 2>&1 &
    daemons+=($!)
    await "the node is idle" node_is_idle
}

# The first file falls to shard 1 and cannot be finished, so that task is still running whenever it is interrupted.
mkdir puzzles
"$MONSTER_SUDOKU" generate --box 12 --blanks 0.5 --seed 1 -o puzzles/a-hard.csv
"$MONSTER_SUDOKU" generate --box 3 --count 100 --seed 1 --to line -o puzzles/list.txt
for box in 4 6 10 20; do
    "$MONSTER_SUDOKU" generate --box $box --blanks 0.1 --seed 1 -o puzzles/box-$box.csv
done

start_cluster
job=$(sbatch --parsable --array=1-3 --cpus-per-task=1 "$scripts/slurm/solve.sbatch" puzzles work --time-limit 15s)
await "shard 1 has saved a snapshot" has_snapshot
sbatch --partition=urgent --cpus-per-task=2 --wrap 'sleep 1'
await "shard 1 has resumed after pre-emption" has_resumed 1
scancel --batch --signal=USR1 "${job}_1"
await "shard 1 has resumed after the wall-time warning" has_resumed 2
await "every task has ended" queue_is_empty

"$scripts/merge_reports.py" work/reports/*.csv >report.csv
tally=$(tail -n +2 report.csv | cut -d, -f7,14 | sort | uniq -c | xargs)
echo "rows by status and threads: $tally"
[[ $tally == "1 gave-up,1 104 solved,1" ]]
for puzzle in puzzles/box-*.csv puzzles/list.txt; do
    "$MONSTER_SUDOKU" check "work/answers/${puzzle##*/}" --puzzle "$puzzle" >/dev/null
done
echo "ok: every puzzle has one row, and every answer is right"
