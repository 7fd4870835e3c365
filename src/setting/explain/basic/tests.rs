use std::collections::BTreeSet;
use std::sync::Arc;

use super::*;
use crate::engine::control::{Limit, Monitor};
use crate::engine::cover::{Cover, Deducer, Strength};
use crate::engine::rng::Rng;
use crate::model::{House, Shape};
use crate::setting::explain::{Explainer, Intersection, Verdict, step};
use crate::setting::generate::{Difficulty, Generator};
use crate::testing::{nine, small_puzzles};

fn explainer_of(puzzle: &Grid) -> BasicSteps {
    Problem::from(puzzle).basic_steps(&Options::default()).unwrap()
}

fn all_candidates(explainer: &BasicSteps) -> BTreeSet<Candidate> {
    let cells = 0..explainer.grid().shape().area() as u32;
    cells.flat_map(|key| explainer.position.candidates(key)).map(Candidate::of).collect()
}

/// Every step of one technique, found without the agenda's memory of where it has looked.
fn all_steps(position: &Position, technique: Technique) -> Vec<Step> {
    let houses = agenda::kinds(technique)
        .iter()
        .filter(|&&kind| position.has_kind(kind))
        .flat_map(|&kind| (0..position.shape().side()).map(move |at| (kind, at)));
    let keys = houses.flat_map(|(kind, house)| agenda::keys_in(technique, kind, house, position));
    keys.flat_map(|key| position.steps_at(technique, key)).collect()
}

/// Puzzles with one solution that between them need every technique.
fn hard_puzzles() -> Vec<Grid> {
    let shapes = [(3, 3), (2, 4), (4, 3), (4, 4)].map(|(rows, cols)| Shape::new(rows, cols).unwrap());
    let generators = shapes.map(|shape| Generator::unique(shape, Difficulty::Search).unwrap());
    let mut series = (0..200).flat_map(|index| generators.iter().map(move |it| it.generate(1, index).puzzle));
    let mut puzzles: Vec<_> = series.by_ref().take(12).collect();
    for &technique in Technique::BASIC {
        let needs_it = |puzzle: &Grid| explainer_of(puzzle).any(|step| step.technique == technique);
        if !puzzles.iter().any(needs_it) {
            puzzles.extend(series.find(needs_it));
        }
    }
    puzzles
}

#[test]
fn no_step_contradicts_any_solution() {
    for (puzzle, solutions) in small_puzzles(21, 210) {
        let mut explainer = explainer_of(&puzzle);
        for step in explainer.by_ref() {
            for solution in &solutions {
                let is_true = |at: &Candidate| solution.cells()[puzzle.shape().index_of(at.cell)] == at.symbol;
                assert!(step.placed.iter().all(is_true) && !step.removed.iter().any(is_true), "{step:?}");
            }
        }
        match explainer.ending().unwrap() {
            Ending::Solved => assert_eq!(solutions, [explainer.grid().clone()]),
            Ending::NoCandidate(_) | Ending::NoPlace(..) => assert!(solutions.is_empty()),
            ending => assert!(ending == Ending::NeedsSearch && explainer.grid().blanks() > 0),
        }
    }
}

#[test]
fn excluded_candidates_start_out_removed() {
    let (mut rng, mut endings) = (Rng::new(23), [0; 3]);
    for (puzzle, mut solutions) in small_puzzles(23, 140) {
        let (mut problem, shape) = (Problem::from(&puzzle), puzzle.shape());
        let mut excluded = BTreeSet::new();
        for _ in 0..3 {
            let (cell, symbol) = (shape.cell_at(rng.below(shape.area())), rng.below(shape.side()) as u16 + 1);
            problem.exclude(cell, symbol).unwrap();
            excluded.insert(Candidate { cell, symbol });
        }
        solutions.retain(|solution| problem.verify(solution).is_ok());
        let mut explainer = problem.basic_steps(&Options::default()).unwrap();
        assert_eq!(all_candidates(&explainer), &all_candidates(&explainer_of(&puzzle)) - &excluded);
        for placed in explainer.by_ref().filter_map(|step| step.placed) {
            assert!(solutions.iter().all(|solution| solution[placed.cell] == placed.symbol));
        }
        match explainer.ending().unwrap() {
            Ending::Solved => endings[0] += usize::from(solutions == [explainer.grid().clone()]),
            Ending::NeedsSearch => endings[1] += 1,
            _ => endings[2] += usize::from(solutions.is_empty()),
        }
    }
    assert!(endings.iter().sum::<usize>() == 140 && endings.iter().all(|&count| count > 5), "{endings:?}");
}

