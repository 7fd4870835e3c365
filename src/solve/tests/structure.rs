//! Large grids with some structure, and mostly blank ones under each of the rules.

use super::*;
use crate::model::{Problem, Rules};
use crate::testing::ruled::has_a_clash;

/// One thread makes the choice of method repeatable.
fn solved(puzzle: &Grid, rules: &Rules, method: Method) -> Grid {
    // The solver's own answer to an empty Latin square is a pattern.
    let mut without = if rules.has_boxes() { Vec::new() } else { vec![Method::Pattern] };
    without.extend((method == Method::Stacks).then_some(Method::Colouring));
    let options = Options { without, time_limit: Some(Duration::from_secs(100)), ..Options::default() };
    let problem = Problem::from(puzzle).with_rules(rules.clone()).unwrap();
    let outcome = with_threads(1, || problem.solve(&options).unwrap());
    assert_eq!((outcome.status, outcome.method), (Status::Solved, Some(method)), "{} {rules}", puzzle.shape());
    outcome.grid
}

#[test]
fn mostly_blank_grids_are_filled_under_each_of_the_rules() {
    let (boxes, bare) = (|rows, cols| Shape::new(rows, cols).unwrap(), |side| Shape::without_boxes(side).unwrap());
    let kinds = [
        (boxes(10, 10), Rules::X, 0.8, Method::Colouring),
        (boxes(9, 11), Rules::X, 0.9, Method::Colouring),
        (boxes(11, 11), Rules::X, 0.62, Method::Stacks),
        (boxes(8, 8), Rules::Windoku, 0.92, Method::Colouring),
        (boxes(9, 9), Rules::X.and(Rules::Windoku), 0.99, Method::Colouring),
        (bare(131), Rules::Latin, 0.5, Method::Colouring),
        (bare(61), Rules::X.and(Rules::Latin), 0.7, Method::Colouring),
    ];
    for (shape, rules, blanks, method) in kinds {
        let full = solved(&Grid::empty(shape), &rules, Method::Colouring);
        let answer = solved(&dig(&full, blanks, &mut Rng::new(1)), &rules, method);
        assert!(shape.side() > 64 || !has_a_clash(&answer, &rules), "{rules}");
    }
}

/// Each row of a box holds one group of symbols, and every small square is a different one.
fn roped(rows: usize, cols: usize, rng: &mut Rng) -> Grid {
    let mut squares = |count, side| {
        let square = |_| {
            let mut first_row = Grid::empty(Shape::without_boxes(side).unwrap());
            first_row
                .cells_mut()
                .iter_mut()
                .zip(rng.permutation(1..side + 1))
                .for_each(|(cell, value)| *cell = value as u16);
            solve(&first_row, &Options::default()).unwrap().grid
        };
        Vec::from_iter((0..count).map(square))
    };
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
        let turned = Grid::from_cells(Shape::new(cols, rows).unwrap(), puzzle.view().t().iter().copied().collect());
        for puzzle in [puzzle, turned.unwrap()] {
            solved(&puzzle, &Rules::Classic, Method::Ropes);
        }
    }
}

/// Swaps two lines of a band or a stack along one of their cycles.
fn swap_lines(grid: &mut Grid, rng: &mut Rng) {
    let (size, side) = (grid.shape().box_rows(), grid.shape().side());
    let (across, along) = [(side, 1), (1, side)][rng.below(2)];
    let (first, cells) = (rng.below(side), grid.cells_mut());
    let (a, b) = (first * across, (first / size * size + rng.below(size)) * across);
    let mut next = Some(rng.below(side) * along);
    while let Some(step) = next {
        cells.swap(a + step, b + step);
        next = (0..side).map(|at| at * along).find(|&other| other != step && cells[a + other] == cells[a + step]);
    }
}

/// Swaps two symbols in one cell and in all that then clash.
fn swap_symbols(grid: &mut Grid, rng: &mut Rng) {
    let (shape, start) = (grid.shape(), rng.below(grid.shape().area()));
    // Symbols from one column of a box of the pattern do not reach every cell of the two.
    let pair = [start, (start + shape.side() * 2) % shape.area()].map(|at| grid.cells()[at]);
    let mut others: Vec<usize> =
        (0..shape.area()).filter(|&at| at != start && pair.contains(&grid.cells()[at])).collect();
    let mut pending = vec![start];
    while let Some(at) = pending.pop() {
        grid.cells_mut()[at] ^= pair[0] ^ pair[1];
        pending.extend(others.extract_if(.., |&mut other| crate::testing::share_a_house(shape, at, other)));
    }
}

#[test]
fn a_pattern_shows_through_the_swaps_that_hide_it() {
    let (shape, mut rng) = (Shape::new(12, 12).unwrap(), Rng::new(3));
    for (lines, symbols) in [(1, 0), (25, 0), (0, 6), (10, 3), (120, 0)] {
        let mut full = solve(&Grid::empty(shape), &Options::default()).unwrap().grid;
        (0..symbols).for_each(|_| swap_symbols(&mut full, &mut rng));
        (0..lines).for_each(|_| swap_lines(&mut full, &mut rng));
        solved(&dig(&full, 0.38, &mut rng), &Rules::Classic, Method::Pattern);
    }
}
