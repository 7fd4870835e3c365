//! The fast way through a row of plain numbers. It declines anything else, which then goes field by field.
//!
//! Each block of 64 bytes is read as if a number ended at every byte, in straight-line code that compiles to vector
//! instructions. A mask then picks out the places where one does.
//!
//! ```text
//! text    3  6   0    0  ,  .  ,  1   7  ,
//! value   3 36 360 3600  _  .  _  1  17  _
//! ends    0  0   0    1  0  1  0  0   1  0
//! ```

use super::{DOT, EMPTY, Split, Token};
use crate::simd::{Simd, vectorised};

const BLOCK: usize = 64;
/// Bytes in view before and after a block.
const BEHIND: usize = 5;
const AHEAD: usize = 2;
/// Enough for a block of a giant, whose numbers mostly have four digits.
const USUAL_TOKENS: usize = 18;

/// Fills `row` and returns true if the line is exactly that many whole numbers, dots, `-1` and empty fields.
pub(crate) fn parse(simd: Simd, split: Split, line: &[u8], row: &mut [Token], padded: &mut Vec<u8>) -> bool {
    let separator = match split {
        Split::By(separator @ (b',' | b';' | b'\t')) => separator,
        Split::Spaces => b' ',
        _ => return false,
    };
    // With a separator at each end, the first and last fields are like any other.
    let length = (line.len() + 1).next_multiple_of(BLOCK);
    padded.clear();
    padded.resize(BEHIND + 1, separator);
    padded.extend_from_slice(line);
    padded.push(separator);
    padded.resize(BEHIND + length + AHEAD, b' ');
    vectorised!(simd, _ => match separator {
        b' ' => parse_padded::<false, true>(padded, separator, row),
        _ if parse_padded::<true, false>(padded, separator, row) => true,
        _ => parse_padded::<true, true>(padded, separator, row),
    })
}

/// Without `MARKS`, it takes digits and separators alone, in half the instructions.
#[inline(always)]
fn parse_padded<const DELIMITED: bool, const MARKS: bool>(padded: &[u8], separator: u8, row: &mut [Token]) -> bool {
    let mut count = 0;
    for start in (0..padded.len() - BEHIND - AHEAD).step_by(BLOCK) {
        let Some((values, mut ends)) = read_block::<DELIMITED, MARKS>(&padded[start..], separator) else {
            return false;
        };
        let (found, room) = (ends.count_ones() as usize, &mut row[count..]);
        let mut next = || {
            let value = values[ends.trailing_zeros() as usize % BLOCK];
            ends &= ends.wrapping_sub(1);
            value
        };
        // A fixed count, with a few to spare, leaves no branch to mispredict.
        match room.first_chunk_mut::<USUAL_TOKENS>() {
            Some(room) if found <= USUAL_TOKENS => room.fill_with(&mut next),
            _ => room.iter_mut().take(found).for_each(|token| *token = next()),
        }
        // One empty field past the row is a trailing separator.
        if found > room.len() && (found > room.len() + 1 || next() != EMPTY) {
            return false;
        }
        count += found.min(room.len());
    }
    count == row.len()
}

