//! A checker that shares nothing with the prover: an audit of the formula, and reverse unit propagation.

use std::collections::{BTreeSet, HashMap};

use crate::model::Grid;

/// A cell's index and a symbol.
pub(super) type Candidate = (usize, u16);

fn numbers(line: &str) -> Vec<i32> {
    line.split_whitespace().filter_map(|word| word.parse().ok()).collect()
}

fn clause(line: &str) -> Vec<i32> {
    let mut literals = numbers(line);
    assert_eq!(literals.pop(), Some(0), "{line}");
    literals.sort_unstable();
    literals
}

pub(super) fn clauses(formula: &str) -> Vec<Vec<i32>> {
    formula.lines().filter(|line| !line.starts_with(['c', 'p'])).map(clause).collect()
}

/// Whether every solution of the puzzle but `answer` would satisfy the formula. `houses` are lists of cells.
pub(super) fn is_faithful(
    formula: &str,
    (puzzle, houses, excluded): (&Grid, &[Vec<usize>], &[Candidate]),
    answer: Option<&Grid>,
) -> bool {
    let (cells, side) = (puzzle.cells(), puzzle.shape().side());
    let comments = formula.lines().filter(|line| line.starts_with("c var ")).map(numbers);
    let meaning: HashMap<i32, Candidate> =
        comments.map(|at| (at[0], ((at[1] - 1) as usize * side + (at[2] - 1) as usize, at[3] as u16))).collect();
    let houses_of = |cell: usize| houses.iter().filter(move |house| house.contains(&cell));
    let is_open = |&(cell, symbol): &Candidate| {
        let is_taken = houses_of(cell).flatten().any(|&peer| cells[peer] == symbol);
        cells[cell] == 0 && !is_taken && !excluded.contains(&(cell, symbol))
    };
    let of_cell = |cell| BTreeSet::from_iter((1..=side as u16).map(|symbol| (cell, symbol)).filter(is_open));
    let of_house = |house: &[usize], symbol| BTreeSet::from_iter(house.iter().map(|&at| (at, symbol)).filter(is_open));
    let lists_of = |(cell, symbol)| houses_of(cell).map(move |house| of_house(house, symbol)).chain([of_cell(cell)]);
    let blanks = (0..cells.len()).filter(|&cell| cells[cell] == 0);
    let has_an_empty_list = || {
        let mut wants = houses.iter().flat_map(|house| (1..=side as u16).map(move |symbol| (house, symbol)));
        wants.any(|(house, symbol)| house.iter().all(|&at| cells[at] != symbol) && of_house(house, symbol).is_empty())
            || blanks.clone().any(|cell| of_cell(cell).is_empty())
            || excluded.iter().any(|&(cell, symbol)| cells[cell] == symbol)
    };
    let mut clauses = clauses(formula);
    let named = |clause: &[i32]| BTreeSet::from_iter(clause.iter().map(|literal| meaning[&literal.abs()]));
    let has_header = formula.contains(&format!("p cnf {} {}\n", meaning.len(), clauses.len()));
    let negates_the_answer = answer.is_none_or(|answer| {
        let held = BTreeSet::from_iter(blanks.clone().map(|cell| (cell, answer.cells()[cell])));
        clauses.pop().is_some_and(|last| last.iter().all(|&literal| literal < 0) && named(&last) == held)
    });
    let is_allowed = |clause: &Vec<i32>| match (named(clause), &clause[..]) {
        (_, []) => has_an_empty_list(),
        (set, [1..=i32::MAX, ..]) => lists_of(meaning[&clause[0]]).any(|list| list == set),
        (set, [a, _]) => set.len() == 2 && lists_of(meaning[&-a]).any(|list| list.is_superset(&set)),
        _ => false,
    };
    has_header && negates_the_answer && meaning.values().all(is_open) && clauses.iter().all(is_allowed)
}

/// Whether each lemma follows by unit propagation, up to the empty clause.
pub(super) fn refutes(mut clauses: Vec<Vec<i32>>, proof: &str) -> bool {
    let variables =
        clauses.iter().flatten().map(|literal| literal.abs()).chain(numbers(proof).iter().map(|of| of.abs())).max();
    let slot = |literal: i32| 2 * literal.unsigned_abs() as usize + usize::from(literal < 0);
    // As in drat-trim, a unit stays known when the clause that gave it is deleted.
    let mut known = vec![false; slot(-variables.unwrap_or(0)) + 1];
    let conflicts = |clauses: &[Vec<i32>], is_true: &mut [bool]| loop {
        let mut is_settled = true;
        for clause in clauses {
            let mut possible = clause.iter().filter(|&&literal| !is_true[slot(-literal)]);
            match (possible.next(), possible.next()) {
                (None, _) => return true,
                (Some(&unit), None) if !is_true[slot(unit)] => (is_true[slot(unit)], is_settled) = (true, false),
                _ => (),
            }
        }
        if is_settled {
            return false;
        }
    };
    for line in proof.lines() {
        let lemma = clause(line);
        if conflicts(&clauses, &mut known) {
            return true;
        } else if line.starts_with('d') {
            let Some(at) = clauses.iter().position(|clause| *clause == lemma) else { return false };
            clauses.swap_remove(at);
            continue;
        }
        let mut assumed = known.clone();
        lemma.iter().for_each(|&literal| assumed[slot(-literal)] = true);
        if !lemma.iter().any(|&literal| known[slot(literal)]) && !conflicts(&clauses, &mut assumed) {
            return false;
        }
        clauses.push(lemma);
    }
    false
}
