use std::time::{Duration, Instant};

use super::*;
use crate::engine::control::Options;
use crate::setting::explain::{Ending, Technique};
use crate::testing::ruled::{small_rules, solutions_under};
use crate::testing::{naive_solutions, with_threads};

#[test]
fn random_holes_are_exactly_as_many_as_asked() {
    let shape = Shape::new(4, 5).unwrap();
    for (blanks, holes) in [(0.0, 0), (0.123, 49), (1.0, 400)] {
        let made = Generator::random_holes(shape, blanks).unwrap().generate(1, 0);
        assert_eq!(made.puzzle.blanks(), holes);
        assert_eq!(made.solution.check_answer_to(&made.puzzle), Ok(()));
    }
    for blanks in [-0.1, 10.0, f64::NAN] {
        assert!(Generator::random_holes(shape, blanks).is_err());
    }
}

#[test]
fn a_puzzle_depends_on_its_seed_and_index_but_not_on_threads() {
    let random = Generator::random_holes(Shape::new(20, 20).unwrap(), 0.2);
    let unique = Generator::unique(Shape::new(3, 134).unwrap(), Difficulty::Singles);
    for generator in [random, unique, Generator::unique(Shape::new(4, 4).unwrap(), Difficulty::Search)] {
        let generator = generator.unwrap();
        let made = with_threads(1, || generator.generate(5, 1));
        assert_eq!(made, with_threads(3, || generator.generate(5, 1)));
        assert_ne!(made, generator.generate(5, 0));
        assert_ne!(made, generator.generate(6, 0));
    }
}

/// The level that a step-by-step solve shows.
fn explained_level(puzzle: &Grid) -> Difficulty {
    let mut explainer = Problem::from(puzzle).basic_steps(&Options::default()).unwrap();
    match explainer.by_ref().map(|step| step.technique).max().unwrap_or(Technique::NakedSingle) {
        _ if explainer.ending() != Some(Ending::Solved) => Difficulty::Search,
        Technique::NakedSingle | Technique::HiddenSingle => Difficulty::Singles,
        Technique::Pointing | Technique::Claiming => Difficulty::Intersections,
        _ => Difficulty::Subsets,
    }
}

#[test]
fn puzzles_have_one_solution_and_need_exactly_their_level() {
    for (rows, cols, count) in [(2, 3, 1), (4, 2, 2), (3, 3, 8), (3, 4, 2), (4, 4, 1), (5, 8, 1)] {
        for level in [Difficulty::Singles, Difficulty::Intersections, Difficulty::Subsets, Difficulty::Search] {
            let generator = Generator::unique(Shape::new(rows, cols).unwrap(), level).unwrap();
            for Generated { puzzle, solution, .. } in (0..count).map(|index| generator.generate(3, index)) {
                assert_eq!(explained_level(&puzzle), level);
                assert_eq!(solution.check_answer_to(&puzzle), Ok(()));
                if rows * cols <= 9 {
                    assert_eq!(naive_solutions(&puzzle, 2), [solution]);
                } else {
                    assert_eq!(crate::count(&puzzle, Some(2), &Options::default()).unwrap().to_string(), "1");
                }
            }
        }
    }
}

#[test]
fn singles_solve_large_puzzles_of_any_shape() {
    for (rows, cols, least_blank) in [(7, 7, 0.45), (2, 70, 0.2), (70, 2, 0.2), (20, 21, 0.25)] {
        let shape = Shape::new(rows, cols).unwrap();
        let made = Generator::unique(shape, Difficulty::Singles).unwrap().generate(4, 0);
        assert!(made.puzzle.blanks() as f64 > least_blank * shape.area() as f64, "{shape}: {}", made.puzzle.blanks());
        assert_eq!(explained_level(&made.puzzle), Difficulty::Singles);
    }
}

#[test]
fn levels_out_of_reach_are_refused() {
    let refusal = |order, level| Generator::unique(Shape::new(order, order).unwrap(), level).err();
    assert_eq!(refusal(2, Difficulty::Subsets), Some(GenerateError::TooSmall(Difficulty::Subsets, 4)));
    assert_eq!(refusal(60, Difficulty::Search), Some(GenerateError::TooLarge(Difficulty::Search)));
    assert_eq!((refusal(2, Difficulty::Singles), refusal(128, Difficulty::Singles)), (None, None));
}

