//! The `explain` module.

use monster_sudoku::explain::{
    Candidate, Ending, ExplainError, Explainer, Intersection, ProbeError, Step, Technique, Verdict,
};
use monster_sudoku::{Cell, House, Limit, Options};

use crate::{ANSWER, PUZZLE, grid, starting_with};

fn explainer(top: &str) -> Explainer {
    Explainer::new(&grid(&format!("{top:.<81}")), &Options::default()).unwrap()
}

#[test]
fn steps() {
    let (mut explainer, cell) = (explainer(PUZZLE), Cell { row: 4, col: 5 });
    assert_eq!((explainer.candidates(cell), explainer.ending()), (vec![3u16, 4, 8], None));
    let Step { technique, symbols, houses, cells, placed, removed, .. } = explainer.next().unwrap();
    assert_eq!((technique, symbols, houses), (Technique::HiddenSingle, vec![3u16], vec![House::Box(4)]));
    assert_eq!((cells, placed, removed), (vec![cell], Some(Candidate { cell, symbol: 3 }), Vec::<Candidate>::new()));
    assert_eq!(explainer.grid().blanks(), 57);

    use Technique::*;
    let easy = [NakedSingle, HiddenSingle, Pointing, Claiming, NakedPair, HiddenPair];
    assert!([&easy[..], &[NakedTriple, HiddenTriple, NakedQuad, HiddenQuad]].concat().is_sorted());
    assert_eq!(NakedPair.to_string(), "naked pair");
}

#[test]
fn endings() {
    for (top, ending) in [
        (ANSWER, Ending::Solved),
        (PUZZLE, Ending::NeedsSearch),
        ("12345678.........9", Ending::NoCandidate(Cell { row: 0, col: 8 })),
        ("...123457.6.......", Ending::NoPlace(House::Row(0), 6)),
    ] {
        let mut explainer = explainer(top);
        explainer.by_ref().for_each(drop);
        assert_eq!(explainer.ending(), Some(ending));
    }
    assert_ne!(Ending::GaveUp(Limit::Time), Ending::Solved);
    let mut options = Options::default();
    assert!(matches!(Explainer::new(&grid(&starting_with(5)), &options), Err(ExplainError::Invalid(_))));
    options.memory_limit = Some(1);
    assert_eq!(Explainer::new(&grid(PUZZLE), &options).err(), Some(ExplainError::GaveUp(Limit::Memory)));
}

#[test]
fn probes() {
    let (explainer, row, first_box) = (explainer("...123457"), House::Row(0), House::Box(0));
    let finding = explainer.probe(6u16, row, first_box).unwrap();
    let Intersection { symbol, line, in_box, shared_cells, in_shared, in_rest_of_line, in_rest_of_box, .. } = &finding;
    assert_eq!((*symbol, *line, *in_box), (6u16, row, first_box));
    assert_eq!([shared_cells, in_shared, in_rest_of_line, in_rest_of_box].map(Vec::<Cell>::len), [3, 3, 0, 6]);
    let verdict = match finding.verdict {
        Verdict::Removes(step) => step.technique.to_string(),
        Verdict::AlreadyPlaced(cell) => cell.to_string(),
        Verdict::NoPlace(house) => house.to_string(),
        Verdict::PossibleOnBothSides | Verdict::NothingLeft => String::new(),
    };
    assert_eq!(verdict, "claiming");

    let (beyond, apart, meets) = (House::Row(9), House::Box(8), (0..3).map(House::Box).collect());
    assert_eq!(explainer.probe(6, row, row), Err(ProbeError::NotLineAndBox));
    assert_eq!(explainer.probe(10, row, first_box), Err(ProbeError::NoSuchSymbol { symbol: 10, side: 9 }));
    assert_eq!(explainer.probe(6, beyond, first_box), Err(ProbeError::NoSuchHouse { house: beyond, side: 9 }));
    assert_eq!(explainer.probe(6, row, apart), Err(ProbeError::Apart { line: row, in_box: apart, meets }));
}
