#!/bin/bash
# Makes results/map*: which sizes and blank fractions are solved in time. It needs Python with NumPy.
#
#   scripts/maps.sh [BINARY [SEED [TIME_LIMIT]]]
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
product=${1:-$root/target/release/monster-sudoku} out=${RESULTS:-$root/results}
seed=${2:-$RANDOM}
boxes=${BOXES:-3,4,5,6,7,8,10,12,15,20,30,40,60} blanks=0.05,0.1,0.15,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9,1
flags=(--seed "$seed" --time-limit "${3:-5s}" --quiet)
puzzles=$(mktemp -d)
trap 'rm -rf "$puzzles"' EXIT

# Exit code 3 says that some puzzles were given up, which is what a map is there to show.
"$product" sweep --boxes "$boxes" --blanks "$blanks" --count 1 "${flags[@]}" --report "$out/map.csv" || (($? == 3))

PYTHONPATH=$root/scripts python3 - "$puzzles" "$boxes" "$blanks" "$seed" <<'END'
import sys, numpy
from benchmarks.grids import patterned
folder, boxes, fractions, seed = sys.argv[1:]
for box in boxes.split(","):
    for blanks in fractions.split(","):
        numpy.save(f"{folder}/{box}-{blanks}.npy", patterned(int(box), float(blanks), int(seed)))
END
product=$(realpath "$product") out=$(realpath "$out")
(cd "$puzzles" && "$product" solve ./*.npy -o answers "${flags[@]}" --report "$out/map-patterned.csv") || (($? == 3))

for map in map map-patterned; do "$product" report "$out/$map.csv" --map --by method -o "$out/$map.svg"; done
"$product" report "$out/map.csv" "$out/map-patterned.csv" --map -o "$out/map.md"
