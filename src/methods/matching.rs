//! Grids whose blanks are whole rows or whole columns, as in blank bands and stacks. Said for rows:
//!
//! 1. In each stack, every symbol that a box lacks is given a column.
//! 2. In each band, the symbols of each column are dealt to the blank rows. Columns and symbols form a regular
//!    bipartite graph, so this cannot fail ([`sort_into_matchings`]).
//!
//! If the rows make up whole bands, the first stage is a regular graph too. Otherwise it is a small search.

use ndarray::{ArrayViewMut2, Axis, s};
use rayon::prelude::*;

use super::stages::{Entry, FREE, Levelling, Place, Trial, allowed, exchange, members, transposed};
use crate::engine::control::{Budget, Limit};
use crate::engine::rng::Rng;
use crate::model::Grid;

/// Trades to consider without progress, for each blank of a stack.
const PATIENCE: usize = 4000;

/// Fills a puzzle whose givens do not clash, if it is of that kind. It always succeeds when the blanks are whole
/// bands, whole stacks or both, and leaves the empty grid to colouring.
pub(crate) fn fill(puzzle: &Grid, seed: u64, budget: &Budget) -> Result<Grid, Limit> {
    let (shape, cells) = (puzzle.shape(), puzzle.view());
    let blank = |axis| cells.axis_iter(Axis(axis)).map(|line| line.iter().all(|&value| value == 0)).collect();
    let [blank_rows, blank_cols]: [Vec<bool>; 2] = [0, 1].map(blank);
    if !blank_rows.contains(&false) {
        return Err(Limit::NoMethod);
    }
    let is_whole = |blank: &[bool], size| blank.chunks(size).all(|lines| lines.iter().all(|&line| line == lines[0]));
    let is_crossed = blank_rows.contains(&true) && blank_cols.contains(&true);
    if is_crossed && !(is_whole(&blank_rows, shape.box_rows()) && is_whole(&blank_cols, shape.box_cols())) {
        return Err(Limit::NoMethod);
    }
    let filled =
        blank_rows.contains(&true).then(|| fill_rows(puzzle, &blank_rows, &blank_cols, seed, budget)).transpose()?;
    if !blank_cols.contains(&true) {
        return filled.ok_or(Limit::NoMethod);
    }
    let _copies = budget.reserve(2 * size_of_val(puzzle.cells()))?;
    let turned = transposed(filled.as_ref().unwrap_or(puzzle));
    Ok(transposed(&fill_rows(&turned, &blank_cols, &vec![false; shape.side()], seed, budget)?))
}

/// Fills all but the `skipped` columns, which are whole blank stacks.
fn fill_rows(puzzle: &Grid, blank: &[bool], skipped: &[bool], seed: u64, budget: &Budget) -> Result<Grid, Limit> {
    let (side, height, width) = (puzzle.shape().side(), puzzle.shape().box_rows(), puzzle.shape().box_cols());
    let is_open = |row: &[u16]| row.iter().zip(skipped).any(|(&value, &skipped)| value == 0 && !skipped);
    let open: Vec<usize> = (0..side).filter(|&row| is_open(&puzzle.cells()[row * side..][..side])).collect();
    let bands: Vec<&[usize]> = open.chunk_by(|a, b| a / height == b / height).collect();
    // Singles may have begun a row that is the only open one of its band. It needs no second stage.
    let may_be_begun = |rows: &[usize]| rows.len() == 1 && !skipped.contains(&true);
    if !bands.iter().all(|rows| may_be_begun(rows) || rows.iter().all(|&row| blank[row])) {
        return Err(Limit::NoMethod);
    }
    let tables = rayon::current_num_threads().min(height.max(width)) * 48 * side * height.max(width);
    let _memory = budget.reserve(size_of_val(puzzle.cells()) + tables)?;
    let mut answer = puzzle.parallel_clone();
    let mut cells = ArrayViewMut2::from_shape((side, side), answer.cells_mut()).expect("a square");

    let stacks: Vec<_> = cells.axis_chunks_iter_mut(Axis(1), width).collect();
    stacks.into_par_iter().with_max_len(1).enumerate().try_for_each(|(stack, cells)| {
        let mut rng = Rng::stream(seed, stack as u64);
        if open.len() == bands.len() * height {
            match_columns(cells, &open, &mut rng, budget)
        } else {
            level_columns(cells, &mut Trial::new(0, rng, budget))
        }
    })?;
    answer.cells_mut().par_chunks_mut(height * side).enumerate().try_for_each(|(band, cells)| {
        let rows: Vec<usize> = (0..height).filter(|row| blank[band * height + row]).collect();
        let places = || (0..side).flat_map(|col| rows.iter().map(move |row| row * side + col));
        let mut symbols: Vec<u16> = places().map(|at| cells[at] - 1).collect();
        sort_into_matchings(&mut symbols, side, &mut Rng::stream(!seed, band as u64), budget)?;
        places().zip(symbols).for_each(|(at, symbol)| cells[at] = if skipped[at % side] { 0 } else { symbol + 1 });
        Ok::<_, Limit>(())
    })?;
    Ok(answer)
}

