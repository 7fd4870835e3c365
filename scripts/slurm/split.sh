#!/bin/bash
# Solves one hard puzzle on several machines: a job array shares out its pieces, and a job that waits for the array
# assembles and verifies the answer. Prints the ids of the two.
#
#   split.sh --array=1-8 --cpus-per-task=6 --mem=100G --time=12:00:00 PUZZLE WORK [flags of solve...]
#
# The options before PUZZLE go to sbatch, each as one word. The rest are those of solve.sbatch.
set -euo pipefail

array='' options=()
while [[ ${1:-} == -* ]]; do
    case $1 in
    --array=* | -a?*) array=$1 ;;
    *) options+=("$1") ;;
    esac
    shift
done
: "${array:?give the tasks first, as in --array=1-8}" "${2:?give the puzzle, then a work folder}"
[[ -e $1 ]] || { echo "error: there is no puzzle \`$1\`; write options as --name=value" >&2; exit 2; }
script=$(dirname "$(realpath "$0")")/solve.sbatch

tasks=$(sbatch --parsable "${options[@]}" "$array" "$script" --split "$@")
tasks=${tasks%;*}
# Whatever a task leaves undone, even by failing, the final job does itself.
final=$(sbatch --parsable "${options[@]}" --dependency="afterany:$tasks" "$script" "$@")
echo "$tasks ${final%;*}"
