//! What a square of tokens means.

mod alphabet;
mod boxes;
mod rules;

use std::collections::BTreeSet;

use super::error::ReadError;
use super::options::ReadOptions;
use super::tables::draft::{Draft, Source};
use super::tokens::marks::Mark;
use super::tokens::token::{self, Token};
use crate::formats::{FirstSymbol, Format, Symbols};
use crate::model::{Conditions, Declared, Details, Grid, Placement, Puzzle, Regions, Rules, Shape};

/// Up to this side, every grid is followed by a look for a map of regions. Above it, only one that is marked a jigsaw.
const UNMARKED_JIGSAW_SIDE: usize = 100;

pub(super) struct Puzzles<'a> {
    tables: Box<dyn Source + 'a>,
    /// What was read in search of a map, and is none.
    ahead: Option<Result<Option<Draft>, ReadError>>,
}

impl<'a> Puzzles<'a> {
    pub(super) fn new(tables: Box<dyn Source + 'a>) -> Self {
        Self { tables, ahead: None }
    }

    pub(super) fn next_puzzle(&mut self, options: &ReadOptions) -> Result<Option<Puzzle>, ReadError> {
        let next = self.ahead.take().unwrap_or_else(|| self.tables.next_draft(options));
        let Some(mut draft) = next? else { return Ok(None) };
        let may_have_map = draft.side <= UNMARKED_JIGSAW_SIDE || draft.said.mark == Some(Mark::Jigsaw);
        if may_have_map && matches!(draft.format, Format::Csv | Format::Grid | Format::Xlsx) {
            self.join_map(&mut draft, options)?;
        }
        finish(&mut draft, options).map(Some).map_err(|(row, error)| draft.locate(row, error))
    }

    /// A grid and its map may come in either order.
    fn join_map(&mut self, draft: &mut Draft, options: &ReadOptions) -> Result<(), ReadError> {
        let is_regions = |draft: &Draft| rules::is_map(draft) && rules::regions(&draft.tokens).is_ok();
        if rules::is_map(draft) && rules::numbers_cages(draft) {
            let cages = Mark::Other("Killer Sudoku by its map of cages".to_owned());
            return Err(draft.locate(0, cages.refusal().ending()));
        }
        match self.tables.next_draft(options) {
            Ok(Some(mut other)) if other.side == draft.side && is_regions(&other) != is_regions(draft) => {
                if is_regions(draft) {
                    std::mem::swap(draft, &mut other);
                }
                draft.said.add(other.said.mark);
                draft.regions = Some(other.tokens);
            }
            other => self.ahead = Some(other),
        }
        Ok(())
    }
}

pub(super) fn first_map(mut tables: Box<dyn Source>) -> Result<Regions, ReadError> {
    let mut refusal = ReadError::malformed("no map of regions was found in it");
    let options = ReadOptions { rules: Some(Rules::Latin), ..ReadOptions::default() };
    // A puzzle may come first.
    for draft in std::iter::from_fn(|| tables.next_draft(&options).transpose()).take(2) {
        let draft = draft?;
        match rules::regions(draft.regions.as_ref().unwrap_or(&draft.tokens)) {
            Ok(regions) => return Ok(regions),
            Err(error) => refusal = draft.locate(0, error),
        }
    }
    Err(refusal)
}

#[inline]
fn finish(draft: &mut Draft, options: &ReadOptions) -> Result<Puzzle, alphabet::RowError> {
    let (at_top, side) = (|error| (0, error), draft.side);
    let rules = rules::settle(draft, options).map_err(at_top)?;
    let (shape, is_certain) = match rules.has_boxes() || options.shape.is_some_and(|shape| shape.side() != side) {
        true => boxes::expected(side, options.shape, draft.stated_shape).map_err(at_top)?,
        false => (Shape::without_boxes(side).map_err(|cause| at_top(ReadError::malformed(cause)))?, true),
    };
    let excluded = take_candidates(&mut draft.tokens, shape);
    // Latin squares are often numbered from 0.
    let is_full_from_zero =
        || !draft.tokens.contains(&(side as Token)) && alphabet::zero_is_once_a_row(&draft.tokens, side);
    let first =
        options.first_symbol.or_else(|| (rules == Rules::Latin && is_full_from_zero()).then_some(FirstSymbol::Zero));
    let symbols = alphabet::decode(&mut draft.tokens, side, first, &mut draft.assumed)?;
    let mut grid = Grid::from_valid_cells(shape, std::mem::take(&mut draft.tokens));
    if !is_certain {
        grid = boxes::settle(grid, &mut draft.assumed).map_err(at_top)?;
    }
    rules.fit(grid.shape()).map_err(|cause| at_top(ReadError::malformed(cause)))?;
    let format = match draft.format {
        // CSV is numeric, and the answer should keep the puzzle's symbols.
        Format::Csv if symbols != Symbols::default() => Format::Grid,
        Format::Line if symbols.character(side as u16).is_none() => Format::Csv,
        other => other,
    };
    let (name, assumed) = (draft.name.take(), std::mem::take(&mut draft.assumed));
    let declared = Declared { boxes: draft.stated_shape.is_some(), rules: draft.said.mark.is_some(), symbols: false };
    let (conditions, unread) = (Conditions { rules, excluded }, draft.said.prose.take());
    let details = Details { conditions, unread, assumed, columns: Vec::new() };
    Ok(Puzzle {
        grid,
        name,
        symbols,
        format,
        declared,
        details: (details != Details::default()).then(|| details.into()),
    })
}

/// Blanks the cells that list candidates, and returns the options that those leave out. One such cell alone is a slip.
#[inline]
fn take_candidates(tokens: &mut [Token], shape: Shape) -> BTreeSet<Placement> {
    let mut excluded = BTreeSet::new();
    let has_large = || tokens.iter().fold(false, |any, &cell| any | (10..=i16::MAX as Token).contains(&cell));
    if shape.side() > 9 || !has_large() || tokens.iter().filter_map(|&cell| token::candidates(cell)).count() < 2 {
        return excluded;
    }
    for (at, cell) in tokens.iter_mut().enumerate() {
        let Some(digits) = token::candidates(*cell).filter(|digits| digits >> shape.side() == 0) else { continue };
        *cell = if digits.is_power_of_two() { digits.trailing_zeros() as Token + 1 } else { token::DOT };
        let left_out = (1..=shape.side() as u16).filter(|digit| *cell == token::DOT && digits >> (digit - 1) & 1 == 0);
        excluded.extend(left_out.map(|digit| Placement::new(shape.cell_at(at), digit)));
    }
    excluded
}
