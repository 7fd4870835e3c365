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

/// The hops of a grid, and room to search them.
struct Hops<'a> {
    search: Search<'a>,
    skipped: usize,
    hops: Vec<Hop>,
    /// Those of each candidate.
    ranges: Vec<Range<usize>>,
    /// For each candidate, the latest search that reached it, and the latest whose start it is a rival of.
    stamps: Vec<[u32; 2]>,
    searches: u32,
    /// The hops that the search has taken, each with the one before it. The first only names the start.
    tree: Vec<(Hop, usize)>,
}

impl Search<'_> {
    /// The easiest cycle or forcing chain.
    pub(super) fn chain(self) -> Found {
        let (mut best, mut least) = (None, (usize::MAX, 0));
        let rank = |base, facts| (base + length_rating(facts), facts);
        // With the tenths that a cycle and a forcing chain start above the easiest.
        for (through, base, forcing_base) in [(HOUSES, 0, 1), (CELLS, 0, 1), (BOTH, 5, 5)] {
            let Some(mut hops) = (rank(base, 4) < least).then(|| Hops::new(self, through.clone())) else { continue };
            for start in self.all() {
                self.spend(hops.tree.len() + 1)?;
                let fact = |holds| self.statement(start, holds);
                // A cycle has a direction in which all is true, and a chain rules out only what is false.
                if self.truth(start) != Some(false)
                    && self.layout.memberships(start, 0).any(|(constraint, _)| is_pair(self.masks[constraint]))
                    && let Some(path) = hops.explore(start, false, &|hops| rank(base, 2 * hops) < least)
                {
                    least = rank(base, 2 * path.len());
                    let deciding: Vec<_> = path.iter().flat_map(|hop| [hop.rival.into(), hop.forced.into()]).collect();
                    let so = "so it is all true or all false, and either way it rules out the same candidates";
                    let (reason, gone) = (format!("the chain returns to \"{}\", {so}", fact(true)), self.beside(&path));
                    let step = self.step(Technique::BidirectionalCycle, least.0, &deciding, &gone, reason);
                    best = Some(Step { chains: vec![self.chain_along(start, &path)], ..step });
                }
                if self.truth(start) != Some(true)
                    && through != CELLS
                    && let Some(path) = hops.explore(start, true, &|hops| rank(forcing_base, 2 * hops + 2) < least)
                {
                    least = rank(forcing_base, 2 * path.len() + 2);
                    let reason = format!("if {}, it follows that {}", fact(true), fact(false));
                    let step = self.step(Technique::ForcingChain, least.0, &[start], &[start], reason);
                    best = Some(Step { chains: vec![self.chain_along(start, &path)], ..step });
                }
            }
        }
        Ok(best)
    }

    /// The candidates outside a cycle that see both one that it forces and one that it rules out.
    fn beside(self, cycle: &[Hop]) -> Vec<usize> {
        let ends = cycle.iter().map(|hop| [hop.rival, hop.forced].map(|it| self.layout.parts(it.into())));
        let mut victims = Vec::new();
        for [_, (cell, symbol)] in ends.clone() {
            for [(other, _), _] in ends.clone().filter(|[rival, _]| rival.1 == symbol) {
                self.seeing(symbol, [cell, other].into_iter(), &mut victims);
            }
        }
        victims.retain(|&victim| ends.clone().flatten().all(|(cell, _)| cell != self.layout.parts(victim).0));
        victims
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
            let Some(path) = hops.explore(victim, true, &|_| true) else { continue };
            let grounds = path.iter().map(|hop| hop.constraint.into()).collect();
            let chains = Vec::from_iter(root.map(|root| root.chain_along(victim, &path)));
            lemmas.push(Lemma { victim, technique, grounds, weight: 2 * path.len() + 2, chains });
        }
        Ok(lemmas)
    }
}

impl<'a> Hops<'a> {
    fn new(search @ Search { layout, masks, .. }: Search<'a>, through: Range<usize>) -> Self {
        let (skipped, candidates) = (through.start, layout.side.pow(3));
        let (mut hops, mut ranges, mut listed_for) = (Vec::new(), vec![0..0; candidates], vec![usize::MAX; candidates]);
        let pairs = |rival| layout.memberships(rival, skipped).take(through.len()).filter(|it| is_pair(masks[it.0]));
        // For each constraint, its candidates that are the rival of some hop.
        let mut linked = vec![0; masks.len()];
        for rival in search.all().filter(|&rival| pairs(rival).next().is_some()) {
            layout.memberships(rival, skipped).for_each(|(constraint, mask)| linked[constraint] |= mask);
        }
        for start in search.all() {
            let listed = hops.len();
            let rivals = layout.memberships(start, skipped).flat_map(|(it, own)| layout.members(it, linked[it] & !own));
            rivals.filter(|&rival| std::mem::replace(&mut listed_for[rival], start) != start).for_each(|rival| {
                for (constraint, mask) in pairs(rival) {
                    let forced = layout.member(constraint, masks[constraint] & !mask);
                    let hop = Hop { rival: rival as u16, forced: forced as u16, constraint: constraint as u16 };
                    hops.extend((forced != start).then_some(hop));
                }
            });
            ranges[start] = listed..hops.len();
        }
        Self { search, skipped, hops, ranges, stamps: vec![[0; 2]; candidates], searches: 0, tree: Vec::new() }
    }

    /// The shortest path from a candidate to a rival of it or, unless `is_refuting`, back to itself with something to
    /// remove. `is_short` says how many hops are worth taking.
    fn explore(&mut self, start: usize, is_refuting: bool, is_short: &dyn Fn(usize) -> bool) -> Option<Vec<Hop>> {
        self.searches += 1;
        let (search, stamp) = (self.search, self.searches);
        for (constraint, _) in search.layout.memberships(start, self.skipped).filter(|_| is_refuting) {
            search.members(constraint).for_each(|rival| self.stamps[rival][1] = stamp);
        }
        self.stamps[start] = [stamp, if is_refuting { 0 } else { stamp }];
        self.tree.clear();
        self.tree.push((Hop { forced: start as u16, ..Hop::default() }, 0));
        let (mut level, mut depth) = (0..1, 1);
        while !level.is_empty() && is_short(depth) {
            for at in level.clone() {
                for &hop in &self.hops[self.ranges[usize::from(self.tree[at].0.forced)].clone()] {
                    let [reached, goal] = &mut self.stamps[usize::from(hop.forced)];
                    if *goal == stamp {
                        let back = successors(Some((hop, at)), |&(_, at)| (at != 0).then(|| self.tree[at]));
                        let mut path: Vec<_> = back.map(|(hop, _)| hop).collect();
                        path.reverse();
                        if is_refuting || !search.beside(&path).is_empty() {
                            return Some(path);
                        }
                    } else if std::mem::replace(reached, stamp) != stamp {
                        self.tree.push((hop, at));
                    }
                }
            }
            (level, depth) = (level.end..self.tree.len(), depth + 1);
        }
        None
    }
}
