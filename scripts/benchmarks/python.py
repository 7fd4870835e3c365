"""The Python originals on the puzzles of the storage comparison. Rows are named series/BOX and duel/20."""

import time
from argparse import Namespace

import numpy as np

from originals import STRATEGIES, Rows, place_singles

from . import grids
from .session import CORES, Session, origin, spread

SERIES = [("series", box, 0.1) for box in (*range(4, 21, 2), 30)]
DUEL = ("duel", 20, 0.15)
"""Where the product runs too. Only this puzzle comes from --maker, so that the others are those of `cargo bench`."""
RUNS, ENOUGH_S = 5, 2.0


def run(session: Session, args: Namespace) -> None:
    limit = session.limit(20)
    for part, box, blanks in [*SERIES, DUEL]:
        if not session.selects(f"{part}/{box}"):
            continue
        maker = args.maker if part == "duel" else None
        path = session.random_holes(box, blanks, maker)
        product = session.attempt(path, CORES, 60, budget=1 if part == "duel" else 0)
        puzzle = grids.read_puzzles(path)
        answer = grids.read_answers(session.answer, puzzle)
        times = {}
        for strategy in STRATEGIES:
            cells, times[strategy] = timed(puzzle[0].tolist(), strategy, limit)
            if cells is None:
                continue
            # Singles are forced, so they agree with any solution.
            found = np.array([cells], dtype=np.uint16)
            if answer is None or not grids.keeps(found, answer) or found.all() != (product.method == "singles"):
                raise ValueError(f"{strategy} and monster-sudoku disagree at box {box}")
        if part == "duel":
            times["monster-sudoku"] = product.seconds
        for strategy, seconds in times.items():
            status = "measured" if seconds else "skipped-time"
            row = {"blank_fraction": blanks, "puzzles": origin(maker), "status": status, "time_limit_s": limit}
            threads = 1 if strategy in STRATEGIES else CORES
            session.record("python", {"part": part, "strategy": strategy, "box": box}, row | spread(seconds), threads)


def timed(puzzle: Rows, strategy: str, limit: float) -> tuple[Rows | None, list[float]]:
    seconds: list[float] = []

    def out_of_time() -> bool:
        return time.perf_counter() - started > limit

    while len(seconds) < RUNS and sum(seconds) < ENOUGH_S:
        started = time.perf_counter()
        cells = place_singles(puzzle, strategy, out_of_time)
        if cells is None:
            return None, []
        seconds.append(time.perf_counter() - started)
    return cells, seconds
