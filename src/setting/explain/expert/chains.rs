//! Cycles and forcing chains: single lines of reasoning on the grid as it stands.
//!
//! A candidate that holds rules out a rival, and if a constraint has only that rival and one other, the other holds.
//! That is one *hop*. Breadth-first search over hops gives the shortest chains.

use std::iter::successors;
use std::ops::Range;

use super::trace::Lemma;
use super::{Chain, Found, Limit, Search, Step, Technique, is_pair};

/// The rating that a chain of so many facts adds to that of its technique, in tenths. It grows by one as the length
/// passes 4, 6, 8, 12, 16, 24 and so on, not counting two facts.
pub(super) fn length_rating(facts: usize) -> usize {
    (0..).take_while(|step| facts > 2 + ((4 + step % 2 * 2) << (step / 2))).count()
}

/// Which of a candidate's constraints hops go through. Its cell comes first, and houses alone keep to one symbol.
const HOUSES: Range<usize> = 1..usize::MAX;
const CELLS: Range<usize> = 0..1;
const BOTH: Range<usize> = 0..usize::MAX;

#[derive(Clone, Copy, Default)]
struct Hop {
    rival: u16,
    forced: u16,
    constraint: u16,
}

type Arrive<'a, T> = &'a dyn Fn(Vec<Hop>) -> Option<T>;

/// The hops of a grid, and room to search them.
struct Hops<'a> {
    search: Search<'a>,
    through: Range<usize>,
    hops: Vec<Hop>,
    /// Those of each candidate.
    ranges: Vec<(u32, u32)>,
    /// For each candidate, the latest search that reached it, and the latest whose start it is a rival of.
    stamps: Vec<[u32; 2]>,
    searches: u32,
    /// The hops that the search has taken, each with the one before it. The first only names the start.
    tree: Vec<(Hop, usize)>,
}

impl Search<'_> {
    /// The easiest cycle or forcing chain.
    pub(super) fn chain(self) -> Found {
        let mut best = None::<((usize, usize), Step)>;
        let rank = |base, facts| (base + length_rating(facts), facts);
        // With the tenths that a cycle and a forcing chain start above the easiest.
        for (through, base, forcing_base) in [(HOUSES, 0, 1), (CELLS, 0, 1), (BOTH, 5, 5)] {
            // The most hops that would be an improvement, for a chain of twice as many facts and `more`.
            let reach = |best: &Option<(_, _)>, base, more: usize| match best {
                Some((best, _)) => (1_usize..).take_while(|hops| rank(base, 2 * hops + more) < *best).count(),
                None => usize::MAX,
            };
            let (mut for_cycle, mut for_chain) = (reach(&best, base, 0), reach(&best, forcing_base, 2));
            if for_cycle < 2 {
                continue;
            }
            let mut hops = Hops::new(self, through.clone());
            for start in self.all() {
                // A cycle has a direction in which all is true, and a chain rules out only what is false.
                let (truth, mut found) = (self.truth(start), Vec::new());
                self.spend(hops.tree.len() + 1)?;
                if truth != Some(false)
                    && let Some((path, victims)) = hops.cycle(start, for_cycle)
                {
                    let deciding: Vec<_> = path.iter().flat_map(|hop| [hop.rival.into(), hop.forced.into()]).collect();
                    let (rank, fact) = (rank(base, 2 * path.len()), self.statement(start, true));
                    let reason = format!(
                        "the chain returns to \"{fact}\", so it is all true or all false, and either way it rules out \
                         the same candidates"
                    );
                    let step = self.step(Technique::BidirectionalCycle, rank.0, &deciding, &victims, reason);
                    found.push((rank, Step { chains: vec![self.chain_along(start, &path)], ..step }));
                }
                if truth != Some(true)
                    && through != CELLS
                    && let Some(path) = hops.explore(start, for_chain, true, &Some)
                {
                    let (rank, fact) = (rank(forcing_base, 2 * path.len() + 2), |holds| self.statement(start, holds));
                    let reason = format!("if {}, it follows that {}", fact(true), fact(false));
                    let step = self.step(Technique::ForcingChain, rank.0, &[start], &[start], reason);
                    found.push((rank, Step { chains: vec![self.chain_along(start, &path)], ..step }));
                }
                if !found.is_empty() {
                    best = best.into_iter().chain(found).min_by_key(|(rank, _)| *rank);
                    (for_cycle, for_chain) = (reach(&best, base, 0), reach(&best, forcing_base, 2));
                }
            }
        }
        Ok(best.map(|(_, step)| step))
    }

    /// A cycle or a refutation, link by link.
    fn chain_along(self, start: usize, path: &[Hop]) -> Chain {
        let (mut links, mut holding) = (Vec::new(), start);
        for hop in path {
            links.push(self.excluding(holding, hop.rival.into()));
            holding = hop.forced.into();
            links.push(self.forcing(holding, hop.constraint.into()));
        }
        links.extend((holding != start).then(|| self.excluding(holding, start)));
        Chain { assumed: vec![self.layout.fact(start, true)], links }
    }

    /// All that forcing chains rule out. With `root`, the grid before the step, they get their links.
    pub(super) fn refutations(self, root: Option<Search<'_>>) -> Result<Vec<Lemma>, Limit> {
        let (mut hops, mut lemmas, technique) = (Hops::new(self, BOTH), Vec::new(), Technique::ForcingChain);
        for victim in self.all().filter(|&victim| self.truth(victim) != Some(true)) {
            self.spend(hops.tree.len() + 1)?;
            let Some(path) = hops.explore(victim, usize::MAX, true, &Some) else { continue };
            let grounds = path.iter().map(|hop| hop.constraint.into()).collect();
            let chains = Vec::from_iter(root.map(|root| root.chain_along(victim, &path)));
            lemmas.push(Lemma { victim, technique, grounds, weight: 2 * path.len() + 2, chains });
        }
        Ok(lemmas)
    }
}

