//! Starting weights that make every constraint about as easy to cover as any other.
//!
//! Sinkhorn scaling finds a factor for each constraint such that the products over its options sum to 1. A constraint
//! with few or contested options gets a large one. The walk would learn much the same by itself, but in seconds.

use crate::engine::control::{Budget, Limit};
use crate::engine::cover::Cover;

/// The full factors would be right if options were independent. Half of their logarithm measures best.
const STRENGTH: f32 = 0.5;
const MOST_ROUNDS: usize = 10;
/// Large covers have even constraints, and get fewer rounds.
const OPTION_VISITS: usize = 4_000_000;

/// A weight for each constraint. Those of each kind average 0.
pub(super) fn starting_weights(cover: &Cover, budget: &Budget) -> Result<Vec<f32>, Limit> {
    let cells = cover.cells();
    let mut factors = vec![cover.density().powf(-0.25); 4 * cells];
    let mut sums = vec![0.0_f32; cells];
    for _ in 0..(OPTION_VISITS / cover.options().len()).clamp(1, MOST_ROUNDS) {
        for kind in 0..4 {
            sums.fill(0.0);
            for options in cover.options().chunks(1 << 20) {
                budget.check()?;
                for option in options {
                    sums[option[kind] as usize - kind * cells] +=
                        option.iter().map(|&at| factors[at as usize]).product::<f32>();
                }
            }
            factors[kind * cells..].iter_mut().zip(&sums).for_each(|(factor, sum)| *factor /= sum.max(1e-6));
        }
    }
    for kind in factors.chunks_mut(cells) {
        kind.iter_mut().for_each(|factor| *factor = STRENGTH * factor.ln());
        let mean = kind.iter().map(|&weight| f64::from(weight)).sum::<f64>() / cells as f64;
        kind.iter_mut().for_each(|weight| *weight -= mean as f32);
    }
    Ok(factors)
}
