"""Time by phase and peak memory, by box dimension and thread count. Rows are named BOX/THREADS."""

from argparse import Namespace
from statistics import median

from . import process
from .session import CORES, GRACE_S, Session, origin, read_rows, spread

BOXES = range(10, 101, 10)
BLANKS = 0.06
"""Singles still finish at box 100."""
THREADS = sorted({CORES} | {threads for threads in (1, 2, 4, 6, 8, 16, 32, 64) if threads < CORES})
PHASES = ("read_s", "solve_s", "write_s")


def run(session: Session, args: Namespace) -> None:
    limit = session.limit(60)
    for box in BOXES:
        counts = [threads for threads in THREADS if session.selects(f"{box}/{threads}")]
        if not counts:
            continue
        puzzle = session.random_holes(box, BLANKS, args.maker)
        for threads in counts:
            checked = session.attempt(puzzle, threads, limit, budget=0)
            command = session.command(puzzle, ["solve", f"--report={session.report}"], threads, limit)
            seconds, reports = [], []
            for _ in range(process.LEAST_RUNS if checked.seconds[0] < 1 else 3):
                seconds.append(process.run(command, limit + GRACE_S).seconds)
                reports += read_rows(session.report)
            if any(report["status"] != "solved" for report in reports):
                raise ValueError(f"box {box} was not solved within {limit:g} s")
            phases = {phase: median(float(report[phase]) for report in reports) for phase in PHASES}
            cells = {"blank_fraction": BLANKS, "puzzles": origin(args.maker), **phases, **spread(seconds)}
            cells["peak_rss_bytes"] = checked.peak_rss
            session.record("scaling", {"box": box, "threads": threads}, cells, threads)
        puzzle.unlink()
