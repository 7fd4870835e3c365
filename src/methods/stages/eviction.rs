//! Colours the edges of a stack by eviction, and recolours them along Kempe chains.

use ndarray::ArrayView2;

use super::{Edge, FREE, Sets, Trial, pick_common};
use crate::engine::control::Limit;

/// The share of failed walks that end by evicting two edges. With fewer, holes stay trapped; with more, they multiply.
const DOUBLE_EVICTIONS: f32 = 0.04;

/// A proper colouring of some of a stack's edges.
pub(crate) struct EdgeColours {
    colours: usize,
    /// The allowed colours that no edge at the vertex has.
    pub(crate) free: Sets,
    pub(crate) allowed: Sets,
    /// For each vertex, and then each colour, the other end of the edge.
    partner: Vec<u16>,
}

impl EdgeColours {
    pub(crate) fn new(allowed: Sets) -> Self {
        let (vertices, colours) = (allowed.vertices, allowed.members);
        Self { colours, free: allowed.clone(), allowed, partner: vec![FREE; vertices * colours] }
    }

    #[inline]
    pub(crate) fn partner_of(&self, vertex: usize, colour: usize) -> Option<usize> {
        Some(self.partner[vertex * self.colours + colour]).filter(|&other| other != FREE).map(usize::from)
    }

    /// The cells of the stack in reading order, with the symbol of each coloured edge.
    pub(crate) fn fill(&self, stack: ArrayView2<u16>) -> Vec<u16> {
        let symbol = |(&given, &vertex)| if vertex == FREE { given } else { vertex - stack.nrows() as u16 + 1 };
        stack.as_standard_layout().iter().zip(&self.partner).map(symbol).collect()
    }

    /// Colours the edges in order. One with no colour free at both ends takes a colour from a neighbour, which is then
    /// in the same position. Such a walk can be trapped, so now and then an edge takes a colour from two.
    pub(crate) fn colour(&mut self, mut open: Vec<Edge>, trial: &mut Trial) -> Result<(), Limit> {
        while !open.is_empty() {
            for edge in std::mem::take(&mut open) {
                let Some(ends) = self.walk(edge, trial)? else { continue };
                if trial.rng.unit() < DOUBLE_EVICTIONS {
                    let [a, b] = ends.map(|end| self.allowed.of(end));
                    let colour = pick_common(a, b, &mut trial.rng).ok_or(Limit::NoMethod)?;
                    open.extend(ends.into_iter().filter_map(|end| self.strip(end, colour)));
                    self.paint(ends, colour);
                } else {
                    let first = trial.rng.below(2);
                    open.push([ends[first] as u16, ends[1 - first] as u16]);
                }
            }
        }
        Ok(())
    }

    /// Passes the lack of a colour from edge to edge. Returns the edge that is left without, if any.
    #[inline]
    fn walk(&mut self, edge: Edge, trial: &mut Trial) -> Result<Option<[usize; 2]>, Limit> {
        let [mut far, mut near] = edge.map(usize::from);
        for _ in 0..8 + trial.rng.below(2) {
            trial.spend(4)?;
            // Evicting at the far end comes before evicting at the near one, which may be a step back.
            let colour = pick_common(self.free.of(far), self.free.of(near), &mut trial.rng)
                .or_else(|| pick_common(self.allowed.of(far), self.free.of(near), &mut trial.rng))
                .or_else(|| pick_common(self.free.of(far), self.allowed.of(near), &mut trial.rng));
            let Some(colour) = colour else { break };
            let evicted = self.strip(far, colour).or_else(|| self.strip(near, colour));
            self.paint([far, near], colour);
            let Some(evicted) = evicted else { return Ok(None) };
            [far, near] = evicted.map(usize::from);
        }
        Ok(Some([far, near]))
    }

    /// Lists the path that leaves `start` in the colour `taken` and goes on in `free` and `taken` by turns (a Kempe
    /// chain). False unless every vertex on it allows both colours.
    #[inline]
    pub(crate) fn trace_chain(&self, start: usize, [mut taken, mut free]: [usize; 2], chain: &mut Vec<usize>) -> bool {
        chain.clear();
        chain.push(start);
        while let Some(next) = self.partner_of(chain[chain.len() - 1], taken) {
            if !self.allowed.contains(next, free) {
                return false;
            }
            chain.push(next);
            (taken, free) = (free, taken);
        }
        true
    }

    /// Exchanges the two colours along a traced chain.
    pub(crate) fn flip_chain(&mut self, chain: &[usize], colours: [usize; 2]) {
        for (step, ends) in chain.windows(2).enumerate() {
            self.strip(ends[0], colours[step % 2]);
        }
        for (step, ends) in chain.windows(2).enumerate() {
            self.paint([ends[0], ends[1]], colours[1 - step % 2]);
        }
    }

    #[inline]
    pub(crate) fn paint(&mut self, [a, b]: [usize; 2], colour: usize) {
        for (end, other) in [(a, b), (b, a)] {
            self.free.remove(end, colour);
            self.partner[end * self.colours + colour] = other as u16;
        }
    }

    /// Takes the colour off the edge that has it at this vertex, if there is one. The far end is listed first.
    #[inline]
    pub(crate) fn strip(&mut self, vertex: usize, colour: usize) -> Option<Edge> {
        let other = self.partner_of(vertex, colour)?;
        for end in [vertex, other] {
            self.free.insert(end, colour);
            self.partner[end * self.colours + colour] = FREE;
        }
        Some([other as u16, vertex as u16])
    }
}
