//! The schedule: which method runs when, for solving, counting and listing alike.
//!
//! Difficulty follows the *density*, the options for each open cell, more than the size.

use std::sync::Arc;

use super::part::Part;
use super::runner::Runner;
use crate::engine::control::{Budget, Method, Options};
use crate::engine::cover::Cover;
use crate::methods::{bitboard, colouring, reinforce};
use crate::model::Rules;

/// These come first, one after another, on the whole grid. Only the last lists the options.
pub(super) fn structure(part: &Part, options: &Options) -> Vec<Runner> {
    let is_fragmented = part.density < FRAGMENTED_DENSITY && part.cells < LARGE_PART;
    let is_large = part.shape.side() >= STRUCTURE_SIDE && !is_fragmented || !options.allows(Method::Backtracking);
    let is_classic = part.is_plain && part.shape.has_boxes();
    let is_nine = part.shape.side() == 9 && is_classic && allows_shortcuts(options);
    let skips_deductions = part.cells >= GIANT_PART && part.density > FRAGMENTED_DENSITY && !is_dug(part);
    let lead = planted_lead(part);
    let alone = |method| Runner::new(method, u64::MAX, 1.0, 0.0);
    let runners = [
        (is_nine, Runner { variant: Runner::NINE, ..alone(Method::Backtracking) }),
        (is_large, alone(Method::Pattern)),
        (is_large && is_classic, alone(Method::Matching)),
        (is_large && is_classic && part.blanks() < ROPES_BLANKS, alone(Method::Ropes)),
        (is_large && suits_colouring(part), alone(Method::Colouring)),
        // One look follows the first turn of colouring, which often finishes the grid. The rest run beside the race.
        (is_large, Runner::new(Method::Deductions, 1, 0.01, 0.0)),
        (skips_deductions && lead > 0, Runner::new(Method::Reinforcement, lead, 1.0, 0.0)),
    ];
    allowed(runners, options)
}

/// These race on each component of a sparse grid, or on the whole of a dense one.
pub(super) fn search(part: &Part, options: &Options) -> Vec<Runner> {
    // Puzzles dug to one solution are sparse, and suit exact search. Each further option for a cell multiplies its tree.
    let exact = (2.0 * (EVEN_DENSITY - part.density)).exp2().clamp(0.02, 4.0);
    let (backtracking, learning) = if fits_bitboard(part) { BITBOARD_SHARES } else { (BACKTRACKING_SHARE, 1.0) };
    let opening = if part.cells < LARGE_PART { OPENING_WORK } else { 0 };
    let loose_density = if part.blanks() >= LOOSE_BLANKS { LOOSE_DENSITY } else { ALWAYS_LOOSE_DENSITY };
    let (is_loose, stacks) = (part.is_plain && part.density > loose_density, stacks_share(part));
    let annealing = if is_loose { 1.0 } else { TIGHT_ANNEALING_SHARE };
    let delay = if part.shape.side() > SEARCHABLE_SIDE && stacks.is_some() { STACKS_HEAD_START } else { 0.0 };
    let later = delay + ANNEALING_HEAD_START * part.cells as f64;
    let (reinforcement_delay, annealing_delay) = if is_loose { (later, delay) } else { (delay, later) };
    let learning_set_up = if fits_bitboard(part) { LEARNING_SET_UP * part.density * part.cells as f32 } else { 0.0 };
    let learning_delay = delay + f64::from(learning_set_up / (exact * learning));
    let anneals = part.is_plain && part.blanks() >= ANNEALING_BLANKS;
    // Each has a lead, a share and a delay.
    let runners = [
        (true, Runner::new(Method::Backtracking, opening, exact * backtracking, delay)),
        (is_deductive(part, part.density), Runner::new(Method::Probing, 0, probing_share(part, exact), 0.0)),
        (cfg!(feature = "sat"), Runner::new(Method::ClauseLearning, 0, exact * learning, learning_delay)),
        (stacks.is_some(), Runner::new(Method::Stacks, 0, stacks.unwrap_or_default(), 0.0)),
        (true, Runner::new(Method::Reinforcement, planted_lead(part), 1.0, reinforcement_delay)),
        (anneals, Runner::new(Method::Annealing, 0, annealing, annealing_delay)),
    ];
    allowed(runners, options)
}

