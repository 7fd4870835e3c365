//! The schedule: which method runs when, for solving, counting and listing alike.
//!
//! Difficulty follows the *density*, the options for each open cell, more than the size.

use std::sync::Arc;

use super::guessing;
use super::part::Part;
use super::runner::{Allotment, Entry, Start, Started};
use crate::engine::control::{Budget, Method, Options};
use crate::engine::cover::Cover;
use crate::methods::anneal::Anneal;
use crate::methods::backtrack::Backtrack;
use crate::methods::nine::Nine;
use crate::methods::probe::Probe;
#[cfg(feature = "sat")]
use crate::methods::sat::{Pace, Sat};
use crate::methods::team::{NewProver, Team};
use crate::methods::tight::Tight;
use crate::methods::{Search, Setup, bitboard, colouring, reinforce, tight};
use crate::model::Rules;

/// These come first, one after another, on the whole grid. None lists the options.
pub(super) const STRUCTURE: &[Entry] = &[
    Entry {
        method: Method::Backtracking,
        variant: 1,
        allot: |part, options| {
            (part.shape.side() == 9 && is_classic(part) && allows_shortcuts(options)).then_some(Allotment::ALONE)
        },
        start: Start::OnGrid(|stalled, setup| started(Nine::new(&stalled.grid, setup)?)),
    },
    Entry { method: Method::Pattern, variant: 0, allot: unless_small, start: Start::OnGrid(guessing::pattern) },
    Entry {
        method: Method::Matching,
        variant: 0,
        allot: |part, options| unless_small(part, options).filter(|_| is_classic(part)),
        start: Start::OnGrid(guessing::matching),
    },
    Entry {
        method: Method::Ropes,
        variant: 0,
        allot: |part, options| unless_small(part, options).filter(|_| is_classic(part) && part.blanks() < ROPES_BLANKS),
        start: Start::OnGrid(guessing::ropes),
    },
    Entry {
        method: Method::Colouring,
        variant: 0,
        allot: |part, options| unless_small(part, options).filter(|_| suits_colouring(part)),
        start: Start::OnGrid(guessing::colouring),
    },
    Entry {
        method: Method::Deductions,
        variant: 0,
        // One look follows the first turn of colouring, which often finishes the grid. The rest run beside the race.
        allot: |part, options| unless_small(part, options).map(|_| Allotment { lead: 1, ..Allotment::share(0.01) }),
        start: Start::OnGrid(|stalled, _| {
            started(Tight::new(move |work, budget: &Budget| tight::refute(&stalled.grid, &stalled.board, work, budget)))
        }),
    },
];