/// Renaming symbols puts the first row in order, and in a Latin square moving rows puts the first column in order.
#[test]
fn singles_solve_every_four_by_four_puzzle_that_has_one_solution() {
    for rules in ["classic", "x", "windoku", "x,windoku", "latin"].map(|rules| rules.parse::<Rules>().unwrap()) {
        let shape = rules.fit(Shape::new(2, 2).unwrap()).unwrap();
        let all = solutions_under(&rules, &Grid::empty(shape), 600);
        let is_in_order =
            |cells: &&[u16]| cells[..4].is_sorted() && (rules.has_boxes() || cells.iter().step_by(4).is_sorted());
        for cells in all.iter().map(Grid::cells).filter(is_in_order) {
            let agreement = |other: &Grid| (0..16).filter(|&at| other.cells()[at] == cells[at]).map(|at| 1 << at).sum();
            let others: Vec<usize> = all.iter().map(agreement).filter(|&same| same != 0xffff).collect();
            let is_unique: Vec<_> =
                (0..1 << 16).map(|clues| others.iter().all(|&same| same & clues != clues)).collect();
            let is_minimal = |clues: usize| (0..16).all(|at| clues >> at & 1 == 0 || !is_unique[clues ^ 1 << at]);
            for clues in (0..1 << 16).filter(|&clues| is_unique[clues] && is_minimal(clues)) {
                let puzzle = (0..16).map(|at| cells[at] * (clues >> at & 1) as u16).collect();
                let problem =
                    Problem::from(Grid::from_cells(shape, puzzle).unwrap()).with_rules(rules.clone()).unwrap();
                assert_eq!(problem.rate(&Options::default()).unwrap().level, Some(Difficulty::Singles));
            }
        }
    }
}

const SYMMETRIES: [Symmetry; 5] =
    [Symmetry::None, Symmetry::Rotate180, Symmetry::Rotate90, Symmetry::Mirror, Symmetry::Diagonal];

fn image(symmetry: Symmetry, side: usize, at: usize) -> usize {
    let (row, col, last) = (at / side, at % side, side - 1);
    let (row, col) = match symmetry {
        Symmetry::None => (row, col),
        Symmetry::Rotate180 => (last - row, last - col),
        Symmetry::Rotate90 => (last - col, row),
        Symmetry::Mirror => (row, last - col),
        Symmetry::Diagonal => (col, row),
    };
    row * side + col
}

fn is_symmetric(puzzle: &Grid, symmetry: Symmetry) -> bool {
    let (cells, side) = (puzzle.cells(), puzzle.shape().side());
    (0..cells.len()).all(|at| (cells[at] == 0) == (cells[image(symmetry, side, at)] == 0))
}

#[test]
fn no_orbit_can_go_from_a_minimal_puzzle_under_any_rules() {
    let classic = [(2, 3), (3, 3)].map(|(rows, cols)| (Shape::new(rows, cols).unwrap(), Rules::Classic));
    let quick_to_enumerate = small_rules().into_iter().filter(|(shape, _)| shape.side() <= 6);
    for ((shape, rules), symmetry) in
        quick_to_enumerate.chain(classic).flat_map(|kind| SYMMETRIES.map(|it| (kind.clone(), it)))
    {
        let generator =
            Generator::minimal(shape).with_symmetry(symmetry).with_rules(rules.clone(), &Options::default()).unwrap();
        let made = with_threads(1, || generator.generate(2, 0));
        assert_eq!(made, with_threads(3, || generator.generate(2, 0)));
        assert!(made.is_as_asked && is_symmetric(&made.puzzle, symmetry));
        assert_eq!(solutions_under(&rules, &made.puzzle, 2), [made.solution]);
        for clue in (0..shape.area()).filter(|&at| made.puzzle.cells()[at] != 0) {
            let mut thinner = made.puzzle.clone();
            let orbit = std::iter::successors(Some(clue), |&at| Some(image(symmetry, shape.side(), at)));
            orbit.take(4).for_each(|at| thinner.cells_mut()[at] = 0);
            assert_eq!(solutions_under(&rules, &thinner, 2).len(), 2, "{rules}, {symmetry:?}");
        }
    }
}

#[test]
fn every_way_of_digging_keeps_the_symmetry_and_its_level() {
    for symmetry in SYMMETRIES {
        for (size, level) in
            [(3, Difficulty::Singles), (3, Difficulty::Subsets), (4, Difficulty::Search), (6, Difficulty::Singles)]
        {
            let made = Generator::unique(Shape::new(size, size).unwrap(), level)
                .unwrap()
                .with_symmetry(symmetry)
                .generate(1, 0);
            assert!(is_symmetric(&made.puzzle, symmetry));
            assert_eq!(explained_level(&made.puzzle), level);
            assert_eq!(Problem::from(&made.puzzle).rate(&Options::default()).unwrap().level, Some(level));
        }
        let made =
            Generator::random_holes(Shape::new(5, 5).unwrap(), 0.4).unwrap().with_symmetry(symmetry).generate(1, 0);
        assert!(is_symmetric(&made.puzzle, symmetry) && (247..=250).contains(&made.puzzle.blanks()));
    }
}

