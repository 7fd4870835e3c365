//! The rules of a puzzle: from the user, from its marks, or from a map of regions.

use crate::formats::read::error::ReadError;
use crate::formats::read::options::ReadOptions;
use crate::formats::read::tables::draft::Draft;
use crate::formats::read::tokens::marks::Mark;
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

pub(super) fn settle(draft: &mut Draft, options: &ReadOptions) -> Result<Rules, ReadError> {
    if let Some(rules) = &options.rules {
        draft.said.prose = None;
        return Ok(rules.clone());
    }
    let mut regions = draft.regions.as_deref().map(regions).transpose()?;
    // Some programs list the regions of a classic grid too.
    regions.take_if(|regions| draft.said.mark != Some(Mark::Jigsaw) && are_square_boxes(regions));
    draft.said.add(regions.as_ref().map(|_| Mark::Jigsaw));
    let rules = match (&draft.said.mark, regions) {
        (None | Some(Mark::Rules(Rules::Classic)), _) => return Ok(Rules::Classic),
        (Some(mark), _) if matches!(mark, Mark::Other(_)) => return Err(mark.refusal()),
        (Some(Mark::Rules(rules)), _) => rules.clone(),
        (_, Some(regions)) => Rules::jigsaw(regions),
        (_, None) => {
            let cause = "the puzzle is marked Jigsaw Sudoku, and has no map of regions; give one with --regions FILE";
            return Err(ReadError::unsupported(cause));
        }
    };
    draft.assumed.push(format!("the rules are those of {}, as the file says (--rules overrides)", rules.title()));
    Ok(rules)
}

fn are_square_boxes(regions: &Regions) -> bool {
    let (side, size) = (regions.side(), regions.side().isqrt());
    let box_of = |at: usize| at / side / size * size + at % side / size;
    regions.cells().iter().enumerate().all(|(at, &region)| usize::from(region) == box_of(at))
}