/// These race on each component of a sparse grid, or on the whole of a dense one.
pub(super) const SEARCH: &[Entry] = &[
    Entry {
        method: Method::Backtracking,
        variant: 0,
        allot: |part, _| {
            let lead = if part.cells < LARGE_PART { OPENING_WORK } else { 0 };
            let share = if fits_bitboard(part) { BITBOARD_SHARE } else { BACKTRACKING_SHARE };
            Some(Allotment { lead, ..racing(part, exact_share(part) * share) })
        },
        start: Start::OnCover(|cover, setup| {
            team(cover, setup, |cover, budget| {
                let fits = !cover.has_extras() && bitboard::suits(cover.shape(), cover.cells());
                (if fits { bitboard::prover } else { Backtrack::prover })(cover, SOLO_WORK, budget)
            })
        }),
    },
    Entry {
        method: Method::Probing,
        variant: 0,
        allot: |part, _| is_deductive(part, part.density).then(|| Allotment::share(probing_share(part))),
        start: Start::OnCover(|cover, setup| started(Probe::new(cover, setup)?)),
    },
    #[cfg(feature = "sat")]
    Entry {
        method: Method::ClauseLearning,
        variant: 0,
        allot: |part, _| {
            Some(racing(part, exact_share(part) * if fits_bitboard(part) { LEARNING_BESIDE_BITBOARD } else { 1.0 }))
        },
        start: Start::OnCover(|cover, setup| {
            team(cover, setup, |cover, budget| Sat::prover(cover, Pace::USUAL, budget))
        }),
    },
    Entry {
        method: Method::Stacks,
        variant: 0,
        allot: |part, _| stacks_share(part).map(Allotment::share),
        start: Start::OnGrid(guessing::stacks),
    },
    Entry {
        method: Method::Reinforcement,
        variant: 0,
        allot: |part, _| {
            let (head_start, usual) = (ANNEALING_HEAD_START * part.cells as f64, racing(part, 1.0));
            let is_planted = reinforce::is_planted(part.cells, part.density) && !part.has_extra_houses;
            let lead = if is_planted { (PLANTED_WORK * part.density) as u64 * part.cells as u64 } else { 0 };
            Some(Allotment { lead, delay: usual.delay + if is_loose(part) { head_start } else { 0.0 }, ..usual })
        },
        start: Start::OnCover(|cover, setup| reinforce::start(&cover, setup)),
    },
    Entry {
        method: Method::Annealing,
        variant: 0,
        allot: |part, _| {
            let usual = racing(part, if is_loose(part) { 1.0 } else { TIGHT_ANNEALING_SHARE });
            let delay = usual.delay + if is_loose(part) { 0.0 } else { ANNEALING_HEAD_START * part.cells as f64 };
            (part.is_plain && part.blanks() >= ANNEALING_BLANKS).then_some(Allotment { delay, ..usual })
        },
        start: Start::OnCover(|cover, setup| started(Anneal::replicas(cover, setup))),
    },
];

/// Smaller grids, and small components in larger ones, are left to exact search, which is instant there and proves more.
const STRUCTURE_SIDE: usize = 25;
const FRAGMENTED_DENSITY: f32 = 3.0;
/// With more blanks, ropes would take long to see, and colouring fills any grid.
const ROPES_BLANKS: f32 = 0.8;
/// A Latin square is coloured if it is this blank and this dense...
const LATIN_BLANKS: f32 = 0.36;
const LATIN_DENSITY: f32 = 8.0;
/// ...and a Windoku if it is this blank and this large.
const WINDOKU_BLANKS: f32 = 0.83;
const WINDOKU_SIDE: usize = 36;
/// The hard band: grids at least this large, and too dense for beliefs to find the solution that they were dug from...
const HARD_SIDE: usize = 100;
const HARD_DENSITY: f32 = 8.3;
/// ...but for those up to this side with at least this fraction blank, which have enough others to be found...
const SEARCHABLE_SIDE: usize = 144;
const SEARCHABLE_BLANKS: f32 = 0.49;
/// ...and for those that are mostly blank.
const MOSTLY_BLANK: f32 = 0.7;
/// Above this density the stronger deductions find nothing. A sample may be out by this factor.
const DEDUCTIVE_DENSITY: f32 = 16.0;
const SAMPLING_ERROR: f32 = 1.25;
/// A dug puzzle is uneven, and may be up to this dense if this fraction of its rows' constraints have two options.
const DUG_DENSITY: f32 = 64.0;
const DUG_PAIRS: f32 = 0.01;
/// Random holes leave up to three times the pairs of a Poisson law, and digging over ten times.
const DUG_EXCESS: f32 = 6.0;
/// Stacks are tried from this side, if a symbol has this many options in a row of a box, and do well from this many.
const STACKS_SIDE: usize = 100;
const FEWEST_EDGE_OPTIONS: f32 = 2.9;
const AMPLE_EDGE_OPTIONS: f32 = 3.3;
/// Their last holes no longer meet once `side × (1 − blanks)³` is above this.
const STACKS_REACH: f32 = 60.0;
/// Above [`SEARCHABLE_SIDE`], methods that list the options of the whole grid leave stacks alone for some hours.
const STACKS_HEAD_START: f64 = 2e13;
/// Work for the first look at a part, in which backtracking finishes all but the hard ones.
const OPENING_WORK: u64 = 1_000_000;
/// A depth-first search of less work is quicker undivided.
const SOLO_WORK: u64 = 5_000_000;
/// Backtracking gets this much of the share of clause learning, or stands in for it.
const BACKTRACKING_SHARE: f32 = if cfg!(feature = "sat") { 0.01 } else { 1.0 };
/// On a bitboard it is as strong as clause learning or stronger, which then stays only for what search is blind to.
const BITBOARD_SHARE: f32 = 1.5;
#[cfg(feature = "sat")]
const LEARNING_BESIDE_BITBOARD: f32 = 0.1;
/// The density at which clause learning gets as much work as reinforcement.
const EVEN_DENSITY: f32 = 5.3;
/// A part with this many cells is beyond a first look.
const LARGE_PART: usize = 4000;
/// Work for each option of a large, sparse part, in which reinforcement mostly finishes it.
const PLANTED_WORK: f32 = 300.0;
/// A *loose* part has solutions to spare. It is this dense and covers this fraction of the grid...
const LOOSE_DENSITY: f32 = 10.0;
const LOOSE_BLANKS: f32 = 0.56;
/// ...or it is this dense.
const ALWAYS_LOOSE_DENSITY: f32 = 40.0;
/// There annealing goes first, for this much work a cell, and then shares equally with reinforcement.
const ANNEALING_HEAD_START: f64 = 600_000.0;
/// Elsewhere it seldom wins, and gives reinforcement that head start.
const TIGHT_ANNEALING_SHARE: f32 = 0.1;
/// Annealing keeps tables of the whole grid, so it needs a part that covers this fraction of it.
const ANNEALING_BLANKS: f32 = 0.02;