#[test]
fn puzzles_under_other_rules_have_one_solution_and_their_level() {
    for (shape, rules) in small_rules() {
        let hardest = if shape.side() >= 9 { Difficulty::Search } else { Difficulty::Singles };
        for level in [Difficulty::Singles, hardest] {
            let made = Generator::unique(shape, level)
                .unwrap()
                .with_rules(rules.clone(), &Options::default())
                .unwrap()
                .generate(1, 0);
            assert_eq!(solutions_under(&rules, &made.solution, 2), std::slice::from_ref(&made.solution));
            let problem = Problem::from(made.puzzle).with_rules(rules.clone()).unwrap();
            assert_eq!(problem.verify(&made.solution), Ok(()));
            assert_eq!(problem.rate(&Options::default()).unwrap().level, Some(level), "{rules} {shape}");
        }
    }
}

#[test]
fn a_limit_leaves_a_thinner_puzzle_that_is_unique_and_not_called_minimal() {
    let shape = Shape::new(7, 7).unwrap();
    let start = Generator::unique(shape, Difficulty::Singles).unwrap().generate(1, 0);
    let options = Options { time_limit: Some(Duration::from_secs(3)), ..Options::default() };
    let generator =
        Generator::minimal(shape).starting_from(&Problem::from(&start.puzzle), &Options::default()).unwrap();
    let made = generator.generate_within(1, 0, &options).unwrap();
    assert!(!made.is_as_asked && made.puzzle.blanks() > start.puzzle.blanks());
    assert!(made.puzzle.cells().iter().zip(start.puzzle.cells()).all(|(&now, &before)| now == 0 || now == before));
    assert_eq!(crate::count(&made.puzzle, Some(2), &Options::default()).unwrap().to_string(), "1");
}

#[test]
fn full_grids_keep_any_rules_at_any_size() {
    let (boxes, bare) = (|rows, cols| Shape::new(rows, cols).unwrap(), |side| Shape::without_boxes(side).unwrap());
    for (rules, shapes) in [
        ("classic", vec![boxes(2, 2), boxes(3, 2), boxes(7, 2), boxes(5, 8), boxes(15, 15)]),
        ("latin", vec![bare(2), bare(3), bare(8), bare(13)]),
        ("x", vec![boxes(2, 5), boxes(2, 9), boxes(16, 2), boxes(10, 10)]),
        ("windoku", vec![boxes(4, 4), boxes(5, 5), boxes(20, 20)]),
        ("x,windoku", vec![boxes(3, 3), boxes(4, 4), boxes(5, 5), boxes(10, 10)]),
        ("latin,x", vec![bare(4), bare(10), bare(11), bare(50)]),
        ("latin,x,windoku", vec![bare(16), bare(36)]),
    ] {
        for (shape, rules) in shapes.into_iter().map(|shape| (shape, rules.parse::<Rules>().unwrap())) {
            let generator = Generator::random_holes(shape, 0.0).unwrap().with_rules(rules.clone(), &Options::default());
            let (generator, empty) = (generator.unwrap(), Problem::from(Grid::empty(shape)).with_rules(rules).unwrap());
            for index in 0..if shape.side() < 40 { 30 } else { 1 } {
                assert_eq!(empty.verify(&generator.generate(29, index).solution), Ok(()), "{shape} {}", empty.rules());
            }
        }
    }
    let unfillable = Generator::minimal(bare(3)).with_rules(Rules::X.and(Rules::Latin), &Options::default());
    assert_eq!(unfillable.err(), Some(GenerateError::Unfillable));
}

fn clues(puzzle: &Grid) -> usize {
    puzzle.shape().area() - puzzle.blanks()
}

