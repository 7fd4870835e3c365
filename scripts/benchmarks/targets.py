"""The workloads of scripts/workloads.toml, each against its targets."""

import re
import tomllib
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import isqrt
from pathlib import Path
from statistics import median

from . import grids, process
from .session import REPEAT_BUDGET_S, Attempt, Cells, Session, origin, spread

WORKLOADS = Path(__file__).resolve().parent.parent / "workloads.toml"


@dataclass(frozen=True)
class Workload:
    """The fields are described at the top of workloads.toml."""

    name: str
    files: str = ""
    first: int | None = None
    each_line: bool = False
    above: float | None = None
    times: int = 1
    box: int = 3
    blanks: float = 0
    unique: bool = False
    spoiled: bool = False
    difficulty: str = ""
    patterned: bool = False
    swaps: int = 0
    roped: bool = False
    rules: str = ""
    bands: int = 0
    stacks: int = 0
    count: int = 1
    minimal: bool = False
    seeds: int = 1
    run: str = "solve"
    threads: int = 2
    time_limit_s: float = 60
    expect: str = "solved"
    says: str = ""
    right: int | None = None
    median_s: float | None = None
    max_s: float | None = None
    peak_mb: float | None = None
    least_blank: float | None = None
    yardstick: float | None = None
    speed_up: float = 0.95
    spread: float | None = None
    relative: dict[str, float] = field(default_factory=dict)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", type=Path, metavar="DIR", help="the public puzzles; without it, their workloads are left out")
    add("--first", type=int, metavar="N", help="take only the first N files of each workload")
    add("--unique-maker", metavar="COMMAND", help="as --maker, for a puzzle that singles alone solve")
    add("--yardstick", metavar="COMMAND", help="timed beside the product; given {box}, {puzzle} and {answer}")
    add("--baseline", type=Path, metavar="BINARY", help="an earlier monster-sudoku, timed in turn with this one")
    add("--workloads", type=Path, default=WORKLOADS, metavar="FILE", help="another table of workloads")


def run(session: Session, args: Namespace) -> None:
    for name, fields in tomllib.loads(args.workloads.read_text(encoding="utf-8")).items():
        if unknown := fields.keys() - Workload.__dataclass_fields__.keys():
            raise ValueError(f"{args.workloads}: {name} has no use for {', '.join(sorted(unknown))}")
        workload = Workload(name, **fields)
        if session.selects(name) and (args.data or not workload.files):
            measure(session, args, workload)


def measure(session: Session, args: Namespace, workload: Workload) -> None:
    structure = "patterned" if workload.patterned else "roped" if workload.roped else ""
    has_random_holes = workload.count == 1 and not (workload.difficulty or structure or workload.rules)
    maker = args.unique_maker if workload.unique else args.maker if has_random_holes else None
    limit, words, blank = session.limit(workload.time_limit_s), workload.run.split(), None
    words += ["--rules", workload.rules] if workload.rules else []
    baseline = args.baseline if workload.speed_up else None
    if words[0] == "generate":
        maker, cases = None, [(session.scratch / "generated.csv", "")]
        attempts = [generation(session, workload, cases[0][0], limit, baseline)]
        blank = float((grids.read_puzzles(cases[0][0]) == 0).mean())
    else:
        cases = list(public(session, args, workload) if workload.files else seeded(session, workload, maker))
        budget = REPEAT_BUDGET_S / len(cases)
        attempts = [session.attempt(file, workload.threads, limit, budget, words, baseline) for file, _ in cases]
    right = sum(is_right(workload, attempt, known) for attempt, (_, known) in zip(attempts, cases, strict=True))
    # The spread is over the files, or over the runs of a lone file.
    seconds = [median(attempt.seconds) for attempt in attempts] if len(cases) > 1 else attempts[0].seconds
    peak_rss, ratio = max(attempt.peak_rss for attempt in attempts), None
    if args.yardstick and workload.yardstick and right == len(cases) == 1:
        ratio = median(seconds) / yardstick_time(session, args.yardstick, cases[0][0], limit)
    others = {row["workload"]: float(row["median_s"]) for row in session.rows("targets")}
    ceilings = [
        (workload.median_s, "median ≤ {:g} s", median(seconds)),
        (workload.max_s, "each ≤ {:g} s", max(seconds) if len(cases) > 1 else median(seconds)),
        (workload.peak_mb, "≤ {:g} MB", peak_rss / 1e6),
        (workload.yardstick, "≤ {:g}× yardstick", ratio),
        (workload.spread, "slowest ≤ {:g}× fastest", max(seconds) / min(seconds)),
    ]
    for other, most in workload.relative.items():
        ceilings.append((most, f"≤ {{:g}}× {other}", median(seconds) / others[other] if other in others else None))
    checks = {text.format(most): None if value is None else value <= most for most, text, value in ceilings if most}
    theirs = sum(median(attempt.baseline_seconds or [0]) for attempt in attempts)
    speed_up = theirs / sum(median(attempt.seconds) for attempt in attempts) or None
    if workload.speed_up:
        is_met = None if speed_up is None else speed_up >= workload.speed_up
        checks[f"≥ {workload.speed_up:g}× the baseline's speed"] = is_met
    if workload.least_blank:
        checks[f"≥ {100 * workload.least_blank:g}% blank"] = None if blank is None else blank >= workload.least_blank
    if workload.right != 0:
        # With fewer files than the target counts on, the same share of them.
        wanted = len(cases) if workload.right is None else workload.right / 10 * len(cases)
        checks["all right" if workload.right is None else f"{workload.right} in 10 right"] = right >= wanted
    cells: Cells = {
        "puzzles": "public" if workload.files else structure or origin(maker),
        "command": workload.run,
        "time_limit_s": limit,
        "files": len(cases),
        "right": right,
        "method": " ".join(sorted({attempt.method for attempt in attempts} - {""})),
        **spread(seconds),
        "peak_rss_bytes": peak_rss,
        "generated_blank_fraction": blank or "",
        "yardstick_ratio": ratio or "",
        "speed_up": speed_up or "",
        "targets": "; ".join(checks),
        "verdict": verdict(checks),
    }
    session.record("targets", {"workload": workload.name}, cells, workload.threads)


