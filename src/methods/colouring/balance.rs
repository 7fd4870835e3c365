//! Recolours the outer edges, which lie in no cluster, so that the colours they leave free suit the clusters.
//!
//! In a cluster, each colour must be free at as many rows as symbols. And a colour free at a vertex needs *support*:
//! neighbours in the cluster at which it is free too.

use super::clusters::Clusters;
use crate::engine::control::Limit;
use crate::methods::stages::{EdgeColours, Trial, bits, pick, pick_common};

/// The cost of a free colour by its support. More support than this lists costs nothing.
const RISK: [f32; 4] = [16.0, 4.0, 1.0, 0.25];
/// The cost of a squared surplus, on the same scale.
const SURPLUS_WEIGHT: f32 = 1.5;
/// A rise in cost by this much is accepted about one time in three.
const TEMPERATURE: f32 = 0.5;
const SUPPORT_ROUNDS: usize = 4;

pub(super) fn balance(outer: &mut EdgeColours, clusters: &Clusters, trial: &mut Trial) -> Result<(), Limit> {
    loop {
        let mut balance = Balance::new(outer, clusters);
        for _ in 0..SUPPORT_ROUNDS {
            for (vertex, colour) in balance.poorly_supported() {
                balance.wary = true;
                balance.support(vertex, colour, trial)?;
            }
        }
        balance.level(trial)?;
        // Chains are too short to mend every colour that has no support, so the edges that could are coloured afresh.
        let mut unsupported = if balance.wary { balance.poorly_supported() } else { Vec::new() };
        unsupported.retain(|&(vertex, colour)| balance.support_of(vertex, colour) == 0);
        if unsupported.is_empty() {
            return Ok(());
        }
        let mut open = Vec::new();
        for (vertex, colour) in unsupported {
            open.extend((0..outer.free.members).filter_map(|colour| outer.strip(vertex, colour)));
            open.extend(clusters.neighbours(vertex).filter_map(|neighbour| outer.strip(neighbour, colour)));
        }
        trial.spend(clusters.cluster_of.len())?;
        trial.rng.shuffle(&mut open);
        outer.colour(open, trial)?;
    }
}

/// Changes which colours are free at some vertices, and restores the balance.
pub(super) fn shake(
    outer: &mut EdgeColours,
    clusters: &Clusters,
    vertices: &[u16],
    trial: &mut Trial,
) -> Result<(), Limit> {
    let mut balance = Balance { wary: true, ..Balance::new(outer, clusters) };
    for &vertex in vertices {
        (0..balance.colours).try_for_each(|colour| balance.try_toggle(vertex.into(), colour, 0.0, trial))?;
    }
    balance.level(trial)
}

struct Balance<'a> {
    outer: &'a mut EdgeColours,
    clusters: &'a Clusters,
    colours: usize,
    /// For each cluster, and then each colour, the rows at which it is free less the symbols.
    surplus: Vec<i32>,
    chain: Vec<usize>,
    /// Support is scarce enough to be worth watching.
    wary: bool,
}

impl<'a> Balance<'a> {
    fn new(outer: &'a mut EdgeColours, clusters: &'a Clusters) -> Self {
        let colours = outer.free.members;
        let surplus = vec![0; clusters.members.len() * colours];
        let mut balance = Self { outer, clusters, colours, surplus, chain: Vec::new(), wary: false };
        for &vertex in clusters.members.iter().flatten() {
            for colour in 0..colours {
                let (at, sign) = balance.account(vertex, colour);
                balance.surplus[at] += sign * i32::from(balance.outer.free.contains(vertex, colour));
            }
        }
        balance
    }

    /// Where in `surplus` a free colour counts, and with which sign.
    #[inline]
    fn account(&self, vertex: usize, colour: usize) -> (usize, i32) {
        let is_row = 2 * vertex < self.clusters.cluster_of.len();
        (usize::from(self.clusters.cluster_of[vertex]) * self.colours + colour, if is_row { 1 } else { -1 })
    }

    /// The free colours that fewer than three neighbours support.
    fn poorly_supported(&self) -> Vec<(usize, usize)> {
        let mut found = Vec::new();
        for &vertex in self.clusters.members.iter().flatten() {
            for (index, free) in self.outer.free.of(vertex).iter().enumerate() {
                let around = self.clusters.neighbours(vertex).map(|neighbour| self.outer.free.of(neighbour)[index]);
                let [.., thrice] = around.fold([0; 3], |[a, b, c], free| [a | free, b | a & free, c | b & free]);
                found.extend(bits((free & !thrice).into()).map(|bit| (vertex, index * 64 + bit)));
            }
        }
        found
    }