/// The solvers of small grids apply singles and deductions as they go.
pub(super) fn allows_shortcuts(options: &Options) -> bool {
    [Method::Singles, Method::Deductions, Method::Backtracking].into_iter().all(|method| options.allows(method))
}

/// The options of a whole grid, if the stronger deductions and then splitting can be expected to do anything for it.
/// A refusal is met again by the methods that need the list.
pub(super) fn cover_to_divide(whole: &mut Part, options: &Options, budget: &Budget) -> Option<Arc<Cover>> {
    let is_hopeful = options.allows(Method::Deductions) && is_deductive(whole, whole.density / SAMPLING_ERROR);
    is_hopeful.then(|| whole.cover(budget).ok())?.filter(|cover| is_deductive(whole, cover.density()))
}

/// Whether no method is likely to finish a part, given that it has come to this one.
pub(super) fn is_in_hard_band(part: &Part, leader: Method) -> bool {
    let is_last_resort =
        matches!(leader, Method::Reinforcement | Method::Annealing | Method::ClauseLearning | Method::Stacks);
    // What is known to be within reach does not hold with windows or regions.
    let has_many_houses = part.has_extra_houses && staged_rules(part).is_none_or(Rules::has_windows);
    let is_large_and_dense = part.shape.side() >= HARD_SIDE && part.density > HARD_DENSITY;
    is_last_resort && is_large_and_dense && (has_many_houses || !is_within_reach(part))
}

fn is_within_reach(part: &Part) -> bool {
    let is_searchable = part.shape.side() <= SEARCHABLE_SIDE && part.blanks() >= SEARCHABLE_BLANKS;
    let is_stackable = stacks_share(part).is_some()
        && edge_options(part) >= AMPLE_EDGE_OPTIONS
        && part.shape.side() as f32 * (1.0 - part.blanks()).powi(3) <= STACKS_REACH;
    is_searchable || is_stackable || part.blanks() >= MOSTLY_BLANK
}

fn is_classic(part: &Part) -> bool {
    part.is_plain && part.shape.has_boxes()
}

