"""Times whole processes."""

import contextlib
import os
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
NOWHERE = Path(os.devnull)
LEAST_RUNS, MOST_RUNS = 5, 21


@dataclass(frozen=True)
class Run:
    seconds: float
    exit_code: int
    """Negative after a signal, such as the kill at the time limit."""


def expand(template: str, **values: object) -> list[str]:
    """Splits a user's command into words before filling in its {names}, so a file name is never read as syntax."""
    words = shlex.split(template)
    for name, value in values.items():
        words = [word.replace(f"{{{name}}}", str(value)) for word in words]
    return words


def save_output(command: Command, path: Path) -> Path:
    """Runs an untimed step, which must succeed."""
    with path.open("wb") as output:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE, check=False)
    if done.returncode:
        raise OSError(f"{shlex.join(map(str, command))} exited with {done.returncode}: {done.stderr.decode().strip()}")
    return path


def run(command: Command, limit: float, stdin: Path = NOWHERE, stdout: Path = NOWHERE, stderr: Path = NOWHERE) -> Run:
    """Kills the process and its children at the limit. A timer does it, because a wait with a timeout polls."""
    child = None

    def kill() -> None:
        if child and child.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)

    timer = threading.Timer(limit, kill)
    with stdin.open("rb") as source, stdout.open("wb") as output, stderr.open("wb") as errors:
        timer.start()
        try:
            started = time.perf_counter()
            child = subprocess.Popen(command, stdin=source, stdout=output, stderr=errors, process_group=0)
            exit_code = child.wait()
            return Run(time.perf_counter() - started, exit_code)
        finally:
            timer.cancel()
            kill()


def repeated(command: Command, first: Run, budget: float, limit: float, stdin: Path = NOWHERE) -> list[float]:
    return in_turn([(command, first)], budget, limit, stdin)[0]


def in_turn(
    rivals: Sequence[tuple[Command, Run]], budget: float, limit: float, stdin: Path = NOWHERE
) -> list[list[float]]:
    """For each command and its first run, the times of further runs, for about a second each but within the budget;
    or of the first, if none fits. They take turns, so that a slow spell of the machine falls on all alike."""
    one_round = sum(first.seconds for _, first in rivals)
    wanted = min(max(LEAST_RUNS, int(len(rivals) / one_round)), MOST_RUNS)
    seconds: list[list[float]] = [[] for _ in rivals]
    for _ in range(min(wanted, int(budget / one_round))):
        for times, (command, first) in zip(seconds, rivals, strict=True):
            again = run(command, limit, stdin)
            # A run that ended otherwise did not do the work that was checked.
            times.append(again.seconds if again.exit_code == first.exit_code else max(again.seconds, limit))
    return [times or [first.seconds] for times, (_, first) in zip(seconds, rivals, strict=True)]
