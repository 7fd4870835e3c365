"""The merge must say what it drops and what it lacks."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().with_name("merge_reports.py")
SHORT, LONG = "source,index,status\n", "source,index,status,shard\n"


def merge(reports: dict[str, str]) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in reports.items():
            Path(folder, name).write_text(text)
        command = [sys.executable, str(SCRIPT), *reports]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


class Merge(unittest.TestCase):
    def test_a_whole_run_is_ordered_and_draws_no_warning(self) -> None:
        done = merge({"r2.csv": LONG + "a,2,solved,2 of 3\n", "r1.csv": LONG + "a,1,solved,1 of 3\n", "r3.csv": LONG})
        self.assertEqual((done.stdout, done.stderr), (LONG + "a,1,solved,1 of 3\na,2,solved,2 of 3\n", ""))

    def test_the_later_row_wins_and_added_columns_are_kept(self) -> None:
        done = merge({"old.csv": SHORT + "a,1,gave-up\nb,1,solved\n", "new.csv": LONG + "a,1,solved,\n"})
        self.assertEqual(done.stdout, LONG + "a,1,solved,\nb,1,solved,\n")
        self.assertIn("new.csv: dropped 1 of the earlier rows", done.stderr)

    def test_a_missing_shard_is_named(self) -> None:
        first, other = SHORT + "a,1,solved\n", SHORT + "c,1,solved\n"
        for reports, words in (
            ({"x.csv": LONG + "a,1,solved,1 of 2\n"}, "missing shard 2 of 2"),
            ({"shard-1-of-3.csv": first, "shard-2-of-3.csv": other}, "missing shard 3 of 3"),
            ({"r1.csv": first, "r3.csv": other}, "missing shard 2, by the names"),
            ({"x.csv": first + "a,3,solved\n"}, "no row for puzzle 2 of 'a'"),
        ):
            done = merge(reports)
            self.assertEqual(done.returncode, 0)
            self.assertIn(words, done.stderr)

    def test_other_columns_are_refused(self) -> None:
        done = merge({"a.csv": SHORT, "b.csv": "source,index,name\n"})
        self.assertEqual((done.returncode, done.stdout), (2, ""))