#[test]
fn an_excluded_given_leaves_no_solution_even_in_a_full_grid() {
    let (mut problem, cell) = (Problem::from("1234341221434321".parse::<Grid>().unwrap()), Cell { row: 1, col: 0 });
    problem.exclude(cell, 3).unwrap();
    assert_eq!(problem.basic_steps(&Options::default()).unwrap().ending(), Some(Ending::NoCandidate(cell)));
}

#[test]
fn limits_end_the_steps() {
    let puzzle = Generator::unique(Shape::new(3, 3).unwrap(), Difficulty::Singles).unwrap().generate(1, 0).puzzle;
    let tight = Options { memory_limit: Some(100), ..Options::default() };
    assert_eq!(Explainer::new(&puzzle, &tight).err(), Some(ExplainError::GaveUp(Limit::Memory)));

    let monitor = Monitor::default();
    let watched = Options { monitor: Some(monitor.clone()), ..Options::default() };
    let mut explainer = Explainer::new(&puzzle, &watched).unwrap();
    assert_eq!(explainer.by_ref().take(3).count(), 3);
    monitor.stop();
    assert_eq!((explainer.next(), explainer.ending()), (None, Some(Ending::GaveUp(Limit::Stopped))));
    assert_eq!(explainer.grid().blanks(), puzzle.blanks() - 3);
    assert_eq!(Explainer::new(&puzzle, &watched).err(), Some(ExplainError::GaveUp(Limit::Stopped)));
}

#[test]
fn steps_are_the_easiest_and_replay_to_the_solvers_grid() {
    let mut used = BTreeSet::new();
    for puzzle in hard_puzzles() {
        let (shape, solution) = (puzzle.shape(), crate::solve(&puzzle, &Options::default()).unwrap().grid);
        let (mut explainer, mut replay) = (explainer_of(&puzzle), puzzle.clone());
        loop {
            let easiest = Technique::BASIC.iter().find(|&&it| !all_steps(&explainer.position, it).is_empty());
            let step = explainer.next();
            assert_eq!(step.as_ref().map(|step| &step.technique), easiest);
            let Some(step) = step else { break };
            assert!(step.removed.iter().all(|at| solution.cells()[shape.index_of(at.cell)] != at.symbol));
            step.placed.iter().for_each(|at| replay.cells_mut()[shape.index_of(at.cell)] = at.symbol);
            used.insert(step.technique);
        }
        assert_eq!(&replay, explainer.grid());
        assert_eq!(solution.check_answer_to(&replay), Ok(()));
        assert_eq!(replay == solution, explainer.ending() == Some(Ending::Solved));
    }
    assert_eq!(Vec::from_iter(used), Technique::BASIC);
}

/// Up to 9×9 a subset of five or more mirrors one of four or fewer, so matching finds nothing further.
#[test]
fn steps_end_where_the_solvers_deductions_do() {
    let budget = Budget::unlimited();
    let generator = Generator::unique(Shape::new(3, 3).unwrap(), Difficulty::Search).unwrap();
    for puzzle in (0..25).map(|index| generator.generate(2, index).puzzle) {
        let cover = Cover::of(&puzzle);
        let mut deducer = Deducer::new(Arc::clone(&cover), Strength::Subsets, &budget).unwrap();
        deducer.settle(&budget).unwrap();
        let mut explainer = explainer_of(&puzzle);
        let mut left: BTreeSet<_> = explainer.by_ref().filter_map(|step| step.placed).collect();
        left.extend(all_candidates(&explainer));
        let alive = (0..cover.options().len() as u32).filter(|&option| deducer.live.is_alive(option));
        let alive = alive.map(|option| cover.placement(option));
        let alive = alive.map(|option| Candidate { cell: option.cell(), symbol: option.value() });
        assert_eq!(left, alive.collect());
    }
}

