#!/usr/bin/env python3
"""The long benchmarks. Each times whole processes, checks their answers, and updates results/ and the docs."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import ablation, peers, python, scaling, targets
from benchmarks.session import Session

CRATE = Path(__file__).resolve().parent.parent
COMMANDS = {
    "targets": targets,
    "peers": peers,
    "ablation": ablation,
    "scaling": scaling,
    "python": python,
}


def arguments() -> argparse.Namespace:
    shared = argparse.ArgumentParser(add_help=False)
    add = shared.add_argument
    add("--filter", metavar="REGEX", help="run only the rows whose name matches, and keep the others")
    add("--seed", type=int, default=1, help="for making puzzles and for solving them (default: 1)")
    add("--time-limit", type=float, metavar="SECONDS", help="for each puzzle, in place of the benchmark's own")
    add("--maker", metavar="COMMAND", help="prints a CSV puzzle with random holes, given {box}, {blanks} and {seed}")
    add("--product", type=Path, metavar="BINARY", help="time this monster-sudoku in place of a fresh release build")
    add("--root", type=Path, default=CRATE, metavar="DIR", help="the folder that holds results/ (default: the crate)")
    add("--no-redraw", action="store_true", help="write the CSV file only")
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for name, module in COMMANDS.items():
        command = commands.add_parser(name, parents=[shared], help=module.__doc__, description=module.__doc__)
        command.set_defaults(run=module.run)
        if hasattr(module, "add_arguments"):
            module.add_arguments(command)
    return parser.parse_args()


def main() -> None:
    args = arguments()
    if args.product is None:
        subprocess.run(["cargo", "build", "--release"], cwd=CRATE, check=True)
        args.product = CRATE / os.environ.get("CARGO_TARGET_DIR", "target") / "release/monster-sudoku"
    with tempfile.TemporaryDirectory(prefix="monster-sudoku-bench-") as scratch:
        args.run(Session(args, Path(scratch)), args)
    if not args.no_redraw:
        subprocess.run(["cargo", "bench", "--", "--redraw", "--root", args.root.resolve()], cwd=CRATE, check=True)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
