//! The hidden singles of one symbol, followed to their own fixpoint on a list of its options.
//!
//! Most of what a placement removes are options of the same symbol, and those of one symbol fit the nearest caches.

use super::board::{Board, COLS, ROWS};
use super::kernels::{SPARE, list_ones, make_room};
use crate::model::Placement;
use crate::simd::prefetch;

/// A symbol with more options than this for each row, beyond the first few rows, is not worth listing.
const CROWDED: usize = 16;
const FIRST_FEW: usize = 16;
/// Words of a row that are read together.
const LANES: usize = 4;
/// Rows that are fetched before their turn.
const AHEAD: usize = 8;

/// The open constraints of a symbol are numbered from 0: its columns, then its rows, then its boxes.
///
/// The buffers only grow, and have room to spare so that they can be written without a branch.
#[derive(Default)]
pub(super) struct Peeler {
    /// For a line constraint, its bit in the set of lines. Then the words of columns that open boxes have.
    bits: Vec<u32>,
    /// For each word of columns, its first constraint.
    first_columns: Vec<u16>,
    runs: Vec<Run>,
    options: Vec<Link>,
    lists: Vec<List>,
    singles: Vec<u16>,
}

/// Options in one word of a row. The records here are packed, since writing them is most of the work.
#[derive(Clone, Copy, Default)]
struct Run {
    bits: u64,
    /// The constraints of the row and the box, with the word in place of the column.
    place: Constraints,
}

/// The constraints of a row, a column and a box, in 16 bits each.
#[derive(Clone, Copy, Default)]
struct Constraints(u64);

impl Constraints {
    #[inline(always)]
    fn new(row: usize, col: usize, in_box: usize) -> Self {
        Self(row as u64 | (col as u64) << 16 | (in_box as u64) << 32)
    }

    #[inline(always)]
    fn get(self, kind: usize) -> usize {
        usize::from((self.0 >> (16 * kind)) as u16)
    }
}

/// An option.
#[derive(Clone, Copy, Default)]
struct Link {
    constraints: Constraints,
    /// A field for the next option of each constraint, and then a bit that is set once this one is lost.
    next: u64,
}

/// The options of a constraint, as three fields: how many are live, the first, and the sum of the live ones' numbers.
#[derive(Clone, Copy)]
struct List(u64);

/// Bits in a field, which hold the number of any option of a symbol that is not crowded.
const FIELD: usize = 21;
const LOW_FIELD: u64 = (1 << FIELD) - 1;
const LOST: u64 = 1 << 63;

impl List {
    const EMPTY: Self = Self(LOW_FIELD << FIELD);
    /// Its count stays above that of any open constraint.
    const MET: Self = Self(LOW_FIELD);

    /// What a live option adds.
    #[inline(always)]
    fn weight(option: usize) -> u64 {
        (option as u64) << (64 - FIELD) | 1
    }

    #[inline(always)]
    fn count(self) -> u32 {
        (self.0 & LOW_FIELD) as u32
    }

    #[inline(always)]
    fn first(self) -> usize {
        (self.0 >> FIELD & LOW_FIELD) as usize
    }

    #[inline(always)]
    fn only(self) -> usize {
        (self.0 >> (64 - FIELD)) as usize
    }

    /// Returns the option that was first.
    #[inline(always)]
    fn push(&mut self, option: usize) -> u64 {
        let next = self.first() as u64;
        self.0 = (self.0 & !Self::EMPTY.0).wrapping_add(Self::weight(option) | (option as u64) << FIELD);
        next
    }
}

impl Peeler {
    /// Adds the placements that follow for a symbol, unless it is crowded. Contradictions are left to a sweep.
    #[inline(always)]
    pub(super) fn peel(&mut self, board: &Board, symbol: usize, placements: &mut Vec<Placement>) {
        let Some((runs, options)) = self.find_runs(board, symbol) else { return };
        let places = board.lines[COLS].lacking.set(symbol);
        if board.shape.has_boxes() {
            self.link::<3>(places, runs, options);
            self.follow_singles::<3>(board, symbol, placements);
        } else {
            self.link::<2>(places, runs, options);
            self.follow_singles::<2>(board, symbol, placements);
        }
    }

    #[inline(always)]
    fn placement(&self, board: &Board, symbol: usize, link: Link) -> Placement {
        let line = |direction: usize| board.axes[direction].line_of(self.bits[link.constraints.get(direction)]);
        Placement { symbol: symbol as u16, row: line(ROWS), col: line(COLS) }
    }

