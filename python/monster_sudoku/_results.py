"""What solving, rating and proving return."""

from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray

LARGEST_DRAWN = 36


@dataclass(frozen=True, eq=False)
class Result:
    """The verdict on one puzzle. For a stack, each field is an array in step with it."""

    grid: NDArray[np.uint16] = field(repr=False)
    """The answer, the cells proved before giving up, or the puzzle as given. All zeros for an `error`."""
    status: Any
    """`solved`, `invalid`, `no-solution` or `gave-up`; in a stack, also `error`."""
    unique: Any
    """True, False, or None where it is not known."""
    method: Any
    """The name of the method that finished it, or None."""
    message: Any
    """The clash, the limit or the bad cell, or None."""
    _drawing: tuple[NDArray[np.bool_], NDArray[Any]] | None = field(default=None, repr=False)
    """Which cells were given, and the box or region of each."""

    def _repr_html_(self) -> str | None:
        if self._drawing is None:
            return None
        is_given, areas = self._drawing
        padded = np.pad(areas + 1, 1)

        def cell(row: int, col: int) -> str:
            beside = [padded[row, col + 1], padded[row + 1, col + 2], padded[row + 2, col + 1], padded[row + 1, col]]
            widths = " ".join("1px" if area == areas[row, col] + 1 else "2.5px" for area in beside)
            ink = "font-weight:bold" if is_given[row, col] else "color:#2f7fe0"
            style = f"border:solid #888;border-width:{widths};width:2em;height:2em;padding:0;text-align:center;{ink}"
            return f'<td style="{style}">{self.grid[row, col] or ""}</td>'

        lines = range(len(self.grid))
        rows = "".join(f"<tr>{''.join(cell(row, col) for col in lines)}</tr>" for row in lines)
        caption = escape(": ".join(filter(None, [self.status, self.message])))
        return f'<table style="border-collapse:collapse"><caption>{caption}</caption>{rows}</table>'


@dataclass(frozen=True, eq=False)
class Rating:
    """How hard one puzzle is. For a stack, each field is an array in step with it."""

    status: Any
    """As in a `Result`."""
    clues: Any
    """The number of givens."""
    unique: Any
    """True, False, or None where it is not known."""
    level: Any
    """`singles`, `intersections`, `subsets` or `search`; None unless it is proved unique."""
    effort: Any
    """For `search`, a repeatable measure of the work; otherwise 0."""
    techniques: dict[str, Any]
    """How often each basic technique applies, by the name of its column in `monster-sudoku rate`."""
    message: Any
    """As in a `Result`."""
    rating: Any
    """On Sudoku Explainer's scale, or NaN if there is none. A lower bound unless it is both solved and unique."""
    hardest: Any
    """The technique of its hardest step, or None."""


@dataclass(frozen=True, eq=False)
class Proof:
    """What was established about one puzzle."""

    status: str
    """`unique` or `no-solution`, which the files prove; `not-unique`; or `gave-up`."""
    answer: NDArray[np.uint16] | None = field(repr=False)
    """A solution, if one was found."""
    other: NDArray[np.uint16] | None = field(repr=False)
    """A second one, for `not-unique`."""
    message: str | None
    """The limit, for `gave-up`."""
