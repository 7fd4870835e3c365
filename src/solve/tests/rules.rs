//! Every kind of rules, against the naive enumerator.

use super::*;
use crate::model::Rules;
use crate::setting::explain::Ending;
use crate::setting::generate::Generator;
use crate::testing::ruled::{has_a_clash, ruled_puzzles, small_rules, solutions_under};

#[test]
fn verdicts_uniqueness_counts_and_lists_match() {
    let mut verdicts = [0; 3];
    for (threads, without) in [
        (1, vec![]),
        (2, vec![Method::Deductions, Method::Probing]),
        (6, Vec::from_iter(cfg!(feature = "sat").then_some(Method::Backtracking))),
    ] {
        let options = Options { unique: true, without, ..Options::default() };
        with_threads(threads, || {
            for (problem, expected) in ruled_puzzles(threads as u64, 20) {
                let outcome = problem.solve(&options).unwrap();
                assert_eq!(outcome.status, if expected.is_empty() { Status::NoSolution } else { Status::Solved });
                assert!(expected.is_empty() || expected.contains(&outcome.grid));
                assert_eq!(outcome.uniqueness == Uniqueness::Unique, expected.len() == 1);
                assert_eq!(matches!(outcome.uniqueness, Uniqueness::DiffersAt(_)), expected.len() > 1);
                assert_eq!(problem.count(None, &options), Ok(Count::Exactly(expected.len().into())));
                let bounded = if expected.len() >= 3 { "3+".to_owned() } else { expected.len().to_string() };
                assert_eq!(problem.count(Some(3), &options).unwrap().to_string(), bounded);
                let mut listed: Vec<Grid> = problem.solutions(&options).unwrap().map(Result::unwrap).collect();
                listed.sort_by(|a, b| a.cells().cmp(b.cells()));
                assert_eq!(listed, expected);
                verdicts[expected.len().min(2)] += 1;
            }
        });
    }
    assert!(verdicts.iter().all(|&count| count > 30), "{verdicts:?}");
}

#[test]
fn the_verifier_sees_exactly_the_clashes_of_the_rules() {
    let mut rng = Rng::new(4);
    for (shape, rules) in small_rules() {
        for _ in 0..300 {
            let mut grid = Grid::empty(shape);
            (0..2).for_each(|_| grid.cells_mut()[rng.below(shape.area())] = 1);
            let problem = Problem::from(&grid).with_rules(rules.clone()).unwrap();
            assert_eq!(problem.check().is_err(), has_a_clash(&grid, &rules), "{rules}\n{grid}");
        }
    }
    let classic: Grid = "1234341221434321".parse().unwrap();
    let diagonal = Problem::from(Grid::empty(classic.shape())).with_rules(Rules::X).unwrap();
    assert_eq!(diagonal.verify(&classic).unwrap_err().to_string(), "r2c2 and r3c3 both hold 4 in diagonal d1");
}

#[test]
fn explained_steps_lose_no_solution() {
    for (problem, solutions) in ruled_puzzles(9, 25) {
        let mut explainer = problem.basic_steps(&Options::default()).unwrap();
        for step in explainer.by_ref() {
            for solution in &solutions {
                assert!(step.placed.is_none_or(|placed| solution[placed.cell] == placed.symbol));
                assert!(step.removed.iter().all(|removed| solution[removed.cell] != removed.symbol));
            }
        }
        match explainer.ending().unwrap() {
            Ending::Solved => assert_eq!(solutions, [explainer.grid().clone()]),
            Ending::NoCandidate(_) | Ending::NoPlace(..) => assert_eq!(solutions, []),
            _ => (),
        }
    }
}

#[test]
fn empty_grids_have_their_known_counts() {
    let count = |side| crate::count(&Grid::empty(Shape::without_boxes(side).unwrap()), None, &Options::default());
    assert_eq!([2, 3, 4].map(|side| count(side).unwrap().to_string()), ["2", "12", "576"]);
    assert_eq!(solutions_under(&Rules::X, &Grid::empty(Shape::new(2, 2).unwrap()), 100).len(), 48);
}

#[test]
fn singles_and_reinforcement_work_on_diagonals_and_latin_squares() {
    let alone =
        |method| Method::ALL.iter().copied().filter(|&other| other > Method::Deductions && other != method).collect();
    for (rules, size, blanks, method) in [
        (Rules::X, 12, 0.03, Method::Singles),
        (Rules::Latin, 12, 0.03, Method::Singles),
        (Rules::X, 6, 0.6, Method::Reinforcement),
        (Rules::Latin, 6, 0.5, Method::Reinforcement),
    ] {
        let options =
            Options { without: alone(method), time_limit: Some(Duration::from_secs(100)), ..Options::default() };
        let generator = Generator::random_holes(Shape::new(size, size).unwrap(), blanks).unwrap();
        let puzzle = generator.with_rules(rules.clone(), &options).unwrap().generate(1, 0).puzzle;
        let outcome = Problem::from(puzzle).with_rules(rules.clone()).unwrap().solve(&options).unwrap();
        assert_eq!((outcome.status, outcome.method), (Status::Solved, Some(method)), "{rules}");
        assert!(rules == Rules::Latin || size > 6 || !has_a_clash(&outcome.grid, &rules));
    }
}
