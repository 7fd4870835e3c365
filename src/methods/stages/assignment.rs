//! The linear assignment problem, by shortest augmenting paths (Jonker and Volgenant 1987).

use super::TALLEST;
use crate::simd::vectorised;

/// Costs must lie within this of zero.
pub(crate) const DEAREST: i32 = 1 << 19;
const NOBODY: u8 = u8::MAX;
const FAR: i32 = i32::MAX / 2;

/// The taker of each item, at the least total cost. `costs` has a row of `size` items for each taker.
pub(crate) fn assign(costs: &mut Vec<i32>, size: usize) -> [u8; TALLEST] {
    costs.resize(size * size + TALLEST, 0);
    vectorised!(_ => match size {
        ..=16 => assign_padded::<16>(costs, size),
        17..=32 => assign_padded::<32>(costs, size),
        _ => assign_padded::<TALLEST>(costs, size),
    })
}

/// Every loop runs to `N`, which makes it a few vector instructions.
#[inline(always)]
fn assign_padded<const N: usize>(costs: &[i32], size: usize) -> [u8; TALLEST] {
    const OPEN: i32 = 0;
    const SETTLED: i32 = 1;
    const PADDING: i32 = 2;
    let (mut takers, mut items, mut prices) = ([NOBODY; TALLEST], [NOBODY; N], [0; N]);
    for newcomer in 0..size {
        // A distance carries a number in its low bits: the taker that reached the item, or the item itself.
        let (mut reached, mut states) = ([FAR; N], [OPEN; N]);
        for (item, state) in states.iter_mut().enumerate() {
            *state = if item < size { OPEN } else { PADDING };
        }
        let (mut taker, mut offset) = (newcomer, 0);
        let (mut item, distance) = loop {
            let (own, mut nearest) = (&costs[taker * size..][..N], FAR);
            for item in 0..N {
                let through = (offset + own[item] + prices[item]) << 7 | taker as i32;
                reached[item] = if states[item] == OPEN { reached[item].min(through) } else { reached[item] };
                nearest = nearest.min(if states[item] == OPEN { reached[item] & !127 | item as i32 } else { FAR });
            }
            let (item, distance) = ((nearest & 127) as usize, nearest >> 7);
            if takers[item] == NOBODY {
                break (item, distance);
            }
            for (other, state) in states.iter_mut().enumerate() {
                *state = if other == item { SETTLED } else { *state };
            }
            taker = takers[item].into();
            offset = distance - costs[taker * size + item] - prices[item];
        };
        for item in 0..N {
            prices[item] += if states[item] == SETTLED { distance - (reached[item] >> 7) } else { 0 };
        }
        while item != usize::from(NOBODY) {
            let taker = reached[item] & 127;
            takers[item] = taker as u8;
            item = std::mem::replace(&mut items[taker as usize], item as u8).into();
        }
    }
    takers
}

#[test]
fn an_assignment_costs_no_more_than_any_other() {
    fn least(costs: &[i32], size: usize, taker: usize, taken: u32) -> i32 {
        let free = (0..size).filter(|item| taken >> item & 1 == 0);
        free.map(|item| costs[taker * size + item] + least(costs, size, taker + 1, taken | 1 << item))
            .min()
            .unwrap_or(0)
    }
    let mut rng = crate::engine::rng::Rng::new(72);
    for size in (1..=7).cycle().take(100) {
        let costs: Vec<i32> = (0..size * size).map(|_| rng.below(2000) as i32 - 1000).collect();
        let takers = assign(&mut costs.clone(), size);
        let total: i32 = (0..size).map(|item| costs[usize::from(takers[item]) * size + item]).sum();
        assert_eq!(total, least(&costs, size, 0, 0));
    }
}
