//! All-different filtering (Régin 1994), which finds every naked and hidden subset of a house at once.
//!
//! A house needs a perfect matching of its missing symbols to its blank cells. Given one, draw an arrow from a symbol
//! to the symbol matched with each other cell that it could take. An option is in some perfect matching exactly when
//! its arrow lies on a cycle. The matching is kept between calls, and undo never spoils it.

use std::ops::Range;

use super::{CELL, Conflict, Cover, Live, NONE};
use crate::model::{EXTRA, KINDS};

pub(super) struct Matching {
    cells: usize,
    /// The constraints of each house.
    pub(super) houses: Vec<Range<u32>>,
    /// The house of each constraint, and its matched option. Entries for cells are unused.
    pub(super) house_of: Vec<u32>,
    option_of: Vec<u32>,
    /// At `kind × cells + cell`: the constraint matched to the cell in its house of that kind.
    holder: Vec<u32>,
    graph: Graph,
}

impl Matching {
    pub(super) fn new(cover: &Cover) -> Self {
        let (cells, side) = (cover.cells(), cover.shape().side() as u32);
        let (mut houses, mut house_of) = (Vec::new(), vec![NONE; cells]);
        for house in cover.keys()[cells..].chunk_by(|a, b| a / side == b / side) {
            let first = house_of.len();
            house_of.resize(first + house.len(), houses.len() as u32);
            houses.push(first as u32..house_of.len() as u32);
        }
        let holder = vec![NONE; cells * if cover.has_extras() { KINDS } else { EXTRA }];
        Self { cells, houses, house_of, option_of: vec![NONE; cover.keys().len()], holder, graph: Graph::default() }
    }

    /// Removes the options of a house that no perfect matching uses, and returns the work done.
    /// No single may be pending.
    pub(super) fn filter(&mut self, house: u32, live: &mut Live) -> Result<usize, Conflict> {
        let symbols = self.houses[house as usize].clone();
        // Among three open symbols, any subset is the complement of a single.
        if symbols.clone().filter(|&symbol| live.is_open(symbol)).nth(3).is_none() {
            return Ok(symbols.len());
        }
        let offset = live.cover().kind(symbols.start) * self.cells;
        self.repair(symbols.clone(), offset, live)?;

        self.graph.arrows.clear();
        self.graph.starts.clear();
        self.graph.starts.push(0);
        for symbol in symbols.clone() {
            if live.is_open(symbol) {
                let matched = self.option_of[symbol as usize];
                for &option in live.cover().members(symbol) {
                    if !live.is_alive(option) || option == matched {
                        continue;
                    }
                    let holder = self.holder[offset + cell_of(live, option)];
                    if holder == NONE {
                        // This component's share of the house has more cells than symbols.
                        return Err(Conflict(symbol));
                    }
                    self.graph.arrows.push(Arrow { to: holder - symbols.start, option });
                }
            }
            self.graph.starts.push(self.graph.arrows.len() as u32);
        }
        if self.graph.label_cycles() > 1 {
            let Graph { starts, arrows, labels, .. } = &self.graph;
            for (&[start, end], &label) in starts.array_windows().zip(labels) {
                let off_cycle =
                    arrows[start as usize..end as usize].iter().filter(|arrow| labels[arrow.to as usize] != label);
                off_cycle.for_each(|arrow| live.remove(arrow.option));
            }
        }
        Ok(symbols.len() + 2 * self.graph.arrows.len())
    }

    /// Drops matched options that have died, then rematches their symbols along shortest augmenting paths.
    fn repair(&mut self, symbols: Range<u32>, offset: usize, live: &Live) -> Result<(), Conflict> {
        for symbol in symbols.clone() {
            let option = self.option_of[symbol as usize];
            if option != NONE && !live.is_alive(option) {
                self.option_of[symbol as usize] = NONE;
                self.holder[offset + cell_of(live, option)] = NONE;
            }
        }
        // For each symbol reached: the symbol that would take its cell, and by which option.
        let Graph { reached_by, frontier, .. } = &mut self.graph;
        reached_by.resize(reached_by.len().max(symbols.len()), (NONE, NONE));
        for root in symbols.clone() {
            if self.option_of[root as usize] != NONE {
                continue;
            }
            frontier.clear();
            frontier.push(root);
            let (mut next, mut free) = (0, None);
            while free.is_none() && next < frontier.len() {
                let symbol = frontier[next];
                next += 1;
                free = live.options_of(symbol).map(|option| (symbol, option)).find(|&(_, option)| {
                    let holder = self.holder[offset + cell_of(live, option)];
                    if holder != NONE && reached_by[(holder - symbols.start) as usize].0 == NONE {
                        reached_by[(holder - symbols.start) as usize] = (symbol, option);
                        frontier.push(holder);
                    }
                    holder == NONE
                });
            }
            let mut step = free;
            while let Some((symbol, option)) = step {
                self.option_of[symbol as usize] = option;
                self.holder[offset + cell_of(live, option)] = symbol;
                step = (symbol != root).then(|| reached_by[(symbol - symbols.start) as usize]);
            }
            frontier.iter().for_each(|symbol| reached_by[(symbol - symbols.start) as usize].0 = NONE);
            free.ok_or(Conflict(root))?;
        }
        Ok(())
    }
}

#[inline]
fn cell_of(live: &Live, option: u32) -> usize {
    live.cover().options()[option as usize][CELL] as usize
}

struct Arrow {
    to: u32,
    option: u32,
}

/// The arrows of one house, and scratch space that is kept to avoid allocating.
#[derive(Default)]
struct Graph {
    starts: Vec<u32>,
    arrows: Vec<Arrow>,
    labels: Vec<u32>,
    unlabelled: Vec<u32>,
    /// The depth-first path: a node, its next arrow and its position in `unlabelled`.
    path: Vec<(u32, u32, u32)>,
    reached_by: Vec<(u32, u32)>,
    frontier: Vec<u32>,
}

impl Graph {
    /// Gives two nodes the same label when they share a cycle, and counts the labels. This is Tarjan's algorithm with
    /// one array: a label is the lowest position reached while a node is open, and above every position once closed.
    fn label_cycles(&mut self) -> u32 {
        let nodes = self.starts.len() as u32 - 1;
        self.labels.clear();
        self.labels.resize(nodes as usize, NONE);
        let mut closed = 0;
        for root in 0..nodes {
            if self.labels[root as usize] == NONE && self.starts[root as usize] < self.starts[root as usize + 1] {
                self.enter(root);
            }
            while let Some(&(node, mut arrow, position)) = self.path.last() {
                let (mut lowest, end) = (self.labels[node as usize], self.starts[node as usize + 1]);
                while arrow < end && self.labels[self.arrows[arrow as usize].to as usize] != NONE {
                    lowest = lowest.min(self.labels[self.arrows[arrow as usize].to as usize]);
                    arrow += 1;
                }
                self.labels[node as usize] = lowest;
                self.path.pop();
                if arrow < end {
                    self.path.push((node, arrow, position));
                    self.enter(self.arrows[arrow as usize].to);
                } else if lowest == position {
                    let members = self.unlabelled.drain(position as usize..);
                    members.for_each(|member| self.labels[member as usize] = nodes + closed);
                    closed += 1;
                }
            }
        }
        closed
    }

    #[inline]
    fn enter(&mut self, node: u32) {
        let position = self.unlabelled.len() as u32;
        self.labels[node as usize] = position;
        self.unlabelled.push(node);
        self.path.push((node, self.starts[node as usize], position));
    }
}
