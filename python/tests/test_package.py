import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import monster_sudoku as ms


def nine(text):
    return np.array([int(mark) for mark in text.replace(".", "0")]).reshape(9, 9)


PUZZLE = nine("..53.....8......2..7..1.5..4....53...1..7...6..32...8..6.5....9..4....3......97..")
ANSWER = nine("145327698839654127672918543496185372218473956753296481367542819984761235521839764")


def starting_with(symbol, dtype=int):
    grid = PUZZLE.astype(dtype)
    grid[0, 0] = symbol
    return grid


@pytest.fixture(scope="module")
def endless():
    return ms.generate(12, blanks=0.38, seed=1)[0]


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", ">i2", "u4", "i4", ">u8", "i8", "f2", "f4", ">f8", "g", object])
def test_any_type_in_any_order_gives_the_answer(dtype):
    grid = PUZZLE.astype(dtype)
    for view in (grid, np.asfortranarray(grid), grid[::-1].copy()[::-1], grid.repeat(2, 1)[:, ::2], grid.tolist()):
        result = ms.solve(view, unique=True, time_limit=60)
        assert (result.status, result.unique, result.method) == ("solved", True, "backtracking")
        assert np.array_equal(result.grid, ANSWER)


@pytest.mark.parametrize(
    ("grid", "words"),
    [
        (starting_with(10), r"r1c1 \(index \[0, 0\]\) holds 10"),
        (starting_with(-1), "r1c1.*-1"),
        (starting_with(-1, "i1"), "r1c1.*-1"),
        (starting_with(65537), "r1c1.*65537"),
        (starting_with(1.5, float), "r1c1.*1.5"),
        (starting_with(np.nan, float), "r1c1.*NaN"),
        (starting_with("a", object), r"\[0, 0\] holds 'a'"),
        (PUZZLE[:8], r"\(8, 9\)"),
        (PUZZLE.ravel(), r"\(81,\)"),
        ([[1, 2, 3, 4], [0, 0, 0], [0] * 4, [0] * 4], r"grid\[1\] has 3"),
        (np.zeros((7, 7)), "rules='latin'"),
        (np.zeros((6, 6)), "box='2x3'"),
    ],
)
def test_a_bad_shape_or_symbol_names_its_place(grid, words):
    with pytest.raises(ValueError, match=words):
        ms.solve(grid)


@pytest.mark.parametrize("threads", [1, 2, 16])
def test_a_stack_stays_in_step_with_its_bad_puzzles(threads):
    stack = np.tile([PUZZLE, starting_with(5), starting_with(2), starting_with(99), PUZZLE * 0], (300, 1, 1))
    done = []
    results = ms.solve(stack, unique=True, threads=threads, progress=done.append)
    assert results.status.tolist() == ["solved", "invalid", "no-solution", "error", "solved"] * 300
    assert results.unique.tolist() == [True, None, None, None, False] * 300
    assert (results.grid[::5] == ANSWER).all() and "holds 99" in results.message[1498] and sum(done) == 1500
    assert ms.count(stack[:5], limit=2, threads=threads).tolist() == [1, 0, 0, None, 2]
    assert ms.check(stack[:5]).tolist() == [True, False, True, False, True]
    assert ms.solve(stack[:0]).grid.shape == (0, 9, 9)


def test_counts_are_python_integers_under_any_rules():
    empty, regions = np.zeros((4, 4)), [list("aabb"), list("aabb"), list("ccdd"), list("ccdd")]
    counts = [
        ms.count(empty),
        ms.count(empty, rules="x"),
        ms.count(empty, rules="latin"),
        ms.count(empty, regions=regions),
    ]
    assert counts == [288, 48, 576, 288] and {type(count) for count in counts} == {int}


def test_an_answer_is_checked_against_its_puzzle():
    assert ms.check(ANSWER, PUZZLE) is True
    assert ms.check(np.array([ANSWER, PUZZLE, ANSWER.T]), PUZZLE).tolist() == [True, False, False]


def test_generate_repeats_on_any_threads_and_rate_gives_its_level():
    puzzles, solutions = ms.generate(box=3, count=10, seed=1, difficulty="search")
    again, _ = ms.generate(box=3, count=10, seed=1, difficulty="search", threads=1)
    assert np.array_equal(puzzles, again) and ms.check(solutions, puzzles).all()
    ratings = ms.rate(puzzles)
    assert set(ratings.level) == {"search"} and np.array_equal(ratings.clues, np.count_nonzero(puzzles, axis=(1, 2)))
    for clues in [(22, 24), "22..24", range(22, 25)]:
        puzzles, _ = ms.generate(3, count=3, seed=1, clues=clues, rating=(4.2, 6.5))
        assert all(22 <= np.count_nonzero(puzzle) <= 24 and 4.2 <= ms.rate(puzzle).rating <= 6.5 for puzzle in puzzles)
    with pytest.raises(TimeoutError):
        ms.generate(3, count=1000, clues=17, time_limit=0.05)
    puzzle, solution = ms.generate(from_=ANSWER, minimal=True, symmetry="mirror", seed=1)
    assert np.array_equal(solution, ANSWER) and np.array_equal(puzzle == 0, puzzle[:, ::-1] == 0)
    assert ms.rate(puzzle).unique is True
    assert (ratings.rating >= 3.2).all() and all(ratings.hardest) and np.isnan(ms.rate(0 * puzzle).rating)
    with pytest.warns(RuntimeWarning, match="not proved minimal"):
        ms.generate(7, minimal=True, time_limit=0.5)


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.npy", "a.xlsx", "a.txt"])
def test_what_is_written_reads_back(tmp_path, name):
    for grids in (PUZZLE, np.array([PUZZLE, ANSWER])):
        ms.write(tmp_path / name, grids)
        assert np.array_equal(ms.read(str(tmp_path / name)), grids)


