//! Which tokens of a grid are symbols and which are blanks.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::formats::read::tokens::{DOT, EMPTY, Token, token};
use crate::formats::read::{Draft, ReadError, Result, ambiguous, malformed};
use crate::model::{CELLS_PER_TASK, Cell, FirstSymbol, Spelling, Symbols};
use crate::simd::vectorised;

/// Turns the tokens into cells in place. Returns how they were spelled, and the puzzle's symbols, which numbers may
/// stand for.
pub(super) fn decode(draft: &mut Draft, asked: Option<FirstSymbol>, is_latin: bool) -> Result<(Spelling, Symbols)> {
    let (tokens, side) = (&mut draft.tokens, draft.side);
    let stated = draft.said.symbols.filter(|stated| asked.is_none_or(|first| first == stated.first));
    let has_letters = || tokens.iter().any(|&cell| token::letter(cell).is_some());
    let counts_from_zero = || !tokens.contains(&(side as Token)) && zero_is_once_a_row(tokens, side);
    let first = match stated.map(|symbols| symbols.first).or(asked) {
        Some(FirstSymbol::A) if stated.is_some() && !has_letters() => Some(FirstSymbol::One),
        // Latin squares are often numbered from 0.
        None if is_latin && counts_from_zero() => Some(FirstSymbol::Zero),
        first => first,
    };
    let is_plain = first.is_none_or(|first| first == FirstSymbol::One) && decode_plain(tokens, side);
    let found = if is_plain { Symbols::default() } else { decode_any(draft, first)? };
    let is_recased = |stated: &Symbols| stated.spelling != Spelling::Decimal && found.spelling != Spelling::Decimal;
    Ok((found.spelling, stated.filter(|it| !is_recased(it) && it.reaching(side) == *it).unwrap_or(found)))
}

fn decode_any(draft: &mut Draft, first: Option<FirstSymbol>) -> Result<Symbols> {
    let mut census = Census::of(&draft.tokens, draft.side);
    let first = first.map_or_else(|| census.first_symbol(&draft.tokens, &mut draft.assumed), Ok);
    census.first = first.map_err(|error| draft.locate(0, error))?;
    let (blank, symbols) = (census.odd_blank(draft)?, census.symbols());
    let is_blank = |token: Token| Some(token) == blank || census.is_plain_blank(token);
    // A token that means nothing stays, for the message.
    let decode = |token: &mut Token| {
        let cell = if is_blank(*token) { Some(0) } else { census.symbol(*token) };
        cell.map(|cell| *token = cell).is_none()
    };
    let stray = draft.tokens.par_iter_mut().with_min_len(CELLS_PER_TASK).position_first(decode);
    let expected = || format!("the symbols run from {} to {}", symbols.label(1), symbols.label(census.side as u16));
    stray.map_or(Ok(symbols), |index| Err(fault(draft, index, &expected())))
}

fn fault(draft: &Draft, index: usize, expected: &str) -> ReadError {
    let cell = Cell { row: index / draft.side, col: index % draft.side };
    draft.locate(cell.row, malformed(format!("{cell} holds {}, but {expected}", token::show(draft.tokens[index]))))
}

/// Four vector reductions that tell a plain grid: the largest of the tokens and of their complements, as signed numbers
/// and as unsigned ones.
fn extremes(tokens: &[Token]) -> [i32; 4] {
    vectorised!(_ => {
        let (signed, unsigned) = (tokens.iter().map(|&token| token as i16), tokens.iter().copied());
        let (number, mark) = (signed.clone().fold(0, i16::max), signed.fold(0, i16::min));
        let (highest, lowest) = (unsigned.clone().fold(0, Token::max), unsigned.fold(Token::MAX, Token::min));
        [number.into(), (!mark).into(), highest.into(), (!lowest).into()]
    })
}

/// Handles the common case, numbers from 1 with one kind of blank, and returns false for any other.
fn decode_plain(tokens: &mut [Token], side: usize) -> bool {
    let is_small = tokens.len() <= CELLS_PER_TASK;
    let larger = |one: [i32; 4], other: [i32; 4]| std::array::from_fn(|at| one[at].max(other[at]));
    let in_parallel = || tokens.par_chunks(CELLS_PER_TASK).map(extremes).reduce(|| [-1; 4], larger);
    let seen = if is_small { extremes(tokens) } else { in_parallel() };
    let (largest, [lowest_mark, blank, lowest]) =
        (seen[0] as usize, [!seen[1], seen[2], !seen[3]].map(|it| it as Token));
    if token::is_number(blank) {
        return largest == side || (largest < side && !zero_is_once_a_row(tokens, side));
    }
    let is_plain = largest <= side && lowest != 0 && lowest_mark == blank && token::is_sign(blank);
    let clear = |tokens: &mut [Token]| tokens.iter_mut().for_each(|token| *token *= Token::from(*token != blank));
    if is_plain {
        if is_small { clear(tokens) } else { tokens.par_chunks_mut(CELLS_PER_TASK).for_each(clear) }
    }
    is_plain
}

fn zero_is_once_a_row(tokens: &[Token], side: usize) -> bool {
    tokens.chunks(side).all(|row| row.iter().filter(|&&token| token == 0).count() == 1)
}

/// What occurs in a grid that is not plain.
struct Census {
    side: usize,
    first: FirstSymbol,
    zeros: usize,
    largest_number: usize,
    /// Letters and signs.
    marks: BTreeSet<Token>,
}