    /// Numbers the constraints, and counts the runs and the options. Few rows of a band lack a symbol and few of its
    /// boxes do, and only the words where those meet are read.
    #[inline(always)]
    fn find_runs(&mut self, board: &Board, symbol: usize) -> Option<(usize, usize)> {
        let [rows, cols] = &board.axes;
        let [lacking, places] = [ROWS, COLS].map(|direction| board.lines[direction].lacking.set(symbol));
        if board.outgrows_cache() {
            [lacking, places, board.lines[ROWS].open_boxes.set(symbol)].into_iter().for_each(prefetch);
        }
        make_room(&mut self.bits, 2 * board.shape.side() + places.len() + SPARE);
        make_room(&mut self.first_columns, places.len());
        let mut lines = 0;
        for (first, bits) in self.first_columns.iter_mut().zip(places) {
            (*first, lines) = (lines as u16, lines + bits.count_ones() as usize);
        }
        list_ones(places, &mut self.bits);
        list_ones(lacking, &mut self.bits[lines..]);
        self.lists.clear();
        self.lists.resize(3 * lines, List::EMPTY);
        let (bits, words) = self.bits.split_at_mut(2 * lines);
        let (mut first_row, mut runs, mut options) = (lines, 0, 0);
        for band in 0..rows.groups {
            let open_rows: usize = lacking[rows.words_of(band)].iter().map(|bits| bits.count_ones() as usize).sum();
            if open_rows == 0 {
                continue;
            }
            let open_words = list_ones(board.open_boxes(ROWS, band, symbol), words);
            let blanks = board.lines[ROWS].blanks.sets(band * rows.lines_per_group, rows.lines_per_group);
            let first_bit = 64 * rows.words_of(band).start;
            if board.outgrows_cache() {
                for &bit in bits.iter().skip(first_row + AHEAD).take(open_rows) {
                    prefetch(board.lines[ROWS].blanks.set(rows.line_of(bit).into()));
                }
            }
            for first in (0..open_words).step_by(LANES) {
                // The spare lanes have no places, so that the inner loop has no branch.
                let mut lanes = [Run::default(); LANES];
                for (lane, rank) in lanes.iter_mut().zip(first..) {
                    let word = (words[rank] as usize).min(places.len() - 1);
                    lane.bits = places[word] & u64::from(rank < open_words).wrapping_neg();
                    // A band lacks a symbol in as many boxes as rows.
                    lane.place = Constraints::new(0, word, first_row + lines + cols.group_of_word(rank));
                }
                make_room(&mut self.runs, runs + LANES * open_rows);
                let found = &mut self.runs[..];
                for (&bit, row) in bits[first_row..][..open_rows].iter().zip(first_row as u64..) {
                    let blanks = &blanks[(bit as usize - first_bit) * places.len()..][..places.len()];
                    for lane in lanes {
                        let bits = blanks[lane.place.get(COLS)] & lane.bits;
                        found[runs] = Run { bits, place: Constraints(lane.place.0 | row) };
                        runs += usize::from(bits != 0);
                        options += bits.count_ones() as usize;
                    }
                }
                if options > CROWDED * (first_row - lines + open_rows + FIRST_FEW) {
                    return None;
                }
            }
            first_row += open_rows;
        }
        Some((runs, options))
    }

    /// Takes the first option of each run, and puts what is left of the run at the end.
    #[inline(always)]
    fn link<const KINDS: usize>(&mut self, places: &[u64], mut end: usize, options: usize) {
        make_room(&mut self.runs, options + 1);
        make_room(&mut self.options, options);
        let (runs, lists) = (&mut self.runs[..=options], &mut self.lists[..]);
        let first_columns = &self.first_columns[..places.len()];
        for (option, link) in self.options[..options].iter_mut().enumerate() {
            let Run { bits, place } = runs[option];
            runs[end] = Run { bits: bits & (bits - 1), place };
            end += usize::from(bits & (bits - 1) != 0);
            let (word, mut next) = (place.get(COLS), 0);
            let col = usize::from(first_columns[word]) + (places[word] & !bits & (bits - 1)).count_ones() as usize;
            let constraints = Constraints(place.0 ^ Constraints::new(0, word ^ col, 0).0);
            for (kind, constraint) in [place.get(ROWS), col, place.get(2)].into_iter().enumerate().take(KINDS) {
                next |= lists[constraint].push(option) << (FIELD * kind);
            }
            *link = Link { constraints, next };
        }
    }

    #[inline(always)]
    fn follow_singles<const KINDS: usize>(&mut self, board: &Board, symbol: usize, placements: &mut Vec<Placement>) {
        make_room(&mut self.singles, self.lists.len() + 1);
        let (mut done, mut found) = (0, 0);
        for (constraint, list) in self.lists.iter().enumerate() {
            self.singles[found] = constraint as u16;
            found += usize::from(list.count() == 1);
        }
        while done < found {
            let list = self.lists[usize::from(self.singles[done])];
            done += 1;
            if list.count() != 1 {
                continue;
            }
            let single = self.options[list.only()];
            placements.push(self.placement(board, symbol, single));
            let (lists, options, singles) = (&mut self.lists[..], &mut self.options[..], &mut self.singles[..]);
            let mut met = [List::MET; KINDS];
            for (kind, list) in met.iter_mut().enumerate() {
                std::mem::swap(list, &mut lists[single.constraints.get(kind)]);
            }
            for (kind, list) in met.into_iter().enumerate() {
                let mut rival = if list.count() == 1 { usize::MAX } else { list.first() };
                while let Some(link) = options.get_mut(rival) {
                    let was_live = link.next & LOST == 0;
                    link.next |= LOST;
                    for other in 1..KINDS {
                        let constraint = link.constraints.get((kind + other) % KINDS);
                        let list = &mut lists[constraint];
                        list.0 = list.0.wrapping_sub(List::weight(rival) & u64::from(was_live).wrapping_neg());
                        singles[found] = constraint as u16;
                        found += usize::from(was_live & (list.count() == 1));
                    }
                    rival = (link.next >> (FIELD * kind) & LOW_FIELD) as usize;
                }
            }
        }
    }
}
