//! Roped grids: the symbols fall into groups, and each row of a box holds one whole group. Or each column does.
//!
//! Givens that share a row of a box reveal the groups. Which group each such row holds is a Latin square for each band,
//! and where the symbols of one group stand in one stack is another. All of those are small and independent.

use ndarray::{ArrayView2, s};
use rayon::prelude::*;

use super::stages::{assemble, oriented};
use crate::engine::control::{Budget, Limit};
use crate::model::{Grid, Shape};

/// `solve` completes a Latin square.
pub(crate) fn complete(
    puzzle: &Grid,
    solve: impl Fn(Grid) -> Result<Grid, Limit> + Sync,
    budget: &Budget,
) -> Result<Grid, Limit> {
    let groups = |is_transposed| Some((is_transposed, groups(&oriented(puzzle, is_transposed).0)?));
    let (is_transposed, groups) = groups(false).or_else(|| groups(true)).ok_or(Limit::NoMethod)?;
    let ((stacks, width), height) = (oriented(puzzle, is_transposed), groups.len());
    let _memory = budget.reserve(2 * size_of_val(puzzle.cells()))?;
    // For each value, the number of its group and its own in that group. Both count from 1, and are 0 for a blank.
    let mut numbers = vec![[0; 2]; height * width + 1];
    for (group, values) in (1..).zip(&groups) {
        (1..).zip(values).for_each(|(member, &value)| numbers[usize::from(value)] = [group, member]);
    }
    let square = |side: usize, value: &dyn Fn(usize, usize) -> u16| {
        let shape = Shape::without_boxes(side).map_err(|_| Limit::NoMethod)?;
        solve(Grid::from_valid_cells(shape, (0..side * side).map(|at| value(at / side, at % side)).collect()))
    };
    let group_in = |stack: usize, row| stacks[stack].row(row).iter().map(|&value| numbers[usize::from(value)][0]).max();
    let band = |band| square(height, &|stack, row| group_in(stack, band * height + row).unwrap_or(0));
    let bands: Vec<Grid> = (0..width).into_par_iter().map(band).collect::<Result<_, _>>()?;
    let stack = |(stack, givens): (usize, &ArrayView2<u16>)| {
        let mut rows_of = vec![Vec::new(); height];
        (0..height * width)
            .for_each(|row| rows_of[usize::from(bands[row / height][(stack, row % height)]) - 1].push(row));
        let mut cells = vec![0; givens.len()];
        for (rows, values) in rows_of.iter().zip(&groups) {
            let members = square(width, &|band, col| numbers[usize::from(givens[[rows[band], col]])][1])?;
            for ((band, col), &member) in members.view().indexed_iter() {
                cells[rows[band] * width + col] = values[usize::from(member) - 1];
            }
        }
        Ok(cells)
    };
    let stacks: Vec<_> = stacks.par_iter().with_max_len(1).enumerate().map(stack).collect::<Result<_, Limit>>()?;
    Ok(assemble(puzzle.shape(), is_transposed, &stacks))
}

/// The values in each group. On any other grid, a group outgrows a row of a box within the first few that are read.
fn groups(stacks: &[ArrayView2<u16>]) -> Option<Vec<Vec<u16>>> {
    let (side, width) = stacks[0].dim();
    let mut group_of: Vec<usize> = (0..=side).collect();
    let mut groups: Vec<Vec<u16>> = (0..=side as u16).map(|value| vec![value]).collect();
    for cells in stacks.iter().flat_map(|stack| (0..side).map(|row| stack.slice(s![row, ..]))) {
        let mut values = cells.iter().filter(|&&value| value != 0).map(|&value| usize::from(value));
        let Some(own) = values.next().map(|first| group_of[first]) else { continue };
        for value in values {
            if group_of[value] != own {
                let joining = std::mem::take(&mut groups[group_of[value]]);
                joining.iter().for_each(|&value| group_of[usize::from(value)] = own);
                groups[own].extend(joining);
            }
        }
        if groups[own].len() > width {
            return None;
        }
    }
    groups.retain(|group| group.len() == width);
    (groups.len() == stacks.len()).then_some(groups)
}
