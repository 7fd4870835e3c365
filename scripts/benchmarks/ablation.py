"""What each method adds: a varied set of puzzles, solved without each method in turn. Rows are named CASE/METHOD."""

import re
import subprocess
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np

from . import grids, process
from .session import CORES, GRACE_S, Session

LIMIT_S = 10.0
"""For the run with every method. The others get `PATIENCE` times as long as that took, or `LEAST_LIMIT_S`."""
PATIENCE = 4
LEAST_LIMIT_S = 1.0
REPEAT_BUDGET_S = 0.4
NEVER_RUN = ("checkpoint", "belief-propagation")
UNIQUE = "solve --unique"
JIGSAW = "111222333 111222333 141252363 441552663 444555666 474585696 774885996 777888999 777888999"


@dataclass(frozen=True)
class Case:
    puzzle: str
    """Flags of `generate`, a file under --data, or `patterned`, `roped` or `rows` with a box and a blank fraction."""
    run: str = "solve"


CASES = {
    "9-minimal": Case("--box 3 --minimal --count 200 --to line", UNIQUE),
    "9-count": Case("--box 3 --blanks 0.75", "count --limit 100000"),
    "16-count": Case("--box 4 --blanks 0.6", "count --limit 20000"),
    "25-dug": Case("gecode-25/p19.csv", UNIQUE),
    "25-blank55": Case("--box 5 --blanks 0.55"),
    "36-dug": Case("giants/forum-36.csv", UNIQUE),
    "49-blank50": Case("--box 7 --blanks 0.5"),
    "49-dug": Case("--box 7 --difficulty subsets", UNIQUE),
    "64-blank70": Case("--box 8 --blanks 0.7"),
    "100-dug": Case("--box 10 --difficulty search --count 4 --to csv", UNIQUE),
    "169-blank55": Case("--box 13 --blanks 0.55"),
    "400-dug": Case("giants/kociemba-400.csv", UNIQUE),
    "400-blank21": Case("--box 20 --blanks 0.215"),
    "400-blank80": Case("--box 20 --blanks 0.8"),
    "400-patterned": Case("patterned 20 0.35"),
    "400-roped": Case("roped 20 0.35"),
    "400-blank-rows": Case("rows 20 0"),
    "900-blank10-count": Case("--box 30 --blanks 0.1", "count"),
    "x-16-dug": Case("formats/giant--16x16_X_1.txt", UNIQUE),
    "x-25-blank60": Case("--box 5 --rules x --blanks 0.6"),
    "x-64-dug": Case("sudoku-x/64x64_X_1.txt", UNIQUE),
    "windoku-16-dug": Case("--box 4 --rules windoku --difficulty search", UNIQUE),
    "jigsaw-9-count": Case("--regions {regions} --blanks 0.8", "count --limit 5000"),
    "latin-35-blank33": Case("latin/qwh.order35.holes405.pls", UNIQUE),
    "latin-70-blank60": Case("--side 70 --rules latin --blanks 0.6"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, metavar="DIR", help="the public puzzles; without it, they are left out")


def run(session: Session, args: Namespace) -> None:
    methods = methods_of(session.product)
    for name, case in CASES.items():
        chosen = [method for method in methods if session.selects(f"{name}/{method}")]
        puzzle = made(session, name, case, args.data) if chosen else None
        if puzzle is None:
            continue
        usual_verdict, usual = measure(session, puzzle, case.run.split(), session.limit(LIMIT_S))
        if usual_verdict is None:
            raise ValueError(f"{name} is not finished even with every method")
        limit = max(LEAST_LIMIT_S, PATIENCE * usual)
        for method in chosen:
            verdict, seconds = measure(session, puzzle, [*case.run.split(), "--without", method], limit)
            if verdict not in (None, usual_verdict):
                raise ValueError(f"{name} has another verdict without {method}")
            cells = {"command": case.run, "with_all_s": usual, "time_limit_s": limit, "median_s": seconds}
            status = "gave-up" if verdict is None else "finished"
            session.record("ablation", {"case": name, "without": method}, {**cells, "status": status}, CORES)


def methods_of(product: str) -> list[str]:
    """The product lists them when it refuses another name."""
    command = [product, "solve", "--without", "?", "-"]
    refusal = subprocess.run(command, input="", capture_output=True, text=True, check=False)
    names = re.search(r"choose from ([a-z, -]+)", refusal.stderr)
    if names is None:
        raise ValueError(f"{product} does not list its methods")
    return [name for name in names[1].split(", ") if name not in NEVER_RUN]


def made(session: Session, name: str, case: Case, data: Path | None) -> Path | None:
    match case.puzzle.split():
        case ["patterned", box, blanks]:
            return session.patterned(int(box), float(blanks))
        case ["roped", box, blanks]:
            return grids.write_puzzle(session.scratch / name, grids.roped(int(box), float(blanks), session.args.seed))
        case ["rows", box, blanks]:
            puzzle = grids.read_puzzles(session.random_holes(int(box), float(blanks), None))
            puzzle[:, np.random.default_rng(session.args.seed).random(puzzle.shape[1]) < 0.3] = 0
            return grids.write_puzzle(session.scratch / name, puzzle)
        case [path]:
            return None if data is None else data / path
        case _:
            regions = session.scratch / "regions.txt"
            regions.write_text(JIGSAW.replace(" ", "\n") + "\n")
            return session.generate(name, *process.expand(case.puzzle, regions=regions))


def measure(session: Session, puzzle: Path, words: list[str], limit: float) -> tuple[tuple[int, str] | None, float]:
    """The exit code with any count, or `None` after giving up; and the median time. The product checks its answers."""
    command = session.command(puzzle, words, CORES, limit)
    first = process.run(command, limit + GRACE_S, stdout=session.answer)
    if first.exit_code == 3:
        return None, first.seconds
    if first.exit_code not in (0, 1):
        raise OSError(f"monster-sudoku failed on {puzzle} with exit code {first.exit_code}")
    verdict = first.exit_code, session.answer.read_text() if words[0] == "count" else ""
    return verdict, median(process.repeated(command, first, REPEAT_BUDGET_S, limit + GRACE_S))