impl<'a> Hops<'a> {
    fn new(search: Search<'a>, through: Range<usize>) -> Self {
        let (layout, skipped, candidates) = (search.layout, through.start, search.layout.side.pow(3));
        // First the hops by their rival, and for each constraint its candidates that are the rival of one.
        let (mut exits, mut by_rival) = (Vec::<Hop>::new(), vec![(0, 0); candidates]);
        let mut linked = vec![0; search.masks.len()];
        for rival in search.all() {
            let (own, listed) = (layout.memberships(rival, skipped), exits.len());
            for (constraint, mask) in own.clone().take(through.len()).filter(|it| is_pair(search.masks[it.0])) {
                let forced = layout.member(constraint, search.masks[constraint] & !mask) as u16;
                if exits[listed..].iter().all(|hop| hop.forced != forced) {
                    exits.push(Hop { rival: rival as u16, forced, constraint: constraint as u16 });
                }
            }
            if exits.len() > listed {
                by_rival[rival] = (listed as u32, exits.len() as u32);
                own.for_each(|(constraint, mask)| linked[constraint] |= mask);
            }
        }
        let (mut hops, mut ranges) = (Vec::with_capacity(8 * exits.len()), vec![(0, 0); candidates]);
        let mut listed_for = vec![u16::MAX; candidates];
        for start in search.all() {
            let listed = hops.len() as u32;
            for (constraint, mask) in layout.memberships(start, skipped) {
                for rival in layout.members(constraint, linked[constraint] & !mask) {
                    if std::mem::replace(&mut listed_for[rival], start as u16) != start as u16 {
                        let exits = &exits[by_rival[rival].0 as usize..by_rival[rival].1 as usize];
                        hops.extend(exits.iter().filter(|hop| usize::from(hop.forced) != start));
                    }
                }
            }
            ranges[start] = (listed, hops.len() as u32);
        }
        Self { search, through, hops, ranges, stamps: vec![[0; 2]; candidates], searches: 0, tree: Vec::new() }
    }

    /// Searches up to `reach` hops from a candidate. `arrive` is given each path that leads back to the start or, if
    /// `is_refuting`, to a rival of it.
    fn explore<T>(&mut self, start: usize, reach: usize, is_refuting: bool, arrive: Arrive<'_, T>) -> Option<T> {
        let (search, (first, last)) = (self.search, self.ranges[start]);
        if first == last {
            return None;
        }
        self.searches += 1;
        let stamp = self.searches;
        for (constraint, _) in search.layout.memberships(start, self.through.start).filter(|_| is_refuting) {
            search.members(constraint).for_each(|rival| self.stamps[rival][1] = stamp);
        }
        self.stamps[start] = [stamp, if is_refuting { 0 } else { stamp }];
        self.tree.clear();
        self.tree.push((Hop { forced: start as u16, ..Hop::default() }, 0));
        let (mut level, mut depth) = (0..1, 0);
        while depth < reach && !level.is_empty() {
            for at in level.clone() {
                let (first, last) = self.ranges[usize::from(self.tree[at].0.forced)];
                for &hop in &self.hops[first as usize..last as usize] {
                    let [reached, goal] = &mut self.stamps[usize::from(hop.forced)];
                    if *goal == stamp {
                        let back = successors(Some((hop, at)), |&(_, at)| (at != 0).then(|| self.tree[at]));
                        let mut path: Vec<_> = back.map(|(hop, _)| hop).collect();
                        path.reverse();
                        if let Some(found) = arrive(path) {
                            return Some(found);
                        }
                    } else if *reached != stamp {
                        *reached = stamp;
                        self.tree.push((hop, at));
                    }
                }
            }
            (level, depth) = (level.end..self.tree.len(), depth + 1);
        }
        None
    }

    /// The shortest way back to a candidate that removes something, and what it removes: the candidates outside it that
    /// see both one that it forces and one that it rules out.
    fn cycle(&mut self, start: usize, reach: usize) -> Option<(Vec<Hop>, Vec<usize>)> {
        let (search, layout) = (self.search, self.search.layout);
        let is_linked = layout.memberships(start, 0).any(|(constraint, _)| is_pair(search.masks[constraint]));
        self.explore(start, if is_linked { reach } else { 0 }, false, &|path| {
            let ends = |hop: &Hop| [hop.rival, hop.forced].map(|it| layout.parts(it.into()));
            let mut victims = Vec::new();
            for [_, (cell, symbol)] in path.iter().map(ends) {
                for [(other, _), _] in path.iter().map(ends).filter(|[rival, _]| rival.1 == symbol) {
                    search.seeing(symbol, [cell, other].into_iter(), &mut victims);
                }
            }
            victims.retain(|&victim| path.iter().flat_map(ends).all(|(cell, _)| cell != layout.parts(victim).0));
            (!victims.is_empty()).then_some((path, victims))
        })
    }
}
