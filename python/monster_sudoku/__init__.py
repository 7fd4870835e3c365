"""Solve, count, check, rate and generate Sudoku from 4×4 to 3600×3600 and beyond.

A grid is an array of shape (side, side) with 0 for a blank, and a stack one of shape (count, side, side). These
keywords mean the same in every function, and have the names of the command line's flags:

box: 3, "3x4" or (3, 4). A square side needs none.
rules: "classic", "x", "windoku", "latin", or a list such as "x,windoku".
regions: A square of labels, for a jigsaw.
threads: Every core by default.
time_limit: Seconds for each puzzle.
memory_limit: Bytes that the solver may allocate.
progress: Called ten times a second with the number of puzzles newly done, as `tqdm.update` takes it.
"""

import secrets
import warnings
from collections.abc import Iterable
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Box, Progress, Range, as_stack, ends_of, layout_of, limits_of, method_names
from ._results import LARGEST_DRAWN, Proof, Rating, Result

__all__ = [
    "Proof",
    "Rating",
    "Result",
    "canonical",
    "check",
    "count",
    "generate",
    "prove",
    "rate",
    "read",
    "solve",
    "write",
]
__version__ = _native.VERSION

_STATUSES = np.array(["error", "solved", "invalid", "no-solution", "gave-up"])
_UNIQUE = np.array([None, True, False])
_METHODS = np.array([None, *_native.METHODS])
_TECHNIQUES = np.array([None, *_native.TECHNIQUES], object)
_LEVELS = np.array([None, *_native.LEVELS])


def _fields(is_one: bool, messages: list[tuple[int, str]], statuses: NDArray[Any], *columns: NDArray[Any]) -> list[Any]:
    """Return the message, the status and the other columns, or their only values. A lone bad grid raises."""
    reasons = np.empty(len(statuses), object)
    for index, message in messages:
        reasons[index] = message
    if is_one and statuses[0] == 0:
        raise ValueError(reasons[0])
    return [column.item(0) if is_one else column for column in (reasons, _STATUSES.take(statuses), *columns)]


