#!/bin/bash
# Runs solve.sbatch and split.sh on a real one-node Slurm, through a pre-emption and a wall time, and checks the results.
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
    local deadline=$((SECONDS + 300))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || { echo "gave up waiting until $1" >&2; exit 1; }
        sleep 0.3
    done
    echo "ok: $1"
}
node_is_idle() { [[ $(sinfo --noheader --partition=main --format=%t) == idle ]]; }
queue_is_empty() { local jobs; jobs=$(squeue --noheader) && [[ -z $jobs ]]; }
has_snapshot() { compgen -G "$1/checkpoint/*/*.snapshot"; }

# expect DESCRIPTION WANTED FOUND
expect() {
    [[ $3 == "$2" ]] || { echo "failed: $1: wanted \`$2\`, found \`$3\`" >&2; exit 1; }
    echo "ok: $1"
}
submit() { sbatch --parsable --cpus-per-task=1 "$@"; }
merge() { "$MONSTER_SUDOKU" report --merge "$@"; }
statuses() { tail -n +2 | cut -d, -f7 | sort | uniq -c | xargs; }
check() { "$MONSTER_SUDOKU" check "$1/answers/${2##*/}" --puzzle "$2" >/dev/null; }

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
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=900
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=2000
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

# The first two files cannot be finished.
mkdir puzzles
for seed in 1 2; do
    "$MONSTER_SUDOKU" generate --box 12 --blanks 0.4 --seed $seed -o puzzles/a-hard-$seed.csv
done
"$MONSTER_SUDOKU" generate --box 3 --count 100 --seed 1 --to line -o puzzles/list.txt
for box in 4 6 10 20; do
    "$MONSTER_SUDOKU" generate --box $box --blanks 0.1 --seed 1 -o puzzles/box-$box.csv
done
"$MONSTER_SUDOKU" generate --box 15 --blanks 0.6 --seed 1 -o giant.csv
start_cluster
solve=$scripts/slurm/solve.sbatch

echo "== An array that starts at 0, has a step and is pre-empted"
job=$(submit --array=0-4:2 --mem=800M "$solve" puzzles shards --time-limit 15s)
await "a shard has saved a snapshot" has_snapshot shards
submit --partition=urgent --cpus-per-task=2 --wrap 'sleep 1'
await "every task has ended" queue_is_empty
expect "the first shard ran twice, with its memory" 2 "$(grep -c -- '--shard 1/3 --memory-limit 800M' "slurm-${job}_0.out")"
grep "resuming from the checkpoint" "slurm-${job}"_*.out
expect "every puzzle has one row" "2 gave-up 104 solved" "$(merge shards/reports/*.csv | statuses)"
for puzzle in puzzles/box-*.csv puzzles/list.txt; do check shards "$puzzle"; done

echo "== A lost shard"
rm shards/reports/shard-3-of-3.csv
expect "the merge notices" "warning: missing shard 3 of 3" "$(merge shards/reports/*.csv 2>&1 >/dev/null)"
SHARDS=3 submit --array=3 "$solve" puzzles shards
job=$(submit --array=1,2,5 "$solve" puzzles gaps)
await "every task has ended" queue_is_empty
expect "it can be submitted alone" "2 gave-up 104 solved" "$(merge shards/reports/*.csv | statuses)"
expect "an array with gaps is refused" 3 "$(cat "slurm-${job}"_*.out | grep -c "has gaps")"

echo "== Two puzzles whose time limits outlast the wall time"
job=$(submit --time=1 "$solve" puzzles night --time-limit 40s)
await "the job has ended" queue_is_empty
expect "it was requeued once" 2 "$(grep -c -- '--memory-limit 900M --total-time' "slurm-$job.out")"
expect "the later puzzles were reached" "2 gave-up 104 solved" "$(statuses <night/reports/all.csv)"

echo "== One puzzle, split"
jobs=$("$scripts/slurm/split.sh" --array=1-3 --cpus-per-task=1 --time=10 giant.csv split)
await "the tasks and the final job have ended" queue_is_empty
expect "the tasks did their shares" "0:0 0:0 0:0" "$(scontrol show job "${jobs% *}" | grep -oP ' ExitCode=\K\S+' | xargs)"
grep "resuming from the checkpoint" "slurm-${jobs#* }.out"
check split giant.csv
echo "ok: every answer is right"