/// The rules of a whole grid that can be filled in stages, which know nothing of regions or excluded candidates.
fn staged_rules(part: &Part) -> Option<&Rules> {
    let conditions = &part.stalled()?.conditions;
    (conditions.excluded.is_empty() && conditions.rules.regions().is_none()).then_some(&conditions.rules)
}

fn suits_colouring(part: &Part) -> bool {
    let Some((rules, stalled)) = staged_rules(part).zip(part.stalled()) else { return false };
    match (rules.has_boxes(), rules.has_windows()) {
        (true, false) => colouring::is_promising(&stalled.grid),
        (true, true) => part.blanks() >= WINDOKU_BLANKS && part.shape.side() >= WINDOKU_SIDE,
        (false, false) => part.blanks() >= LATIN_BLANKS && part.density >= LATIN_DENSITY,
        (false, true) => false,
    }
}

fn is_deductive(part: &Part, density: f32) -> bool {
    density < if part.pairs < DUG_PAIRS { DEDUCTIVE_DENSITY } else { DUG_DENSITY }
}

/// The options of a symbol in one row of a box, before rows are chosen to raise them.
fn edge_options(part: &Part) -> f32 {
    part.shape.box_rows().max(part.shape.box_cols()) as f32 * part.blanks().powi(2)
}

fn stacks_share(part: &Part) -> Option<f32> {
    let has_stacks = staged_rules(part).is_some_and(|rules| rules.has_boxes() && !rules.has_windows());
    let suits = has_stacks && part.shape.side() >= STACKS_SIDE;
    let options = edge_options(part);
    (suits && options >= FEWEST_EDGE_OPTIONS).then_some(if options >= AMPLE_EDGE_OPTIONS { 4.0 } else { 1.0 })
}

fn racing(part: &Part, share: f32) -> Allotment {
    let waits = part.shape.side() > SEARCHABLE_SIDE && stacks_share(part).is_some();
    Allotment { delay: if waits { STACKS_HEAD_START } else { 0.0 }, ..Allotment::share(share) }
}

fn is_loose(part: &Part) -> bool {
    part.is_plain && part.density > if part.blanks() >= LOOSE_BLANKS { LOOSE_DENSITY } else { ALWAYS_LOOSE_DENSITY }
}

fn unless_small(part: &Part, options: &Options) -> Option<Allotment> {
    let is_fragmented = part.density < FRAGMENTED_DENSITY && part.cells < LARGE_PART;
    let is_small = part.shape.side() < STRUCTURE_SIDE || is_fragmented;
    (!is_small || !options.allows(Method::Backtracking)).then_some(Allotment::ALONE)
}

/// The share of clause learning, where reinforcement has 1.
///
/// Puzzles dug to one solution are sparse, and suit exact search. Each further option for a cell multiplies its tree.
fn exact_share(part: &Part) -> f32 {
    (2.0 * (EVEN_DENSITY - part.density)).exp2().clamp(0.02, 4.0)
}

/// Probing feeds on constraints with two options, of which a dug puzzle has far more than chance would leave. It
/// retires once it has nothing to remove, which on a small part is at once. A bitboard probes for itself.
fn probing_share(part: &Part) -> f32 {
    let by_chance = (part.density - 1.0) * (1.0 - part.density).exp();
    let share = if part.pairs >= DUG_PAIRS.max(DUG_EXCESS * by_chance) { 4.0 } else { exact_share(part) };
    match part.cells {
        _ if fits_bitboard(part) => share.min(0.02),
        ..1000 => share.min(0.25),
        _ => share,
    }
}

fn fits_bitboard(part: &Part) -> bool {
    !part.has_extra_houses && bitboard::suits(part.shape, part.cells)
}

/// An exhaustive search, with a prover for each thread.
fn team(cover: Arc<Cover>, setup: &Setup<'_>, new_prover: NewProver) -> Started {
    started(Team::new(cover, rayon::current_num_threads(), setup, new_prover)?)
}

fn started(search: impl Search + 'static) -> Started {
    Ok(Box::new(search))
}
