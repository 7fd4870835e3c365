//! What a square of tokens means.

mod alphabet;
mod boxes;
mod candidates;
mod rules;

use super::error::ReadError;
use super::options::ReadOptions;
use super::tables::draft::{Draft, Source};
use super::tokens::said::SaidRules;
use super::tokens::sides;
use super::tokens::token::{self, Token};
use crate::formats::{FirstSymbol, Format, Symbols};
use crate::model::{Conditions, Declared, Details, Grid, Puzzle, Regions, Rules, Shape, Spelling};

/// Up to this side, every grid is followed by a look for a map of regions. Above it, only one that is marked a jigsaw.
const UNMARKED_JIGSAW_SIDE: usize = 100;

pub(super) struct Puzzles {
    tables: Box<dyn Source>,
    /// What was read in search of a map, and is none.
    ahead: Option<Result<Option<Draft>, ReadError>>,
}

impl Puzzles {
    pub(super) fn new(tables: Box<dyn Source>) -> Self {
        Self { tables, ahead: None }
    }

    /// The next puzzle, if it is one that nothing needs to be settled about.
    #[inline]
    pub(super) fn next_plain(&mut self, options: &ReadOptions) -> Option<Puzzle> {
        let ReadOptions { shape, first_symbol: None, rules: None, regions: None, .. } = *options else { return None };
        let nine =
            Shape::new(3, 3).ok().filter(|&nine| self.ahead.is_none() && shape.is_none_or(|shape| shape == nine))?;
        let grid = Grid::from_valid_cells(nine, self.tables.next_plain_nine()?);
        let (name, symbols, declared, details) = Default::default();
        Some(Puzzle { grid, name, symbols, format: Format::Line, declared, details })
    }

    /// A grid with the side of the puzzle that it is `answering` has that puzzle's meaning.
    pub(super) fn next_puzzle(
        &mut self,
        options: &ReadOptions,
        answering: Option<&Puzzle>,
    ) -> Result<Option<Puzzle>, ReadError> {
        let next = self.ahead.take().unwrap_or_else(|| self.tables.next_draft(options));
        let Some(mut draft) = next? else { return Ok(None) };
        let said = &draft.said.rules;
        let may_have_map = said.regions.is_empty() && (draft.side <= UNMARKED_JIGSAW_SIDE || said.is_jigsaw);
        if may_have_map && matches!(draft.format, Format::Csv | Format::Grid | Format::Xlsx) {
            self.join_map(&mut draft, options)?;
        }
        let puzzle = match answering.filter(|puzzle| puzzle.grid.shape().side() == draft.side) {
            Some(puzzle) => {
                draft.said.rules = SaidRules::default();
                draft.said.symbols.get_or_insert(puzzle.symbols);
                let (shape, rules) = (Some(puzzle.grid.shape()), Some(puzzle.rules().clone()));
                finish(&mut draft, &ReadOptions { shape, rules, regions: None, ..options.clone() })
            }
            None => finish(&mut draft, options),
        };
        puzzle.map(Some).map_err(|(row, error)| draft.locate(row, error))
    }

