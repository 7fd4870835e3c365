//! The rules of a puzzle: from the user, from its marks, or from a map of regions.

use crate::formats::read::tokens::{SaidRules, said::marked, token};
use crate::formats::read::{Draft, ReadOptions, Result, Source, malformed, unsupported};
use crate::model::{Format, Regions, Rules};

/// Up to this side, every grid is followed by a look for a map of regions. Above it, only one that is marked a jigsaw.
const UNMARKED_JIGSAW_SIDE: usize = 100;

pub(crate) type Ahead = Result<Option<Draft>>;

/// Joins a grid and its map, which may come in either order. Returns what was read in search of one, and is none.
pub(crate) fn join_map(draft: &mut Draft, source: &mut dyn Source, options: &ReadOptions) -> Result<Option<Ahead>> {
    let said = &draft.said.rules;
    let may_have_map = said.regions.is_empty() && (draft.side <= UNMARKED_JIGSAW_SIDE || said.is_jigsaw);
    if !may_have_map || !matches!(draft.format, Format::Csv | Format::Grid | Format::Xlsx) {
        return Ok(None);
    }
    if is_map(draft) && numbers_cages(draft) {
        return Err(draft.locate(0, marked("Killer Sudoku by its map of cages").ending()));
    }
    let is_regions = |draft: &Draft| is_map(draft) && Regions::new(&draft.tokens).is_ok();
    match source.next_draft(options) {
        Ok(Some(mut other)) if other.side == draft.side && is_regions(&other) != is_regions(draft) => {
            if is_regions(draft) {
                std::mem::swap(draft, &mut other);
            }
            draft.said.merge(&other.said);
            draft.said.rules.regions = other.tokens;
            Ok(None)
        }
        other => Ok(Some(other)),
    }
}

pub(crate) fn first_map(mut source: Box<dyn Source>) -> Result<Regions> {
    let mut refusal = malformed("no map of regions was found in it");
    let options = ReadOptions { rules: Some(Rules::Latin), ..ReadOptions::default() };
    // A puzzle may come first.
    for _ in 0..2 {
        let Some(draft) = source.next_draft(&options)? else { break };
        let stated = Some(&draft.said.rules.regions).filter(|labels| !labels.is_empty());
        match Regions::new(stated.unwrap_or(&draft.tokens)) {
            Ok(regions) => return Ok(regions),
            Err(cause) => refusal = draft.locate(0, malformed(cause)),
        }
    }
    Err(refusal)
}

/// Whether a square labels regions or cages. It is full, and either its title says so or most cells equal a neighbour.
fn is_map(draft: &Draft) -> bool {
    let (labels, side) = (&draft.tokens[..], draft.side);
    let is_like = |at: usize, step: usize| labels.get(at + step) == Some(&labels[at]);
    let alike = || (0..labels.len()).filter(|&at| is_like(at, 1) || is_like(at, side)).count();
    let is_titled = draft.name.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("regions"));
    let is_full = !labels.iter().any(|&it| token::is_sign(it)) && labels.iter().filter(|&&it| it == 0).count() <= side;
    is_full && (is_titled || 5 * alike() >= 2 * labels.len()) && labels.iter().any(|&label| label != labels[0])
}

/// Whether a map has more labels than regions need, numbered without a gap as pencil marks are not.
fn numbers_cages(map: &Draft) -> bool {
    let last = map.tokens.iter().copied().max().filter(|&last| token::is_number(last)).unwrap_or(0);
    usize::from(last) > map.side && (1..last).all(|label| map.tokens.contains(&label))
}

/// `--rules` replaces the rules that the file names, and `--regions` its map.
pub(super) fn settle(draft: &mut Draft, options: &ReadOptions) -> Result<Rules> {
    let said = &mut draft.said.rules;
    if let Some(rules) = &options.rules {
        let keeps_map = rules.has_boxes() && *rules != Rules::Classic;
        let regions = if keeps_map { std::mem::take(&mut said.regions) } else { Vec::new() };
        *said = SaidRules { known: Some(rules.clone()), regions, ..SaidRules::default() };
    }
    said.unsupported.as_deref().map(marked).map_or(Ok(()), Err)?;
    let mut regions = options.regions.clone();
    if regions.is_none() && !said.regions.is_empty() {
        // Some programs list the regions of a classic grid too.
        let map = Regions::new(&said.regions).map_err(malformed)?;
        regions = Some(map).filter(|map| said.is_jigsaw || !are_square_boxes(map));
    } else if regions.is_none() && said.is_jigsaw {
        let cause = "the puzzle is marked Jigsaw Sudoku, and has no map of regions; give one with --regions FILE";
        return Err(unsupported(cause));
    }
    let rules = regions.map(Rules::jigsaw).into_iter().fold(said.known.clone().unwrap_or_default(), Rules::and);
    if rules != Rules::Classic && options.rules.is_none() && options.regions.is_none() && !said.is_keyed {
        draft.assumed.push(format!("the rules are those of {}, as the file says (--rules overrides)", rules.title()));
    }
    let doubt = "some words may state rules and cannot be read, so a puzzle needs exactly one solution without them";
    draft.assumed.extend(said.unread.as_ref().map(|_| format!("{doubt} (--rules overrides)")));
    Ok(rules)
}

fn are_square_boxes(regions: &Regions) -> bool {
    let (side, size) = (regions.side(), regions.side().isqrt());
    let box_of = |at: usize| at / side / size * size + at % side / size;
    regions.cells().iter().enumerate().all(|(at, &region)| usize::from(region) == box_of(at))
}
