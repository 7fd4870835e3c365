//! What the monitor hears of a race.

use num_bigint::BigUint;

use super::race::Race;
use super::schedule;
use crate::engine::control::{Budget, Method};

/// A part with this many solutions so far is unlikely to have few more.
const COUNTLESS: u64 = 10_000_000;

/// Where a race stands among the others.
pub(super) struct Watch<'a> {
    /// The open cells of the parts that are still to come.
    pub(super) other_holes: usize,
    /// The hard parts that are done, and all of them.
    pub(super) parts: (usize, usize),
    /// The solutions of the other parts, once each has one.
    pub(super) others: Option<&'a BigUint>,
}

impl Watch<'_> {
    pub(super) fn report(&self, race: &Race, budget: &Budget) {
        let Race { part, findings, .. } = race;
        budget.report(|monitor| {
            let (method, headway) = race.leader().unzip();
            let holes = self.other_holes + if findings.at_least > 0 { 0 } else { part.cells - findings.best.len() };
            monitor.set_cells_left(holes);
            if findings.at_least == 0 && method.is_some_and(|method| schedule::is_in_hard_band(part, method)) {
                monitor.set_hard_band();
            }
            monitor.track(|tracker| {
                tracker.method = method.or(tracker.method);
                // Only stacks are alike enough for the time of some to predict that of the rest.
                match headway.and_then(|headway| headway.pieces) {
                    _ if self.parts.1 > 1 => tracker.set_pieces(Some(self.parts), false),
                    pieces => tracker.set_pieces(pieces, matches!(method, Some(Method::Stacks | Method::Colouring))),
                }
                if !findings.best.is_empty() || findings.at_least > 0 {
                    tracker.offer_holes(holes);
                }
                self.others.inspect(|&others| tracker.offer_solutions(others * findings.at_least));
                tracker.too_many_to_count |= findings.at_least >= COUNTLESS;
            });
        });
    }
}
