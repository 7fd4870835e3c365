use std::collections::HashSet;
use std::time::Instant;

use super::Difficulty::{Intersections, Search, Singles, Subsets};
use super::Symmetry::{Diagonal, Mirror, Rotate90, Rotate180};
use super::*;
use crate::testing::ruled::{small_rules, solutions_under};
use crate::testing::with_threads;

const SYMMETRIES: [Symmetry; 5] = [Symmetry::None, Rotate180, Rotate90, Mirror, Diagonal];

fn boxes(rows: usize, cols: usize) -> Shape {
    Shape::new(rows, cols).unwrap()
}

fn unique(rows: usize, cols: usize, level: Difficulty) -> Generator {
    Generator::unique(boxes(rows, cols), level).unwrap()
}

fn under(rules: &Rules, generator: Generator) -> Generator {
    generator.with_rules(rules.clone(), &Options::default()).unwrap()
}

fn image(symmetry: Symmetry, side: usize, at: usize) -> usize {
    let (row, col, last) = (at / side, at % side, side - 1);
    match symmetry {
        Symmetry::None => at,
        Rotate180 => (last - row) * side + last - col,
        Rotate90 => (last - col) * side + row,
        Mirror => row * side + last - col,
        Diagonal => col * side + row,
    }
}

/// Makes a puzzle, and checks all that its generator promises.
fn checked(generator: &Generator, index: u64) -> Grid {
    let Generated { puzzle, solution, is_as_asked, .. } = generator.generate(3, index);
    let (cells, side, (fewest, most)) = (puzzle.cells(), puzzle.shape().side(), generator.clue_range());
    let problem = Problem::from(&puzzle).with_rules(generator.rules.clone()).unwrap();
    assert!(is_as_asked && problem.verify(&solution).is_ok(), "{generator:?}");
    assert!((fewest..=most).contains(&(cells.len() - puzzle.blanks())), "{generator:?}");
    assert!((0..cells.len()).all(|at| (cells[at] == 0) == (cells[image(generator.symmetry, side, at)] == 0)));
    assert!(generator.start.as_ref().is_none_or(|start| start.0.keeps_givens_of(&puzzle)));
    if !matches!(generator.holes, Holes::Random(_)) {
        assert_eq!(problem.count(Some(2), &Options::default()).unwrap().to_string(), "1", "{generator:?}");
    }
    if let Holes::Level(level) = generator.holes {
        let explained = problem.basic_steps(&Options::default()).unwrap().level();
        assert_eq!(explained.unwrap_or(Search), level, "{generator:?}");
    }
    if let Some((easiest, hardest)) = generator.rating {
        assert!((easiest..=hardest).contains(&problem.rate(&Options::default()).unwrap().rating.unwrap()));
    }
    puzzle
}

#[test]
fn random_holes_are_as_many_as_asked() {
    let holes = |share| Generator::random_holes(boxes(4, 5), share);
    assert_eq!([0.0, 0.123, 1.0].map(|share| checked(&holes(share).unwrap(), 0).blanks()), [0, 49, 400]);
    assert!([-0.1, 10.0, f64::NAN].into_iter().all(|share| holes(share).is_err()));
    for symmetry in SYMMETRIES {
        assert!((157..=160).contains(&checked(&holes(0.4).unwrap().with_symmetry(symmetry), 0).blanks()));
    }
}

#[test]
fn a_puzzle_depends_on_its_seed_and_index_but_not_on_threads() {
    let (random, x) = (Generator::random_holes(boxes(20, 20), 0.2), under(&Rules::X, Generator::minimal(boxes(2, 3))));
    for generator in [random.unwrap(), x, unique(3, 134, Singles), unique(4, 4, Search)] {
        let made = with_threads(1, || generator.generate(5, 1));
        assert_eq!(made, with_threads(3, || generator.generate(5, 1)));
        assert!(made != generator.generate(5, 0) && made != generator.generate(6, 0));
    }
}

