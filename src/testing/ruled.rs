//! The naive enumerator under every kind of rules. It defines their houses afresh.

use crate::engine::rng::Rng;
use crate::model::{Cell, Grid, Problem, Regions, Rules, Shape};

/// Small shapes under each of the rules, with a prime side and regions that do not touch among them.
pub(crate) fn small_rules() -> Vec<(Shape, Rules)> {
    let (boxes, bare) = (|rows, cols| Shape::new(rows, cols).unwrap(), |side| Shape::without_boxes(side).unwrap());
    let jigsaw = |map: &str| Rules::jigsaw(Regions::new(map.split(' ').flat_map(str::chars)).unwrap());
    let broken_diagonals = Regions::new((0..49).map(|at| (at / 7 + at % 7) % 7)).unwrap();
    vec![
        (boxes(2, 2), Rules::X),
        (boxes(2, 3), Rules::X),
        (boxes(3, 3), Rules::X),
        (boxes(2, 2), Rules::Windoku),
        (boxes(3, 3), Rules::Windoku),
        (boxes(3, 3), Rules::X.and(Rules::Windoku)),
        (bare(5), Rules::X.and(Rules::Latin)),
        (bare(3), Rules::Latin),
        (bare(7), Rules::Latin),
        (bare(9), Rules::Latin),
        (bare(5), jigsaw("aaabb aacbb dcccb ddcee ddeee")),
        (bare(6), jigsaw("aaaabb aabbbb cccddd cccddd eeeeff eeffff")),
        (bare(7), Rules::jigsaw(broken_diagonals)),
    ]
}

pub(crate) fn share_a_house(shape: Shape, rules: &Rules, a: Cell, b: Cell) -> bool {
    let (side, pitch) = (shape.side(), shape.side().isqrt() + 1);
    let in_box = |cell: Cell| (cell.row / shape.box_rows(), cell.col / shape.box_cols());
    let window = |Cell { row, col }| (row % pitch > 0 && col % pitch > 0).then_some((row / pitch, col / pitch));
    let are_diagonal = a.row == a.col && b.row == b.col || a.row + a.col == side - 1 && b.row + b.col == side - 1;
    a.row == b.row
        || a.col == b.col
        || rules.has_boxes() && in_box(a) == in_box(b)
        || rules.has_diagonals() && are_diagonal
        || rules.has_windows() && window(a).is_some() && window(a) == window(b)
        || rules.regions().is_some_and(|of| of.cells()[a.row * side + a.col] == of.cells()[b.row * side + b.col])
}

/// For each cell, the others that cannot hold its symbol.
fn peers(shape: Shape, rules: &Rules) -> Vec<Vec<usize>> {
    let are_peers = |a, b| a != b && share_a_house(shape, rules, shape.cell_at(a), shape.cell_at(b));
    (0..shape.area()).map(|a| (0..shape.area()).filter(|&b| are_peers(a, b)).collect()).collect()
}

pub(crate) fn has_a_clash(grid: &Grid, rules: &Rules) -> bool {
    let mut cells = grid.cells().iter().zip(peers(grid.shape(), rules));
    cells.any(|(&symbol, peers)| symbol != 0 && peers.iter().any(|&peer| grid.cells()[peer] == symbol))
}

/// Up to `limit` solutions, sorted by their cells.
pub(crate) fn solutions_under(rules: &Rules, puzzle: &Grid, limit: usize) -> Vec<Grid> {
    if has_a_clash(puzzle, rules) { Vec::new() } else { search(rules, puzzle, limit, usize::MAX).unwrap() }
}

/// The same for a puzzle without clashes, or `None` if it takes more than so many steps.
pub(super) fn search(rules: &Rules, puzzle: &Grid, limit: usize, steps: usize) -> Option<Vec<Grid>> {
    let (side, peers) = (puzzle.shape().side(), peers(puzzle.shape(), rules));
    let (mut pending, mut found) = (vec![puzzle.clone()], Vec::new());
    for _ in 0..steps {
        let Some(mut grid) = pending.pop().filter(|_| found.len() < limit) else {
            found.sort_by(|a: &Grid, b| a.cells().cmp(b.cells()));
            return Some(found);
        };
        let cells = grid.cells();
        let taken = |at: usize| peers[at].iter().fold(1_u64, |taken, &peer| taken | 1 << cells[peer]);
        let blanks = (0..side * side).filter(|&at| cells[at] == 0).map(|at| (at, taken(at)));
        let is_forced = |(_, taken): &(usize, u64)| taken.count_ones() as usize >= side;
        let Some((at, taken)) = blanks.clone().find(is_forced).or_else(|| blanks.max_by_key(|it| it.1.count_ones()))
        else {
            found.push(grid);
            continue;
        };
        for symbol in (1..=side as u16).rev().filter(|symbol| taken >> symbol & 1 == 0) {
            grid.cells_mut()[at] = symbol;
            pending.push(grid.clone());
        }
    }
    None
}

/// So many puzzles for each of [`small_rules`], with all their solutions. Some have a wrong given, but none a clash.
pub(crate) fn ruled_puzzles(seed: u64, each: usize) -> Vec<(Problem<'static>, Vec<Grid>)> {
    let (mut rng, mut puzzles) = (Rng::new(seed), Vec::new());
    for (shape, rules) in small_rules() {
        let full = solutions_under(&rules, &Grid::empty(shape), 10);
        let attempts = std::iter::repeat_with(|| {
            let mut puzzle = super::dig(&full[rng.below(full.len())], 0.5 + 0.25 * rng.unit(), &mut rng);
            for _ in 0..rng.below(3) {
                puzzle.cells_mut()[rng.below(shape.area())] = 1 + rng.below(shape.side()) as u16;
            }
            let solutions = solutions_under(&rules, &puzzle, 200);
            let is_fit = solutions.len() < 200 && !has_a_clash(&puzzle, &rules);
            is_fit.then(|| (Problem::from(puzzle).with_rules(rules.clone()).unwrap(), solutions))
        });
        puzzles.extend(attempts.flatten().take(each));
    }
    puzzles
}
