"""Arguments in the form that the native half takes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Box: TypeAlias = int | str | tuple[int, int] | None
Range: TypeAlias = float | str | range | tuple[float | None, float | None] | None
Progress: TypeAlias = Callable[[int], object] | None


def as_stack(grid: ArrayLike) -> tuple[NDArray[Any], bool]:
    """Return a 3-D array of a native type, and whether it was one grid. It is a copy only where it must be."""
    try:
        array = np.ma.filled(grid, 0) if np.ma.isMaskedArray(grid) else np.asarray(grid)
    except ValueError as error:
        raise ValueError(_uneven_row(grid, "grid") or str(error)) from None
    if array.ndim not in (2, 3) or array.shape[-1] != array.shape[-2]:
        raise ValueError(f"expected a shape of (side, side) or (count, side, side), not {array.shape}")
    if array.dtype.kind not in "iuf":
        for place, cell in np.ndenumerate(array.astype(object)):
            if isinstance(cell, bool) or not isinstance(cell, int | float | np.integer | np.floating):
                raise ValueError(f"index {list(place)} holds {cell!r}, which is not a symbol or 0 for a blank")
    is_native = array.dtype.kind in "iu" or array.dtype.char in "fd"
    array = np.require(array, array.dtype.newbyteorder("=") if is_native else np.float64, "A")
    return (array[np.newaxis], True) if array.ndim == 2 else (array, False)


def _uneven_row(rows: object, name: str) -> str | None:
    if not isinstance(rows, Sequence) or isinstance(rows, str):
        return None
    lengths = [len(row) if isinstance(row, Sequence | np.ndarray) else "no" for row in rows]
    for index, length in enumerate(lengths):
        if length != lengths[0]:
            return f"{name}[{index}] has {length} items, but {name}[0] has {lengths[0]}"
    return next(filter(None, (_uneven_row(row, f"{name}[{index}]") for index, row in enumerate(rows))), None)


def layout_of(box: Box, rules: str | None, regions: ArrayLike | None) -> dict[str, object]:
    shape = f"{box[0]}x{box[1]}" if isinstance(box, tuple) else box
    labels = None if regions is None else np.unique(regions, return_inverse=True)[1].ravel().tolist()
    return {"shape": None if shape is None else str(shape), "rules": rules, "regions": labels}


def ends_of(ends: Range, number: type[int] | type[float]) -> tuple[float, float] | None:
    """Return the least and the greatest of a range, either of which may be left open."""
    if ends is None:
        return None
    pair: Sequence[Any]
    if isinstance(ends, range):
        pair = (ends.start, ends.stop - 1)
    elif isinstance(ends, str):
        pair = [end.strip() or None for end in ends.split("..")]
    else:
        pair = ends if isinstance(ends, Sequence) else [ends]
    if len(pair) not in (1, 2):
        raise ValueError(f"a range has two ends, not {ends!r}")
    low, high = (number(default if end is None else end) for end, default in ((pair[0], 0), (pair[-1], 2**31)))
    if not 0 <= low <= high:
        raise ValueError(f"a range runs from 0 up, with its lower end first, not {ends!r}")
    return low, high


def limits_of(
    threads: int | None, time_limit: float | None, memory_limit: int | None, progress: Progress
) -> dict[str, object]:
    if threads is not None and not 1 <= threads <= 1024:
        raise ValueError(f"threads must be from 1 to 1024, not {threads}")
    return {"threads": threads, "time_limit": time_limit, "memory_limit": memory_limit, "progress": progress}


def method_names(without: str | Iterable[str]) -> list[str]:
    return without.split(",") if isinstance(without, str) else list(without)
