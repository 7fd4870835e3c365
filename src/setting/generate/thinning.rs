//! Digs one orbit at a time, in random order.

use super::digging::Digging;
use super::singles::Singles;
use super::{Symmetry, blocks, layers};
use crate::engine::control::Limit;
use crate::engine::rng::Rng;

/// Up to this side, every clue is tried in random order, at the cost of a solve for each.
pub(super) const RANDOM_ORDER_UP_TO: usize = 25;
/// Up to this side, the quick dig tries each refused hole a second time.
pub(super) const RETRY_UP_TO: usize = 400;

/// `judge` sees the puzzle without an orbit. It says `None` if that must go back, and otherwise whether to stop.
pub(super) fn thin(
    digging: &mut Digging<'_>,
    rng: &mut Rng,
    judge: impl Fn(&Digging<'_>, u32) -> Result<Option<bool>, Limit>,
) -> Result<(), Limit> {
    digging.run(rng, |digging, rng| {
        let orbits = digging.orbits(rng);
        for &first in orbits.iter().skip(digging.stage.tried) {
            if digging.blank(first) {
                let verdict = judge(digging, first);
                if !matches!(verdict, Ok(Some(_))) {
                    digging.restore(first);
                }
                if verdict? == Some(true) {
                    break;
                }
            }
            digging.advance(1, orbits.len())?;
        }
        Ok(())
    })
}

/// Whether a puzzle can be dug a symbol at a time. That keeps no symmetry, and starts from the full grid.
pub(super) fn suits_layers(digging: &Digging<'_>) -> bool {
    digging.shape().side() > RANDOM_ORDER_UP_TO && digging.symmetry == Symmetry::None && digging.starts_full
}

/// The quick dig, which makes only holes that singles fill.
pub(super) fn dig_singles(digging: &mut Digging<'_>, rng: &mut Rng) -> Result<(), Limit> {
    let side = digging.shape().side();
    if side <= RANDOM_ORDER_UP_TO {
        let singles = Singles::new(digging.shape(), &digging.conditions.rules);
        thin(digging, rng, |digging, first| Ok(singles.put_back(digging, first).then_some(false)))
    } else if suits_layers(digging) {
        digging.run(rng, |digging, rng| layers::dig(digging, usize::from(side <= RETRY_UP_TO), rng))
    } else {
        digging.run(rng, blocks::dig)
    }
}
