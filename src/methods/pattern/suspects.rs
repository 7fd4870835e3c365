//! Which cells of a table to distrust, when some givens disagree with it.
//!
//! A maker disturbs a pattern by swapping two rows, two columns or two symbols along a cycle. So the cells that are
//! known to be wrong lie in few *lines*, a word that here includes all the cells of one symbol, and so do the others.

use std::collections::BinaryHeap;

use super::givens;
use crate::model::Grid;

/// The lines of each cell that is known to be wrong: a given that disagrees, and the blanks to which the table gives its
/// symbol in its row and its column.
pub(super) fn marks(puzzle: &Grid, table: &Grid) -> Vec<[usize; 3]> {
    let (side, mut marks) = (puzzle.shape().side(), Vec::new());
    let (mut wrong, mut place_of) = (vec![Vec::new(); 2 * side], vec![[0; 2]; side + 1]);
    for (row, (cells, expected)) in puzzle.cells().chunks(side).zip(table.cells().chunks(side)).enumerate() {
        for (col, symbol) in givens(cells).filter(|&(col, symbol)| expected[usize::from(col)] != symbol + 1) {
            marks.push([row, col.into()]);
            [row, side + usize::from(col)].into_iter().for_each(|line| wrong[line].push(symbol + 1));
        }
    }
    for (line, values) in wrong.iter().enumerate().filter(|(_, values)| !values.is_empty()) {
        let cells = (0..side).map(|step| if line < side { [line, step] } else { [step, line - side] });
        cells.for_each(|[row, col]| place_of[usize::from(table[(row, col)])] = [row, col]);
        marks.extend(values.iter().map(|&value| place_of[usize::from(value)]));
    }
    marks.sort_unstable();
    marks.dedup();
    marks.into_iter().map(|[row, col]| [row, side + col, 2 * side + usize::from(table[(row, col)]) - 1]).collect()
}

/// The puzzle, filled from the table outside some lines that cover the marks. Lines are taken greedily while one has
/// `fewest` marks of its own. A mark that is left may belong to any of its three lines, and takes them all.
pub(super) fn trusted(puzzle: &Grid, table: &Grid, marks: &[[usize; 3]], fewest: usize) -> Grid {
    let side = puzzle.shape().side();
    let (mut marks_in, mut is_suspect) = (vec![Vec::new(); 3 * side], vec![false; 3 * side]);
    marks.iter().for_each(|mark| mark.iter().for_each(|&line| marks_in[line].push(mark)));
    let mut fullest: BinaryHeap<_> = marks_in.iter().map(Vec::len).zip(0_usize..).collect();
    while let Some((count, line)) = fullest.pop().filter(|&(count, _)| count >= fewest) {
        marks_in[line].retain(|mark| !mark.iter().any(|&line| is_suspect[line]));
        match marks_in[line].len() {
            now if now == count => is_suspect[line] = true,
            now => fullest.push((now, line)),
        }
    }
    let left: Vec<_> = marks.iter().filter(|mark| !mark.iter().any(|&line| is_suspect[line])).collect();
    left.into_iter().flatten().for_each(|&line| is_suspect[line] = true);
    let mut trusted = puzzle.parallel_clone();
    let rows = trusted.cells_mut().chunks_mut(side).zip(table.cells().chunks(side)).zip(&is_suspect);
    for ((cells, expected), _) in rows.filter(|(_, is_suspect)| !**is_suspect) {
        for (col, (cell, &value)) in cells.iter_mut().zip(expected).enumerate() {
            let is_guessed = (*cell == 0) & !is_suspect[side + col] & !is_suspect[2 * side + usize::from(value) - 1];
            *cell = if is_guessed { value } else { *cell };
        }
    }
    trusted
}
