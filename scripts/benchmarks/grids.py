"""Reads puzzles and judges answers, sharing no code with any solver."""

import re
from math import isqrt
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Grids = NDArray[np.uint16]
"""Indexed by puzzle, row and column."""

SIXTEEN = re.compile(rb"^[.1-9A-G]{256}$", re.MULTILINE)
NON_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789")


def numbers(text: bytes) -> Grids:
    spaced = text.translate(bytes.maketrans(NON_DIGITS, b" " * len(NON_DIGITS)))
    return np.fromstring(spaced.strip(), dtype=np.uint16, sep=" ")


def digits(text: bytes) -> Grids:
    return np.frombuffer(text.translate(None, NON_DIGITS), dtype=np.uint8).astype(np.uint16) - ord("0")


def sixteen(lines: list[bytes]) -> Grids:
    cells = b"".join(lines).translate(bytes.maketrans(b".123456789ABCDEFG", bytes(range(17))))
    return np.frombuffer(cells, dtype=np.uint8).astype(np.uint16).reshape(-1, 16, 16)


def read_puzzles(path: Path) -> Grids:
    """One grid of numbers with 0 or a dot for a blank, or 9×9 or 16×16 puzzles, one a line."""
    text = path.read_bytes()
    if lines := SIXTEEN.findall(text):
        return sixteen(lines)
    if re.match(rb" *[\d.]{1,5}[, ]", text):
        cells = numbers(text.replace(b".", b"0"))
        if (side := isqrt(cells.size)) ** 2 == cells.size:
            return cells.reshape(1, side, side)
    elif lines := re.findall(rb"^[0-9.]{81}(?![0-9.])", text, re.MULTILINE):
        return digits(b"".join(lines).replace(b".", b"0")).reshape(-1, 9, 9)
    raise ValueError(f"{path}: not a CSV grid or a list of 9×9 lines; `monster-sudoku convert` makes either")


def read_answers(path: Path, puzzles: Grids) -> Grids | None:
    """The symbols in a solver's output, whatever stands between them. `None` unless there is one for every cell."""
    text = path.read_bytes()
    lines = SIXTEEN.findall(text) if puzzles.shape[1] == 16 else []
    cells = sixteen(lines) if lines else (digits if puzzles.shape[1] <= 9 else numbers)(text)
    return cells.reshape(puzzles.shape) if cells.size == puzzles.size else None


def judge(puzzles: Grids, answers: Grids | None, rules: str = "classic") -> str:
    """`solved`, `wrong`, or `unsolved` where there is no full grid. Boxes are the squarest, and no taller than wide."""
    if answers is None or not answers.all():
        return "unsolved"
    count, side, _ = puzzles.shape
    height = max(rows for rows in range(1, isqrt(side) + 1) if side % rows == 0)
    houses = [answers, answers.swapaxes(1, 2)]
    if "latin" not in rules:
        houses.append(answers.reshape(count, -1, height, height, side // height).swapaxes(2, 3).reshape(puzzles.shape))
    if "x" in rules:
        houses += [grid.diagonal(axis1=1, axis2=2) for grid in (answers, answers[:, ::-1])]
    if "windoku" in rules:
        starts = range(1, side - 1, height + 1)
        houses += [answers[:, top:, left:][:, :height, :height].reshape(count, -1) for top in starts for left in starts]
    symbols = np.arange(1, side + 1, dtype=np.uint16)
    complete = all((np.sort(cells.copy()) == symbols).all() for cells in houses)
    return "solved" if complete and keeps(puzzles, answers) else "wrong"


def keeps(partial: Grids, fuller: Grids) -> bool:
    return bool(((partial == 0) | (partial == fuller)).all())


def patterned(box: int, blanks: float, seed: int, swaps: int = 0) -> Grids:
    """One row shifted into a full grid, with its lines and symbols shuffled and a fraction of its cells blanked."""
    side, rng = box * box, np.random.default_rng(seed)
    lines = np.arange(side).reshape(box, box)
    # The rows of a band are shifted by whole boxes, and the columns of a stack by single cells.
    shifts, steps = (rng.permuted(rng.permutation(order), axis=1).ravel() for order in (lines.T, lines))
    cells = rng.permutation(np.arange(1, side + 1, dtype=np.uint16))[np.add.outer(shifts, steps) % side]
    swap_cycles(cells, box, swaps, rng)
    return blanked(cells, blanks, rng)


def roped(box: int, blanks: float, seed: int) -> Grids:
    """A grid made of small Latin squares, in which each row of a box holds one of `box` groups of symbols."""
    rng = np.random.default_rng(seed)

    def square() -> Grids:
        cells = (np.add.outer(rng.permutation(box), rng.permutation(box)) % box).astype(np.uint16)
        swap_cycles(cells, box, 3 * box, rng)
        return cells

    groups = np.array([square() for _ in range(box)])
    members = np.array([square() for _ in range(box * box)])
    band, row, stack, col = np.ogrid[:box, :box, :box, :box]
    group = groups[band, row, stack]
    names = rng.permutation(np.arange(1, box * box + 1, dtype=np.uint16))
    return blanked(names[group * box + members[stack * box + group, band, col]].reshape(box * box, -1), blanks, rng)


def swap_cycles(cells: Grids, group: int, count: int, rng: np.random.Generator) -> None:
    """Swaps two rows, or two columns, of a group along one of their cycles, so many times."""
    for _ in range(count):
        lines = cells.T if rng.integers(2) else cells
        pair = rng.integers(len(cells) // group) * group + rng.choice(group, 2, replace=False)
        place = {symbol: at for at, symbol in enumerate(lines[pair[0]].tolist())}
        cycle = [int(rng.integers(len(cells)))]
        while (following := place[lines[pair[1], cycle[-1]]]) != cycle[0]:
            cycle.append(following)
        lines[pair[:, None], cycle] = lines[pair[::-1, None], cycle]


def blanked(cells: Grids, blanks: float, rng: np.random.Generator) -> Grids:
    cells.flat[rng.choice(cells.size, round(blanks * cells.size), replace=False)] = 0
    return cells[np.newaxis]


def is_patterned(answer: Grids) -> bool:
    """Whether a lone grid is a shuffled group table: a map between two rows then takes every row to a row."""
    if len(answer) > 1:
        return False
    rows = answer[0] - 1
    by_first_symbol, places = rows[np.argsort(rows[:, 0])], np.argsort(rows[0])
    images = (row[places][rows] for row in rows[1 :: max(1, len(rows) // 8)])
    return all((image == by_first_symbol[image[:, 0]]).all() for image in images)


def write_puzzle(path: Path, puzzle: Grids) -> Path:
    np.savetxt(path, puzzle.reshape(-1, puzzle.shape[-1]), fmt="%d", delimiter=",")
    return path


def with_wrong_candidate(puzzle: Grids, answer: Grids) -> Grids:
    """Fills one blank with a symbol that clashes with no given and is not the answer's."""
    cells: Grids = puzzle[0].copy()
    box = isqrt(len(cells))
    for row, col in np.argwhere(cells == 0):
        area = cells[row - row % box :, col - col % box :][:box, :box]
        ruled_out = np.concatenate((cells[row], cells[:, col], area.ravel(), answer[0, row, col : col + 1]))
        if (others := np.setdiff1d(np.arange(1, len(cells) + 1), ruled_out)).size:
            cells[row, col] = others[0]
            return cells
    raise ValueError("no blank has a second candidate")