#[test]
fn puzzles_have_one_solution_and_need_exactly_their_level() {
    for (rows, cols, count) in [(2, 3, 1), (4, 2, 2), (3, 3, 8), (3, 4, 2), (4, 4, 1), (5, 8, 1)] {
        for level in [Singles, Intersections, Subsets, Search] {
            (0..count).for_each(|index| _ = checked(&unique(rows, cols, level), index));
        }
    }
    for (size, level) in [(3, Singles), (3, Subsets), (4, Search), (6, Singles)] {
        SYMMETRIES.into_iter().for_each(|it| _ = checked(&unique(size, size, level).with_symmetry(it), 0));
    }
    for (shape, rules) in small_rules() {
        for level in [Singles, if shape.side() >= 9 { Search } else { Singles }] {
            checked(&under(&rules, Generator::unique(shape, level).unwrap()), 0);
        }
    }
    for (rows, cols, least_blank) in [(7, 7, 0.45), (2, 70, 0.2), (70, 2, 0.2), (20, 21, 0.25)] {
        assert!(checked(&unique(rows, cols, Singles), 0).blanks() as f64 > least_blank * (rows * cols).pow(2) as f64);
    }
}

/// Renaming symbols puts the first row in order, and in a Latin square moving rows puts the first column in order.
#[test]
fn singles_solve_every_four_by_four_puzzle_that_has_one_solution() {
    for rules in ["classic", "x", "windoku", "x,windoku", "latin"].map(|rules| rules.parse::<Rules>().unwrap()) {
        let shape = rules.fit(boxes(2, 2)).unwrap();
        let all = solutions_under(&rules, &Grid::empty(shape), 600);
        let is_in_order =
            |cells: &&[u16]| cells[..4].is_sorted() && (rules.has_boxes() || cells.iter().step_by(4).is_sorted());
        for cells in all.iter().map(Grid::cells).filter(is_in_order) {
            let agreement = |other: &Grid| (0..16).filter(|&at| other.cells()[at] == cells[at]).map(|at| 1 << at).sum();
            let others: Vec<usize> = all.iter().map(agreement).filter(|&same| same != 0xffff).collect();
            let is_unique = Vec::from_iter((0..1 << 16).map(|clues| others.iter().all(|&same| same & clues != clues)));
            let is_minimal = |clues: usize| (0..16).all(|at| clues >> at & 1 == 0 || !is_unique[clues ^ 1 << at]);
            for clues in (0..1 << 16).filter(|&clues| is_unique[clues] && is_minimal(clues)) {
                let puzzle = Grid::from_cells(shape, (0..16).map(|at| cells[at] * (clues >> at & 1) as u16).collect());
                let problem = Problem::from(puzzle.unwrap()).with_rules(rules.clone()).unwrap();
                assert_eq!(problem.rate(&Options::default()).unwrap().level, Some(Singles));
            }
        }
    }
}

#[test]
fn no_orbit_can_go_from_a_minimal_puzzle_under_any_rules() {
    let quick_to_enumerate = small_rules().into_iter().filter(|(shape, _)| shape.side() <= 6);
    for (shape, rules) in quick_to_enumerate.chain([(boxes(2, 3), Rules::Classic), (boxes(3, 3), Rules::Classic)]) {
        for symmetry in SYMMETRIES {
            let puzzle = checked(&under(&rules, Generator::minimal(shape).with_symmetry(symmetry)), 0);
            for clue in (0..shape.area()).filter(|&at| puzzle.cells()[at] != 0) {
                let mut thinner = puzzle.clone();
                let orbit = std::iter::successors(Some(clue), |&at| Some(image(symmetry, shape.side(), at)));
                orbit.take(4).for_each(|at| thinner.cells_mut()[at] = 0);
                assert_eq!(solutions_under(&rules, &thinner, 2).len(), 2, "{rules}, {symmetry:?}");
            }
        }
    }
}

#[test]
fn clues_and_ratings_keep_to_their_ranges_with_every_kind_of_dig() {
    let any = |size| Generator::any_level(boxes(size, size));
    let [small, large] = [6, 8].map(|size| Problem::from(checked(&unique(size, size, Singles), 0)));
    let clues = |quick_dig: &Problem<'_>| quick_dig.shape().area() - quick_dig.givens().blanks();
    for generator in [
        any(3).with_clues(0..=22),
        any(3).with_symmetry(Rotate180).with_clues(22..=24),
        any(3).with_symmetry(Rotate90).with_clues(30..=33),
        any(4).with_clues(100..=120),
        any(6).with_clues(900..=900),
        any(6).with_symmetry(Mirror).with_clues(900..=901),
        any(8).with_clues(0..=clues(&large) * 95 / 100),
        any(6).starting_from(&small, &Options::default()).unwrap().with_clues(0..=clues(&small) - 3),
        Generator::minimal(boxes(3, 3)).with_clues(28..=81),
        unique(3, 3, Subsets).with_clues(30..=31),
        any(3).with_rating(1.0..=1.2),
        any(3).with_rating(7.0..=8.0),
        any(3).with_symmetry(Rotate180).with_clues(22..=26).unwrap().with_rating(4.2..=6.5),
        under(&Rules::X, any(3)).with_rating(4.0..=7.0),
        any(4).with_rating(3.0..=4.4),
    ] {
        (0..2).for_each(|index| _ = checked(generator.as_ref().unwrap(), index));
    }
    assert_eq!(any(3).with_rating(4.15..=6.5).unwrap().rating, Some([42, 65].map(Score).into()));
    for (size, range) in [(3, 0.0..=0.9), (3, 4.21..=4.29), (3, f64::NAN..=5.0), (7, 2.0..=3.0)] {
        assert!(any(size).with_rating(range).is_err());
    }
}

