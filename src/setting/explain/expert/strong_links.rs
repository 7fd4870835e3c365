//! Short chains on one symbol: skyscrapers, kites, empty rectangles and their longer kin.
//!
//! A *strong link* is a house whose places for the symbol fall into two *ends*, each a cell or a group within another
//! house. One of the ends holds the symbol. If links are joined by ends that share a house, so does one of the outer two.

use super::{Because, Chain, Found, Link, Search, Step, Technique, bits, has_several, is_single, lowest, symbols};
use crate::model::House;

/// A strong link in one direction. The other direction is beside it.
#[derive(Clone, Copy)]
struct StrongLink {
    house: usize,
    from: u64,
    to: u64,
}

/// The search on one symbol.
struct Paths<'a> {
    search: Search<'a>,
    symbol: usize,
    length: usize,
    links: Vec<StrongLink>,
    /// For each link, those that can follow it, with the house that joins them.
    joints: Vec<Vec<(usize, usize)>>,
    /// Links, each with the house that joins it to the one before.
    path: Vec<(usize, usize)>,
    best: &'a mut Option<Step>,
}

impl Search<'_> {
    /// The easiest step with this many links, and among those the one that removes most.
    pub(super) fn strong_links(self, length: usize) -> Found {
        let (layout, mut best) = (self.layout, None);
        for symbol in bits(self.expert.changed[self.rank]) {
            self.spend(2 * layout.area)?;
            let links = self.list_links(symbol);
            let joints_of = |link: &StrongLink| {
                let has_others = |&joint: &usize| self.places(joint, symbol) & !layout.overlap(joint, link.house) != 0;
                let mut joints = Vec::new();
                for joint in layout.around(link.house, link.to).filter(has_others) {
                    let meeting =
                        links.iter().zip(0..).filter(|(it, _)| it.from & !layout.overlap(it.house, joint) == 0);
                    joints.extend(meeting.filter(|it| self.are_apart(symbol, link, it.0)).map(|(_, at)| (at, joint)));
                }
                joints
            };
            let (joints, best) = (links.iter().map(joints_of).collect(), &mut best);
            let mut paths = Paths { search: self, symbol, length, links, joints, path: Vec::new(), best };
            (0..paths.links.len()).for_each(|first| paths.extend((first, paths.links[first].house)));
        }
        Ok(best)
    }

    fn list_links(self, symbol: usize) -> Vec<StrongLink> {
        let (layout, mut links) = (self.layout, Vec::<StrongLink>::with_capacity(4 * self.layout.side));
        for house in (0..layout.houses.len()).filter(|&house| has_several(self.places(house, symbol))) {
            let (places, listed) = (self.places(house, symbol), links.len());
            // A line that holds all the places of a box stands for it.
            if !layout.lines.contains(&house) && layout.around(house, places).any(|it| layout.lines.contains(&it)) {
                continue;
            }
            let groups =
                layout.homes[layout.cell_in(house, lowest(places))].iter().map(|&it| layout.overlap(house, it));
            for (from, to) in groups.map(|group| (places & group, places & !group)).filter(|&(_, to)| to != 0) {
                if layout.around(house, to).next().is_some() && links[listed..].iter().all(|link| link.from != from) {
                    links.extend([StrongLink { house, from, to }, StrongLink { house, from: to, to: from }]);
                }
            }
        }
        links
    }

    /// Whether their houses share no place for the symbol.
    fn are_apart(self, symbol: usize, link: &StrongLink, other: &StrongLink) -> bool {
        self.places(link.house, symbol) & self.layout.overlap(link.house, other.house) == 0
    }
}