    /// Tries to use the colour up at the vertex, or to free it at a neighbour.
    fn support(&mut self, vertex: usize, colour: usize, trial: &mut Trial) -> Result<(), Limit> {
        for at in self.clusters.neighbours(vertex).flat_map(|neighbour| [vertex, neighbour]) {
            if !self.outer.free.contains(vertex, colour) || self.support_of(vertex, colour) >= 3 {
                break;
            }
            if at == vertex || !self.outer.free.contains(at, colour) {
                self.try_toggle(at, colour, 0.0, trial)?;
            }
        }
        Ok(())
    }

    /// Brings every surplus to zero.
    fn level(&mut self, trial: &mut Trial) -> Result<(), Limit> {
        while self.surplus.iter().any(|&surplus| surplus != 0) {
            trial.spend(1 + self.surplus.len() / 16)?;
            for at in 0..self.surplus.len() {
                let (members, colour) = (&self.clusters.members[at / self.colours], at % self.colours);
                for _ in 0..32 {
                    if self.surplus[at] == 0 {
                        break;
                    }
                    let vertex = members[trial.rng.below(members.len())];
                    let in_excess = self.surplus[at] * self.account(vertex, colour).1 > 0;
                    if in_excess == self.outer.free.contains(vertex, colour) {
                        self.try_toggle(vertex, colour, SURPLUS_WEIGHT, trial)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Considers flipping a random chain that changes whether the colour is free at the vertex. The cost is the risk,
    /// plus `weight` times the sum of squared surpluses, and it is seldom allowed to rise.
    #[inline]
    fn try_toggle(&mut self, vertex: usize, colour: usize, weight: f32, trial: &mut Trial) -> Result<(), Limit> {
        trial.spend(2)?;
        let (allowed, free) = (self.outer.allowed.of(vertex), self.outer.free.of(vertex));
        let pair = if self.outer.free.contains(vertex, colour) {
            pick(free.len(), |word| allowed[word] & !free[word], &mut trial.rng).map(|taken| [taken, colour])
        } else {
            self.outer
                .partner_of(vertex, colour)
                .and_then(|_| pick_common(free, free, &mut trial.rng))
                .map(|free| [colour, free])
        };
        let Some(pair) = pair.filter(|&pair| self.outer.trace_chain(vertex, pair, &mut self.chain)) else {
            return Ok(());
        };
        // Only the ends of a chain change their free colours. Vertices in no cluster have none, so they are not ends.
        let (end, last) = (self.chain[self.chain.len() - 1], self.chain.len() % 2);
        let changes = [(vertex, pair[0], 1), (vertex, pair[1], -1), (end, pair[last], 1), (end, pair[1 - last], -1)];
        let mut cost = weight * self.count(changes, 1) as f32;
        if cost <= 4.0 * weight {
            if self.wary {
                trial.spend(32)?;
                cost +=
                    changes.iter().map(|&(at, colour, by)| by as f32 * self.risk_of_freeing(at, colour)).sum::<f32>();
            }
            if cost <= -TEMPERATURE * trial.rng.unit().ln() {
                self.outer.flip_chain(&self.chain, pair);
                return Ok(());
            }
        }
        self.count(changes, -1);
        Ok(())
    }

    /// Enters changes in `surplus`, or with a `direction` of -1 takes them out. Returns the rise in its sum of squares.
    #[inline]
    fn count(&mut self, changes: [(usize, usize, i32); 4], direction: i32) -> i32 {
        let rises = changes.map(|(vertex, colour, by)| {
            let (at, sign) = self.account(vertex, colour);
            self.surplus[at] += sign * by * direction;
            2 * self.surplus[at] * sign * by * direction - 1
        });
        rises.iter().sum()
    }

    fn supporters(&self, vertex: usize, colour: usize) -> impl Iterator<Item = usize> {
        self.clusters.neighbours(vertex).filter(move |&neighbour| self.outer.free.contains(neighbour, colour))
    }

    fn support_of(&self, vertex: usize, colour: usize) -> usize {
        self.supporters(vertex, colour).count()
    }

    /// How much greater the risk is with the colour free at the vertex than with it taken.
    fn risk_of_freeing(&self, vertex: usize, colour: usize) -> f32 {
        let risk = |support: usize| RISK.get(support).copied().unwrap_or(0.0);
        let is_free = usize::from(self.outer.free.contains(vertex, colour));
        let without = self.supporters(vertex, colour).map(|neighbour| self.support_of(neighbour, colour) - is_free);
        risk(self.support_of(vertex, colour)) + without.map(|support| risk(support + 1) - risk(support)).sum::<f32>()
    }
}