fn allowed<const N: usize>(runners: [(bool, Runner); N], options: &Options) -> Vec<Runner> {
    let allowed = runners.into_iter().filter(|(applies, runner)| *applies && options.allows(runner.method));
    allowed.map(|(_, runner)| runner).collect()
}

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
/// A puzzle there was dug if its fraction of pairs passes both `scale × e^(−density / 2)`, which is twice that of random
/// holes, and this floor. Shares use a looser test, since starving probing costs more than feeding it.
const BAND_PAIRS_SCALE: f32 = 3.0;
const BAND_PAIRS: f32 = 0.018;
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
/// Backtracking gets this much of the share of clause learning, or stands in for it.
const BACKTRACKING_SHARE: f32 = if cfg!(feature = "sat") { 0.01 } else { 1.0 };
/// On a bitboard it is as strong as clause learning or stronger, which then stays only for what search is blind to.
/// Reinforcement gets more on all but the sparsest parts, since it finds a hard puzzle's first solution sooner.
const BITBOARD_SHARES: (f32, f32) = (0.375, 0.025);
/// There it first waits for the work that it takes to set up, which is this much for each option.
const LEARNING_SET_UP: f32 = 1500.0;
/// The density at which clause learning gets as much work as reinforcement.
const EVEN_DENSITY: f32 = 5.3;
/// A part with this many cells is beyond a first look.
const LARGE_PART: usize = 4000;
/// With this many random holes, deductions and splitting take longer than reinforcement, and hardly shorten it.
const GIANT_PART: usize = 20_000;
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
    let has_many_houses = part.has_extra_houses && staged_rules(part).is_none_or(|rules| rules.has_windows());
    let is_large_and_dense = part.shape.side() >= HARD_SIDE && part.density > HARD_DENSITY;
    let has_random_holes = part.pairs < BAND_PAIRS.max(BAND_PAIRS_SCALE * (-part.density / 2.0).exp());
    is_last_resort && is_large_and_dense && has_random_holes && (has_many_houses || !is_within_reach(part))
}

fn is_within_reach(part: &Part) -> bool {
    let is_searchable = part.shape.side() <= SEARCHABLE_SIDE && part.blanks() >= SEARCHABLE_BLANKS;
    let is_stackable = stacks_share(part).is_some()
        && edge_options(part) >= AMPLE_EDGE_OPTIONS
        && part.shape.side() as f32 * (1.0 - part.blanks()).powi(3) <= STACKS_REACH;
    is_searchable || is_stackable || part.blanks() >= MOSTLY_BLANK
}

/// The rules of a whole grid that can be filled in stages, which know nothing of regions or excluded candidates.
fn staged_rules(part: &Part) -> Option<Rules> {
    let conditions = &part.stalled().ok()?.conditions;
    (conditions.excluded.is_empty() && conditions.rules.regions().is_none()).then(|| conditions.rules.clone())
}

fn suits_colouring(part: &Part) -> bool {
    match staged_rules(part).map(|rules| (rules.has_boxes(), rules.has_windows())) {
        Some((true, false)) => part.stalled().is_ok_and(|stalled| colouring::is_promising(&stalled.grid)),
        Some((true, true)) => part.blanks() >= WINDOKU_BLANKS && part.shape.side() >= WINDOKU_SIDE,
        Some((false, false)) => part.blanks() >= LATIN_BLANKS && part.density >= LATIN_DENSITY,
        Some((false, true)) | None => false,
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

fn planted_lead(part: &Part) -> u64 {
    let is_planted = reinforce::is_planted(part.cells, part.density) && !part.has_extra_houses;
    if is_planted { (PLANTED_WORK * part.density) as u64 * part.cells as u64 } else { 0 }
}

/// A dug puzzle has far more constraints with two options than chance would leave.
fn is_dug(part: &Part) -> bool {
    part.pairs >= DUG_PAIRS.max(DUG_EXCESS * (part.density - 1.0) * (1.0 - part.density).exp())
}

/// Probing feeds on those. It retires once it has nothing to remove, which on a small part is at once. A bitboard
/// probes for itself.
fn probing_share(part: &Part, exact: f32) -> f32 {
    let share = if is_dug(part) { 4.0 } else { exact };
    match part.cells {
        _ if fits_bitboard(part) => share.min(0.005),
        ..1000 => share.min(0.25),
        _ => share,
    }
}

fn fits_bitboard(part: &Part) -> bool {
    !part.has_extra_houses && bitboard::suits(part.shape, part.cells)
}
