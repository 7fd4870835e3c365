"""Times any solver command beside the product on a folder of puzzles, and checks the answers of both."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from statistics import median

from . import grids, process
from .session import CORES, REPEAT_BUDGET_S, Cells, Session, spread


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("name", help="what to call the peer")
    add("command", help="prints the answer; reads the file {input}, or the same on standard input")
    add("paths", nargs="+", type=Path, metavar="PATH", help="folders or files: CSV grids, or 9×9 one a line")
    add("--set", metavar="NAME", help="what to call the puzzles (default: the name of the first path)")
    add("--encode", metavar="COMMAND", help="untimed: prints the file {puzzle} in the peer's format")
    add("--decode", metavar="COMMAND", help="untimed: prints the answer, given {puzzle}, {input} and {output}")
    add("--first", type=int, metavar="N", help="take only the first N files")
    add("--threads", type=int, default=CORES, metavar="N", help="for the product (default: every core)")
    add("--peer-threads", type=int, default=1, metavar="N", help="how many the peer's command uses (default: 1)")
    add("--target", type=float, metavar="RATIO", help="a ceiling on the product's time, as a multiple of the peer's")
    add("--unique", action="store_true", help="make the product prove uniqueness, for a peer that does")
    add("--count", action="store_true", help="both count up to 2 solutions, of puzzles that have one, and print 1")


def run(session: Session, args: Namespace) -> None:
    found = [file for path in args.paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    files = [file for file in found if not file.is_dir() and session.selects(file.name)][: args.first]
    if not files:
        raise ValueError("there are no puzzles to run")
    limit, budget = session.limit(60), REPEAT_BUDGET_S / 4 / len(files)
    words = ["count", "--limit", "2"] if args.count else ["solve", "--unique"] if args.unique else ["solve"]
    ours, plain, theirs, patterned = [], [], [], 0
    for file in files:
        theirs.append(peer_attempt(session, args, file, limit, budget))
        attempt = session.attempt(file, args.threads, limit, budget, words)
        status = counted(session.answer, grids.read_puzzles(file)) if args.count else attempt.status
        ours.append((status, median(attempt.seconds)))
        print(f"{file}: {args.name} {theirs[-1][0]} in {theirs[-1][1]:.4f} s; we {ours[-1][0]} in {ours[-1][1]:.4f} s")
        answer = grids.read_answers(session.answer, grids.read_puzzles(file)) if attempt.status == "solved" else None
        if attempt.method == "pattern" or (answer is not None and grids.is_patterned(answer)):
            patterned += 1
            attempt = session.attempt(file, args.threads, limit, budget, [*words, "--without", "pattern"])
        plain.append((attempt.status, median(attempt.seconds)))
    proves_unique = "yes" if args.unique or args.count else "no"
    cells: Cells = {"files": len(files), "time_limit_s": limit, "proves_unique": proves_unique}
    cells["target_ratio"] = args.target or ""
    cells |= totals("", ours) | totals("peer_", theirs) | {"peer_threads": args.peer_threads, "patterned": patterned}
    cells |= {column: cell if patterned else "" for column, cell in totals("without_pattern_", plain).items()}
    if args.target:
        our_total, their_total = (sum(seconds for _, seconds in side) for side in (ours, theirs))
        met = cells["right"] == len(files) and our_total <= args.target * their_total
        print(f"≤ {args.target:g}× the peer's time: {'met' if met else 'missed'}")
    # One command measures one row.
    session.keeps_old_rows = True
    session.record("peers", {"peer": args.name, "set": args.set or args.paths[0].resolve().stem}, cells, args.threads)


def totals(prefix: str, results: list[tuple[str, float]]) -> Cells:
    statuses, seconds = zip(*results, strict=True)
    side = {"right": statuses.count("solved"), "wrong": statuses.count("wrong"), "total_s": sum(seconds)}
    return {prefix + column: cell for column, cell in (side | spread(seconds)).items()}


def counted(output: Path, puzzles: grids.Grids) -> str:
    return "solved" if output.read_bytes().split() == [b"1"] * len(puzzles) else "wrong"


def peer_attempt(session: Session, args: Namespace, file: Path, limit: float, budget: float) -> tuple[str, float]:
    puzzles, source, output = grids.read_puzzles(file), file, session.scratch / "peer-output"
    if args.encode:
        source = process.save_output(process.expand(args.encode, puzzle=file), session.scratch / "peer-input")
    command = process.expand(args.command, input=source)
    first = process.run(command, limit, stdin=source, stdout=output)
    if first.exit_code < 0:
        return "unsolved", first.seconds
    if args.decode:
        output = process.save_output(
            process.expand(args.decode, puzzle=file, input=source, output=output), session.answer
        )
    status = counted(output, puzzles) if args.count else grids.judge(puzzles, grids.read_answers(output, puzzles))
    return status, median(process.repeated(command, first, budget if status == "solved" else 0, limit, source))
