#!/usr/bin/env python3
"""Merge the reports of several shards or runs into one, ordered by source and index.

Where two reports hold the same puzzle, the one named later wins. Dropped rows and missing shards draw warnings.
"""

import argparse
import csv
import re
import sys
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

Row = dict[str, str]
Puzzle = tuple[str, int]
MOST_NAMED = 20


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def read_report(path: Path) -> tuple[list[str], list[Row]]:
    """Return the header and the rows, without a last row that a kill cut short."""
    *lines, unfinished = path.read_text(encoding="utf-8-sig").split("\n")
    if unfinished:
        warn(f"{path}: the last row is incomplete and was left out")
    header, *rows = [row for row in csv.reader(lines) if row] or [[]]
    if header[:2] != ["source", "index"]:
        raise ValueError("not a report of monster-sudoku")
    for number, row in enumerate(rows, start=1):
        if len(row) != len(header) or not row[1].isdecimal():
            raise ValueError(f"row {number} does not fit the header")
    return header, [dict(zip(header, row, strict=True)) for row in rows]


def stated_shards(path: Path, rows: list[Row]) -> set[tuple[int, int]]:
    """The shards that a report's rows name, as in `2 of 8`, or else its file's name does."""
    texts = {row.get("shard", "") for row in rows} - {""} or {path.name}
    return {(int(found[1]), int(found[2])) for text in texts if (found := re.search(r"(\d+)[ -]of[ -](\d+)", text))}


def absent(present: Collection[int], count: int) -> str:
    names = list(islice((f"shard {number}" for number in range(1, count + 1) if number not in present), MOST_NAMED + 1))
    return ", ".join(names if len(names) <= MOST_NAMED else [*names[:-1], "and more"])


def gaps(reports: dict[Path, list[Row]], puzzles: Collection[Puzzle]) -> Iterator[str]:
    """What is missing, by the best evidence first."""
    stated = [stated_shards(path, rows) for path, rows in reports.items()]
    # A shard that had no puzzle has no row in which to say its number.
    silent = sum(not shards and not rows for shards, rows in zip(stated, reports.values(), strict=True))
    for count in sorted({count for shards in stated for _, count in shards}):
        present = {number for shards in stated for number, of in shards if of == count}
        if len(present) + silent < count:
            yield f"missing {absent(present, count)} of {count}"
    numbers = {int(found[-1]) for path in reports if (found := re.findall(r"\d+", path.name))}
    # Numbers that lie far apart are sizes or dates.
    are_numbered = not any(stated) and 1 < len(numbers) == len(reports) and max(numbers) <= 2 * len(numbers)
    if are_numbered and (names := absent(numbers, max(numbers))):
        yield f"missing {names}, by the names of the files"
    for source, index in sorted(puzzles):
        if index > 1 and (source, index - 1) not in puzzles:
            yield f"there is no row for puzzle {index - 1} of {source!r}; a shard may be missing"
            return


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path, metavar="REPORT.csv")
    columns: list[str] = []
    reports: dict[Path, list[Row]] = {}
    merged: dict[Puzzle, Row] = {}
    for path in parser.parse_args().reports:
        try:
            header, reports[path] = read_report(path)
            # A later release only adds columns at the end.
            if any(old != new for old, new in zip(columns, header, strict=False)):
                raise ValueError("its columns differ from those of the first report")
        except (OSError, ValueError, csv.Error) as cause:
            print(f"error: {path}: {cause}", file=sys.stderr)
            return 2
        columns, offered = max(columns, header, key=len), len(merged) + len(reports[path])
        merged.update({(row["source"], int(row["index"])): row for row in reports[path]})
        if dropped := offered - len(merged):
            warn(f"{path}: dropped {dropped} of the earlier rows, for puzzles that this report holds again")
    for gap in gaps(reports, merged):
        warn(gap)
    writer = csv.DictWriter(sys.stdout, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(merged[puzzle] for puzzle in sorted(merged))
    return 0


if __name__ == "__main__":
    sys.exit(main())