def test_a_missing_file_and_a_variant_are_errors(tmp_path):
    with pytest.raises(FileNotFoundError):
        ms.read(tmp_path / "x.json")
    ms.write(tmp_path / "x.json", PUZZLE, rules="x")
    with pytest.raises(ValueError, match="Sudoku X"):
        ms.read(tmp_path / "x.json")
    assert np.array_equal(ms.read(tmp_path / "x.json", rules="x"), PUZZLE)


def test_a_limit_gives_up(endless):
    assert ms.solve(endless, time_limit=0.2).status == "gave-up"
    with pytest.raises(TimeoutError):
        ms.count(endless, time_limit=0.2)


def interrupt_after(seconds):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it as ignored
    threading.Timer(seconds, os.kill, (os.getpid(), signal.SIGINT)).start()


def test_ctrl_c_ends_a_blocked_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "pipe").open("r+b", buffering=0):
        interrupt_after(0.3)
        with pytest.raises(KeyboardInterrupt):
            ms.read(tmp_path / "pipe")
        assert ms.solve(PUZZLE).status == "solved"


def test_ctrl_c_leaves_no_workbook(tmp_path):
    giant = ms.generate(30, blanks=0.05, seed=1)[0]
    interrupt_after(0.05)
    with pytest.raises(KeyboardInterrupt):
        ms.write(tmp_path / "a.xlsx", giant)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("call", [ms.solve, ms.count, ms.rate, lambda _: ms.generate(7, minimal=True)])
def test_ctrl_c_from_another_thread_stops_a_call(endless, call):
    interrupt_after(0.3)
    with pytest.raises(KeyboardInterrupt):
        call(endless)
    assert ms.solve(PUZZLE).status == "solved"


def test_a_short_call_does_not_wait_for_a_long_one(endless):
    long = threading.Thread(target=ms.solve, args=(endless,), kwargs={"time_limit": 3, "threads": 1})
    long.start()
    time.sleep(0.2)
    assert ms.solve(PUZZLE, threads=1).status == "solved" and long.is_alive()
    long.join()


def test_no_signal_handler_is_installed(tmp_path):
    def caught():
        mask = int(Path("/proc/self/status").read_text().split("SigCgt:")[1].split()[0], 16)
        return {number for number in signal.valid_signals() if mask >> (number - 1) & 1}

    before = caught()
    assert signal.SIGBUS not in before
    ms.write(tmp_path / "giant.csv", ms.generate(30, blanks=0.05, seed=1)[0])
    assert ms.solve(ms.read(tmp_path / "giant.csv")).status == "solved" and caught() == before


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_can_solve_after_their_parent_has(method):
    giant = ms.generate(20, blanks=0.1, seed=1)[0]
    expected = ms.solve(giant).status
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert [result.status for result in pool.map_async(ms.solve, [giant] * 4).get(120)] == [expected] * 4


def test_no_call_starts_threads_that_a_forked_worker_would_wait_for():
    script = """
import os, numpy as np, monster_sudoku as ms
before = len(os.listdir("/proc/self/task"))
ms.solve(np.zeros((1, 600, 600)), threads=1)
assert len(os.listdir("/proc/self/task")) == before + 1
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_proof_is_written_or_two_solutions_are_given(tmp_path):
    proof = ms.prove(PUZZLE, tmp_path)
    assert (proof.status, proof.other) == ("unique", None) and np.array_equal(proof.answer, ANSWER)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["answer.csv", "formula.cnf", "proof.drat"]
    assert ms.prove(PUZZLE, tmp_path, rules="x").status == "no-solution"
    proof = ms.prove(PUZZLE, tmp_path, rules="latin")
    assert proof.status == "not-unique" and not np.array_equal(proof.answer, proof.other)
    assert ms.prove(PUZZLE, tmp_path, time_limit=0).status == "gave-up"


def test_puzzles_that_are_the_same_up_to_symmetry_have_one_form():
    forms = ms.canonical([PUZZLE, (10 - PUZZLE.T[::-1]) % 10, starting_with(1)])
    assert np.array_equal(forms[0], forms[1]) and not np.array_equal(forms[0], forms[2])
    assert np.array_equal(ms.canonical(forms[0]), forms[0])
    with pytest.raises(ValueError, match="only a classic 9×9"):
        ms.canonical(np.zeros((4, 4)))


def test_a_small_result_draws_itself():
    drawing = pickle.loads(pickle.dumps(ms.solve(PUZZLE)))._repr_html_()
    assert (drawing.count("<td"), drawing.count("bold"), drawing.count("2.5px")) == (81, 23, 108)
    assert ms.solve(np.array([PUZZLE]))._repr_html_() is None