/// Stage one for whole bands. Each cell of a box is a vertex, and takes from its column one symbol for each band.
///
/// The columns of a skipped stack lack more symbols than that. Any will do, as they only make stage two regular.
fn match_columns(mut stack: ArrayViewMut2<u16>, rows: &[usize], rng: &mut Rng, budget: &Budget) -> Result<(), Limit> {
    let ((side, width), allowed) = (stack.dim(), allowed(stack.view()));
    let height = side / width;
    let mut symbols = Vec::with_capacity(rows.len() * width);
    for col in 0..width {
        let lacking = (0..side).map(|step| (col * height + step) % side).filter(|at| allowed.contains(side + at, col));
        symbols.extend(lacking.take(rows.len()).map(|symbol| symbol as u16));
    }
    sort_into_matchings(&mut symbols, side, rng, budget)?;
    let bands = rows.len() / height;
    for (band, &top) in rows.iter().step_by(height).enumerate() {
        let cells = stack.slice_mut(s![top..top + height, ..]);
        cells.into_iter().enumerate().for_each(|(at, cell)| {
            *cell = symbols[(at % width * height + at / width) * bands + band] + 1;
        });
    }
    Ok(())
}

/// Stage one when bands are only partly blank. It writes into the blanks of each column of a box the symbols that it
/// gets, in any order.
fn level_columns(mut stack: ArrayViewMut2<u16>, trial: &mut Trial) -> Result<(), Limit> {
    let ((side, width), allowed) = (stack.dim(), allowed(stack.view()));
    let (mut blanks, mut in_band) = (vec![Vec::new(); width * width], vec![false; (side + 1) * width]);
    for ((row, col), &value) in stack.indexed_iter() {
        in_band[usize::from(value) * width + row * width / side] = true;
        blanks[row * width / side * width + col].extend((value == 0).then_some(row));
    }
    // For each entry, its symbol's value and all the entries of that symbol.
    let (mut entries, mut owners) = (Vec::new(), Vec::new());
    for value in 1..=side {
        let mut cols: Vec<u16> = members(allowed.of(side + value - 1)).map(|col| col as u16).collect();
        trial.rng.shuffle(&mut cols);
        owners.resize(entries.len() + cols.len(), (value as u16, entries.len() as u32, cols.len() as u16));
        let bands = (0..width as u16).filter(|&band| !in_band[value * width + usize::from(band)]);
        entries.extend(bands.zip(cols).map(|(band, col)| Some([band, col])));
    }
    let slot = |[band, col]: Place| usize::from(band) * width + usize::from(col);
    let propose = |entries: &[Entry], first: usize, rng: &mut Rng| {
        exchange(entries, first, owners[first].1 as usize + rng.below(owners[first].2.into()), 1)
    };
    let excess = blanks.iter().map(|rows| -(rows.len() as i32)).collect();
    let levelling = Levelling { uphill: 0.01, slack: i32::MAX, patience: PATIENCE * entries.len() };
    levelling.run(&mut entries, excess, slot, propose, |_, _| true, trial)?;
    for (place, (value, ..)) in entries.into_iter().flatten().zip(owners) {
        blanks[slot(place)].pop().inspect(|&row| stack[[row, place[1].into()]] = value);
    }
    Ok(())
}

/// Splits a regular bipartite graph into perfect matchings, which is always possible (König). Random walks find each in
/// about `n ln n` steps, whatever the degree (Goel, Kapralov and Khanna).
///
/// `neighbours` holds an equally long list for each vertex on one side, in which each vertex on the other side comes
/// equally often. Reorders every list, so that no vertex has the same position in two.
fn sort_into_matchings(neighbours: &mut [u16], vertices: usize, rng: &mut Rng, budget: &Budget) -> Result<(), Limit> {
    let degree = neighbours.len() / vertices;
    let mut holder = vec![FREE; vertices];
    for position in (1..degree).rev() {
        budget.check()?;
        holder.fill(FREE);
        for mut vertex in 0..vertices as u16 {
            // A vertex that loses its neighbour takes another, until one is found that nobody held.
            let mut choices = position + 1;
            while vertex != FREE {
                let list = &mut neighbours[usize::from(vertex) * degree..][..=position];
                let choice = rng.below(choices);
                let neighbour = list[choice];
                list.swap(choice, position);
                vertex = std::mem::replace(&mut holder[usize::from(neighbour)], vertex);
                choices = position;
            }
        }
    }
    Ok(())
}
