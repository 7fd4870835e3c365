use super::*;
use crate::engine::rng::Rng;
use crate::model::{House, Shape};
use crate::testing::{dig, full_grid, naive_candidates, small_puzzles, with_threads};

/// The usual mixture, then sweeps alone, and then counters alone.
const WAYS: [usize; 3] = [0, 1, 2];

fn fixpoint(puzzle: &Grid, way: usize) -> Result<Grid, Halt> {
    let (budget, mut grid) = (Budget::unlimited(), puzzle.clone());
    let board = if way == 0 { Board::after_easy_singles(&mut grid, &budget) } else { Board::new(&grid, &budget) };
    let mut board = board.unwrap().unwrap();
    match way {
        _ if board.blanks() == 0 => (),
        0 => board.place_singles(&mut grid, &budget)?,
        1 => assert!(!board.sweep(grid.cells_mut(), &budget, &mut |_, _| true)?),
        _ => {
            let (counters, frontier) = Counters::new(&board, &budget)?;
            if counters.follow(frontier, &mut board, &mut grid, &budget, &|_, _| true)? {
                assert!(board.outgrows_cache());
                board.place_singles(&mut grid, &budget)?;
            }
        }
    }
    let tables = |board: &mut Board| {
        let lines = board.lines.iter_mut();
        let tables = lines.flat_map(|of| [&mut of.missing, &mut of.lacking, &mut of.blanks, &mut of.open_boxes]);
        (
            board.blanks,
            tables.chain([&mut board.box_missing]).map(|table| table.words_mut().to_vec()).collect::<Vec<_>>(),
        )
    };
    assert!(tables(&mut board) == tables(&mut Board::new(&grid, &budget)?.unwrap()));
    Ok(grid)
}

fn naive_fixpoint(puzzle: &Grid) -> Result<Grid, Halt> {
    let (shape, mut grid) = (puzzle.shape(), puzzle.clone());
    loop {
        let candidates = |at| if grid.cells()[at] == 0 { naive_candidates(&grid, at) } else { vec![grid.cells()[at]] };
        let candidates: Vec<_> = (0..shape.area()).map(candidates).collect();
        let mut constraints: Vec<Vec<_>> = candidates
            .iter()
            .enumerate()
            .map(|(at, symbols)| symbols.iter().map(|&symbol| (at, symbol)).collect())
            .collect();
        for house in (0..shape.side()).flat_map(|index| [House::Row(index), House::Col(index), House::Box(index)]) {
            let mut places = vec![Vec::new(); shape.side()];
            for at in shape.cells_of(house).map(|cell| shape.index_of(cell)) {
                candidates[at].iter().for_each(|&symbol| places[usize::from(symbol) - 1].push((at, symbol)));
            }
            constraints.extend(places);
        }
        let before = grid.clone();
        for options in constraints {
            match options[..] {
                [] => return Err(Halt::NoSolution),
                [(at, symbol)] => grid.cells_mut()[at] = symbol,
                _ => (),
            }
        }
        grid.check().map_err(|_| Halt::NoSolution)?;
        if grid == before {
            return Ok(grid);
        }
    }
}

#[test]
fn small_grids_reach_the_naive_fixpoint() {
    for (puzzle, _) in small_puzzles(4, 400) {
        let expected = naive_fixpoint(&puzzle);
        WAYS.into_iter().for_each(|way| assert_eq!(fixpoint(&puzzle, way), expected, "{way}"));
    }
}

#[test]
fn every_shape_and_thread_count_reaches_the_naive_fixpoint() {
    let mut rng = Rng::new(5);
    let shapes = [(7, 9, 0.39), (8, 8, 0.39), (13, 5, 0.38), (2, 65, 0.17), (66, 2, 0.17), (12, 12, 0.29)];
    let latin = [(7, 9, 0.32), (10, 13, 0.24)];
    let (mut finished, mut stalled, mut refuted) = (0, 0, 0);
    for (index, (rows, cols, threshold)) in shapes.into_iter().chain(latin).enumerate() {
        let full = full_grid(Shape::new(rows, cols).unwrap(), &mut rng);
        let shape = if index < shapes.len() { full.shape() } else { full.shape().boxless() };
        let full = full.reshaped(shape);
        for (scale, spoil) in [(0.015, false), (0.6, false), (0.93, false), (1.03, false), (0.8, true), (2.4, false)] {
            let mut puzzle = dig(&full, threshold * scale, &mut rng);
            let mut blanks = (0..full.shape().area()).filter(|&at| spoil && puzzle.cells()[at] == 0);
            let wrong = |at| Some((at, naive_candidates(&puzzle, at).into_iter().find(|&s| s != full.cells()[at])?));
            if let Some((at, symbol)) = blanks.find_map(wrong) {
                puzzle.cells_mut()[at] = symbol;
            }
            let expected = naive_fixpoint(&puzzle);
            for (threads, way) in [(1, 0), (2, 0), (16, 0), (1, 1), (6, 1), (2, 2)] {
                let found = with_threads(threads, || fixpoint(&puzzle, way));
                assert!(found == expected, "{shape:?} {scale} {threads} {way}");
            }
            match expected {
                Ok(grid) if grid.blanks() < 40 => finished += 1,
                Ok(_) => stalled += 1,
                Err(_) => refuted += 1,
            }
        }
    }
    assert!(finished > 11 && stalled > 3 && refuted > 3, "{finished} {stalled} {refuted}");
}

#[test]
fn threads_agree_on_a_grid_large_enough_to_split_every_phase() {
    let mut rng = Rng::new(6);
    let full = full_grid(Shape::new(27, 27).unwrap(), &mut rng);
    for blanks in [0.15, 0.16, 0.175] {
        let puzzle = dig(&full, blanks, &mut rng);
        let expected = with_threads(1, || fixpoint(&puzzle, 2)).unwrap();
        assert!(expected.blanks() < puzzle.blanks());
        assert_eq!(full.check_answer_to(&expected), Ok(()));
        for (threads, way) in [(1, 0), (2, 0), (6, 0), (2, 1), (16, 1), (6, 2)] {
            assert!(with_threads(threads, || fixpoint(&puzzle, way)).unwrap() == expected);
        }
    }
}

#[test]
fn a_board_is_refused_exactly_when_givens_clash() {
    let mut rng = Rng::new(7);
    for case in 0..300 {
        let shape = Shape::new(2 + case % 3, 2 + case % 4).unwrap();
        let mut grid = dig(&full_grid(shape, &mut rng), 0.8, &mut rng);
        grid.cells_mut()[rng.below(shape.area())] = 1;
        assert_eq!(Board::new(&grid, &Budget::unlimited()).unwrap().is_some(), grid.check().is_ok());
    }
}
