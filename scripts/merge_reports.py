#!/usr/bin/env python3
"""Merge the reports of several shards or runs into one, ordered by source and index.

Where two reports hold the same puzzle, the one named later wins.
"""

import argparse
import csv
import sys
from pathlib import Path

Row = list[str]


def read_report(path: Path) -> tuple[Row, list[Row]]:
    """Return the header and the rows, without a last row that a kill cut short."""
    *lines, unfinished = path.read_text(encoding="utf-8-sig").split("\n")
    if unfinished:
        print(f"warning: {path}: the last row is incomplete and was left out", file=sys.stderr)
    header, *rows = [row for row in csv.reader(lines) if row] or [[]]
    if header[:2] != ["source", "index"]:
        raise ValueError("not a report of monster-sudoku")
    for number, row in enumerate(rows, start=1):
        if len(row) != len(header) or not row[1].isdecimal():
            raise ValueError(f"row {number} does not fit the header")
    return header, rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path, metavar="REPORT.csv")
    columns: Row = []
    merged: dict[tuple[str, int], Row] = {}
    for path in parser.parse_args().reports:
        try:
            header, rows = read_report(path)
            if columns and header != columns:
                raise ValueError("its columns differ from those of the first report")
        except (OSError, ValueError, csv.Error) as cause:
            print(f"error: {path}: {cause}", file=sys.stderr)
            return 2
        columns = header
        merged.update({(row[0], int(row[1])): row for row in rows})
    csv.writer(sys.stdout, lineterminator="\n").writerows([columns, *(merged[key] for key in sorted(merged))])
    return 0


if __name__ == "__main__":
    sys.exit(main())
