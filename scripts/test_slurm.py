"""What solve.sbatch asks of the solver, with stand-ins for Slurm's commands."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parent / "slurm" / "solve.sbatch"
COMMANDS = {"date": "echo 1000", "sleep": "", "monster-sudoku": "", "squeue": "echo 4600", "scontrol": "exit 1"}
FAILS_ONCE = "[ -e asked ] || { touch asked; exit 1; }; echo 4600"


def command_line(variables: dict[str, str], **commands: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for name, body in (COMMANDS | commands).items():
            Path(folder, name).write_text(f"#!/bin/sh\n{body}\n")
            Path(folder, name).chmod(0o755)
        environment = {"PATH": f"{folder}:{os.environ['PATH']}", "SLURM_JOB_ID": "7", **variables}
        command = ["bash", str(SCRIPT), "puzzles", "work"]
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True).stdout


class Sbatch(unittest.TestCase):
    def test_the_solver_runs_whether_or_not_squeue_answers(self) -> None:
        self.assertIn("--total-time 3480s", command_line({}, squeue=FAILS_ONCE))
        self.assertIn("--total-time 1880s", command_line({"SLURM_JOB_END_TIME": "3000"}, squeue="exit 1"))
        self.assertIn("solve puzzles -o", command_line({}, squeue="exit 1"))

    def test_the_memory_is_the_jobs_own_and_not_an_inherited_one(self) -> None:
        both = {"SLURM_MEM_PER_NODE": "9000", "SLURM_MEM_PER_CPU": "500", "SLURM_CPUS_ON_NODE": "2"}
        self.assertIn("--memory-limit 1000M", command_line(both, scontrol="echo MinMemoryCPU=500M"))
        self.assertIn("--memory-limit 9000M", command_line(both, scontrol="echo MinMemoryNode=9000M"))
        self.assertIn("--memory-limit 1000M", command_line(both))
        self.assertIn("--memory-limit 9000M", command_line({"SLURM_MEM_PER_NODE": "9000"}))
