//! One symbol, placed once in every house whatever the other symbols hold.
//!
//! It has an entry in each gap. The boxes that those leave must be matched with the
//! windows, of which each box meets four. Every run then has as many entries as it has lines that lack the symbol.

use super::lines::Lines;
use crate::engine::control::Limit;
use crate::engine::rng::Rng;
use crate::methods::stages::{BARRED, Entry, FREE, Paths, Place, Trade, Trial, exchange};

/// The chance that a trade may leave one more box without a window.
const UPHILL: f32 = 0.01;

pub(super) struct Symbol<'a> {
    lines: &'a Lines,
    /// The rows, and the columns, that lack it.
    lacking: [Vec<u16>; 2],
    /// The window of each box, and the box of each window. Those that are given the symbol are barred.
    partner: [Vec<u16>; 2],
}

impl<'a> Symbol<'a> {
    /// Also writes its `gaps`: the entries in the gap rows by stack of windows, and then those in the gap columns.
    pub(super) fn new(
        lines: &'a Lines,
        givens: &[Place],
        gaps: &mut [Entry],
        trial: &mut Trial,
    ) -> Result<Self, Limit> {
        let (size, last, side) = (lines.size, lines.size - 1, lines.size.pow(2));
        let (mut partner, mut is_given) = ([(); 2].map(|()| vec![FREE; side]), vec![[false; 2]; side]);
        for &place in givens {
            for set in 0..2 {
                is_given[usize::from(place[set])][set] = true;
                // The givens of a solvable puzzle do not clash outside the windows either.
                if std::mem::replace(&mut partner[set][lines.house(place, set)], BARRED) == BARRED {
                    return Err(Limit::NoMethod);
                }
            }
        }
        let lacking = [0, 1].map(|axis| Vec::from_iter((0..).zip(&is_given).filter(|it| !it.1[axis]).map(|it| it.0)));
        for axis in 0..2 {
            let mut open: Vec<u16> = lacking[axis].iter().copied().filter(|&line| lines.is_gap(line)).collect();
            trial.rng.shuffle(&mut open);
            let bands = (0..size).filter(|band| partner[1][[last * size + band, band * size + last][axis]] != BARRED);
            for (band, line) in bands.zip(open) {
                gaps[lines.gap_entry(axis, band)].get_or_insert_with(|| [lines.in_windows(band, &mut trial.rng); 2])
                    [axis] = line;
            }
        }
        let mut symbol = Self { lines, lacking, partner };
        let mut unmatched = symbol.rematch(gaps, usize::MAX);
        while unmatched > 0 {
            trial.spend(side)?;
            let (first, old) = (trial.rng.below(gaps.len()), gaps.to_vec());
            let Some((second, [a, b])) = propose(lines, gaps, first, &mut trial.rng) else { continue };
            (gaps[first], gaps[second]) = (Some(a), Some(b));
            let tolerated = unmatched + usize::from(trial.rng.unit() < UPHILL);
            match symbol.rematch(gaps, tolerated) {
                now if now <= tolerated => unmatched = now,
                _ => gaps.copy_from_slice(&old),
            }
        }
        Ok(symbol)
    }

    /// Matches the boxes that `gaps` leave, and counts those for which there is no window. It stops beyond `tolerated`.
    pub(super) fn rematch(&mut self, gaps: &[Entry], tolerated: usize) -> usize {
        let [window_of, box_of] = &mut self.partner;
        let mut is_taken = vec![false; window_of.len()];
        let mut unmatched = 0;
        for taken in gaps.iter().flatten().map(|&place| self.lines.house(place, 0)) {
            unmatched += usize::from(std::mem::replace(&mut is_taken[taken], true) || window_of[taken] == BARRED);
            if window_of[taken] < BARRED {
                box_of[usize::from(std::mem::replace(&mut window_of[taken], FREE))] = FREE;
            }
        }
        let (mut paths, lines) = (Paths::default(), self.lines);
        for start in (0..is_taken.len()).filter(|&start| !is_taken[start]) {
            if self.partner[0][start] == FREE && unmatched <= tolerated {
                match paths.search(start, &self.partner[1], |from| lines.windows_of[from].iter().copied()) {
                    Some(end) => paths.flip(end, &mut self.partner),
                    None => unmatched += 1,
                }
            }
        }
        unmatched
    }

    /// Its entry in each box, with every line that lacks it dealt to one of them.
    pub(super) fn entries(mut self, gaps: &[Entry], rng: &mut Rng) -> Vec<Entry> {
        self.rematch(gaps, 0);
        let (size, mut entries) = (self.lines.size, vec![None; self.partner[0].len()]);
        for (at, &window) in self.partner[0].iter().enumerate().filter(|(_, window)| **window < BARRED) {
            // The first line of a band is in the windows above, and its last in those below.
            let line = |band, window| (band * size + if window == band { size - 1 } else { 0 }) as u16;
            entries[at] =
                Some([line(at / size, usize::from(window) / size), line(at % size, usize::from(window) % size)]);
        }
        gaps.iter().flatten().for_each(|&place| entries[self.lines.house(place, 0)] = Some(place));
        for (axis, lines) in self.lacking.into_iter().enumerate() {
            let mut places: Vec<_> = entries.iter_mut().flatten().collect();
            rng.shuffle(&mut places);
            places.sort_by_key(|place| self.lines.runs.of_line[usize::from(place[axis])]);
            places.into_iter().zip(lines).for_each(|(place, line)| place[axis] = line);
        }
        entries
    }
}

/// Two of a symbol's entries in gaps of one direction exchange those, or move along them within their windows.
pub(super) fn propose(lines: &Lines, gaps: &[Entry], first: usize, rng: &mut Rng) -> Option<Trade> {
    let (size, own) = (lines.size, first % (2 * lines.size));
    let axis = if own == size - 1 { rng.below(2) } else { own / size };
    let second = first - own + lines.gap_entry(axis, rng.below(size));
    let (_, mut places) = exchange(gaps, first, second, axis)?;
    if rng.below(4) == 0 {
        places = [gaps[first]?, gaps[second]?];
    }
    for along in places.iter_mut().map(|place| &mut place[1 - axis]).filter(|line| !lines.is_gap(**line)) {
        if rng.below(2) == 0 {
            *along = lines.in_windows(usize::from(*along) / (size + 1), rng);
        }
    }
    (first != second).then_some((second, places))
}
