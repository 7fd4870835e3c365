//! The edges inside one cluster, coloured by one perfect matching after another.
//!
//! The spares go last. Every vertex allows them all, so what is left for them is a regular bipartite graph, which
//! always splits into perfect matchings (König). Until then their edges give the other colours room to manoeuvre.

use std::ops::Range;

use super::clusters::Clusters;
use crate::engine::control::Limit;
use crate::methods::stages::{BARRED, FREE, Paths, Sets, Trial, count_common};

/// The chance of each further step away from the vertex to be stirred. Staying put can repeat one move for ever.
const WANDER: f32 = 0.6;

/// Vertices are numbered afresh: the rows, and then as many symbols.
pub(super) struct Inner {
    vertices: usize,
    /// For each colour, and then each vertex, the other end of the edge, unless the vertex still needs the
    /// colour or cannot have it.
    partner: Vec<u16>,
    /// For each vertex, the other ends of its uncoloured edges.
    loose: Vec<Vec<u16>>,
    latest: Paths,
}

impl Inner {
    /// `members` is in order.
    pub(super) fn new(members: &[usize], clusters: &Clusters, free: &Sets, spares: &[usize]) -> Self {
        let (vertices, colours) = (members.len(), free.members);
        let mut partner = Vec::with_capacity(colours * vertices);
        for colour in 0..colours {
            let spare = spares.contains(&colour);
            partner.extend(members.iter().map(|&at| if spare || free.contains(at, colour) { FREE } else { BARRED }));
        }
        let mut number_of = vec![0_u16; members.last().map_or(0, |last| last + 1)];
        members.iter().zip(0..).for_each(|(&member, number)| number_of[member] = number);
        // Edges with short lists are coloured first, so that those left over are of use to many colours.
        let loose_at = |&member: &usize| {
            let list_length = |other: usize| count_common(free.of(member), free.of(other)) as u32;
            let keys = clusters.neighbours(member).map(|other| list_length(other) << 16 | u32::from(number_of[other]));
            let mut keys: Vec<u32> = keys.collect();
            keys.sort_unstable();
            keys.into_iter().map(|key| key as u16).collect()
        };
        let loose = members.iter().map(loose_at).collect();
        Self { vertices, partner, loose, latest: Paths::default() }
    }

    pub(super) fn colour(&mut self, spares: &[usize], trial: &mut Trial) -> Result<(), Limit> {
        // A colour that few vertices allow is the hardest to match, so it gets the fullest graph.
        let mut order: Vec<usize> = (0..self.partner.len() / self.vertices).collect();
        order.sort_by_cached_key(|&colour| (spares.contains(&colour), self.needing(colour, 0..self.vertices).count()));
        for (done, &colour) in order.iter().enumerate() {
            for row in 0..self.vertices / 2 {
                if self.partner_of(row, colour) == FREE {
                    self.augment(row, colour, trial)?;
                }
            }
            while let Some(dead_end) = self.dead_end(colour, trial)? {
                trial.spend(16 + done)?;
                self.open(&dead_end, colour, &order[..done], trial)?;
            }
        }
        Ok(())
    }

    /// The row, symbol and colour of each coloured edge.
    pub(super) fn edges(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        self.partner.chunks(self.vertices).enumerate().flat_map(|(colour, partners)| {
            let matched = partners[..self.vertices / 2].iter().enumerate().filter(|(_, symbol)| **symbol < BARRED);
            matched.map(move |(row, &symbol)| (row, symbol.into(), colour))
        })
    }

    #[inline]
    fn partner_of(&self, vertex: usize, colour: usize) -> u16 {
        self.partner[colour * self.vertices + vertex]
    }

    fn needing(&self, colour: usize, vertices: Range<usize>) -> impl Iterator<Item = usize> {
        vertices.filter(move |&vertex| self.partner_of(vertex, colour) == FREE)
    }

