//! The rules of a puzzle: from the user, from its marks, or from a map of regions.

use crate::formats::read::error::ReadError;
use crate::formats::read::options::ReadOptions;
use crate::formats::read::tables::draft::{Draft, repeats};
use crate::formats::read::tokens::said::SaidRules;
use crate::formats::read::tokens::sides;
use crate::formats::read::tokens::token::{self, Token};
use crate::model::{Regions, Rules};

/// Whether a square labels regions or cages. It is full, and either its title says so or most cells equal a neighbour.
pub(super) fn is_map(draft: &Draft) -> bool {
    let (labels, side) = (&draft.tokens[..], draft.side);
    let is_like = |at: usize, step: usize| labels.get(at + step) == Some(&labels[at]);
    let alike = || (0..labels.len()).filter(|&at| is_like(at, 1) || is_like(at, side)).count();
    let is_titled = draft.name.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("regions"));
    let is_label = |&label: &Token| !token::is_sign(label);
    let zeros = || labels.iter().filter(|&&label| label == 0).count();
    labels.iter().all(is_label)
        && zeros() <= side
        && (is_titled || 5 * alike() >= 2 * labels.len())
        && labels.iter().any(|&label| label != labels[0])
}

/// Whether a map has more labels than regions need, numbered without a gap as pencil marks are not.
pub(super) fn numbers_cages(map: &Draft) -> bool {
    let last = map.tokens.iter().copied().max().filter(|&last| token::is_number(last)).unwrap_or(0);
    usize::from(last) > map.side && (1..last).all(|label| map.tokens.contains(&label))
}

pub(super) fn regions(labels: &[Token]) -> Result<Regions, ReadError> {
    Regions::new(labels).map_err(ReadError::malformed)
}

/// `--rules` replaces the rules that the file names, and `--regions` its map.
pub(super) fn settle(draft: &mut Draft, options: &ReadOptions) -> Result<Rules, ReadError> {
    let said = &mut draft.said.rules;
    if let Some(rules) = &options.rules {
        let keeps_map = rules.has_boxes() && *rules != Rules::Classic;
        let regions = if keeps_map { std::mem::take(&mut said.regions) } else { Vec::new() };
        *said = SaidRules { known: Some(rules.clone()), regions, ..SaidRules::default() };
    }
    if let Some(name) = &said.unsupported {
        return Err(ReadError::marked(name));
    }
    let mut regions = match &options.regions {
        None if !said.regions.is_empty() => Some(regions(&said.regions)?),
        given => given.clone(),
    };
    // Some programs list the regions of a classic grid too.
    regions.take_if(|regions| !said.is_jigsaw && options.regions.is_none() && are_square_boxes(regions));
    if said.is_jigsaw && regions.is_none() {
        let cause = "the puzzle is marked Jigsaw Sudoku, and has no map of regions; give one with --regions FILE";
        return Err(ReadError::unsupported(cause));
    }
    let rules = said.known.clone().unwrap_or_default().and(regions.map(Rules::jigsaw).unwrap_or_default());
    if rules != Rules::Classic && options.rules.is_none() && options.regions.is_none() && !said.is_keyed {
        draft.assumed.push(format!("the rules are those of {}, as the file says (--rules overrides)", rules.title()));
    }
    let doubt = "some words may state rules and cannot be read, so a puzzle needs exactly one solution without them";
    draft.assumed.extend(said.unread.as_ref().map(|_| format!("{doubt} (--rules overrides)")));
    Ok(rules)
}

/// Whether a grid too large for its digits repeats them along several rows.
pub(super) fn are_overlapping_grids(tokens: &[Token], side: usize) -> bool {
    let has_only_digits = || tokens.iter().all(|&cell| cell <= 9 || token::is_sign(cell));
    side >= 12
        && !sides::is_square(side)
        && has_only_digits()
        && tokens.chunks(side).filter(|row| repeats(row)).count() >= 3
}

fn are_square_boxes(regions: &Regions) -> bool {
    let (side, size) = (regions.side(), regions.side().isqrt());
    let box_of = |at: usize| at / side / size * size + at % side / size;
    regions.cells().iter().enumerate().all(|(at, &region)| usize::from(region) == box_of(at))
}
