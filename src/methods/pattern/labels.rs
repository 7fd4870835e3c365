//! Finds the element that each row and column stands for. Arrays of two have the rows first.

use std::cmp::Reverse;
use std::iter::repeat;

use super::group::Group;
use super::{Miss, UNKNOWN};
use crate::engine::control::Budget;
use crate::model::Grid;

/// Labels to try for the first lines of all the linked sets together, as a multiple of the side.
const TRIES: usize = 4;
/// Boxes by which a blank line is judged. Where the order of a product matters, labels that suit one can break another.
const JUDGES: usize = 4;

#[derive(Clone)]
pub(super) struct Labels<'a> {
    puzzle: &'a Grid,
    group: &'a Group,
    of_line: [Vec<u16>; 2],
    is_used: [Vec<bool>; 2],
    unlabelled: [Vec<usize>; 2],
}

impl<'a> Labels<'a> {
    pub(super) fn find(
        puzzle: &'a Grid,
        group: &'a Group,
        has_boxes: bool,
        budget: &Budget,
    ) -> Result<[Vec<u16>; 2], Miss> {
        let side = puzzle.shape().side();
        let (of_line, is_used) = ([(); 2].map(|()| vec![UNKNOWN; side]), [(); 2].map(|()| vec![false; side]));
        let mut labels = Self { puzzle, group, of_line, is_used, unlabelled: [(); 2].map(|()| (0..side).collect()) };
        // Givens may fall into sets that share no line, as on a checkerboard. Each takes the first labels that fit.
        let mut tries = 0..TRIES * side;
        for (row, cells) in puzzle.cells().chunks(side).enumerate() {
            if labels.of_line[0][row] == UNKNOWN && cells.iter().any(|&value| value != 0) {
                let allowed = labels.unused(0).into_iter().zip(&mut tries).take_while(|_| budget.check().is_ok());
                let linked = allowed.filter_map(|(label, _)| labels.clone().spread(row, label)).next();
                budget.check()?;
                labels = linked.ok_or(Miss::NoPattern)?;
            }
        }
        for direction in 0..2 {
            if !has_boxes {
                let pairs = labels.unlabelled[direction].iter().zip(labels.unused(direction));
                pairs.for_each(|(&line, label)| labels.of_line[direction][line] = label);
            } else if !labels.unlabelled[direction].is_empty() {
                labels.label_blank_lines(direction, budget)?;
            }
        }
        Ok(labels.of_line)
    }

    fn unused(&self, direction: usize) -> Vec<u16> {
        (0..).zip(&self.is_used[direction]).filter(|(_, is_used)| !**is_used).map(|(label, _)| label).collect()
    }

    /// `None` if another line has the label.
    fn set(&mut self, direction: usize, line: usize, label: u16) -> Option<()> {
        self.of_line[direction][line] = label;
        (!std::mem::replace(&mut self.is_used[direction][usize::from(label)], true)).then_some(())
    }

    /// Labels a row, and every line that givens link to it.
    fn spread(mut self, row: usize, label: u16) -> Option<Self> {
        let (group, cells) = (self.group, self.puzzle.view());
        self.set(0, row, label)?;
        self.unlabelled[0].retain(|&other| other != row);
        let mut pending = vec![(0, row)];
        while let Some((direction, line)) = pending.pop() {
            let (inverse, across) = (group.inverse(self.of_line[direction][line]), 1 - direction);
            for crossing in std::mem::take(&mut self.unlabelled[across]) {
                let value = if direction == 0 { cells[[line, crossing]] } else { cells[[crossing, line]] };
                if let Some(symbol) = value.checked_sub(1) {
                    self.set(across, crossing, self.product(direction, inverse, symbol))?;
                    pending.push((across, crossing));
                } else {
                    self.unlabelled[across].push(crossing);
                }
            }
        }
        Some(self)
    }

    /// The symbol where lines with these labels meet.
    #[inline]
    fn product(&self, direction: usize, line: u16, crossing: u16) -> u16 {
        if direction == 0 { self.group.product(line, crossing) } else { self.group.product(crossing, line) }
    }

    /// Only boxes say which label a blank line may have. The fullest bands go first, each judged by a few of its boxes.
    fn label_blank_lines(&mut self, direction: usize, budget: &Budget) -> Result<(), Miss> {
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

        let blank_lines = std::mem::take(&mut self.unlabelled[direction]);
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
                label.and_then(|&label| self.set(direction, line, label)).ok_or(Miss::NoPattern)?;
            }
        }
        Ok(())
    }
}
