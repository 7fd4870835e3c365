#!/bin/bash
# Solves a batch under Slurm: in a job array one shard a task, and otherwise all of it.
#
#   sbatch --array=1-8 --cpus-per-task=6 --mem=100G --time=12:00:00 solve.sbatch PUZZLES WORK [flags of solve...]
#
# PUZZLES is a folder or a file. WORK gets answers/, reports/ and checkpoint/. Every node must see both.
# With --split before PUZZLES, the tasks share the pieces of each puzzle instead; split.sh submits that.
#
#   MONSTER_SUDOKU  the binary, if it is not on PATH
#   SHARDS          the full number of shards, to submit only some: the array then lists their numbers, from 1
#   REQUEUES        how often a task may restart although its wall time finished no puzzle [default: 0]
#
#SBATCH --job-name=monster-sudoku
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

division=shard
if [[ ${1:-} == --split ]]; then division="split" && shift; fi
puzzles=${1:?give the puzzles, then a work folder}
work=${2:?give a work folder after the puzzles}
shift 2
flags=("$@")
job=${SLURM_JOB_ID:?submit this with sbatch}
report=$work/reports/all.csv

# A flag of the user's outranks the script's.
by_default() { [[ " ${flags[*]} " == *" $1"[\ =]* ]] || flags+=("$@"); }

if [[ -v SLURM_ARRAY_TASK_ID ]]; then
    job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
    part=$SLURM_ARRAY_TASK_ID parts=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}
    if [[ -z ${SHARDS:-} ]]; then
        first=${SLURM_ARRAY_TASK_MIN:?} step=${SLURM_ARRAY_TASK_STEP:-1}
        if ((SLURM_ARRAY_TASK_MAX != first + step * (parts - 1))); then
            echo "error: this array has gaps; give a range such as 1-8, or set SHARDS to submit only some" >&2
            exit 2
        fi
        part=$(((part - first) / step + 1))
    fi
    flags+=("--$division" "$part/$parts")
    report=$work/reports/shard-$part-of-$parts.csv
fi
if [[ $division == split ]]; then report=/dev/null; fi

# A busy controller fails to answer now and then.
ask() {
    for pause in 1 4 0; do
        if "$@"; then return; fi
        sleep "$pause"
    done
}

# Slurm sets one of these and leaves the other, which a job that was submitted from another job inherits.
per_node=${SLURM_MEM_PER_NODE:-0} by_cpus=$((${SLURM_MEM_PER_CPU:-0} * ${SLURM_CPUS_ON_NODE:-1}))
megabytes=$((per_node + by_cpus))
if ((per_node > 0 && by_cpus > 0)); then
    case $(ask scontrol show job "$job") in
    *MinMemoryCPU=*) megabytes=$by_cpus ;;
    *MinMemoryNode=*) megabytes=$per_node ;;
    *) megabytes=$((per_node < by_cpus ? per_node : by_cpus)) ;;
    esac
fi
if ((megabytes > 0)); then by_default --memory-limit "${megabytes}M"; fi

# The solver shares the wall time among the puzzles, and stops soon enough to write its results.
seconds=
end=$(SLURM_TIME_FORMAT=%s ask squeue --noheader --jobs="$job" --format=%e)
end=${end:-${SLURM_JOB_END_TIME:-}}
if [[ -z $end ]]; then
    echo "warning: Slurm does not say when this job ends, so the wall time is not shared among the puzzles" >&2
elif [[ $end =~ ^[0-9]+$ ]]; then
    left=$((end - $(date +%s)))
    seconds=$((left > 480 ? left - 120 : left * 3 / 4))
    by_default --total-time "${seconds}s"
fi

finished() { grep -scE ',(solved|invalid|no-solution),' "$report" || true; }
finished_before=$(finished)
mkdir -p "$work/reports"
flags+=(-o "$work/answers/" --checkpoint "$work/checkpoint" --report "$report")
echo "monster-sudoku solve $puzzles ${flags[*]}"
"${MONSTER_SUDOKU:-monster-sudoku}" solve "$puzzles" "${flags[@]}" &
solver=$!

# TERM is pre-emption, which Slurm requeues by itself, or scancel. It ends `wait` while the solver is still saving.
trap 'kill -TERM "$solver" 2>/dev/null || true' TERM
while kill -0 "$solver" 2>/dev/null; do wait "$solver" || true; done
status=0
wait "$solver" || status=$?

# A task that ran short of time goes again while it finishes puzzles, and so not for ever.
if [[ $seconds ]] && (((status == 2 || status == 3) && 2 * SECONDS > seconds)); then
    if (($(finished) + 0 > finished_before || ${SLURM_RESTART_COUNT:-0} < ${REQUEUES:-0})); then
        scontrol requeue "$job"
    else
        echo "This run finished no puzzle. Submitting the job again carries on from the checkpoint"
    fi
fi
exit "$status"
