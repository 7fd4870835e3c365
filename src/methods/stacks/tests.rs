use super::*;
use crate::engine::control::Budget;
use crate::model::Shape;
use crate::testing::{dig, filled, fills_of, full_grid, setup, small_puzzles, take_turns, with_threads};

fn planted(rows: usize, cols: usize, blanks: f32) -> Grid {
    let mut rng = Rng::new(70);
    dig(&full_grid(Shape::new(rows, cols).unwrap(), &mut rng), blanks, &mut rng)
}

fn start(puzzle: &Grid, setup: &Setup<'_>) -> Stacks {
    Stacks::new(Arc::new(puzzle.clone()), Arc::new(puzzle.clone()), setup).unwrap()
}

#[test]
fn small_grids_get_a_naive_solution_or_nothing_and_never_a_proof() {
    let (budget, mut solved) = (Budget::unlimited(), 0);
    for (puzzle, solutions) in small_puzzles(71, 40).into_iter().filter(|(puzzle, _)| puzzle.blanks() > 0) {
        let (step, found) = take_turns(&mut start(&puzzle, &setup(&budget, None)), 6, 1_000_000);
        assert_ne!(step, Step::Exhausted);
        assert!(found.iter().all(|fills| fills_of(&puzzle, &solutions).contains(fills)), "{puzzle}");
        solved += found.len();
    }
    assert!(solved > 5, "{solved}");
}

#[test]
fn boxes_of_either_orientation_are_filled_on_any_number_of_threads() {
    let budget = Budget::unlimited();
    for (rows, cols, threads) in [(3, 17, 1), (17, 3, 3), (2, 33, 16)] {
        let puzzle = planted(rows, cols, 0.75);
        let mut stacks = start(&puzzle, &setup(&budget, None));
        let (_, found) = with_threads(threads, || take_turns(&mut stacks, 100, 500_000_000));
        assert_eq!(filled(&puzzle, &found[0]).check_answer_to(&puzzle), Ok(()), "{rows}x{cols}");
    }
}

#[test]
fn the_stacks_of_separate_tasks_are_put_together_with_no_more_work() {
    let (puzzle, budget) = (planted(9, 9, 0.7), Budget::unlimited());
    let saves = [0, 1, 2].map(|index| {
        let mut task = start(&puzzle, &Setup { share: Share { index, count: 3 }, ..setup(&budget, None) });
        assert_eq!(with_threads(1 + index, || take_turns(&mut task, 100, 500_000_000)), (Step::Retired, Vec::new()));
        assert_eq!(task.headway().pieces, Some((3, 9)));
        task.save().unwrap()
    });
    // Released checkpoints have the share, the plan, each stack's columns and rounds, and three counts.
    type Released = ((usize, usize), Vec<u8>, Vec<(Vec<u16>, u64)>, [u32; 3]);
    let released: Released = postcard::from_bytes(&saves[1]).unwrap();
    assert_eq!(postcard::to_extend(&released, Vec::new()).unwrap(), saves[1]);
    let saved = saves.iter().map(Vec::as_slice).chain([&saves[0][..100]]).collect();
    let mut whole = start(&puzzle, &Setup { saved, ..setup(&budget, None) });
    filled(&puzzle, &take_turns(&mut whole, 1, 1).1[0]).check_answer_to(&puzzle).unwrap();
}

#[test]
fn an_assignment_costs_no_more_than_any_other() {
    fn least(costs: &[i32], size: usize, taker: usize, taken: u32) -> i32 {
        let free = (0..size).filter(|item| taken >> item & 1 == 0);
        free.map(|item| costs[taker * size + item] + least(costs, size, taker + 1, taken | 1 << item))
            .min()
            .unwrap_or(0)
    }
    let mut rng = Rng::new(72);
    for size in (1..=7).cycle().take(100) {
        let costs: Vec<i32> = (0..size * size).map(|_| rng.below(2000) as i32 - 1000).collect();
        let takers = assignment::assign(&mut costs.clone(), size);
        let total: i32 = (0..size).map(|item| costs[usize::from(takers[item]) * size + item]).sum();
        assert_eq!(total, least(&costs, size, 0, 0));
    }
}
