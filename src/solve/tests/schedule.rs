//! Which method each kind of grid gets.

use super::*;
use crate::testing::ruled::{has_a_clash, share_a_house};
use crate::testing::swap_lines;

/// The answer, which must be by `method`. One thread makes that repeatable.
fn solved(puzzle: &Grid, rules: &Rules, without: Vec<Method>, method: Method) -> Grid {
    let options = Options { without, time_limit: Some(Duration::from_secs(100)), ..Options::default() };
    let problem = Problem::from(puzzle).with_rules(rules.clone()).unwrap();
    let outcome = with_threads(1, || problem.solve(&options).unwrap());
    assert_eq!((outcome.status, outcome.method), (Status::Solved, Some(method)), "{} {rules}", puzzle.shape());
    assert!(puzzle.shape().side() > 64 || !has_a_clash(&outcome.grid, rules), "{rules}");
    assert!(method != Method::Singles || outcome.uniqueness == Uniqueness::Unique);
    outcome.grid
}

#[test]
fn each_kind_of_grid_gets_its_method() {
    let mut bands = planted(10, 10, 0.0, 1);
    bands.cells_mut()[..3000].fill(0);
    for (puzzle, method) in [
        (planted(10, 10, 0.1, 1), Method::Singles),
        (dug(5, Difficulty::Subsets), Method::Deductions),
        (planted(4, 4, 0.7, 1), Method::Backtracking),
        (dug(10, Difficulty::Search), Method::Probing),
        (planted(7, 7, 0.55, 1), Method::Reinforcement),
        (planted(19, 19, 0.235, 1), Method::Reinforcement),
        (planted(7, 7, 0.62, 1), Method::Annealing),
        (transposed(&bands), Method::Matching),
        (bands, Method::Matching),
        (planted(10, 10, 0.85, 1), Method::Colouring),
        (planted(13, 13, 0.55, 1), Method::Stacks),
    ] {
        solved(&puzzle, &Rules::Classic, vec![], method);
    }
}

fn transposed(grid: &Grid) -> Grid {
    let shape = Shape::new(grid.shape().box_cols(), grid.shape().box_rows()).unwrap();
    Grid::from_cells(shape, grid.view().t().iter().copied().collect()).unwrap()
}

#[test]
fn large_grids_are_filled_under_each_of_the_rules() {
    let (boxes, bare) = (|rows, cols| Shape::new(rows, cols).unwrap(), |side| Shape::without_boxes(side).unwrap());
    for (shape, rules, blanks, method) in [
        (boxes(12, 12), Rules::X, 0.03, Method::Singles),
        (bare(144), Rules::Latin, 0.03, Method::Singles),
        (boxes(6, 6), Rules::X, 0.6, Method::Reinforcement),
        (bare(36), Rules::Latin, 0.5, Method::Reinforcement),
        (boxes(10, 10), Rules::X, 0.8, Method::Colouring),
        (boxes(9, 11), Rules::X, 0.9, Method::Colouring),
        (boxes(11, 11), Rules::X, 0.62, Method::Stacks),
        (boxes(8, 8), Rules::Windoku, 0.92, Method::Colouring),
        (boxes(9, 9), Rules::X.and(Rules::Windoku), 0.99, Method::Colouring),
        (bare(131), Rules::Latin, 0.5, Method::Colouring),
        (bare(61), Rules::X.and(Rules::Latin), 0.7, Method::Colouring),
    ] {
        // The solver's own answer to an empty Latin square is a pattern.
        let full = solved(&Grid::empty(shape), &rules, vec![Method::Pattern], Method::Colouring);
        let without = match method {
            Method::Reinforcement => all_but(&[Method::Singles, Method::Deductions, method]),
            Method::Stacks => vec![Method::Colouring],
            _ => vec![Method::Pattern],
        };
        solved(&dig(&full, blanks, &mut Rng::new(1)), &rules, without, method);
    }
}

/// Each row of a box holds one group of symbols, and every small square is a different one.
fn roped(rows: usize, cols: usize, rng: &mut Rng) -> Grid {
    let mut square = |side| {
        let mut cells = Vec::from_iter(rng.permutation(1..side + 1).into_iter().map(|symbol| symbol as u16));
        cells.resize(side * side, 0);
        solve(&Grid::from_cells(Shape::without_boxes(side).unwrap(), cells).unwrap(), &Options::default()).unwrap().grid
    };
    let mut squares = |count, side| Vec::from_iter((0..count).map(|_| square(side)));
    let (groups, members, side) = (squares(cols, rows), squares(rows * rows, cols), rows * cols);
    let value = |at: usize| {
        let (band, row, stack, col) = (at / side / rows, at / side % rows, at % side / cols, at % cols);
        let group = usize::from(groups[band][(row, stack)]) - 1;
        (group * cols) as u16 + members[stack * rows + group][(band, col)]
    };
    Grid::from_cells(Shape::new(rows, cols).unwrap(), (0..side * side).map(value).collect()).unwrap()
}

#[test]
fn roped_grids_and_their_transposes_fall_into_small_squares() {
    let mut rng = Rng::new(2);
    for (rows, cols, blanks) in [(10, 10, 0.42), (7, 12, 0.45), (12, 7, 0.7)] {
        let puzzle = dig(&roped(rows, cols, &mut rng), blanks, &mut rng);
        for puzzle in [transposed(&puzzle), puzzle] {
            solved(&puzzle, &Rules::Classic, vec![], Method::Ropes);
        }
    }
}

/// Swaps two symbols in one cell and in all that then clash.
fn swap_symbols(grid: &mut Grid, rng: &mut Rng) {
    let (shape, start) = (grid.shape(), rng.below(grid.shape().area()));
    // Symbols from one column of a box of the pattern do not reach every cell of the two.
    let pair = [start, (start + shape.side() * 2) % shape.area()].map(|at| grid.cells()[at]);
    let mut others = Vec::from_iter((0..shape.area()).filter(|&at| at != start && pair.contains(&grid.cells()[at])));
    let mut pending = vec![start];
    while let Some(at) = pending.pop() {
        grid.cells_mut()[at] ^= pair[0] ^ pair[1];
        let is_peer = |other: &mut _| share_a_house(shape, &Rules::Classic, shape.cell_at(at), shape.cell_at(*other));
        pending.extend(others.extract_if(.., is_peer));
    }
}

#[test]
fn a_pattern_shows_through_the_swaps_that_hide_it() {
    let mut rng = Rng::new(3);
    for (lines, symbols) in [(0, 0), (1, 0), (25, 0), (0, 6), (10, 3), (120, 0)] {
        let mut full = solve(&empty(12, 12), &Options::default()).unwrap().grid;
        (0..symbols).for_each(|_| swap_symbols(&mut full, &mut rng));
        (0..lines).for_each(|_| swap_lines(&mut full, rng.below(2) == 0, &mut rng));
        solved(&dig(&full, 0.38, &mut rng), &Rules::Classic, vec![], Method::Pattern);
    }
}
