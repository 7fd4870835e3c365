//! The minlex form of a classic 9×9, by branch and bound, a stack of a row at a time.
//!
//! Blanks are lowest, so columns and stacks that are blank in every row so far come first, and their order is left
//! open until a row tells them apart. That keeps the search to a few hundred steps.

use std::array::from_fn;

use super::bits;
use crate::model::{Grid, Problem, Puzzle, Rules, Symbols};

/// The orders of one, two and three things that stand at the end of three.
const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
const FACTORIALS: [usize; 4] = [1, 1, 2, 6];

/// A puzzle that is not a classic 9×9 has no canonical form here.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("only a classic 9×9 has a canonical form, and this {0}")]
pub struct NoCanonicalForm(String);

impl Problem<'_> {
    /// The least grid in reading order, with blanks lowest, that the givens become by transposing, by reordering
    /// bands, stacks and the lines within them, and by renaming symbols. Two puzzles are the same up to symmetry
    /// exactly if their forms are equal. They may have any number of solutions.
    pub fn canonical(&self) -> Result<Grid, NoCanonicalForm> {
        let (shape, rules) = (self.shape(), self.rules());
        match shape.side() {
            9 if *rules != Rules::Classic => Err(format!("is under other rules: {}", rules.title())),
            9 if self.unread_rules().is_some() => Err("may have rules that could not be read".to_owned()),
            9 if !self.conditions().are_plain() => Err("has candidates".to_owned()),
            9 => Ok(Grid::from_valid_cells(shape, minlex(self.givens().cells()))),
            side => Err(format!("is {side}×{side}")),
        }
        .map_err(NoCanonicalForm)
    }
}

impl Puzzle {
    /// The puzzle in its [canonical form](Problem::canonical), in numbers from 1. It keeps its name, and its table's
    /// other columns but for any grid among them, such as a solution, which would no longer fit.
    pub fn into_canonical(mut self) -> Result<Self, NoCanonicalForm> {
        (self.grid, self.symbols) = (self.problem().canonical()?, Symbols::default());
        let columns = self.details.iter_mut().flat_map(|details| &mut details.columns);
        for column in columns.filter(|column| column.value.matches(|mark: char| mark.is_ascii_digit()).count() >= 81) {
            (column.value, column.is_literal) = (String::new(), false);
        }
        Ok(self)
    }
}

/// A symmetry, as far as it has been chosen.
#[derive(Clone, Copy)]
struct Choice {
    /// The column at each place of each stack.
    stacks: [[u8; 3]; 3],
    /// A bit for each column that is blank in all rows so far.
    open: u16,
    /// A bit for each row that is taken.
    taken: u16,
    /// The new name of each symbol, in four bits each, and how many have one.
    names: u64,
    named: u64,
}

impl Choice {
    /// How a row reads in the stack at `place`. Symbols that are new get the next names.
    #[inline(always)]
    fn spell(&mut self, place: usize, symbols: &[u8; 9]) -> u64 {
        self.stacks[place].into_iter().fold(0, |text, col| {
            let shift = 4 * symbols[usize::from(col)];
            if self.named < 9 {
                let is_new = u64::from(shift != 0 && self.names >> shift & 15 == 0);
                self.named += is_new;
                self.names |= (is_new * self.named) << shift;
            }
            text << 4 | self.names >> shift & 15
        })
    }
}

struct Search {
    rows: [[u8; 9]; 9],
    /// For each row, a bit for each column that has a given.
    givens: [u16; 9],
    /// The least rows so far, in four bits a cell.
    best: [u64; 9],
}

fn minlex(cells: &[u16]) -> Vec<u16> {
    let views: [[[u8; 9]; 9]; 2] =
        [(9, 1), (1, 9)].map(|(down, across)| from_fn(|row| from_fn(|col| cells[row * down + col * across] as u8)));
    let has_every_symbol = |row: &[u8; 9]| row.iter().fold(0, |bits, symbol| bits | 1 << symbol) == 0o1776;
    let (mut best, is_full) = ([u64::MAX; 9], views.iter().flatten().all(has_every_symbol));
    best[0] = views.iter().flatten().map(as_first_row).fold(u64::MAX, u64::min);
    for rows in views {
        let givens = rows.map(|row| row.iter().rev().fold(0, |bits, &symbol| bits << 1 | u16::from(symbol != 0)));
        let (mut search, stacks) = (Search { rows, givens, best }, [[0, 1, 2], [3, 4, 5], [6, 7, 8]]);
        match is_full {
            true => search.choose_two_rows(),
            false => search.choose_row(0, &Choice { stacks, open: 0o777, taken: 0, names: 0, named: 0 }),
        }
        best = search.best;
    }
    (0..81).map(|at| (best[at / 9] >> (32 - at % 9 * 4) & 15) as u16).collect()
}

