//! Reads the rows of a run, in parallel where they are long.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::{FIRST_ROWS, Row, Run};
use crate::formats::read::Result;
use crate::formats::read::lines::{BLOCK, Lines, Span};
use crate::formats::read::tokens::{EMPTY, Kind, Said, Token, split, token};
use crate::model::CELLS_PER_TASK;

impl Run {
    pub(super) fn cells(&self) -> &[Token] {
        &self.tokens[..self.rows.len() * self.dialect.width]
    }

    pub(super) fn row(&self, index: usize) -> &[Token] {
        &self.tokens[index * self.dialect.width..][..self.dialect.width]
    }

    /// The number of bare rows at the top.
    pub(super) fn margin(&self) -> usize {
        self.rows.iter().take_while(|row| row.is_bare).count()
    }

    pub(super) fn remove_first(&mut self, count: usize) {
        if count > 0 {
            self.tokens.copy_within(count * self.dialect.width..self.rows.len() * self.dialect.width, 0);
            self.rows.drain(..count);
        }
    }

    /// Reads until there are `count` rows after those that are bare, and drops bare rows that cannot be the grid's.
    pub(super) fn read_past_margin(&mut self, lines: &mut Lines, count: usize) -> Result<()> {
        loop {
            self.read(lines, self.margin() + count)?;
            self.remove_borders();
            self.remove_first(self.margin().saturating_sub(self.dialect.width + 1));
            if self.is_complete || self.rows.len() >= self.margin() + count {
                return Ok(());
            }
        }
    }

    /// A bare row is a row of blanks only if the other rows write their blanks with its sign.
    fn remove_borders(&mut self) {
        let (width, count, filled) = (self.dialect.width, self.rows.len(), self.filled_rows().count());
        let has_blanks = || self.holds(|token| token == 0 || token::is_sign(token));
        let are_all_needed = || self.is_complete && count == width && (2 * filled <= width || !has_blanks());
        if filled == 0 || filled == count || are_all_needed() {
            return;
        }
        let first_row = || self.filled_rows().take(1).flatten().copied().filter(|&token| token != EMPTY);
        // Where the other rows make a whole grid, there is no room for a row of blanks.
        let is_whole = self.is_complete && filled == width && !token::is_sequence(first_row());
        let mut signs: BTreeSet<_> = (0..count).filter(|&at| self.rows[at].is_bare).map(|at| self.row(at)[0]).collect();
        signs.retain(|&sign| is_whole || !self.holds(|token| token == sign));
        let mut after_gap = false;
        for (index, row) in std::mem::take(&mut self.rows).into_iter().enumerate() {
            let is_border = row.is_bare && signs.contains(&self.row(index)[0]);
            if !is_border {
                self.tokens.copy_within(index * width..(index + 1) * width, self.rows.len() * width);
                self.rows.push(Row { after_gap: after_gap || row.after_gap, ..row });
            }
            after_gap = is_border;
        }
        self.after_gap |= after_gap;
    }

    /// Reads until there are `count` rows or a line that is not one.
    pub(super) fn read(&mut self, lines: &mut Lines, count: usize) -> Result<()> {
        while self.rows.len() < count && !self.is_complete {
            // Room for a giant is taken only once its first rows have proved real.
            let is_unproved = self.rows.len() < FIRST_ROWS && self.dialect.width > 64;
            let goal = if is_unproved { count.min(FIRST_ROWS) } else { count };
            if self.tokens.len() < goal * self.dialect.width {
                // A new vector, unlike a resized one, is left for the parsing threads to touch first.
                let mut larger = vec![0; goal * self.dialect.width];
                larger[..self.cells().len()].copy_from_slice(self.cells());
                self.tokens = larger;
            }
            self.read_block(lines, goal)?;
        }
        Ok(())
    }

    fn read_block(&mut self, lines: &mut Lines, goal: usize) -> Result<()> {
        let (dialect, known, first_line, mut used) = (self.dialect, self.rows.len(), lines.number, Span::default());
        let says_anything = |comment: &[u8]| {
            let mut said = Said::default();
            said.add_line(comment);
            said != Said::default()
        };
        // The span before each new row, and its length.
        let mut places = Vec::new();
        while self.rows.len() < goal && used.bytes < BLOCK {
            let next = lines.peek(used)?.map(|(line, through)| (line, split::kind(line), through));
            let next = next.filter(|&(line, kind, _)| kind != Kind::Comment || !says_anything(line));
            self.is_complete = next.is_none();
            let Some((line, kind, through)) = next else { break };
            let is_row = kind == Kind::Content || kind == Kind::Bare && dialect.bare_row(line).is_some();
            let after_gap = std::mem::replace(&mut self.after_gap, !is_row);
            if is_row {
                self.rows.push(Row { line: first_line + used.lines, after_gap, is_bare: kind == Kind::Bare });
                places.push((used, line.len()));
            }
            used = through;
        }
        let (block, rows) = (lines.buffered(), self.tokens[known * dialect.width..].par_chunks_mut(dialect.width));
        let rows = rows.zip(&places).with_min_len(CELLS_PER_TASK.div_ceil(2 * dialect.width));
        let parsed = rows.map_init(Vec::new, |scratch, (row, &(before, length))| {
            dialect.parse(&block[before.bytes..][..length], row, scratch, 0).is_ok()
        });
        if let Some(failed) = parsed.collect::<Vec<_>>().iter().position(|is_row| !is_row) {
            (used, self.after_gap, self.is_complete) = (places[failed].0, self.rows[known + failed].after_gap, true);
            self.rows.truncate(known + failed);
        }
        lines.move_past(used, self.rows[known..].iter().any(|row| !row.is_bare))
    }
}