impl Census {
    fn of(tokens: &[Token], side: usize) -> Self {
        let (mut zeros, mut largest, mut occurs) = (0, 0, [None; 256]);
        for &token in tokens {
            zeros += usize::from(token == 0);
            if token::is_number(token) {
                largest = largest.max(token);
            } else {
                occurs[usize::from(token as u8)] = Some(token);
            }
        }
        let marks = occurs.into_iter().flatten().collect();
        Self { side, first: FirstSymbol::One, zeros, largest_number: largest.into(), marks }
    }

    fn first_symbol(&self, tokens: &[Token], assumed: &mut Vec<String>) -> Result<FirstSymbol> {
        let side = self.side;
        let letters = || self.marks.iter().filter(|&&mark| side >= 24 || !token::is_x(mark));
        let last_letter = letters().filter_map(|&mark| token::letter(mark)).max();
        if self.largest_number == 0 && side <= 26 && last_letter.is_some_and(|place| place + 10 > side) {
            return Ok(FirstSymbol::A);
        }
        let has_letters = self.symbols().spelling != Spelling::Decimal;
        if has_letters && side == 36 {
            return Ok(FirstSymbol::Zero);
        }
        let has_mark_for = |symbol| self.marks.iter().any(|&mark| self.symbol(mark) == symbol);
        let has_last = self.largest_number >= side || has_mark_for(Some(side as u16));
        let has_other_blank = has_mark_for(None);
        let zero_could_be_a_symbol = !has_last && (1..=side).contains(&self.zeros);
        let (first, note) = match zero_could_be_a_symbol {
            true if has_other_blank && (has_letters || !zero_repeats(tokens, side)) => {
                (FirstSymbol::Zero, "0 is a symbol, since blanks have another mark")
            }
            true if has_other_blank => {
                let cause = "0 may be a second mark for blanks, or a symbol that is repeated";
                return Err(ambiguous(format!("{cause}; pass --first-symbol 1 or --first-symbol 0")));
            }
            true if self.zeros == side && !zero_repeats(tokens, side) => match has_letters {
                true => (FirstSymbol::Zero, "0 is a symbol and the grid is full"),
                false => (FirstSymbol::One, "0 is a blank, though the grid is full if it is a symbol"),
            },
            false if has_letters && self.zeros == 0 && (!has_last || self.largest_number == 0) => {
                (FirstSymbol::One, "the symbols start at 1, though the givens leave that open")
            }
            _ => return Ok(FirstSymbol::One),
        };
        assumed.push(format!("{note} (--first-symbol overrides)"));
        Ok(first)
    }

    /// The cell that a token gives, if it is a symbol.
    fn symbol(&self, token: Token) -> Option<u16> {
        let digit = match token::letter(token) {
            Some(place) if self.first == FirstSymbol::A || (self.largest_number <= 9 && self.side <= 36) => place + 10,
            None if token::is_number(token) && self.first != FirstSymbol::A => usize::from(token),
            _ => return None,
        };
        let symbol = (digit + 1).checked_sub(self.first as usize)?;
        (1..=self.side).contains(&symbol).then_some(symbol as u16)
    }

    /// These blanks are common enough to be mixed in one grid.
    fn is_plain_blank(&self, token: Token) -> bool {
        token == DOT || token == EMPTY || (token == 0 && self.first != FirstSymbol::Zero)
    }

    /// Any other mark is a blank only if no blank is written differently: among zeros, an `x` is a slip.
    fn odd_blank(&self, draft: &Draft) -> Result<Option<Token>> {
        let is_blank = |&mark: &Token| self.symbol(mark).is_none() && (token::is_sign(mark) || token::is_x(mark));
        let zero = Some(0).filter(|&zero| self.zeros > 0 && self.is_plain_blank(zero));
        let blanks: Vec<_> = self.marks.iter().copied().filter(is_blank).chain(zero).collect();
        let uses = |blank: &&Token| draft.tokens.iter().filter(|token| token == blank).count();
        let odd = blanks.iter().filter(|&&blank| !self.is_plain_blank(blank)).min_by_key(uses).copied();
        let usual = blanks.iter().filter(|&&blank| odd.is_some_and(|odd| blank != odd)).max_by_key(uses);
        let Some(&usual) = usual else { return Ok(odd) };
        let index = draft.tokens.iter().position(|&token| Some(token) == odd).unwrap_or(0);
        Err(fault(draft, index, &format!("that is not a symbol, and other blanks hold {}", token::show(usual))))
    }

    fn symbols(&self) -> Symbols {
        let mut letters = self.marks.iter().filter(|&&mark| self.symbol(mark).is_some());
        let spelling = match letters.clone().next() {
            None if self.first != FirstSymbol::A => Spelling::Decimal,
            Some(_) if letters.all(|&mark| (mark as u8).is_ascii_lowercase()) => Spelling::Lowercase,
            _ => Spelling::Uppercase,
        };
        Symbols { first: self.first, spelling }
    }
}

/// Whether two zeros share a row or a column.
fn zero_repeats(tokens: &[Token], side: usize) -> bool {
    let (mut rows, mut cols) = (BTreeSet::new(), BTreeSet::new());
    (0..tokens.len()).any(|index| tokens[index] == 0 && !(rows.insert(index / side) && cols.insert(index % side)))
}
