mod checker;

use std::collections::BTreeMap;

use checker::{Candidate, clauses, is_faithful, refutes};

use super::*;
use crate::engine::rng::Rng;
use crate::model::{House, Rules, Shape};
use crate::solve::{Status, Uniqueness};
use crate::testing::nine;
use crate::testing::ruled::{small_rules, solutions_under};

const HARD: &str = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..";

fn proved(problem: &Problem<'_>) -> (Claim, String, String) {
    let (mut formula, mut proof) = (Vec::new(), Vec::new());
    let claim = problem.prove(&Options::default(), &mut formula, &mut proof).unwrap();
    (claim, String::from_utf8(formula).unwrap(), String::from_utf8(proof).unwrap())
}

fn houses(problem: &Problem<'_>) -> Vec<Vec<usize>> {
    let (shape, mut houses) = (problem.shape(), BTreeMap::<House, Vec<usize>>::new());
    for cell in 0..shape.area() {
        problem.rules().houses_of(shape, shape.cell_at(cell)).for_each(|at| houses.entry(at).or_default().push(cell));
    }
    houses.into_values().collect()
}

/// Proves a puzzle, checks the proof, and returns the claim with the proof's number of lines.
fn checked(puzzle: &Grid, rules: &Rules, excluded: &[Candidate]) -> (Claim, usize) {
    let mut problem = Problem::from(puzzle).with_rules(rules.clone()).unwrap();
    excluded.iter().for_each(|&(cell, symbol)| problem.exclude(puzzle.shape().cell_at(cell), symbol).unwrap());
    let (claim, formula, proof) = proved(&problem);
    let outcome = problem.solve(&Options { unique: true, ..Options::default() }).unwrap();
    let holds = |answer| {
        is_faithful(&formula, (puzzle, &houses(&problem), excluded), answer) && refutes(clauses(&formula), &proof)
    };
    let is_right = match (&claim, outcome.status, outcome.uniqueness) {
        (Claim::Unique(answer), _, Uniqueness::Unique) => *answer == outcome.grid && holds(Some(answer)),
        (Claim::NoSolution, Status::NoSolution | Status::Invalid(_), _) => holds(None),
        (Claim::NotUnique(one, other), _, Uniqueness::DiffersAt(_)) => {
            one != other && problem.verify(one).and(problem.verify(other)).is_ok() && proof.is_empty()
        }
        _ => false,
    };
    assert!(is_right, "{claim} under {rules}, without {excluded:?}:\n{puzzle}");
    (claim, proof.lines().count())
}

#[test]
fn proofs_hold_and_agree_with_the_solver_under_every_rule() {
    let (mut rng, mut seen) = (Rng::new(1), BTreeMap::<(String, bool), usize>::new());
    let classic = [(2, 3), (3, 3)].map(|(rows, cols)| (Shape::new(rows, cols).unwrap(), Rules::Classic));
    for (shape, rules) in small_rules().into_iter().chain(classic) {
        let full = solutions_under(&rules, &Grid::empty(shape), 1).remove(0);
        for _ in 0..3 {
            // Dug until no given can go, since only such puzzles need lemmas.
            let mut puzzle = full.clone();
            for cell in rng.permutation(0..shape.area()) {
                puzzle.cells_mut()[cell] = 0;
                let problem = Problem::from(&puzzle).with_rules(rules.clone()).unwrap();
                let is_unique = problem.solutions(&Options::default()).unwrap().take(2).count() == 1;
                puzzle.cells_mut()[cell] = if is_unique { 0 } else { full.cells()[cell] };
            }
            for change in 0..8 {
                let mut any = || (rng.below(shape.area()), 1 + rng.below(shape.side()) as u16);
                let (mut puzzle, (cell, symbol)) = (puzzle.clone(), any());
                let excluded = Vec::from_iter(std::iter::repeat_with(any).take(4 * (change % 2)));
                match change / 2 {
                    0 => (),
                    1 => *puzzle.cells_mut().iter_mut().rfind(|given| **given != 0).unwrap() = 0,
                    _ => puzzle.cells_mut()[cell] = symbol,
                }
                let (claim, lines) = checked(&puzzle, &rules, &excluded);
                *seen.entry((claim.to_string(), lines > 1)).or_default() += 1;
            }
        }
    }
    assert!(seen.len() == 5 && seen.values().all(|&count| count >= 5), "{seen:?}");
}

#[test]
fn a_search_is_proved_and_its_proof_fits_no_puzzle_with_a_second_solution() {
    let puzzle = nine(HARD);
    let (Claim::Unique(answer), 100..) = checked(&puzzle, &Rules::Classic, &[]) else { panic!("no search") };
    let (_, formula, proof) = proved(&Problem::from(&puzzle));
    assert!(!refutes(clauses(&formula), "0\n"));

    // With a given less, some lists are longer. The formula is no longer faithful, nor refuted once it is.
    let looser = nine(&HARD.replacen('8', ".", 1));
    assert!(matches!(checked(&looser, &Rules::Classic, &[]).0, Claim::NotUnique(..)));
    assert!(!is_faithful(&formula, (&looser, &houses(&Problem::from(&looser)), &[]), Some(&answer)));
    let (budget, problem) = (Budget::unlimited(), Problem::from(&looser));
    let formula = Formula::whole(&Givens::new(&problem, &budget).unwrap(), &budget).unwrap();
    let (deductions, mut text) = (Deductions::new(formula, &budget).unwrap(), Vec::new());
    let core = Core::new(&deductions, Some(&answer), &budget).unwrap();
    core.write_formula(1, &mut text, &budget).unwrap();
    let text = String::from_utf8(text).unwrap();
    assert!(is_faithful(&text, (&looser, &houses(&problem), &[]), Some(&answer)) && !refutes(clauses(&text), &proof));
}

#[test]
fn a_clash_in_an_empty_latin_square_takes_a_large_hall_set() {
    let mut puzzle = Grid::empty(Shape::without_boxes(8).unwrap());
    puzzle.cells_mut()[..2].fill(1);
    assert!(matches!(checked(&puzzle, &Rules::Latin, &[]), (Claim::NoSolution, 60..)));
}

#[test]
fn a_local_contradiction_in_a_giant_is_small_and_the_whole_giant_is_refused() {
    let mut puzzle = Grid::empty(Shape::new(18, 18).unwrap());
    assert!(matches!(
        Problem::from(&puzzle).prove(&Options::default(), io::sink(), io::sink()),
        Err(ProveError::TooLarge(..))
    ));
    // The first row has three blanks, and their box holds one of its three symbols.
    (3..324).for_each(|col| puzzle.cells_mut()[col] = col as u16 + 1);
    puzzle.cells_mut()[324 + 5] = 1;
    let (problem, (claim, formula, proof)) = (Problem::from(&puzzle), proved(&Problem::from(&puzzle)));
    assert!(claim == Claim::NoSolution && formula.len() < 500 && refutes(clauses(&formula), &proof));
    assert!(is_faithful(&formula, (&puzzle, &houses(&problem), &[]), None));
}

#[test]
fn the_solver_gets_all_the_memory_that_the_formula_leaves() {
    // The formula takes 1.5 MB.
    let options = Options { memory_limit: Some(2_500_000), ..Options::default() };
    let claim = Problem::from(Grid::empty(Shape::new(5, 5).unwrap())).prove(&options, io::sink(), io::sink());
    assert!(matches!(claim, Ok(Claim::NotUnique(..))), "{claim:?}");
}
