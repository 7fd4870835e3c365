from collections.abc import Mapping
from os import PathLike
from typing import Any, TypeAlias

from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]
_Keywords: TypeAlias = Mapping[str, object]
_Messages: TypeAlias = list[tuple[int, str]]

VERSION: str
METHODS: list[str]
LEVELS: list[str]
TECHNIQUES: list[str]
BASIC_TECHNIQUES: list[str]

def solve(
    grids: _Array, layout: _Keywords, limits: _Keywords, options: tuple[bool, int, list[str]], answers: _Array, /
) -> tuple[_Array, _Messages]: ...
def count(
    grids: _Array, layout: _Keywords, limits: _Keywords, limit: int | None, without: list[str], /
) -> tuple[list[tuple[int, bytes | None]], _Messages]: ...
def check(grids: _Array, layout: _Keywords, puzzles: _Array | None, /) -> tuple[_Array, _Messages]: ...
def rate(grids: _Array, layout: _Keywords, limits: _Keywords, /) -> tuple[_Array, _Messages]: ...
def prove(
    grids: _Array, folder: str | PathLike[str], layout: _Keywords, limits: _Keywords, /
) -> tuple[str, _Array, str | None]: ...
def canonical(grids: _Array, layout: _Keywords, limits: _Keywords, /) -> _Array: ...
def generate(
    order: _Keywords, layout: _Keywords, limits: _Keywords, start: _Array | None, /
) -> tuple[_Array, int, int]: ...
def read(
    path: str | PathLike[str], layout: _Keywords, first_symbol: str | None, lines: str | None, /
) -> tuple[_Array, int]: ...
def write(
    path: str | PathLike[str], grids: _Array, layout: _Keywords, to: str | None, per_page: int | None, bare: bool, /
) -> list[str]: ...
