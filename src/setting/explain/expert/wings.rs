//! Wings and aligned exclusion: a few cells that leave too few symbols for their neighbours.

use super::sets::choose;
use super::{Found, LARGEST_RATED_SIDE, Search, Step, Technique, bits, count, is_pair, is_single, lowest, symbols};

impl Search<'_> {
    /// The easiest wing of this many cells, and among those the one that removes most.
    pub(super) fn wing(self, size: usize) -> Found {
        let (marks, layout, mut near, mut best) = (self.marks, self.marks.layout, Vec::new(), None);
        let bivalue: Vec<_> = (0..layout.area()).filter(|&cell| is_pair(marks.masks[cell])).collect();
        for house in (0..layout.houses.len()).filter(|&house| count(marks.blanks(house)) >= size) {
            self.spend(layout.area())?;
            let masks = &mut [0; LARGEST_RATED_SIDE][..layout.side];
            masks.iter_mut().enumerate().for_each(|(place, mask)| *mask = marks.masks[layout.cell_in(house, place)]);
            let sees_a_symbol = |&&cell: &&usize| {
                let places = bits(marks.masks[cell]).map(|symbol| marks.places(house, symbol));
                places.clone().all(|places| places != 0) && places.clone().any(|it| it & layout.seen(cell, house) != 0)
            };
            near.clear();
            near.extend(bivalue.iter().filter(sees_a_symbol));
            choose(masks, size - 1, size, 0, &mut |places, symbols| {
                for &cell in near.iter().filter(|&&cell| marks.masks[cell] & !symbols == 0) {
                    let unseen = places & !layout.seen(cell, house);
                    let shared = |symbol| u64::from(marks.places(house, symbol) & unseen == 0) << symbol;
                    let shared = shared(lowest(marks.masks[cell])) | shared(marks.masks[cell].ilog2() as usize);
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
        let (marks, layout) = (self.marks, self.marks.layout);
        let small: Vec<_> = (0..layout.area()).filter(|&cell| (2..=size).contains(&count(marks.masks[cell]))).collect();
        // For each cell, a bit for each small cell that it sees.
        let words = small.len().div_ceil(64).max(1);
        let mut near = vec![0_u64; layout.area() * words];
        for (at, &cell) in small.iter().enumerate() {
            for &house in &layout.homes[cell] {
                let peers = layout.cells_in(house, marks.blanks(house) & layout.seen(cell, house));
                peers.for_each(|peer| near[peer * words + at / 64] |= 1 << (at % 64));
            }
        }
        let near = |cell: usize, word: usize| near[cell * words + word];
        let small = &small;
        let cells_of = |word: usize, mask| bits(mask).map(move |bit| small[64 * word + bit]);
        let blanks: Vec<_> = (0..layout.area()).filter(|&cell| (0..words).any(|word| near(cell, word) != 0)).collect();
        let mut excluders = Vec::new();
        let mut attempt = |cells: &[usize]| {
            let common = |word| cells.iter().fold(u64::MAX, |common, &cell| common & near(cell, word));
            excluders.clear();
            (0..words).for_each(|word| excluders.extend(cells_of(word, common(word))));
            (excluders.len() >= 2).then(|| self.exclusion(cells, &excluders)).flatten()
        };
        for (at, &second) in blanks.iter().enumerate() {
            self.spend(size * size * at / 4)?;
            for &first in &blanks[..at] {
                if (0..words).map(|word| count(near(first, word) & near(second, word))).sum::<usize>() < 2 {
                    continue;
                }
                let thirds = (0..words).flat_map(|word| cells_of(word, near(first, word) | near(second, word)));
                let mut thirds = thirds.filter(|&third| third != first && third != second);
                let found = match size {
                    2 => attempt(&[first, second]),
                    _ => thirds.find_map(|third| attempt(&[first, second, third])),
                };
                if found.is_some() {
                    return Ok(found);
                }
            }
        }
        Ok(None)
    }

    /// The `set` is almost locked: a house, some places, and their symbols, which are one more. `cell` has two of
    /// those, and sees all the places that the set has for the ones in `shared`.
    fn weigh_wing(self, set: (usize, u64, u64), cell: usize, shared: u64, best: &mut Option<Step>) {
        let (marks, layout, (house, places, all)) = (self.marks, self.marks.layout, set);
        let (own, cells, mut victims) = (marks.masks[cell], layout.cells_in(house, places), Vec::new());
        let used = if shared == own { all } else { own & !shared };
        for symbol in bits(used) {
            let in_set = layout.cells_in(house, places & marks.places(house, symbol));
            marks.seeing(symbol, in_set.chain((own >> symbol & 1 == 1).then_some(cell)), &mut victims);
        }
        let widest = || cells.clone().map(|cell| count(marks.masks[cell])).max().unwrap_or(0);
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
            let deciding: Vec<_> = cells.clone().chain([cell]).flat_map(|cell| marks.members(cell)).collect();
            let (house, cell, [all, taken, held]) =
                (layout.houses[house], marks.cells([cell]), [all, shared, used].map(symbols));
            let so = match shared == own {
                true => format!("{cell} takes one of {taken} from them, so that all the symbols are used"),
                false => format!("either {cell} is {held}, or it takes {taken} from them and they hold {held}"),
            };
            let reason = format!("in {house}, the cells {} hold all but one of {all}; {so}", marks.cells(cells));
            *best = Some(Step { houses: vec![house], ..self.step(technique, harder, &deciding, &victims, reason) });
        }
    }

    fn exclusion(self, cells: &[usize], excluders: &[usize]) -> Option<Step> {
        let (marks, layout, side) = (self.marks, self.marks.layout, self.marks.layout.side);
        let sees =
            |cell: usize, other: usize| layout.seen(cell, layout.lines.start + other % side) >> (other / side) & 1;
        let rivals = |sees: bool, symbol: u64| if sees { symbol } else { 0 };
        // What is left to the last cell. It must not take the last symbol of an excluder.
        let spare = |taken: u64| {
            excluders.iter().map(|&cell| marks.masks[cell] & !taken).fold(u64::MAX, |spare, left| match left {
                0 => 0,
                _ => spare & !rivals(is_single(left), left),
            })
        };
        let (mut possible, sees) =
            ([0; 3], [(0, 1), (0, 2), (1, 2)].map(|(a, b)| b < cells.len() && sees(cells[a], cells[b]) == 1));
        for first in bits(marks.masks[cells[0]]).map(|symbol| 1 << symbol) {
            let mut seconds = marks.masks[cells[1]] & !rivals(sees[0], first) & spare(first);
            if let Some(&third) = cells.get(2) {
                for second in bits(seconds).map(|symbol| 1 << symbol) {
                    let thirds =
                        marks.masks[third] & !rivals(sees[1], first) & !rivals(sees[2], second) & spare(first | second);
                    possible[2] |= thirds;
                    seconds &= !rivals(thirds == 0, second);
                }
            }
            possible[1] |= seconds;
            possible[0] |= rivals(seconds != 0, first);
        }
        cells.iter().zip(possible).find(|&(&cell, possible)| marks.masks[cell] != possible)?;
        let victims = Vec::from_iter(cells.iter().zip(possible).flat_map(|(&cell, it)| marks.in_cell(cell, !it)));
        let technique = [Technique::AlignedPairExclusion, Technique::AlignedTripletExclusion][cells.len() - 2];
        let deciding: Vec<_> = cells.iter().chain(excluders).flat_map(|&cell| marks.members(cell)).collect();
        let [cells, others] = [cells, excluders].map(|cells| marks.cells(cells.iter().copied()));
        let reason = format!(
            "the cells {cells} must not clash, nor take all the candidates of any of {others}, which see them all"
        );
        Some(self.step(technique, 0, &deciding, &victims, reason))
    }
}