#[test]
fn full_grids_keep_any_rules_at_any_size() {
    let bare = |side| Shape::without_boxes(side).unwrap();
    for (rules, shapes) in [
        ("classic", vec![boxes(2, 2), boxes(3, 2), boxes(7, 2), boxes(5, 8), boxes(15, 15)]),
        ("latin", vec![bare(2), bare(3), bare(8), bare(13)]),
        ("x", vec![boxes(2, 5), boxes(2, 9), boxes(16, 2), boxes(10, 10)]),
        ("windoku", vec![boxes(4, 4), boxes(5, 5), boxes(20, 20)]),
        ("x,windoku", vec![boxes(3, 3), boxes(4, 4), boxes(5, 5), boxes(10, 10)]),
        ("latin,x", vec![bare(4), bare(10), bare(11), bare(50)]),
        ("latin,x,windoku", vec![bare(16), bare(36)]),
    ] {
        for shape in shapes {
            let generator = under(&rules.parse().unwrap(), Generator::random_holes(shape, 0.0).unwrap());
            (0..if shape.side() < 40 { 30 } else { 1 }).for_each(|index| _ = checked(&generator, index));
        }
    }
}

#[test]
fn full_grids_look_drawn_at_random() {
    let full = |size, index| Generator::random_holes(boxes(size, size), 0.0).unwrap().generate(2, index).solution;
    assert_eq!(HashSet::<_>::from_iter((0..6000).map(|index| full(2, index).into_cells())).len(), 288);
    // The mean of k(k - 1), where k counts the symbols that a line of the first box shares with one of another band.
    let grid = full(16, 0);
    for cells in [grid.cells(), &Vec::from_iter(grid.view().t().iter().copied())] {
        let pairs = cells.chunks(16).step_by(16).take(16).flat_map(|a| cells[4096..].chunks(16).map(move |b| (a, b)));
        let shared = pairs.map(|(a, b)| a.iter().filter(|symbol| b.contains(symbol)).count() as f64);
        let mean = shared.map(|k| k * (k - 1.0)).sum::<f64>() / (16.0 * 3840.0);
        assert!((mean - 15.0 * 15.0 / 255.0).abs() < 0.02, "{mean}");
    }
}

#[test]
fn the_memory_limit_covers_the_grids_and_then_the_solves() {
    let within = |bytes| Options { memory_limit: Some(bytes), ..Options::default() };
    let limit = |bytes| unique(4, 4, Search).generate_within(1, 0, &within(bytes)).map(|made| made.limit);
    assert_eq!([2000, 3000, 1 << 24].map(limit), [Err(Limit::Memory), Ok(Some(Limit::Memory)), Ok(None)]);
}

#[test]
fn a_dig_that_is_stopped_again_and_again_comes_to_the_same_puzzle() {
    let (minimal, sparse) = (Generator::minimal(boxes(3, 4)), Generator::any_level(boxes(7, 7)).with_clues(0..=1120));
    for generator in [minimal, sparse.unwrap(), unique(6, 6, Singles).with_symmetry(Diagonal), unique(5, 5, Search)] {
        let (folder, started) = (tempfile::tempdir().unwrap(), Instant::now());
        let straight = generator.generate(3, 0);
        let (checkpoint, turn) = (DigCheckpoint::open(folder.path(), &generator).unwrap(), started.elapsed() / 16);
        let within = |turns| Options { time_limit: Some(turn * turns), ..Options::default() };
        let mut made = (0..).filter_map(|turns| checkpoint.generate_within(3, 0, &within(turns)).ok());
        assert_eq!(made.find(|made| made.is_as_asked), Some(straight));
        assert!(checkpoint.close().is_ok() && folder.path().read_dir().unwrap().count() == 1);
    }
}
