//! Finds the element that each row and column stands for. Arrays of two have the rows first.

use std::cmp::Reverse;
use std::iter::repeat;

use super::UNKNOWN;
use super::group::Group;
use super::votes::{MOST_VOTES, plurality};
use crate::engine::control::{Budget, Limit};
use crate::engine::rng::Rng;
use crate::model::Grid;

/// A line's label is settled if its first so many votes agree.
const UNANIMOUS: usize = 4;
/// Boxes by which a blank line is judged. Where the order of a product matters, labels that suit one can break another.
const JUDGES: usize = 4;

pub(super) struct Labels<'a> {
    puzzle: &'a Grid,
    group: &'a Group,
    of_line: [Vec<u16>; 2],
    is_used: [Vec<bool>; 2],
}

impl<'a> Labels<'a> {
    pub(super) fn find(
        puzzle: &'a Grid,
        group: &'a Group,
        has_boxes: bool,
        budget: &Budget,
    ) -> Result<[Vec<u16>; 2], Limit> {
        let side = puzzle.shape().side();
        let (of_line, is_used) = ([(); 2].map(|()| vec![UNKNOWN; side]), [(); 2].map(|()| vec![false; side]));
        let mut labels = Self { puzzle, group, of_line, is_used };
        // Givens may fall into sets that share no line, as on a checkerboard. Each takes the first labels that fit.
        for (row, cells) in puzzle.cells().chunks(side).enumerate() {
            if labels.of_line[0][row] == UNKNOWN && cells.iter().any(|&value| value != 0) {
                labels.adopt(labels.linked_to(row, budget)?)?;
            }
        }
        for direction in 0..2 {
            let (blank, unused) = (labels.unlabelled(direction), labels.unused(direction));
            if !has_boxes {
                blank.into_iter().zip(unused).for_each(|(line, label)| labels.set(direction, line, label));
            } else if !blank.is_empty() {
                labels.label_blank_lines(direction, &blank, budget)?;
            }
        }
        Ok(labels.of_line)
    }

    fn unlabelled(&self, direction: usize) -> Vec<usize> {
        (0..).zip(&self.of_line[direction]).filter(|(_, label)| **label == UNKNOWN).map(|(line, _)| line).collect()
    }

    fn unused(&self, direction: usize) -> Vec<u16> {
        (0..).zip(&self.is_used[direction]).filter(|(_, is_used)| !**is_used).map(|(label, _)| label).collect()
    }

    fn set(&mut self, direction: usize, line: usize, label: u16) {
        (self.of_line[direction][line], self.is_used[direction][usize::from(label)]) = (label, true);
    }

    /// The lines that givens link to a row, with labels that would do if there were no others.
    fn linked_to(&self, row: usize, budget: &Budget) -> Result<[Vec<(usize, u16)>; 2], Limit> {
        let (mut rows, mut rounds) = (vec![(row, 0)], 0);
        loop {
            budget.check()?;
            let (before, cols) = (rows.len(), self.elect(1, rows));
            (rows, rounds) = (self.elect(0, cols.clone()), rounds + 1);
            if rounds > 2 && rows.len() <= before {
                return Ok([rows, cols]);
            }
        }
    }

    /// Labels for the lines that have givens where they meet `crossings`, by the votes of those. Two lines that were
    /// swapped along half their length may want the same label, so the clearest go first.
    fn elect(&self, direction: usize, mut crossings: Vec<(usize, u16)>) -> Vec<(usize, u16)> {
        let (side, mut counts) = (self.puzzle.shape().side(), vec![0; self.puzzle.shape().side()]);
        Rng::new(0).shuffle(&mut crossings);
        let mut polls = Vec::new();
        for line in self.unlabelled(direction) {
            let mut cast = crossings.iter().filter_map(|&(crossing, label)| {
                let value = self.puzzle[if direction == 0 { (line, crossing) } else { (crossing, line) }];
                Some(self.product(direction, value.checked_sub(1)?, self.group.inverse(label)))
            });
            let mut votes: Vec<u16> = cast.by_ref().take(UNANIMOUS).collect();
            if votes.iter().any(|&vote| vote != votes[0]) {
                votes.extend(cast.take(MOST_VOTES));
            }
            let clarity = plurality(&votes, &mut counts).map(|winner| Reverse(100 * winner.lead / votes.len()));
            polls.extend(clarity.map(|clarity| (clarity, line, votes)));
        }
        polls.sort_unstable();
        let mut is_used = vec![false; side];
        let label = |(_, line, mut votes): (_, usize, Vec<u16>)| {
            votes.retain(|&vote| !is_used[usize::from(vote)]);
            let label = plurality(&votes, &mut counts).map_or(UNKNOWN, |winner| winner.choice);
            is_used.get_mut(usize::from(label)).into_iter().for_each(|is_used| *is_used = true);
            (line, label)
        };
        let mut labelled: Vec<_> = polls.into_iter().map(label).collect();
        let unused = (0..side as u16).filter(|&label| !is_used[usize::from(label)]);
        labelled.iter_mut().filter(|(_, label)| *label == UNKNOWN).zip(unused).for_each(|(it, label)| it.1 = label);
        labelled
    }

