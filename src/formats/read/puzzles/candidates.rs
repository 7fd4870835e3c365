//! The options that a puzzle rules out: by digits in its cells, or by a statement.

use std::collections::BTreeSet;

use crate::formats::read::error::{ReadError, quoted};
use crate::formats::read::limits;
use crate::formats::read::tokens::token::{self, Token};
use crate::model::{Cell, Placement, Shape, Symbols};

type Options = BTreeSet<Placement>;

/// Adds the options that items such as `r1c1=1,9` leave out.
pub(super) fn exclude_unlisted(
    items: &str,
    symbols: Symbols,
    side: usize,
    excluded: &mut Options,
) -> Result<(), ReadError> {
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
        let (cell, listed) = parse(item).ok_or_else(|| ReadError::malformed(unread()))?;
        excluded.extend((1..=side as u16).filter(|it| !listed.contains(it)).map(|symbol| Placement::new(cell, symbol)));
        if excluded.len() > limits::EXCLUDED {
            return Err(limits::passed("candidates that are ruled out", limits::EXCLUDED));
        }
    }
    Ok(())
}

/// Blanks the cells that list candidates, and returns the options that those leave out. One such cell alone is a slip.
pub(super) fn take_from_cells(tokens: &mut [Token], shape: Shape) -> Options {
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
