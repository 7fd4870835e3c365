#!/bin/bash
# Solves a batch as a Slurm job array, one shard a task. A task that is pre-empted, or that nears its wall time,
# goes back in the queue and carries on from its checkpoint.
#
#   sbatch --array=1-8 --cpus-per-task=6 --mem=100G solve.sbatch PUZZLES WORK [flags of solve...]
#
# PUZZLES is a folder or a file. WORK gets answers/, reports/ and checkpoint/. Every node must see both.
# MONSTER_SUDOKU names the binary if it is not on PATH. To resubmit only some tasks, set SHARDS to the full number.
#
#SBATCH --job-name=monster-sudoku
#SBATCH --requeue
#SBATCH --signal=B:USR1@60
#SBATCH --open-mode=append
set -euo pipefail

puzzles=${1:?give the puzzles, then a work folder}
work=${2:?give a work folder after the puzzles}
shard=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array=1-N}
shards=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}
shift 2

mkdir -p "$work/reports"
"${MONSTER_SUDOKU:-monster-sudoku}" solve "$puzzles" --shard "$shard/$shards" -o "$work/answers/" \
    --report "$work/reports/shard-$shard-of-$shards.csv" --checkpoint "$work/checkpoint" "$@" &
solver=$!

# USR1 is the warning of the wall time. TERM is pre-emption, which Slurm requeues by itself, or scancel.
out_of_time=false
trap 'out_of_time=true; kill -TERM "$solver" 2>/dev/null || true' USR1
trap 'kill -TERM "$solver" 2>/dev/null || true' TERM

# A signal ends `wait` early, while the solver is still saving.
while kill -0 "$solver" 2>/dev/null; do wait "$solver" || true; done
status=0
wait "$solver" || status=$?

if $out_of_time && ((status == 143)); then
    scontrol requeue "${SLURM_ARRAY_JOB_ID}_$shard"
fi
exit "$status"