    /// Labels linked lines. Multiplying those of the rows by an element, and of the columns by its inverse, changes no cell.
    fn adopt(&mut self, linked: [Vec<(usize, u16)>; 2]) -> Result<(), Limit> {
        let group = self.group;
        let shifted = |direction: usize, label, shift| {
            if direction == 0 { group.product(label, shift) } else { group.product(group.inverse(shift), label) }
        };
        let lines = (0..2).flat_map(|direction| linked[direction].iter().zip(repeat(direction)));
        let fits = |&shift: &u16| {
            lines.clone().all(|(&(_, label), at)| !self.is_used[at][usize::from(shifted(at, label, shift))])
        };
        let shift = (0..self.puzzle.shape().side() as u16).find(fits).ok_or(Limit::NoMethod)?;
        lines.for_each(|(&(line, label), direction)| self.set(direction, line, shifted(direction, label, shift)));
        Ok(())
    }

    /// The symbol where lines with these labels meet.
    #[inline]
    fn product(&self, direction: usize, line: u16, crossing: u16) -> u16 {
        if direction == 0 { self.group.product(line, crossing) } else { self.group.product(crossing, line) }
    }

    /// Only boxes say which label a blank line may have. The fullest bands go first, each judged by a few of its boxes.
    fn label_blank_lines(&mut self, direction: usize, blank_lines: &[usize], budget: &Budget) -> Result<(), Limit> {
        let (shape, side) = (self.puzzle.shape(), self.puzzle.shape().side());
        let height = [shape.box_rows(), shape.box_cols()][direction];
        let known = |labels: &[u16]| labels.iter().copied().filter(|&label| label != UNKNOWN).collect::<Vec<_>>();
        let mut stacks: Vec<_> = self.of_line[1 - direction].chunks(side / height).map(known).collect();
        stacks.sort_by_key(|stack| Reverse(stack.len()));
        // Each box has a range of numbers for its symbols.
        let crossings = || stacks.iter().take(JUDGES).zip(0..).flat_map(|(stack, at)| stack.iter().zip(repeat(at)));
        let number = |label, crossing, at: u32| at * side as u32 + u32::from(self.product(direction, label, crossing));
        let brought_by = |label| crossings().map(|(&crossing, at)| number(label, crossing, at)).collect();
        let brought: Vec<Vec<u32>> = (0..side as u16).map(brought_by).collect();
        let symbols_of = |label: u16| brought[usize::from(label)].iter().map(|&symbol| symbol as usize);

        let mut bands: Vec<_> = blank_lines.chunk_by(|a, b| a / height == b / height).collect();
        bands.sort_by_key(|lines| lines.len());
        for lines in bands {
            budget.check()?;
            let (mut in_box, mut fitting) = (vec![false; JUDGES * side], self.unused(direction));
            for &line in lines {
                let band = known(&self.of_line[direction][line / height * height..][..height]);
                band.into_iter().flat_map(symbols_of).for_each(|symbol| in_box[symbol] = true);
                fitting.retain(|&label| symbols_of(label).all(|symbol| !in_box[symbol]));
                // The symbol that fewest labels can bring is served first, lest the others shut it out.
                let mut ways = vec![0_u16; JUDGES * side];
                fitting.iter().flat_map(|&label| symbols_of(label)).for_each(|symbol| ways[symbol] += 1);
                let label = fitting.iter().min_by_key(|&&label| symbols_of(label).map(|symbol| ways[symbol]).min());
                self.set(direction, line, *label.ok_or(Limit::NoMethod)?);
            }
        }
        Ok(())
    }
}