/// The least that a row can be on top, unless it repeats a symbol.
fn as_first_row(row: &[u8; 9]) -> u64 {
    let mut counts = [0, 3, 6].map(|first| row[first..first + 3].iter().map(|&it| u64::from(it != 0)).sum::<u64>());
    counts.sort_unstable();
    let add = |(row, named), count| (row << 12 | (0x123 + 0x111 * named) >> (12 - 4 * count), named + count);
    counts.into_iter().fold((0, 0), add).0
}

fn nibble(table: u64, at: u64) -> u64 {
    table >> (4 * at) & 15
}

/// Columns that have been given places, from the left within each stack. Places count from 1, and 0 is none.
#[derive(Clone, Copy, Default)]
struct Columns {
    /// Tables of four bits an entry: the column at each place, the place of each column, and the last in each stack.
    at: u64,
    place_of: u64,
    last_in: u64,
    stacks: u64,
}

impl Columns {
    /// With this column in the first place that is open to it, unless it has one.
    fn with(mut self, col: u64) -> Self {
        if nibble(self.place_of, col) == 0 {
            let last = nibble(self.last_in, col / 3);
            let place = 1 + if last == 0 { 3 * self.stacks } else { last };
            self.stacks += u64::from(last == 0);
            self.last_in += (place - last) << (4 * (col / 3));
            self.place_of |= place << (4 * col);
            self.at |= col << (4 * place);
        }
        self
    }
}

impl Search {
    /// A full row on top reads 1 to 9 in any order of the columns, so the second row is left to choose that.
    fn choose_two_rows(&mut self) {
        for (top, second) in (0..9).flat_map(|top| [1, 2].map(|step| (top, top / 3 * 3 + (top + step) % 3))) {
            let mut column_of = [0; 10];
            self.rows[top].iter().zip(0..).for_each(|(&symbol, col)| column_of[usize::from(symbol)] = col);
            let above = self.rows[second].map(|symbol| column_of[usize::from(symbol)]);
            self.choose_column([top, second], &above, Columns::default(), 1, 0);
        }
    }

    /// Continues a second row that reads `text` before `place`. Each symbol of it stands `above` in the top row.
    fn choose_column(
        &mut self,
        rows: [usize; 2],
        above: &[u64; 9],
        mut columns: Columns,
        mut place: u64,
        mut text: u64,
    ) {
        // Most places already have their column, and leave nothing to choose.
        while nibble(columns.place_of, nibble(columns.at, place)) == place {
            let col = above[nibble(columns.at, place) as usize];
            columns = columns.with(col);
            text = text << 4 | nibble(columns.place_of, col);
            if text > self.best[1] >> (36 - 4 * place) {
                return;
            }
            place += 1;
        }
        if place > 9 {
            let name = |(symbol, col)| nibble(columns.place_of, col) << (4 * symbol);
            let names = self.rows[rows[0]].into_iter().zip(0..).map(name).sum();
            let stacks = [1, 4, 7].map(|first| [0, 1, 2].map(|at| nibble(columns.at, first + at) as u8));
            self.offer(1, text);
            return self
                .choose_row(2, &Choice { stacks, open: 0, taken: 1 << rows[0] | 1 << rows[1], names, named: 9 });
        }
        let stack = nibble(columns.at, place - 1) / 3 * 3;
        for col in if place % 3 == 1 { 0..9 } else { stack..stack + 3 } {
            if nibble(columns.place_of, col) == 0 {
                self.choose_column(rows, above, columns.with(col), place, text);
            }
        }
    }

    /// A lesser row voids the best rows below it.
    fn offer(&mut self, depth: usize, text: u64) {
        if text < self.best[depth] {
            self.best[depth..].fill(u64::MAX);
            self.best[depth] = text;
        }
    }

