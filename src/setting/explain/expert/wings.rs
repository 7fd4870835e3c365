//! Wings and aligned exclusion: a few cells that leave too few symbols for their neighbours.

use super::sets::choose;
use super::{Found, LARGEST_RATED_SIDE, Search, Step, Technique, bits, count, is_pair, is_single, lowest, symbols};

impl Search<'_> {
    /// The easiest wing of this many cells, and among those the one that removes most.
    pub(super) fn wing(self, size: usize) -> Found {
        let (layout, mut best) = (self.layout, None);
        let bivalue: Vec<_> = (0..layout.area).filter(|&cell| is_pair(self.masks[cell])).collect();
        for house in (0..layout.houses.len()).filter(|&house| count(self.blanks(house)) >= size) {
            self.spend(layout.area)?;
            let masks = &mut [0; LARGEST_RATED_SIDE][..layout.side];
            masks.iter_mut().enumerate().for_each(|(place, mask)| *mask = self.masks[layout.cell_in(house, place)]);
            let all = masks.iter().fold(0, |all, mask| all | mask);
            let near = Vec::from_iter(bivalue.iter().copied().filter(|&cell| self.masks[cell] & !all == 0));
            choose(masks, size - 1, size, 0, &mut |places, symbols| {
                for &cell in near.iter().filter(|&&cell| self.masks[cell] & !symbols == 0) {
                    let unseen = places & !layout.seen(cell, house);
                    let shared = |symbol| u64::from(self.places(house, symbol) & unseen == 0) << symbol;
                    let shared = shared(lowest(self.masks[cell])) | shared(self.masks[cell].ilog2() as usize);
                    if shared != 0 && count(symbols) == size {
                        self.weigh_wing((house, places, symbols), cell, shared, &mut best);
                    }
                }
                false
            });
        }
        Ok(best)
    }

    /// Cells that would empty a *small* cell that sees them all: one with no more candidates than they are. Of three, the
    /// last is itself small and sees one of the others.
    pub(super) fn aligned_exclusion(self, size: usize) -> Found {
        let layout = self.layout;
        let small = &Vec::from_iter((0..layout.area).filter(|&cell| (2..=size).contains(&count(self.masks[cell]))));
        // For each cell, a bit for each small cell that it sees.
        let words = small.len().div_ceil(64).max(1);
        let mut near = vec![0_u64; layout.area * words];
        for (at, &cell) in small.iter().enumerate() {
            for &house in &layout.homes[cell] {
                let peers = layout.cells_in(house, self.blanks(house) & layout.seen(cell, house));
                peers.for_each(|peer| near[peer * words + at / 64] |= 1 << (at % 64));
            }
        }
        let near = |cell: usize, word: usize| near[cell * words + word];
        let cells_of = |word: usize, mask| bits(mask).map(move |bit| small[64 * word + bit]);
        let blanks: Vec<_> = (0..layout.area).filter(|&cell| (0..words).any(|word| near(cell, word) != 0)).collect();
        let common = |cells: &[usize], word| cells.iter().fold(u64::MAX, |common, &cell| common & near(cell, word));
        let see_two = |cells: &[usize]| (0..words).map(|word| count(common(cells, word))).sum::<usize>() >= 2;
        let excluders = |cells: &[usize]| Vec::from_iter((0..words).flat_map(|it| cells_of(it, common(cells, it))));
        let attempt = |cells: &[usize]| see_two(cells).then(|| self.exclusion(cells, &excluders(cells)))?;
        for (at, &second) in blanks.iter().enumerate() {
            self.spend(size * size * at / 4)?;
            let found = blanks[..at].iter().filter(|&&first| see_two(&[first, second])).find_map(|&first| {
                let thirds = (0..words).flat_map(|word| cells_of(word, near(first, word) | near(second, word)));
                let mut thirds = thirds.filter(|&third| third != first && third != second);
                if size == 2 { attempt(&[first, second]) } else { thirds.find_map(|it| attempt(&[first, second, it])) }
            });
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// The `set` is almost locked: a house, some places, and their symbols, which are one more. `cell` has two of
    /// those, and sees all the places that the set has for the ones in `shared`.
    fn weigh_wing(self, set: (usize, u64, u64), cell: usize, shared: u64, best: &mut Option<Step>) {
        let (layout, (house, places, all)) = (self.layout, set);
        let (own, cells, mut victims) = (self.masks[cell], layout.cells_in(house, places), Vec::new());
        let used = if shared == own { all } else { own & !shared };
        for symbol in bits(used) {
            let in_set = layout.cells_in(house, places & self.places(house, symbol));
            self.seeing(symbol, in_set.chain((own >> symbol & 1 == 1).then_some(cell)), &mut victims);
        }
        let widest = || cells.clone().map(|cell| count(self.masks[cell])).max().unwrap_or(0);
        let (technique, harder) = match count(all) {
            _ if victims.is_empty() => return,
            3 if widest() == 2 => (Technique::XyWing, 0),
            3 => (Technique::XyzWing, 2),
            4 => (Technique::WxyzWing, 1 - widest().abs_diff(3)),
            5 => (Technique::VwxyzWing, 2 - widest().abs_diff(3)),
            6 => (Technique::UvwxyzWing, 1),
            _ => (Technique::TuvwxyzWing, 0),
        };
        if self.outranks(harder, &victims, best) {
            let deciding: Vec<_> = cells.clone().chain([cell]).flat_map(|cell| self.members(cell)).collect();
            let (house, cell) = (layout.houses[house], self.cells([cell]));
            let [all, taken, held] = [all, shared, used].map(symbols);
            let so = match shared == own {
                true => format!("{cell} takes one of {taken} from them, so that all the symbols are used"),
                false => format!("either {cell} is {held}, or it takes {taken} from them and they hold {held}"),
            };
            let reason = format!("in {house}, the cells {} hold all but one of {all}; {so}", self.cells(cells));
            *best = Some(Step { houses: vec![house], ..self.step(technique, harder, &deciding, &victims, reason) });
        }
    }

    fn exclusion(self, cells: &[usize], excluders: &[usize]) -> Option<Step> {
        let (layout, side, mut possible) = (self.layout, self.layout.side, [0; 3]);
        let sees = |cell, other: usize| layout.seen(cell, layout.lines.start + other % side) >> (other / side) & 1 == 1;
        let sees = [(0, 1), (0, 2), (1, 2)].map(|(one, other)| other < cells.len() && sees(cells[one], cells[other]));
        let rivals = |sees: bool, symbol: u64| if sees { symbol } else { 0 };
        // What is left to the last cell. It must not take the last symbol of an excluder.
        let spare = |taken: u64| {
            let left = excluders.iter().map(|&cell| self.masks[cell] & !taken);
            left.fold(u64::MAX, |spare, left| if left == 0 { 0 } else { spare & !rivals(is_single(left), left) })
        };
        // A pair gets a third cell, with a symbol of its own.
        let masks = [0, 1, 2].map(|at| cells.get(at).map_or(1 << 63, |&cell| self.masks[cell]));
        for first in bits(masks[0]).map(|symbol| 1 << symbol) {
            for second in bits(masks[1] & !rivals(sees[0], first) & spare(first)).map(|symbol| 1 << symbol) {
                let thirds = masks[2] & !rivals(sees[1], first) & !rivals(sees[2], second) & spare(first | second);
                if thirds != 0 {
                    possible = [possible[0] | first, possible[1] | second, possible[2] | thirds];
                }
            }
        }
        cells.iter().zip(possible).find(|&(&cell, possible)| self.masks[cell] != possible)?;
        let victims = Vec::from_iter(cells.iter().zip(possible).flat_map(|(&cell, it)| self.in_cell(cell, !it)));
        let technique = [Technique::AlignedPairExclusion, Technique::AlignedTripletExclusion][cells.len() - 2];
        let deciding: Vec<_> = cells.iter().chain(excluders).flat_map(|&cell| self.members(cell)).collect();
        let [cells, others] = [cells, excluders].map(|cells| self.cells(cells.iter().copied()));
        let reason = format!(
            "the cells {cells} must not clash, nor take all the candidates of any of {others}, which see them all"
        );
        Some(self.step(technique, 0, &deciding, &victims, reason))
    }
}
