"""The checks that the figures rest on must be able to fail."""

import tempfile
import unittest
from pathlib import Path

import numpy as np

from originals import STRATEGIES, place_singles

from . import grids, process
from .session import Attempt, as_text
from .targets import Workload, is_right, verdict


def grid(text: str, side: int = 4) -> grids.Grids:
    return grids.digits(text.encode()).reshape(1, side, side)


PUZZLE, ANSWER = grid("1000 0012 0140 4001"), grid("1234 3412 2143 4321")


class Checks(unittest.TestCase):
    def test_each_broken_rule_is_a_wrong_answer(self) -> None:
        self.assertEqual(grids.judge(PUZZLE, ANSWER), "solved")
        self.assertEqual(grids.judge(PUZZLE, PUZZLE), "unsolved")
        self.assertEqual(grids.judge(PUZZLE, 5 - ANSWER), "wrong")
        for broken in ("3234 1412 2143 4321", "2134 3412 2143 4321", "1234 2341 3412 4123"):
            self.assertEqual(grids.judge(0 * PUZZLE, grid(broken)), "wrong", broken)

    def test_boxes_may_be_rectangular(self) -> None:
        answer = grid("123456 456123 231564 564231 312645 645312", 6)
        self.assertEqual(grids.judge(0 * answer, answer), "solved")
        self.assertEqual(grids.judge(0 * answer, answer.swapaxes(1, 2)), "wrong")

    def test_a_file_that_is_no_puzzle_is_named(self) -> None:
        with tempfile.NamedTemporaryFile() as file, self.assertRaisesRegex(ValueError, "not a CSV grid"):
            grids.read_puzzles(Path(file.name))

    def test_a_wrong_candidate_changes_one_blank(self) -> None:
        spoiled = grids.with_wrong_candidate(PUZZLE, ANSWER)
        self.assertEqual(np.count_nonzero(spoiled != PUZZLE), 1)
        self.assertFalse(grids.keeps(spoiled, ANSWER))

    def test_a_pattern_is_a_grid_and_is_told_from_others(self) -> None:
        for box in (3, 4, 5):
            puzzle, answer = grids.patterned(box, 0.4, seed=1), grids.patterned(box, 0, seed=1)
            self.assertEqual(grids.judge(puzzle, answer), "solved")
            self.assertEqual(np.count_nonzero(puzzle == 0), round(0.4 * box**4))
            self.assertTrue(grids.is_patterned(answer))
        inkala = "145327698839654127672918543496185372218473956753296481367542819984761235521839764"
        self.assertFalse(grids.is_patterned(grid(inkala, 9)))

    def test_swapped_and_roped_grids_are_valid_and_other_rules_are_judged(self) -> None:
        for answer in (grids.patterned(4, 0, seed=1, swaps=20), grids.roped(4, 0, seed=1)):
            self.assertFalse(grids.is_patterned(answer))
            verdicts = [grids.judge(answer, answer, rules) for rules in ("classic", "latin", "x", "windoku")]
            self.assertEqual(verdicts, ["solved", "solved", "wrong", "wrong"])
        both = grid("1234341243212143", 4)
        self.assertEqual([grids.judge(both, both, rules) for rules in ("x", "windoku")], ["solved", "solved"])

    def test_the_originals_solve_by_singles(self) -> None:
        for strategy in STRATEGIES:
            self.assertEqual(place_singles(PUZZLE[0].tolist(), strategy), ANSWER[0].tolist())

    def test_a_process_is_killed_at_its_limit(self) -> None:
        self.assertLess(process.run(["sleep", "60"], 0.2).exit_code, 0)

    def test_a_users_text_stays_text(self) -> None:
        self.assertEqual(process.expand("solver {input}", input="a b; c"), ["solver", "a b; c"])
        self.assertEqual(as_text("=1+1"), "'=1+1")

    def test_counts_are_compared_under_their_limit(self) -> None:
        workload = Workload("counts", run="count --limit 2")
        for printed, known, right in (("2+", "6", True), ("1", "1", True), ("1", "6", False), ("0", "invalid", False)):
            self.assertEqual(is_right(workload, Attempt(printed, "", "", [], 0), known), right)

    def test_an_unmeasured_target_is_not_met(self) -> None:
        self.assertEqual(verdict({"a": True, "b": None}), "not checked: b")
        self.assertEqual(verdict({"a": False, "b": None}), "missed: a")