def solve(
    grid: ArrayLike,
    *,
    unique: bool = False,
    box: Box = None,
    rules: str | None = None,
    regions: ArrayLike | None = None,
    seed: int = 0,
    without: str | Iterable[str] = (),
    threads: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: Progress = None,
) -> Result:
    """Solve a grid, or a stack in parallel, and verify each answer.

    `unique` looks for a second solution, `seed` seeds the methods that guess, and `without` leaves methods out.
    """
    stack, is_one = as_stack(grid)
    answers = np.zeros(stack.shape, np.uint16)
    layout, limits = layout_of(box, rules, regions), limits_of(threads, time_limit, memory_limit, progress)
    rows, messages = _native.solve(stack, layout, limits, (bool(unique), seed, method_names(without)), answers)
    statuses, uniques, methods, box_rows, unsound = rows.reshape(-1, 5).T
    for name in set(_METHODS.take(unsound[unsound > 0])):
        bug = f"{name} gave a result that failed its check, which is a bug; the other methods went on"
        warnings.warn(bug, RuntimeWarning, stacklevel=2)
    message, status, is_unique, method = _fields(
        is_one, messages, statuses, _UNIQUE.take(uniques), _METHODS.take(methods)
    )
    side, drawing = stack.shape[-1], None
    if is_one and side <= LARGEST_DRAWN:
        height, lines = int(box_rows[0]), np.arange(side)
        boxes = (lines[:, None] // height * height + lines // (side // height)) * (height > 1)
        drawing = stack[0] != 0, boxes if regions is None else np.array(layout["regions"]).reshape(side, side)
    return Result(answers[0] if is_one else answers, status, is_unique, method, message, drawing)


def count(
    grid: ArrayLike,
    limit: int | None = None,
    *,
    box: Box = None,
    rules: str | None = None,
    regions: ArrayLike | None = None,
    without: str | Iterable[str] = (),
    threads: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: Progress = None,
) -> Any:
    """Return the number of solutions as a Python integer, or `limit` if there are at least so many.

    A limit of time or memory raises `TimeoutError`. A stack gives an array, with None for that and for a bad grid.
    """
    if limit is not None and limit < 1:
        raise ValueError(f"limit must be at least 1, not {limit}")
    stack, is_one = as_stack(grid)
    layout, limits = layout_of(box, rules, regions), limits_of(threads, time_limit, memory_limit, progress)
    rows, messages = _native.count(stack, layout, limits, limit, method_names(without))
    statuses = np.array([status for status, _ in rows], np.uint8)
    counts = np.array([None if found is None else int.from_bytes(found, "little") for _, found in rows], object)
    message, _, found = _fields(is_one, messages, statuses, counts)
    if found is None:
        raise TimeoutError(message)
    return found


def check(
    grid: ArrayLike,
    puzzle: ArrayLike | None = None,
    *,
    box: Box = None,
    rules: str | None = None,
    regions: ArrayLike | None = None,
) -> Any:
    """Return whether no house repeats a symbol; for a stack, an array of that, with False for a bad grid.

    With `puzzle`, each grid must also be full and keep its givens. One puzzle serves for a whole stack.
    """
    stack, is_one = as_stack(grid)
    puzzles = None if puzzle is None else as_stack(puzzle)[0]
    if puzzles is not None and puzzles.shape not in (stack.shape, (1, *stack.shape[1:])):
        raise ValueError(f"answers of shape {stack.shape} do not pair with puzzles of shape {puzzles.shape}")
    verdicts, messages = _native.check(stack, layout_of(box, rules, regions), puzzles)
    return _fields(is_one, messages, verdicts, verdicts == 1)[-1]


def rate(
    grid: ArrayLike,
    *,
    box: Box = None,
    rules: str | None = None,
    regions: ArrayLike | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: Progress = None,
) -> Rating:
    """Give the clues, uniqueness, level, techniques and rating of a grid, or of each in a stack."""
    stack, is_one = as_stack(grid)
    layout, limits = layout_of(box, rules, regions), limits_of(threads, time_limit, memory_limit, progress)
    rows, messages = _native.rate(stack, layout, limits)
    columns = list(rows.astype(np.int64).reshape(-1, 7 + len(_native.BASIC_TECHNIQUES)).T)
    columns[1:3] = _UNIQUE.take(columns[1]), _LEVELS.take(columns[2])
    columns[5:7] = np.where(columns[5] > 0, (columns[5] - 1) / 10, np.nan), _TECHNIQUES.take(columns[6])
    message, status, unique, level, clues, effort, rating, hardest, *uses = _fields(is_one, messages, *columns)
    techniques = dict(zip((name.replace(" ", "_") for name in _native.BASIC_TECHNIQUES), uses, strict=True))
    return Rating(status, clues, unique, level, effort, techniques, message, rating, hardest)


def prove(
    grid: ArrayLike,
    folder: str | PathLike[str],
    *,
    box: Box = None,
    rules: str | None = None,
    regions: ArrayLike | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
) -> Proof:
    """Write into `folder` a formula and a DRAT proof that a grid has one solution or none, or else two solutions."""
    stack, is_one = as_stack(grid)
    if not is_one:
        raise ValueError("prove takes one grid")
    layout, limits = layout_of(box, rules, regions), limits_of(threads, time_limit, memory_limit, None)
    status, cells, message = _native.prove(stack, folder, layout, limits)
    answers = iter(cells.reshape(-1, *stack.shape[1:]))
    return Proof(status, next(answers, None), next(answers, None), message)


def canonical(grid: ArrayLike, *, threads: int | None = None, progress: Progress = None) -> NDArray[np.uint16]:
    """Return the minlex form of a classic 9×9, or of each in a stack. Equal forms are one puzzle up to symmetry."""
    stack, is_one = as_stack(grid)
    if stack.shape[-1] != 9:
        raise ValueError(f"only a classic 9×9 has a canonical form, and this has a side of {stack.shape[-1]}")
    cells = _native.canonical(stack, layout_of(None, None, None), limits_of(threads, None, None, progress))
    return cells.reshape(stack.shape[1:] if is_one else stack.shape)


def generate(
    box: Box = None,
    *,
    count: int | None = None,
    seed: int | None = None,
    difficulty: str | None = None,
    blanks: float | None = None,
    minimal: bool = False,
    clues: Range = None,
    rating: Range = None,
    symmetry: str | None = None,
    from_: ArrayLike | None = None,
    side: int | None = None,
    rules: str | None = None,
    regions: ArrayLike | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: Progress = None,
) -> tuple[NDArray[np.uint16], NDArray[np.uint16]]:
    """Return a puzzle and its solution, or with `count` a stack of each. A seed gives those of the command line.

    Puzzles have one solution and the level `difficulty`, or are `minimal`, or have a fraction `blanks` of random holes.
    `clues` and `rating` are ranges with both ends included, as in `(22, 24)` or `"4.2..6.5"`. If a puzzle is not in
    them within `time_limit`, or else 30 seconds, there is a `TimeoutError`.
    `symmetry` is "rotate180", "rotate90", "mirror" or "diagonal". `from_` is a grid to dig further, and `side` the size
    of a Latin square. If a limit leaves some short of minimal or of their level, there is a `RuntimeWarning`.
    """
    start, is_one = (None, True) if from_ is None else as_stack(from_)
    if not is_one or (count is not None and count < 0):
        raise ValueError("count cannot be negative" if is_one else "from_ takes one grid")
    order: dict[str, object] = {
        "count": 1 if count is None else count,
        "seed": secrets.randbits(40) if seed is None else seed,
    }
    order |= {"side": side, "difficulty": difficulty, "blanks": blanks, "minimal": bool(minimal), "symmetry": symmetry}
    order |= {"clues": ends_of(clues, int), "rating": ends_of(rating, float)}
    limits = limits_of(threads, time_limit, None, progress)
    cells, side, shortfalls = _native.generate(order, layout_of(box, rules, regions), limits, start)
    if shortfalls:
        lack = "are not proved minimal" if minimal else "did not reach their level"
        warnings.warn(f"{shortfalls} of the puzzles {lack}; each has one solution", RuntimeWarning, stacklevel=2)
    puzzles, solutions = cells.reshape((2, side, side) if count is None else (2, count, side, side))
    return puzzles, solutions


def read(
    path: str | PathLike[str],
    *,
    box: Box = None,
    rules: str | None = None,
    regions: ArrayLike | None = None,
    first_symbol: str | int | None = None,
    layout: str | None = None,
) -> NDArray[np.uint16]:
    """Return the grid of a file in any format, or a stack if it has several.

    An array holds only cells, as numbers from 1. A file whose rules or boxes they would not show is refused, unless
    `rules`, `regions` or `box` is given.
    `first_symbol` (0, 1 or "A") and `layout` ("grid" or "line") settle a file that can be read in two ways.
    """
    first = None if first_symbol is None else str(first_symbol)
    cells, side = _native.read(path, layout_of(box, rules, regions), first, layout)
    return cells.reshape((side, side) if cells.size == side * side else (-1, side, side))


def write(
    path: str | PathLike[str],
    grid: ArrayLike,
    *,
    to: str | None = None,
    per_page: int | None = None,
    bare: bool = False,
    box: Box = None,
    rules: str | None = None,
    regions: ArrayLike | None = None,
) -> None:
    """Write a grid or a stack, whole or not at all, in the format `to`, or that of the extension, or else as CSV.

    The file states the box and the rules. A format that has no room for them is refused, unless `bare` is set.
    """
    stack = as_stack(grid)[0]
    if len(stack) == 0:
        raise ValueError("the stack holds no grid to write")
    for note in _native.write(path, stack, layout_of(box, rules, regions), to, per_page, bool(bare)):
        warnings.warn(note, stacklevel=2)