/// The token that would end at each byte, and a bit for each byte where one does.
#[inline(always)]
fn read_block<const DELIMITED: bool, const MARKS: bool>(view: &[u8], separator: u8) -> Option<([Token; BLOCK], u64)> {
    let view: &[u8; BEHIND + BLOCK + AHEAD] = view.first_chunk()?;
    let is_digit = |byte: u8| byte.wrapping_sub(b'0') < 10;
    let is_cell = |byte: u8| is_digit(byte) | (MARKS & ((byte == b'.') | (byte == b'-')));
    let keep = |value: u8, wanted: bool| value & 0_u8.wrapping_sub(wanted.into());
    let (mut units, mut hundreds, mut myriads) = ([0; BLOCK], [0; BLOCK], [0; BLOCK]);
    let (mut is_end, mut declined) = ([0_u8; BLOCK], 0);
    for at in 0..BLOCK {
        let back = |steps: usize| view[at + BEHIND - steps];
        let (byte, next, after_next) = (back(0), view[at + BEHIND + 1], view[at + BEHIND + 2]);
        let is_minus_one = MARKS & (byte == b'1') & (back(1) == b'-');
        let one = is_digit(byte) & !is_minus_one;
        let two = one & is_digit(back(1));
        let three = two & is_digit(back(2));
        let four = three & is_digit(back(3));
        let five = four & is_digit(back(4));
        let digit = |steps: usize, present: bool| keep(back(steps) & 15, present);
        let mark = if is_cell(byte) { DOT as u8 } else { EMPTY as u8 };
        units[at] = digit(0, one).wrapping_add(digit(1, two).wrapping_mul(10)) | keep(mark, !one);
        hundreds[at] = digit(2, three).wrapping_add(digit(3, four).wrapping_mul(10));
        myriads[at] = digit(4, five) | keep(0x80, !one);
        is_end[at] = u8::from(if DELIMITED { next == separator } else { is_cell(byte) & !is_cell(next) });
        let is_between = (byte == separator) | (byte == b' ') | (!DELIMITED & ((byte == b'|') | (byte == b',')));
        let is_odd = !(is_cell(byte) | is_between)
            | (five & (is_digit(back(5)) | (back(4) > b'2')))
            | (MARKS & (byte == b'.') & (is_cell(back(1)) | is_cell(next)))
            | (MARKS & (byte == b'-') & (is_cell(back(1)) | (next != b'1') | is_cell(after_next)))
            | (DELIMITED & is_cell(byte) & (next == b' '));
        declined |= u8::from(is_odd);
    }
    let mut values = [0; BLOCK];
    for at in 0..BLOCK {
        let (top, mark) = (Token::from(myriads[at] & 15), Token::from(myriads[at] & 0x80) << 8);
        values[at] =
            (Token::from(units[at]) + Token::from(hundreds[at]) * 100).wrapping_add(top.wrapping_mul(10_000)) | mark;
    }
    // The product gathers the lowest bit of each of eight bytes in its top byte.
    let gather = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let ends = is_end.as_chunks().0.iter().rfold(0, |ends, bytes| ends << 8 | gather(bytes));
    (declined == 0).then_some((values, ends))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::rng::Rng;
    use crate::formats::read::tokens::token;

    #[test]
    fn a_row_that_is_accepted_matches_the_reading_field_by_field() {
        let odd = ["-", "-12", "1.0", "..", "30000", "000007", "x", "1 2", "1-1", "7 ", "|", "\"", "", " "];
        let (mut rng, mut accepted, levels) = (Rng::new(7), 0, Simd::available());
        let gaps = [(Split::By(b','), ","), (Split::By(b';'), "; "), (Split::Spaces, " "), (Split::Spaces, " | ")];
        for round in 0..20_000 {
            let ((split, gap), mut row) = (gaps[round % 4], vec![0; 1 + rng.below(70)]);
            let field = |_| match rng.below(200) {
                0..3 => odd[rng.below(odd.len())].to_owned(),
                3..20 if round % 3 > 0 => [".", "-1"][rng.below(2)].to_owned(),
                _ => (rng.below(30_000) >> rng.below(15)).to_string(),
            };
            let line = Vec::from_iter(row.iter().map(field)).join(gap);
            if parse(levels[round / 4 % levels.len()], split, line.as_bytes(), &mut row, &mut Vec::new()) {
                let slowly = split.fields(line.as_bytes()).iter().map(|field| token::of_field(field)).collect();
                assert_eq!(Some(row), slowly, "{line}");
                accepted += 1;
            }
        }
        assert!(accepted > 10_000, "only {accepted} rows took the fast way");
    }
}
