"""Which sizes and blank fractions are solved in time. Rows are named BOX/FRACTION and BOX/FRACTION/patterned."""

from argparse import Namespace
from itertools import product

from .session import CORES, Session, origin, spread

BOXES = (3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30, 40, 60)
FRACTIONS = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
EDGE_LIMIT_S = 10.0
INSIDE_LIMIT_S = 1.0


def run(session: Session, args: Namespace) -> None:
    """Walks in from both ends with the long limit. What lies between the first two failures gets the short one."""
    for patterned, box in product((False, True), BOXES):
        suffix = "/patterned" if patterned else ""
        left = [blanks for blanks in FRACTIONS if session.selects(f"{box}/{blanks:g}{suffix}")]
        for end in (0, -1):
            while left and is_solved(session, box, left.pop(end), patterned, session.limit(EDGE_LIMIT_S)):
                pass
        for blanks in left:
            is_solved(session, box, blanks, patterned, session.limit(INSIDE_LIMIT_S))


def is_solved(session: Session, box: int, blanks: float, patterned: bool, limit: float) -> bool:
    maker = session.args.maker
    puzzle = session.patterned(box, blanks) if patterned else session.random_holes(box, blanks, maker)
    attempt = session.attempt(puzzle, CORES, limit, budget=0.5)
    puzzle.unlink()
    key = {"box": box, "blank_fraction": blanks, "puzzles": "patterned" if patterned else origin(maker)}
    cells = {"time_limit_s": limit, "status": attempt.status, "method": attempt.method}
    session.record("map", key, {**cells, **spread(attempt.seconds), "peak_rss_bytes": attempt.peak_rss}, CORES)
    return attempt.status == "solved"