def generation(session: Session, workload: Workload, puzzle: Path, limit: float, baseline: Path | None) -> Attempt:
    """Times `generate` and saves its `puzzle`, which is right if `solve --unique` accepts it."""
    attempt = session.attempt(puzzle, workload.threads, limit, REPEAT_BUDGET_S, workload.run.split(), baseline)
    session.answer.rename(puzzle)
    return replace(attempt, status=session.attempt(puzzle, workload.threads, limit, 0, ["solve", "--unique"]).status)


def verdict(checks: dict[str, bool | None]) -> str:
    """A check is `None` where what it compares with was not measured."""
    for word, state in (("missed", False), ("not checked", None)):
        if names := [name for name, met in checks.items() if met is state]:
            return f"{word}: {'; '.join(names)}"
    return "met" if checks else "no target"


def is_right(workload: Workload, attempt: Attempt, known: str) -> bool:
    """`known` is a published number of solutions, or empty."""
    limit = re.search(r"--limit (\d+)", workload.run)
    if limit and known.rstrip("+").isdigit() and int(known.rstrip("+")) >= int(limit[1]):
        known = f"{limit[1]}+"
    matches = attempt.status == known if known else re.fullmatch(workload.expect, attempt.status) is not None
    return matches and workload.says in attempt.messages


def public(session: Session, args: Namespace, workload: Workload) -> Iterator[tuple[Path, str]]:
    files = sorted(args.data.glob(workload.files))[: args.first or workload.first]
    if not files:
        raise ValueError(f"{args.data} has no {workload.files}")
    if workload.times > 1:
        lines = [line.split() for file in files for line in file.read_text(encoding="utf-8").splitlines()]
        puzzles = [words for words in lines if words and not words[0].startswith("#")]
        kept = [words[0] for words in puzzles if workload.above is None or float(words[1]) > workload.above]
        files = [session.scratch / f"{workload.name}.txt"]
        files[0].write_text("".join(f"{puzzle}\n" for puzzle in kept) * workload.times)
    if not workload.each_line:
        yield from ((file, "") for file in files)
        return
    text = "\n".join(file.read_text(encoding="utf-8") for file in files)
    for index, (puzzle, known) in enumerate(re.findall(r"^([0-9.]+)[:,]([\w+]+)", text, re.MULTILINE)):
        path = session.scratch / f"line-{index}.txt"
        path.write_text(f"{puzzle}\n")
        yield path, known


def seeded(session: Session, workload: Workload, maker: str | None) -> Iterator[tuple[Path, str]]:
    yield made(session, workload, maker), ""
    for later in range(1, workload.seeds):
        yield session.random_holes(workload.box, workload.blanks, maker, session.args.seed + later), ""


def made(session: Session, workload: Workload, maker: str | None) -> Path:
    box, blanks = workload.box, workload.blanks
    if workload.count > 1:
        holes = ["--minimal"] if workload.minimal else ["--blanks", str(blanks)]
        flags = ("--box", str(box), *holes, "--count", str(workload.count), "--to", "line")
        return session.generate(f"{workload.name}.txt", *flags)
    if workload.patterned:
        return session.patterned(box, blanks, workload.swaps)
    if workload.roped:
        return grids.write_puzzle(session.scratch / "roped.csv", grids.roped(box, blanks, session.args.seed))
    if workload.rules:
        flags = ("--box", str(box), "--blanks", str(blanks), "--rules", workload.rules, "--to", "csv")
        return session.generate(f"{workload.name}.csv", "--bare", *flags)
    if workload.difficulty:
        return session.generate(f"{workload.name}.csv", "--box", str(box), "--difficulty", workload.difficulty)
    if workload.bands or workload.stacks:
        puzzle = grids.read_puzzles(session.random_holes(box, blanks, maker))
        puzzle[:, : workload.bands * box] = puzzle[:, :, : workload.stacks * box] = 0
        return grids.write_puzzle(session.scratch / f"{workload.name}.csv", puzzle)
    if not workload.unique:
        return session.random_holes(box, blanks, maker)
    if maker:
        command = process.expand(maker, box=box, blanks=blanks, seed=session.args.seed)
        path = session.made(f"unique-{box}-{blanks}.csv", command)
    else:
        path = session.generate(f"unique-{box}.csv", "--box", str(box), "--difficulty", "singles", "--to", "csv")
    if not workload.spoiled:
        return path
    puzzle = grids.read_puzzles(path)
    answer = grids.read_puzzles(process.save_output([session.product, "solve", path], session.answer))
    return grids.write_puzzle(session.scratch / f"{workload.name}.csv", grids.with_wrong_candidate(puzzle, answer))


def yardstick_time(session: Session, template: str, puzzle: Path, limit: float) -> float:
    with puzzle.open() as rows:
        box = isqrt(rows.readline().count(",") + 1)
    command = process.expand(template, box=box, puzzle=puzzle, answer=session.answer)
    first = process.run(command, limit)
    if first.exit_code:
        raise OSError(f"the yardstick exited with {first.exit_code} on {puzzle.name}")
    return median(process.repeated(command, first, REPEAT_BUDGET_S / 2, limit))