#[test]
fn probes_find_exactly_the_intersections_that_steps_do() {
    let mut found = 0;
    for (puzzle, _) in small_puzzles(22, 35).into_iter().filter(|(_, solutions)| !solutions.is_empty()) {
        let (explainer, side) = (explainer_of(&puzzle), puzzle.shape().side());
        let (prober, mut probed) = (Explainer::new(&puzzle, &Options::default()).unwrap(), Vec::new());
        for line in (0..side).flat_map(|index| [House::Row(index), House::Col(index)]) {
            for (symbol, index) in (1..=side as u16).flat_map(|symbol| (0..side).map(move |index| (symbol, index))) {
                if let Ok(Intersection { verdict: Verdict::Removes(step), .. }) =
                    prober.probe(symbol, line, House::Box(index))
                {
                    probed.push(step);
                }
            }
        }
        let mut steps =
            [Technique::Pointing, Technique::Claiming].map(|it| all_steps(&explainer.position, it)).concat();
        for list in [&mut probed, &mut steps] {
            list.retain(|step| step.cells.len() > 1);
            list.sort_by_key(|step| (step.houses.clone(), step.symbols.clone()));
        }
        assert_eq!(probed, steps);
        found += steps.len();
    }
    assert!(found > 50);
}

/// A line of the library is `:code:symbols:grid:deleted:eliminations:placements:`, and `436` is 4 in r3c6.
#[test]
#[ignore = "reads ../shared"]
fn hodoku_regression_cases_give_the_expected_steps() {
    use Technique::*;
    let candidates =
        |list: &str| {
            let digits = list.split_whitespace().map(|item| item.bytes().map(|digit| digit - b'1').collect::<Vec<_>>());
            step::sorted_set(digits.map(|at| Candidate {
                cell: Cell { row: at[1].into(), col: at[2].into() },
                symbol: u16::from(at[0]) + 1,
            }))
        };
    let library = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data/nine/techniques.txt")).unwrap();
    let mut cases = 0;
    for line in String::from_utf8_lossy(&library).lines() {
        let ["", code, symbols, grid, deleted, removed, placed, ..] = line.split(':').collect::<Vec<_>>()[..] else {
            continue;
        };
        let technique = match code {
            "0000" | "0003" => NakedSingle,
            "0001" | "0002" => HiddenSingle,
            "0100" => Pointing,
            "0101" => Claiming,
            "0200" => NakedPair,
            "0201" => NakedTriple,
            "0202" => NakedQuad,
            "0210" => HiddenPair,
            "0211" => HiddenTriple,
            "0212" => HiddenQuad,
            _ => continue,
        };
        let mut position = Position::new(&nine(&grid.replace('+', "")).into(), &Budget::unlimited()).unwrap();
        candidates(deleted).into_iter().for_each(|candidate| position.remove(candidate.placement()));
        let symbols: Vec<_> = symbols.bytes().map(|digit| u16::from(digit - b'0')).collect();
        let steps = all_steps(&position, technique).into_iter().filter(|step| step.symbols == symbols);
        let effects: Vec<_> = steps.map(|step| (Vec::from_iter(step.placed), step.removed)).collect();
        assert!(effects.contains(&(candidates(placed), candidates(removed))), "{line} gave {effects:?}");
        cases += 1;
    }
    assert_eq!(cases, 316);
}

#[test]
fn the_suspects_are_exactly_the_givens_whose_removal_gives_a_solution() {
    use crate::testing::ruled::{ruled_puzzles, solutions_under};
    let classic = crate::testing::small_puzzles(8, 120).into_iter().filter(|(puzzle, _)| puzzle.shape().side() <= 9);
    let mut listed = 0;
    for (problem, solutions) in classic.map(|(puzzle, solutions)| (puzzle.into(), solutions)).chain(ruled_puzzles(8, 8))
    {
        let suspects = problem.suspects(&Options::default()).unwrap();
        assert_eq!(suspects.is_some(), solutions.is_empty());
        let Some(mut suspects) = suspects else { continue };
        let (givens, shape) = (problem.givens(), problem.shape());
        let is_solvable_with = |at: usize, symbol| {
            let mut changed = givens.clone();
            changed.cells_mut()[at] = symbol;
            !solutions_under(problem.rules(), &changed, 1).is_empty()
        };
        let mut found: Vec<_> = suspects.by_ref().map(|suspect| (shape.index_of(suspect.cell), suspect.fits)).collect();
        found.sort_unstable();
        assert!(found.iter().all(|&(at, fits)| fits != 0 && is_solvable_with(at, fits)));
        let expected = (0..shape.area()).filter(|&at| givens.cells()[at] != 0 && is_solvable_with(at, 0));
        assert_eq!((Vec::from_iter(found.iter().map(|found| found.0)), suspects.unsettled()), (expected.collect(), 0));
        listed += found.len();
    }
    assert!(listed > 50, "{listed}");
}