#[test]
fn clues_keep_to_their_range_with_every_kind_of_dig() {
    let square = |size| Shape::new(size, size).unwrap();
    let level = |size, level| Generator::unique(square(size), level).unwrap();
    for (generator, range) in [
        (Generator::any_level(square(3)), 0..=22),
        (Generator::any_level(square(3)).with_symmetry(Symmetry::Rotate180), 22..=24),
        (Generator::any_level(square(3)).with_symmetry(Symmetry::Rotate90), 30..=33),
        (Generator::any_level(square(4)), 100..=120),
        (Generator::any_level(square(6)), 900..=900),
        (Generator::any_level(square(6)).with_symmetry(Symmetry::Mirror), 900..=901),
        (Generator::minimal(square(3)), 28..=81),
        (level(3, Difficulty::Subsets), 30..=31),
    ] {
        let generator = generator.with_clues(range.clone()).unwrap();
        for made in (0..3).map(|index| generator.generate(1, index)) {
            assert!(made.is_as_asked && range.contains(&clues(&made.puzzle)), "{range:?}");
            assert!(is_symmetric(&made.puzzle, generator.symmetry));
            assert_eq!(crate::count(&made.puzzle, Some(2), &Options::default()).unwrap().to_string(), "1");
            assert!(generator.holes.level().is_none_or(|level| level == explained_level(&made.puzzle)));
        }
    }
}

#[test]
fn a_limit_covers_the_full_grid() {
    let generator = Generator::unique(Shape::new(60, 60).unwrap(), Difficulty::Singles).unwrap();
    let hurried = Options { time_limit: Some(Duration::from_millis(5)), ..Options::default() };
    assert_eq!(generator.generate_within(1, 0, &hurried).err(), Some(Limit::Time));
    let cramped = Options { memory_limit: Some(50 << 20), ..Options::default() };
    assert_eq!(generator.generate_within(1, 0, &cramped).err(), Some(Limit::Memory));
}

#[test]
fn a_giant_on_its_way_to_minimal_soon_has_fewer_clues_than_the_quick_dig_leaves() {
    let shape = Shape::new(8, 8).unwrap();
    let quick = clues(&Generator::unique(shape, Difficulty::Singles).unwrap().generate(1, 0).puzzle);
    let made = Generator::any_level(shape).with_clues(0..=quick * 95 / 100).unwrap().generate(1, 0);
    assert!(made.is_as_asked);
    assert_eq!(explained_level(&made.puzzle), Difficulty::Singles);
}

#[test]
fn a_dig_that_is_stopped_again_and_again_comes_to_the_same_puzzle() {
    let square = |size| Shape::new(size, size).unwrap();
    for generator in [
        Generator::minimal(Shape::new(3, 4).unwrap()),
        Generator::any_level(square(7)).with_clues(0..=1120).unwrap(),
        Generator::unique(square(6), Difficulty::Singles).unwrap().with_symmetry(Symmetry::Diagonal),
        Generator::unique(square(5), Difficulty::Search).unwrap(),
    ] {
        let (folder, started) = (tempfile::tempdir().unwrap(), Instant::now());
        let straight = generator.generate(3, 0);
        let (checkpoint, turn) = (DigCheckpoint::open(folder.path(), &generator).unwrap(), started.elapsed() / 16);
        let within = |turns| Options { time_limit: Some(turn * turns), ..Options::default() };
        let mut made = (0..).filter_map(|turns| checkpoint.generate_within(3, 0, &within(turns)).ok());
        assert_eq!(made.find(|made| made.is_as_asked), Some(straight));
        assert!(checkpoint.close().is_ok() && folder.path().read_dir().unwrap().count() == 1);
    }
}

#[test]
fn ratings_keep_to_their_range_alone_and_with_clues_a_symmetry_or_rules() {
    let any = |size| Generator::any_level(Shape::new(size, size).unwrap());
    for (generator, range) in [
        (any(3), 1.0..=1.2),
        (any(3), 7.0..=8.0),
        (any(3).with_symmetry(Symmetry::Rotate180).with_clues(22..=26).unwrap(), 4.2..=6.5),
        (any(3).with_rules(Rules::X, &Options::default()).unwrap(), 2.6..=4.0),
        (any(4), 3.0..=4.4),
    ] {
        let generator = generator.with_rating(range.clone()).unwrap();
        let made = generator.generate(1, 0);
        let problem = Problem::from(&made.puzzle).with_rules(generator.rules.clone()).unwrap();
        let rating = problem.rate(&Options::default()).unwrap().rating.unwrap();
        assert!(made.is_as_asked && range.contains(&rating.into()), "{rating} is not in {range:?}");
        assert!(is_symmetric(&made.puzzle, generator.symmetry) && clues(&made.puzzle) <= generator.ranges.most_clues());
    }
    for (size, range) in [(3, 0.0..=0.9), (3, 4.21..=4.29), (3, f64::NAN..=5.0), (7, 2.0..=3.0)] {
        assert!(any(size).with_rating(range).is_err());
    }
}
