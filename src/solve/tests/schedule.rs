//! Which method each kind of grid gets. One thread makes the choice repeatable.

use super::*;
use crate::setting::generate::{Difficulty, Generator};

fn method(puzzle: &Grid, without: &[Method]) -> Option<Method> {
    let options =
        Options { without: without.to_vec(), time_limit: Some(Duration::from_secs(100)), ..Options::default() };
    with_threads(1, || solve(puzzle, &options).unwrap().method)
}

fn blanked(mut grid: Grid, is_blank: impl Fn(usize, usize) -> bool) -> Grid {
    let side = grid.shape().side();
    grid.cells_mut()
        .iter_mut()
        .enumerate()
        .filter(|(at, _)| is_blank(at / side, at % side))
        .for_each(|(_, cell)| *cell = 0);
    grid
}

#[test]
fn each_kind_of_grid_gets_its_method() {
    let table = solve(&Grid::empty(Shape::new(10, 10).unwrap()), &Options::default()).unwrap().grid;
    let dug = |size, level| Generator::unique(Shape::new(size, size).unwrap(), level).unwrap().generate(1, 0).puzzle;
    let kinds = [
        (planted(10, 10, 0.1, 1).0, Method::Singles),
        (dug(5, Difficulty::Subsets), Method::Deductions),
        (planted(4, 4, 0.7, 1).0, Method::Backtracking),
        (dug(10, Difficulty::Search), Method::Probing),
        (planted(7, 7, 0.55, 1).0, Method::Reinforcement),
        (planted(7, 7, 0.62, 1).0, Method::Annealing),
        (dig(&table, 0.4, &mut Rng::new(1)), Method::Pattern),
        (blanked(planted(10, 10, 0.0, 1).0, |row, _| row < 30), Method::Matching),
        (blanked(planted(10, 10, 0.0, 1).0, |_, col| col < 30), Method::Matching),
        (planted(10, 10, 0.85, 1).0, Method::Colouring),
        (planted(13, 13, 0.55, 1).0, Method::Stacks),
    ];
    let (chosen, expected): (Vec<_>, Vec<_>) =
        kinds.iter().map(|(puzzle, kind)| (method(puzzle, &[]), Some(*kind))).unzip();
    assert_eq!(chosen, expected);
}

#[test]
fn a_method_that_is_left_alone_is_the_one_reported() {
    let puzzle = planted(4, 4, 0.6, 2).0;
    let all_but = |kept| Method::ALL.iter().copied().filter(|&method| method != kept).collect::<Vec<_>>();
    let learning = cfg!(feature = "sat").then_some(Method::ClauseLearning);
    for kept in [Method::Backtracking, Method::Reinforcement, Method::Annealing].into_iter().chain(learning) {
        assert_eq!(method(&puzzle, &all_but(kept)), Some(kept));
    }
    let outcome = solve(&puzzle, &Options { without: all_but(Method::Singles), ..Options::default() }).unwrap();
    assert_eq!(outcome.status, Status::GaveUp(Limit::NoMethod));
}

#[test]
fn only_a_grid_in_the_hard_band_is_said_to_be() {
    let is_warned = |puzzle: Grid, memory_limit| {
        let monitor = Monitor::default();
        let options = Options { monitor: Some(monitor.clone()), memory_limit, ..Options::default() };
        std::thread::scope(|scope| {
            let solving = scope.spawn(|| solve(&puzzle, &options).unwrap());
            while !solving.is_finished() && !monitor.in_hard_band() {
                std::thread::sleep(Duration::from_millis(1));
            }
            monitor.stop();
        });
        monitor.in_hard_band()
    };
    assert!(is_warned(planted(10, 10, 0.42, 1).0, None));
    assert!(is_warned(planted(20, 20, 0.33, 1).0, None));
    assert!(!is_warned(planted(10, 10, 0.3, 1).0, None));
    assert!(!is_warned(Grid::empty(Shape::new(20, 20).unwrap()), Some(600_000)));
}
