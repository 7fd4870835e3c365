"""What every benchmark does: make puzzles, measure the product on them, and save rows."""

import csv
import os
import platform
import re
import subprocess
from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from . import grids, process

CORES = len(os.sched_getaffinity(0))
REPEAT_BUDGET_S = 12.0
"""Shared by the files of a row."""
GRACE_S = 30.0
"""How far the product may overrun its own time limit before it is killed."""
STATUS_CHARACTERS = 10_000

Cells = dict[str, object]


@dataclass(frozen=True)
class Attempt:
    """The product on one file."""

    status: str
    """Of `solve`, as judged here; of other commands, the start of what they printed."""
    method: str
    messages: str
    seconds: list[float]
    peak_rss: int
    baseline_seconds: Sequence[float] = ()


def spread(seconds: Sequence[float]) -> Cells:
    values = (median(seconds), min(seconds), max(seconds)) if seconds else ("", "", "")
    return dict(zip(("median_s", "min_s", "max_s"), values, strict=True)) | {"samples": len(seconds)}


def read_rows(path: Path) -> list[dict[str, str]]:
    if not path.exists():
        return []
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def as_text(cell: object) -> str:
    """Keeps a user's text from becoming a spreadsheet's formula."""
    text = f"{cell:.6g}" if isinstance(cell, float) else str(cell)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


class Session:
    def __init__(self, args: Namespace, scratch: Path) -> None:
        self.args, self.scratch = args, scratch
        self.answer, self.report = scratch / "answer", scratch / "report.csv"
        self.product = str(args.product.resolve())
        self.version = subprocess.check_output([self.product, "--version"], text=True).split()[-1]
        name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        self.cpu = name[1].strip() if name else platform.machine()
        self.keeps_old_rows = args.filter is not None

    def selects(self, name: str) -> bool:
        return re.search(self.args.filter or "", name) is not None

    def limit(self, default: float) -> float:
        return float(self.args.time_limit or default)

    def generate(self, name: str, *flags: str) -> Path:
        return self.made(name, [self.product, "generate", "--seed", str(self.args.seed), *flags])

    def random_holes(self, box: int, blanks: float, maker: str | None, seed: int | None = None) -> Path:
        seed = self.args.seed if seed is None else seed
        if maker:
            command = process.expand(maker, box=box, blanks=blanks, seed=seed)
            return self.made(f"made-{box}-{blanks}-{seed}.csv", command)
        flags = ("--seed", str(seed), "--box", str(box), "--blanks", str(blanks), "--to", "csv")
        return self.made(f"{box}-{blanks}-{seed}.csv", [self.product, "generate", *flags])

    def patterned(self, box: int, blanks: float, swaps: int = 0) -> Path:
        return grids.write_puzzle(self.scratch / "patterned.csv", grids.patterned(box, blanks, self.args.seed, swaps))

    def made(self, name: str, command: process.Command) -> Path:
        path = self.scratch / name
        return path if path.exists() else process.save_output(command, path)

    def command(self, puzzle: Path, words: Sequence[str], threads: int, limit: float) -> list[str]:
        """`generate` is given no puzzle."""
        command = [self.product, *words, "--threads", str(threads)]
        if words[0] in ("solve", "generate"):
            command += ["--seed", str(self.args.seed)]
        if words[0] in ("solve", "count"):
            command += ["--time-limit", f"{round(limit * 1000)}ms"]
        return command if words[0] == "generate" else [*command, str(puzzle.resolve())]

    def attempt(
        self,
        puzzle: Path,
        threads: int,
        limit: float,
        budget: float,
        words: Sequence[str] = ("solve",),
        baseline: Path | None = None,
    ) -> Attempt:
        """One run whose output is kept in `self.answer` and checked, and then timed runs whose output is dropped."""
        command, solving = self.command(puzzle, words, threads, limit), words[0] == "solve"
        usage, messages = self.scratch / "usage", self.scratch / "messages"

        def checked_run(command: process.Command) -> process.Run:
            self.report.unlink(missing_ok=True)
            # A child of this process would inherit its peak memory; one of GNU time inherits next to none.
            timed = ["time", "-qf%M", f"-o{usage}", *command, *([f"--report={self.report}"] if solving else [])]
            return process.run(timed, limit + GRACE_S, stdout=self.answer, stderr=messages)

        # A first run may be the only one, so both are made alike. Ours comes last, and its files stay.
        commands = [[str(baseline.resolve()), *command[1:]], command] if baseline else [command]
        rivals = [(command, checked_run(command)) for command in commands][::-1]
        first = rivals[0][1]
        said, method = messages.read_text(errors="replace"), ""
        if first.exit_code not in (0, 1, 3):
            raise OSError(f"monster-sudoku failed on {puzzle} with exit code {first.exit_code}: {said.strip()}")
        if solving:
            with self.report.open(newline="", encoding="utf-8") as report:
                row = next(csv.DictReader(report))
            rules = words[words.index("--rules") + 1] if "--rules" in words else "classic"
            status, method = self.verdict(puzzle, first.exit_code, row["status"], rules), row["method"]
        else:
            with self.answer.open(encoding="utf-8") as answer:
                status = answer.read(STATUS_CHARACTERS).strip()
        if rivals[-1][1].exit_code not in (first.exit_code, 0, 3):
            raise OSError(f"the baseline failed on {puzzle} with exit code {rivals[-1][1].exit_code}")
        seconds, *others = process.in_turn(rivals, 0 if first.exit_code == 3 else budget, limit + GRACE_S)
        return Attempt(status, method, said, seconds, int(usage.read_text()) * 1024, others[0] if others else [])

    def verdict(self, puzzle: Path, exit_code: int, claim: str, rules: str = "classic") -> str:
        if exit_code == 3:
            return "gave-up"
        if exit_code == 1:
            return "not-unique" if claim == "solved" else claim
        puzzles = grids.read_puzzles(puzzle)
        if grids.judge(puzzles, grids.read_answers(self.answer, puzzles), rules) != "solved":
            raise ValueError(f"monster-sudoku gave a wrong answer to {puzzle}")
        return "solved"

    def rows(self, table: str) -> list[dict[str, str]]:
        return read_rows(self.args.root / "results" / f"{table}.csv") if self.keeps_old_rows else []

    def record(self, table: str, key: Mapping[str, object], cells: Cells, threads: int) -> None:
        """Saves a row at once, in place of the one with the same key. An unfiltered run starts the table afresh."""
        stamp = {"seed": self.args.seed, "cpu": self.cpu, "threads": threads, "version": self.version}
        row = {column: as_text(cell) for column, cell in {**key, **cells, **stamp}.items()}
        rows = {tuple(each[column] for column in key): each for each in [*self.rows(table), row]}
        draft = self.args.root / "results" / f".{table}-{os.getpid()}.tmp"
        draft.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(row), lineterminator="\n", extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows.values())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(draft.with_name(f"{table}.csv"))
        self.keeps_old_rows = True
        print(*(f"{column}={row[column]}" for column in (*key, *cells) if row[column]), flush=True)


def origin(maker: str | None) -> str:
    return "outside-maker" if maker else "generate"
