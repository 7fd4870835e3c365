//! What a square of tokens means.

mod alphabet;
mod rules;

use std::collections::BTreeSet;
use std::mem::take;

pub(super) use rules::{first_map, join_map};

use super::tokens::{SaidRules, Token, sides, token};
use super::{Draft, ReadError, ReadOptions, Result, ambiguous, limits, malformed, quoted, tables};
use crate::model::{
    Cell, Conditions, Declared, Details, Format, Grid, GridError, Placement, Puzzle, Rules, Shape, Spelling, Symbols,
};

/// A grid with the side of the puzzle that it is `answering` has that puzzle's meaning.
pub(super) fn finish(draft: &mut Draft, options: &ReadOptions, answering: Option<&Puzzle>) -> Result<Puzzle> {
    if let Some(puzzle) = answering.filter(|puzzle| puzzle.grid.shape().side() == draft.side) {
        (draft.said.rules, draft.said.symbols) = (SaidRules::default(), draft.said.symbols.or(Some(puzzle.symbols)));
        let (shape, rules) = (Some(puzzle.grid.shape()), Some(puzzle.rules().clone()));
        return finish(draft, &ReadOptions { shape, rules, regions: None, ..options.clone() }, None);
    }
    let (side, stated_shape, said) = (draft.side, draft.said.shape.or(draft.stated_shape), &mut draft.said.rules);
    if let Some(name) = draft.said.name.as_ref().filter(|_| !said.is_keyed) {
        said.add_title(name.as_bytes());
    }
    let (is_keyed, rules) = (said.is_keyed, said.are_named() || !said.regions.is_empty());
    let declared = Declared { boxes: stated_shape.is_some(), rules, symbols: draft.said.symbols.is_some() };
    let is_open = options.shape.is_none() && options.rules.is_none() && declared == Declared::default();
    if is_open && are_overlapping_grids(&draft.tokens, side) {
        return Err(draft.locate(0, sides::overlapping_grids()));
    }
    let rules = rules::settle(draft, options).map_err(|error| draft.locate(0, error))?;
    let shape = expected_shape(side, &rules, options.shape, stated_shape).map_err(|error| draft.locate(0, error))?;
    let mut excluded = take_candidates(&mut draft.tokens, shape);
    let (spelled, symbols) = alphabet::decode(draft, options.first_symbol, rules == Rules::Latin && !is_keyed)?;
    let mut grid = Grid::from_valid_cells(shape, take(&mut draft.tokens));
    let mut assumed = take(&mut draft.assumed);
    let at_top = |error: ReadError| draft.locate(0, error);
    exclude_unlisted(&draft.said.candidates, symbols, side, &mut excluded).map_err(at_top)?;
    if options.shape.or(stated_shape).is_none() && shape.boxes().is_some_and(|(rows, cols)| rows != cols) {
        grid = with_likely_boxes(grid, &mut assumed).map_err(at_top)?;
    }
    rules.fit(grid.shape()).map_err(|cause| at_top(malformed(cause)))?;
    let format = match draft.format {
        // CSV is numeric, and the answer should keep the puzzle's letters.
        Format::Csv if spelled != Spelling::Decimal => Format::Grid,
        Format::Line if symbols.character(side as u16).is_none() => Format::Csv,
        other => other,
    };
    let (unread, columns) = (draft.said.rules.unread.take(), take(&mut draft.columns));
    let details = Details { conditions: Conditions { rules, excluded }, unread, assumed, columns };
    let details = (details != Details::default()).then(|| details.into());
    Ok(Puzzle { grid, name: draft.said.name.take().or(draft.name.take()), symbols, format, declared, details })
}

/// Whether a grid too large for its digits repeats them along several rows.
fn are_overlapping_grids(tokens: &[Token], side: usize) -> bool {
    let has_only_digits = || tokens.iter().all(|&cell| cell <= 9 || token::is_sign(cell));
    let repeating_rows = || tokens.chunks(side).filter(|row| tables::repeats(row)).count();
    side >= 12 && !sides::is_square(side) && has_only_digits() && repeating_rows() >= 3
}

/// The shape that the user or else the file states, or else the usual one.
fn expected_shape(side: usize, rules: &Rules, asked: Option<Shape>, stated: Option<Shape>) -> Result<Shape> {
    if !rules.has_boxes() && asked.is_none_or(|shape| shape.side() == side) {
        return Shape::without_boxes(side).map_err(malformed);
    }
    limits::check_side(side)?;
    let no_boxes = || malformed(format!("{}; for a Latin square, pass --rules latin", GridError::NoBoxes { side }));
    let shape = asked.or(stated).or_else(|| Shape::with_side(side).next()).ok_or_else(no_boxes)?;
    let who = if asked.is_some() { "--box" } else { "the header's box of" };
    let misfit = |needed| malformed(format!("the grid is {side}×{side}, but {who} {shape} needs {needed}×{needed}"));
    if shape.side() == side { Ok(shape) } else { Err(misfit(shape.side())) }
}

/// Gives a grid the one shape in which its givens do not clash.
fn with_likely_boxes(grid: Grid, assumed: &mut Vec<String>) -> Result<Grid> {
    let grid = grid.with_likely_boxes().map_err(|cause| match cause {
        GridError::AmbiguousBoxes { one, .. } => ambiguous(format!("{cause}; say which, as in --box {one}")),
        _ => malformed(cause),
    })?;
    let reason = match grid.check() {
        Ok(()) => "the only shape in which no givens clash",
        Err(_) => "the usual shape, since givens clash in every shape or one of them is mistyped",
    };
    assumed.push(format!("boxes are {} (rows by columns), {reason} (--box overrides)", grid.shape()));
    Ok(grid)
}

/// Adds the options that items such as `r1c1=1,9` leave out.
fn exclude_unlisted(items: &str, symbols: Symbols, side: usize, excluded: &mut BTreeSet<Placement>) -> Result<()> {
    let line = |number: &str| number.parse::<usize>().ok()?.checked_sub(1).filter(|&line| line < side);
    let symbol = |label: &str| symbols.symbol(label).filter(|&symbol| usize::from(symbol) <= side);
    let parse = |item: &str| {
        let (cell, list) = item.strip_prefix('r')?.split_once('=')?;
        let (row, col) = cell.split_once('c')?;
        let listed: Option<BTreeSet<_>> = list.split_terminator(',').map(symbol).collect();
        Some((Cell { row: line(row)?, col: line(col)? }, listed?))
    };
    for item in items.split_whitespace() {
        let unread = || format!("{} is not a cell and its candidates, as in r1c1=1,9", quoted(item.as_bytes()));
        let (cell, listed) = parse(item).ok_or_else(|| malformed(unread()))?;
        excluded.extend((1..=side as u16).filter(|it| !listed.contains(it)).map(|symbol| Placement::new(cell, symbol)));
        if excluded.len() > limits::EXCLUDED {
            return Err(limits::passed("candidates that are ruled out", limits::EXCLUDED));
        }
    }
    Ok(())
}

/// Blanks the cells that list candidates, and returns the options that those leave out. One such cell alone is a slip.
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
