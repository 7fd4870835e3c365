"""The three Python ways of finding singles from the published experiment, written afresh from its row labels.

They run the same loop as benches/storage/singles.rs. `bench.py python` times them.
"""

from collections.abc import Callable
from math import isqrt
from typing import Protocol

import numpy as np

Rows = list[list[int]]


class Storage(Protocol):
    def candidates(self, row: int, col: int) -> list[int]: ...

    def place(self, row: int, col: int, symbol: int) -> None: ...


class Lists:
    """Nested lists, rescanning the three houses."""

    def __init__(self, puzzle: Rows) -> None:
        self.rows = [row.copy() for row in puzzle]
        self.box = isqrt(len(puzzle))
        self.symbols = set(range(1, len(puzzle) + 1))

    def candidates(self, row: int, col: int) -> list[int]:
        top, left = row - row % self.box, col - col % self.box
        column = [cells[col] for cells in self.rows]
        box_rows = [cells[left : left + self.box] for cells in self.rows[top : top + self.box]]
        return list(self.symbols.difference(self.rows[row], column, *box_rows))

    def place(self, row: int, col: int, symbol: int) -> None:
        self.rows[row][col] = symbol


class NumpyRescan:
    """A NumPy array, rescanning the three houses."""

    def __init__(self, puzzle: Rows) -> None:
        self.cells = np.array(puzzle)
        self.box = isqrt(len(puzzle))
        self.symbols = np.arange(1, len(puzzle) + 1)

    def candidates(self, row: int, col: int) -> list[int]:
        top, left = row - row % self.box, col - col % self.box
        box = self.cells[top : top + self.box, left : left + self.box]
        seen = np.concatenate((self.cells[row], self.cells[:, col], box.ravel()))
        found: list[int] = self.symbols[np.isin(self.symbols, seen, invert=True)].tolist()
        return found

    def place(self, row: int, col: int, symbol: int) -> None:
        self.cells[row, col] = symbol


class NumpyHouses:
    """A NumPy array of candidates for each house, precomputed and intersected."""

    def __init__(self, puzzle: Rows) -> None:
        cells, side, box = np.array(puzzle), len(puzzle), isqrt(len(puzzle))
        boxes = cells.reshape(box, box, box, box).swapaxes(1, 2).reshape(side, side)
        symbols = np.arange(1, side + 1)
        self.missing = [np.setdiff1d(symbols, house) for house in (*cells, *cells.T, *boxes)]
        self.side, self.box = side, box

    def houses(self, row: int, col: int) -> tuple[int, int, int]:
        return row, self.side + col, 2 * self.side + row - row % self.box + col // self.box

    def candidates(self, row: int, col: int) -> list[int]:
        in_row, in_col, in_box = (self.missing[house] for house in self.houses(row, col))
        in_lines = np.intersect1d(in_row, in_col, assume_unique=True)
        found: list[int] = np.intersect1d(in_lines, in_box, assume_unique=True).tolist()
        return found

    def place(self, row: int, col: int, symbol: int) -> None:
        for house in self.houses(row, col):
            self.missing[house] = self.missing[house][self.missing[house] != symbol]


STRATEGIES: dict[str, Callable[[Rows], Storage]] = {
    "lists": Lists,
    "numpy-rescan": NumpyRescan,
    "numpy-houses": NumpyHouses,
}


def place_singles(puzzle: Rows, strategy: str, out_of_time: Callable[[], bool] = lambda: False) -> Rows | None:
    """Places naked and hidden singles until there are none, sweeping rows, columns and boxes in turn."""
    storage, cells, box = STRATEGIES[strategy](puzzle), [row.copy() for row in puzzle], isqrt(len(puzzle))
    blanks = [(row, col) for row, symbols in enumerate(puzzle) for col, symbol in enumerate(symbols) if not symbol]

    def place(row: int, col: int, symbol: int) -> None:
        storage.place(row, col, symbol)
        cells[row][col] = symbol

    kind = dry_sweeps = 0
    while blanks and dry_sweeps < 3:
        houses: dict[int, list[tuple[int, int]]] = {}
        for row, col in blanks:
            houses.setdefault((row, col, row - row % box + col // box)[kind], []).append((row, col))
        for house in houses.values():
            if out_of_time():
                return None
            only_spot: dict[int, tuple[int, int] | None] = {}
            for blank in house:
                found = storage.candidates(*blank)
                if len(found) == 1:
                    place(*blank, found[0])
                for symbol in found:
                    only_spot[symbol] = None if len(found) == 1 or symbol in only_spot else blank
            for symbol, spot in only_spot.items():
                if spot:
                    place(*spot, symbol)
        left = [(row, col) for row, col in blanks if not cells[row][col]]
        dry_sweeps = dry_sweeps + 1 if len(left) == len(blanks) else 0
        blanks, kind = left, (kind + 1) % 3
    return cells