    /// Augments a colour until it is complete, or else returns the smaller of a row's and a symbol's dead end.
    fn dead_end(&mut self, colour: usize, trial: &mut Trial) -> Result<Option<Paths>, Limit> {
        let half = self.vertices / 2;
        'matching: loop {
            let mut smallest: Option<Paths> = None;
            for side in [0..half, half..2 * half] {
                let needy: Vec<usize> = self.needing(colour, side).collect();
                let Some(&start) = needy.get(trial.rng.below(needy.len())) else { return Ok(None) };
                if self.augment(start, colour, trial)? {
                    continue 'matching;
                }
                if smallest.as_ref().is_none_or(|other| self.latest.reached.len() < other.reached.len()) {
                    smallest = Some(self.latest.clone());
                }
            }
            return Ok(smallest);
        }
    }

    /// Uncolours an edge of the `donors` that leads the colour out of a dead end, if its own colour can do without it.
    /// If none can, it makes that likelier next time.
    fn open(&mut self, dead_end: &Paths, colour: usize, donors: &[usize], trial: &mut Trial) -> Result<(), Limit> {
        let is_outside =
            |vertex: usize| dead_end.came_from.get(vertex) == Some(&FREE) && self.partner_of(vertex, colour) != BARRED;
        let mut ways_out = Vec::new();
        for _ in 0..dead_end.reached.len().min(4) {
            let vertex = usize::from(dead_end.reached[trial.rng.below(dead_end.reached.len())]);
            let edges = donors.iter().map(|&donor| ([vertex, self.partner_of(vertex, donor).into()], donor));
            ways_out.extend(edges.filter(|&([_, other], _)| is_outside(other)));
        }
        trial.rng.shuffle(&mut ways_out);
        for &(ends, donor) in &ways_out {
            if self.release(ends, donor, trial)? {
                return Ok(());
            }
        }
        ways_out.first().map_or(Ok(()), |(ends, _)| self.stir(ends[trial.rng.below(2)], donors, trial))
    }

    /// Changes the uncoloured edges near a vertex.
    fn stir(&mut self, mut vertex: usize, donors: &[usize], trial: &mut Trial) -> Result<(), Limit> {
        loop {
            while trial.rng.unit() < WANDER {
                vertex = self.loose[vertex][trial.rng.below(self.loose[vertex].len())].into();
            }
            trial.spend(donors.len() / 4 + 1)?;
            let first = trial.rng.below(donors.len());
            for &donor in donors[first..].iter().chain(&donors[..first]) {
                let other = usize::from(self.partner_of(vertex, donor));
                if other < self.vertices && self.release([vertex, other], donor, trial)? {
                    return Ok(());
                }
            }
        }
    }

    /// Uncolours an edge, if its colour can match the two ends some other way.
    fn release(&mut self, [a, b]: [usize; 2], colour: usize, trial: &mut Trial) -> Result<bool, Limit> {
        let can_reroute = |at: usize| self.loose[at].iter().any(|&end| self.partner_of(end.into(), colour) != BARRED);
        if !can_reroute(a) || !can_reroute(b) {
            return Ok(false);
        }
        self.set_partners([a, b], colour, [FREE; 2]);
        let rematched = self.augment(a, colour, trial)?;
        if rematched {
            self.loosen(a, b);
        } else {
            self.set_partners([a, b], colour, [b as u16, a as u16]);
        }
        Ok(rematched)
    }

    /// Gives the colour to a vertex that needs it, along a shortest path of uncoloured and coloured edges in turn.
    #[inline]
    fn augment(&mut self, start: usize, colour: usize, trial: &mut Trial) -> Result<bool, Limit> {
        let partner = &self.partner[colour * self.vertices..][..self.vertices];
        if let Some(&end) = self.loose[start].iter().find(|&&end| partner[usize::from(end)] == FREE) {
            self.paint(start, end.into(), colour);
            return trial.spend(1).map(|()| true);
        }
        let end = self.latest.search(start, partner, |from| self.loose[from].iter().map(|&end| end.into()));
        trial.spend(self.latest.followed)?;
        let Some(mut end) = end else { return Ok(false) };
        loop {
            let from = usize::from(self.latest.came_from[end]);
            let dropped = usize::from(self.partner_of(from, colour));
            self.paint(from, end, colour);
            if from == start {
                return Ok(true);
            }
            self.loosen(from, dropped);
            end = dropped;
        }
    }

    #[inline]
    fn paint(&mut self, a: usize, b: usize, colour: usize) {
        for (end, other) in [(a, b as u16), (b, a as u16)] {
            self.partner[colour * self.vertices + end] = other;
            let at = self.loose[end].iter().position(|&loose| loose == other).expect("the edge is uncoloured");
            self.loose[end].remove(at);
        }
    }

    #[inline]
    fn set_partners(&mut self, ends: [usize; 2], colour: usize, partners: [u16; 2]) {
        ends.into_iter().zip(partners).for_each(|(end, partner)| self.partner[colour * self.vertices + end] = partner);
    }

    fn loosen(&mut self, a: usize, b: usize) {
        self.loose[a].push(b as u16);
        self.loose[b].push(a as u16);
    }
}