impl Paths<'_> {
    fn extend(&mut self, (link, joint): (usize, usize)) {
        // Each chain is weighed from one of its ends only.
        let is_reversed = self.path.len() + 1 == self.length && link < self.path[0].0;
        let mut earlier = self.path.iter().rev().skip(1).map(|&(used, _)| &self.links[used]);
        if is_reversed || !earlier.all(|used| self.search.are_apart(self.symbol, &self.links[link], used)) {
            return;
        }
        self.path.push((link, joint));
        if self.path.len() < self.length {
            (0..self.joints[link].len()).for_each(|at| self.extend(self.joints[link][at]));
        } else {
            self.weigh(link);
        }
        self.path.pop();
    }

    fn weigh(&mut self, last: usize) {
        let (search, layout, path) = (self.search, self.search.layout, &self.path);
        let links = || path.iter().map(|&(link, _)| self.links[link]);
        let closing = self.joints[last].iter().find(|joint| joint.0 == path[0].0);
        // In a loop, every two ends that meet are the outer ends of some such chain.
        let mut victims = Vec::new();
        for at in 0..if closing.is_some() { path.len() } else { 1 } {
            let (next, previous) = (self.links[path[at].0], self.links[path[(at + path.len() - 1) % path.len()].0]);
            let cells = layout.cells_in(next.house, next.from).chain(layout.cells_in(previous.house, previous.to));
            search.seeing(self.symbol, cells, &mut victims);
        }
        let inner = || links().map(|link| link.house).chain(path.iter().filter(|_| closing.is_none()).map(|it| it.1));
        victims.retain(|&victim| !inner().any(|house| layout.homes[layout.parts(victim).0].contains(&house)));
        if victims.is_empty() {
            return;
        }
        let has = |kind: fn(House) -> bool| links().any(|link| kind(layout.houses[link.house]));
        let boxes = has(|house| matches!(house, House::Box(_) | House::Region(_)));
        let crossing = has(|house| matches!(house, House::Row(_))) && has(|house| matches!(house, House::Col(_)));
        let is_plain = links().all(|link| is_single(link.from) && is_single(link.to) && link.house < layout.lines.end);
        let harder = if is_plain { usize::from(boxes) + usize::from(crossing) } else { 3 };
        if self.search.outranks(harder, &victims, self.best) {
            *self.best = Some(self.step(harder, &victims, closing.is_some()));
        }
    }

    fn step(&self, harder: usize, victims: &[usize], is_loop: bool) -> Step {
        let (search, layout) = (self.search, self.search.layout);
        let path: Vec<_> = self.path.iter().map(|&(link, _)| self.links[link]).collect();
        let constraint = |link: StrongLink| layout.constraint(link.house, self.symbol);
        let start = |link: StrongLink| layout.members(constraint(link), link.from);
        let gone = |link| start(link).map(|it| layout.fact(it, false)).collect();
        let mut chain = Chain { assumed: gone(path[0]), links: Vec::new() };
        for (at, &link) in path.iter().enumerate() {
            let only = is_single(link.to).then(|| layout.member(constraint(link), link.to));
            chain.links.extend(only.map(|only| search.forcing(only, constraint(link))));
            let technique = if layout.lines.contains(&link.house) { Technique::Claiming } else { Technique::Pointing };
            for rival in path.get(at + 1).or(is_loop.then_some(&path[0])).into_iter().flat_map(|&next| start(next)) {
                let because = Because::Technique(technique, Vec::new());
                let grouped = Link { from: gone(link), to: layout.fact(rival, false), because };
                chain.links.push(only.map_or(grouped, |only| search.excluding(only, rival)));
            }
        }
        let (first, last, symbol) = (path[0], path[path.len() - 1], symbols(1 << self.symbol));
        let cells = |(house, places)| search.cells(layout.cells_in(house, places));
        let [from, to] = [(first.house, first.from), (last.house, last.to)].map(cells);
        let reason = match is_loop {
            true => format!("the places of {symbol} form a loop, and it lies at one of every two ends that meet"),
            false => format!("if {symbol} is not in {from}, it is in {to}"),
        };
        let deciding: Vec<_> = path.iter().flat_map(|&link| search.members(constraint(link))).collect();
        let step = self.search.step(Technique::StrongLinks, harder, &deciding, victims, reason);
        Step { houses: path.iter().map(|link| layout.houses[link.house]).collect(), chains: vec![chain], ..step }
    }
}