    /// A grid and its map may come in either order.
    fn join_map(&mut self, draft: &mut Draft, options: &ReadOptions) -> Result<(), ReadError> {
        let is_regions = |draft: &Draft| rules::is_map(draft) && rules::regions(&draft.tokens).is_ok();
        if rules::is_map(draft) && rules::numbers_cages(draft) {
            return Err(draft.locate(0, ReadError::marked("Killer Sudoku by its map of cages").ending()));
        }
        match self.tables.next_draft(options) {
            Ok(Some(mut other)) if other.side == draft.side && is_regions(&other) != is_regions(draft) => {
                if is_regions(draft) {
                    std::mem::swap(draft, &mut other);
                }
                draft.said.merge(&other.said);
                draft.said.rules.regions = other.tokens;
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
        match rules::regions(Some(&draft.said.rules.regions).filter(|it| !it.is_empty()).unwrap_or(&draft.tokens)) {
            Ok(regions) => return Ok(regions),
            Err(error) => refusal = draft.locate(0, error),
        }
    }
    Err(refusal)
}

fn finish(draft: &mut Draft, options: &ReadOptions) -> Result<Puzzle, alphabet::RowError> {
    let (at_top, side, stated_shape) = (|error| (0, error), draft.side, draft.said.shape.or(draft.stated_shape));
    let said = &mut draft.said.rules;
    if let Some(name) = draft.said.name.as_ref().filter(|_| !said.is_keyed) {
        said.add_title(name.as_bytes());
    }
    let (is_keyed, rules) = (said.is_keyed, said.are_named() || !said.regions.is_empty());
    let declared = Declared { boxes: stated_shape.is_some(), rules, symbols: draft.said.symbols.is_some() };
    let is_open = options.shape.is_none() && options.rules.is_none() && declared == Declared::default();
    if is_open && rules::are_overlapping_grids(&draft.tokens, side) {
        return Err(at_top(sides::overlapping_grids()));
    }
    let rules = rules::settle(draft, options).map_err(at_top)?;
    let (shape, is_certain) = match rules.has_boxes() || options.shape.is_some_and(|shape| shape.side() != side) {
        true => boxes::expected(side, options.shape, stated_shape).map_err(at_top)?,
        false => (Shape::without_boxes(side).map_err(|cause| at_top(ReadError::malformed(cause)))?, true),
    };
    let mut excluded = candidates::take_from_cells(&mut draft.tokens, shape);
    let (spelled, symbols) = decode(draft, options, rules == Rules::Latin && !is_keyed)?;
    candidates::exclude_unlisted(&draft.said.candidates, symbols, side, &mut excluded).map_err(at_top)?;
    let mut grid = Grid::from_valid_cells(shape, std::mem::take(&mut draft.tokens));
    if !is_certain {
        grid = boxes::settle(grid, &mut draft.assumed).map_err(at_top)?;
    }
    rules.fit(grid.shape()).map_err(|cause| at_top(ReadError::malformed(cause)))?;
    let format = match draft.format {
        // CSV is numeric, and the answer should keep the puzzle's letters.
        Format::Csv if spelled != Spelling::Decimal => Format::Grid,
        Format::Line if symbols.character(side as u16).is_none() => Format::Csv,
        other => other,
    };
    let details = Details {
        conditions: Conditions { rules, excluded },
        unread: draft.said.rules.unread.take(),
        assumed: std::mem::take(&mut draft.assumed),
        columns: std::mem::take(&mut draft.columns),
    };
    let name = draft.said.name.take().or(draft.name.take());
    let details = (details != Details::default()).then(|| details.into());
    Ok(Puzzle { grid, name, symbols, format, declared, details })
}

/// Turns the tokens into cells. Returns how they were spelled, and the puzzle's symbols, which numbers may stand for.
fn decode(draft: &mut Draft, options: &ReadOptions, is_latin: bool) -> Result<(Spelling, Symbols), alphabet::RowError> {
    let (tokens, side) = (&mut draft.tokens, draft.side);
    let stated = draft.said.symbols.filter(|it| options.first_symbol.is_none_or(|first| first == it.first));
    let has_letters = || tokens.iter().any(|&cell| token::letter(cell).is_some());
    let first = match stated.map(|symbols| symbols.first).or(options.first_symbol) {
        Some(FirstSymbol::A) if stated.is_some() && !has_letters() => Some(FirstSymbol::One),
        // Latin squares are often numbered from 0.
        None if is_latin && !tokens.contains(&(side as Token)) && alphabet::zero_is_once_a_row(tokens, side) => {
            Some(FirstSymbol::Zero)
        }
        first => first,
    };
    let found = alphabet::decode(tokens, side, first, &mut draft.assumed)?;
    let is_recased = |stated: &Symbols| stated.spelling != Spelling::Decimal && found.spelling != Spelling::Decimal;
    Ok((found.spelling, stated.filter(|it| !is_recased(it) && it.reaching(side) == *it).unwrap_or(found)))
}
