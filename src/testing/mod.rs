//! Grids with known answers, and a naive solver that the real methods are tested against.

pub(crate) mod model;
pub(crate) mod ruled;

use crate::engine::control::{Budget, Share};
use crate::engine::rng::Rng;
use crate::methods::{Fills, Round, Search, Setup, Step, Tally, Turn};
use crate::model::{Grid, Rules, Shape};

/// Shapes small enough for [`naive_solutions`].
pub(crate) const SMALL_SHAPES: [(usize, usize); 7] = [(2, 2), (2, 3), (3, 2), (2, 4), (3, 3), (5, 2), (3, 4)];

pub(crate) fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// A fresh start on all the work, or one from what a search saved.
pub(crate) fn setup<'a>(budget: &'a Budget, saved: Option<&'a [u8]>) -> Setup<'a> {
    Setup { seed: 1, budget, saved: saved.into_iter().collect(), share: Share::ALL, without: &[] }
}

/// Gives a search up to so many turns of so much work. Returns how the last one ended, and the solutions.
pub(crate) fn take_turns(search: &mut dyn Search, turns: usize, work: u64) -> (Step, Vec<Fills>) {
    let (budget, tally, mut found) = (Budget::unlimited(), Tally::new(u64::MAX, u64::MAX), Vec::new());
    let steps = (0..turns).map(|_| {
        let round = Round::new(work, &budget);
        let mut turn = Turn::new(&round, &tally, rayon::current_num_threads().min(search.width().max(1)));
        let step = search.advance(&mut turn).unwrap();
        found.extend(turn.finish().1);
        step
    });
    ({ steps }.find(|&step| step != Step::Paused).unwrap_or(Step::Paused), found)
}

/// The solutions in the form that searches report them.
pub(crate) fn fills_of(puzzle: &Grid, solutions: &[Grid]) -> Vec<Fills> {
    solutions.iter().map(|solution| puzzle.fills(solution)).collect()
}

/// The grid that a search's solution stands for.
pub(crate) fn filled(puzzle: &Grid, fills: &Fills) -> Grid {
    puzzle.filled_with(fills).unwrap()
}

/// A 9×9 grid from 81 characters.
pub(crate) fn nine(text: &str) -> Grid {
    text.parse().unwrap()
}

/// A full, valid grid: a pattern, stirred by swapping pairs of lines along one of their cycles.
pub(crate) fn full_grid(shape: Shape, rng: &mut Rng) -> Grid {
    let (height, width, side) = (shape.box_rows(), shape.box_cols(), shape.side());
    let names = rng.permutation(1..side + 1);
    let pattern = |at: usize| names[(at / side % height * width + at / side / height + at % side) % side] as u16;
    let mut grid = Grid::from_cells(shape, (0..shape.area()).map(pattern).collect()).unwrap();
    (0..20 * side).for_each(|round| swap_lines(&mut grid, round % 2 == 0, rng));
    grid
}

/// Swaps two rows of a band, or two columns of a stack, along one of their cycles.
pub(crate) fn swap_lines(grid: &mut Grid, are_rows: bool, rng: &mut Rng) {
    let (shape, side, cells) = (grid.shape(), grid.shape().side(), grid.cells_mut());
    let (group, across, along) = if are_rows { (shape.box_rows(), side, 1) } else { (shape.box_cols(), 1, side) };
    let (first, mut place_of) = (rng.below(side), vec![0; side + 1]);
    let (a, b) = (first * across, (first / group * group + rng.below(group)) * across);
    (0..side).for_each(|step| place_of[usize::from(cells[a + step * along])] = step * along);
    let start = rng.below(side) * along;
    let mut next = Some(start);
    while let Some(step) = next {
        cells.swap(a + step, b + step);
        next = Some(place_of[usize::from(cells[a + step])]).filter(|&next| next != start);
    }
}

/// Blanks each cell with the given probability.
pub(crate) fn dig(grid: &Grid, blanks: f32, rng: &mut Rng) -> Grid {
    let cells = grid.cells().iter().map(|&symbol| if rng.unit() < blanks { 0 } else { symbol }).collect();
    Grid::from_cells(grid.shape(), cells).unwrap()
}

/// Small puzzles without clashes, each with all its solutions in order: some have none, some one, some hundreds.
pub(crate) fn small_puzzles(seed: u64, count: usize) -> Vec<(Grid, Vec<Grid>)> {
    let mut rng = Rng::new(seed);
    let puzzles = SMALL_SHAPES.into_iter().cycle().filter_map(|(rows, cols)| {
        let shape = Shape::new(rows, cols).unwrap();
        let blanks = 0.4 + rng.unit() * (0.1 + 1.6 / shape.side() as f32);
        let mut puzzle = dig(&full_grid(shape, &mut rng), blanks, &mut rng);
        for _ in 0..rng.below(3) {
            let at = rng.below(shape.area());
            let choices = naive_candidates(&puzzle, at);
            if !choices.is_empty() {
                puzzle.cells_mut()[at] = choices[rng.below(choices.len())];
            }
        }
        // The rare puzzle on which the naive search thrashes would take longer than all the rest.
        let solutions = ruled::search(&Rules::Classic, &puzzle, 400, 3000)?;
        (solutions.len() < 400).then_some((puzzle, solutions))
    });
    puzzles.take(count).collect()
}

/// The symbols that no cell in the row, column or box of this one holds.
pub(crate) fn naive_candidates(grid: &Grid, at: usize) -> Vec<u16> {
    let (shape, side) = (grid.shape(), grid.shape().side());
    let mut taken = vec![false; side + 1];
    for house in Rules::Classic.houses_of(shape, shape.cell_at(at)) {
        shape.cells_of(house).for_each(|peer| taken[usize::from(grid[peer])] = true);
    }
    (1..=side as u16).filter(|&symbol| !taken[usize::from(symbol)]).collect()
}

/// Up to `limit` solutions of a puzzle without clashes, sorted by their cells.
pub(crate) fn naive_solutions(puzzle: &Grid, limit: usize) -> Vec<Grid> {
    ruled::solutions_under(&Rules::Classic, puzzle, limit)
}