    fn choose_row(&mut self, depth: usize, choice: &Choice) {
        let bands = [0o7, 0o70, 0o700].into_iter().filter(|band| band & !choice.taken != 0);
        let begun = bands.clone().find(|band| band & choice.taken != 0);
        for row in bits((begun.unwrap_or(0o777) & !choice.taken).into()) {
            let mut next = Choice { taken: choice.taken | 1 << row, ..*choice };
            if choice.open != 0 {
                self.choose_stack::<0>(depth, row, &next, 0);
                continue;
            }
            let text = (0..3).fold(0, |text, place| text << 12 | next.spell(place, &self.rows[row]));
            if text <= self.best[depth] {
                self.offer(depth, text);
                self.choose_row(depth + 1, &next);
            }
        }
    }

    /// Continues a row that reads `start` in the stacks before `PLACE`.
    fn choose_stack<const PLACE: usize>(&mut self, depth: usize, row: usize, choice: &Choice, start: u64) {
        let (symbols, blank) = (self.rows[row], choice.open & !self.givens[row]);
        let is_among = |columns: u16, place: usize| columns >> (choice.stacks[place][0] / 3 * 3) & 7 == 7;
        let open_stacks = (PLACE..3).take_while(|&place| is_among(choice.open, place)).count();
        let places = match (PLACE..PLACE + open_stacks).find(|&place| is_among(blank, place)) {
            Some(place) => place..place + 1,
            None => PLACE..PLACE + open_stacks.max(1),
        };
        for place in places {
            let mut stack = choice.stacks[place];
            let has = |columns: u16, col: u8| columns >> col & 1 == 1;
            let (open, mut still_open) = (stack.iter().filter(|&&col| has(choice.open, col)).count(), 0);
            for at in 0..open {
                if has(blank, stack[at]) {
                    stack.swap(still_open, at);
                    still_open += 1;
                }
            }
            for order in &ORDERS[..FACTORIALS[open - still_open]] {
                let mut next = *choice;
                next.stacks[place] = next.stacks[PLACE];
                next.stacks[PLACE] = from_fn(|at| stack[if at < open { order[at + 3 - open] + open - 3 } else { at }]);
                let text = start << 12 | next.spell(PLACE, &symbols);
                match PLACE {
                    _ if text > self.best[depth] >> (24 - 12 * PLACE) => (),
                    0 => self.choose_stack::<1>(depth, row, &next, text),
                    1 => self.choose_stack::<2>(depth, row, &next, text),
                    _ => {
                        self.offer(depth, text);
                        self.choose_row(depth + 1, &Choice { open: blank, ..next });
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::rng::Rng;
    use crate::model::Shape;
    use crate::testing::{dig, full_grid};

    /// Tries all 3,359,232 arrangements.
    fn naive(cells: &[u16]) -> Vec<u16> {
        let lines = |mut code: usize| {
            let [groups, within @ ..] = [(); 4].map(|()| (ORDERS[code % 6], code /= 6).0);
            from_fn::<_, 9, _>(|at| 3 * groups[at / 3] + within[at / 3][at % 3])
        };
        let (orders, mut best) = (Vec::from_iter((0..1296).map(lines)), vec![10; 81]);
        for (rows, (down, across)) in orders.iter().flat_map(|rows| [(rows, (9, 1)), (rows, (1, 9))]) {
            for cols in &orders {
                let renamed = (0..81).scan(([0; 10], 0), |(names, named), at| {
                    let symbol = usize::from(cells[rows[at / 9] * down + cols[at % 9] * across]);
                    if symbol != 0 && names[symbol] == 0 {
                        (names[symbol], *named) = (*named + 1, *named + 1);
                    }
                    Some(names[symbol])
                });
                if renamed.clone().lt(best.iter().copied()) {
                    best = renamed.collect();
                }
            }
        }
        best
    }

    #[test]
    fn the_form_is_the_least_of_all_arrangements_even_with_clashes() {
        let (mut rng, shape) = (Rng::new(1), Shape::new(3, 3).unwrap());
        let valid = [0.0, 0.0, 0.3, 0.6, 0.7, 0.8, 0.92].map(|blanks| (blanks, 0));
        for (blanks, clashes) in valid.into_iter().chain([(0.5, 30), (0.9, 12)]) {
            let mut puzzle = dig(&full_grid(shape, &mut rng), blanks, &mut rng);
            (0..clashes).for_each(|_| puzzle.cells_mut()[rng.below(81)] = 1 + rng.below(2) as u16);
            assert_eq!(Problem::from(&puzzle).canonical().unwrap().cells(), naive(puzzle.cells()), "{puzzle}");
        }
    }
}
