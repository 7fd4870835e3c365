use super::*;
use crate::engine::rng::Rng;
use crate::model::{House, Shape};
use crate::testing::{dig, full_grid, naive_candidates, small_puzzles, with_threads};

fn fixpoint(puzzle: &Grid) -> Result<Grid, Halt> {
    let (budget, mut grid) = (Budget::unlimited(), puzzle.clone());
    let mut board = Board::after_easy_singles(&mut grid, &budget).unwrap().unwrap();
    board.place_singles(&mut grid, &budget)?;
    assert_eq!(board.blanks(), grid.blanks());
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
        assert_eq!(fixpoint(&puzzle), naive_fixpoint(&puzzle));
    }
}

#[test]
fn every_shape_and_thread_count_reaches_the_naive_fixpoint() {
    let mut rng = Rng::new(5);
    let shapes = [(7, 9, 0.39), (8, 8, 0.39), (13, 5, 0.38), (2, 65, 0.17), (66, 2, 0.17), (12, 12, 0.29)];
    let (mut finished, mut stalled, mut refuted) = (0, 0, 0);
    for (rows, cols, threshold) in shapes {
        let full = full_grid(Shape::new(rows, cols).unwrap(), &mut rng);
        for (scale, spoil) in [(0.6, false), (0.93, false), (1.03, false), (0.8, true), (2.4, false)] {
            let mut puzzle = dig(&full, threshold * scale, &mut rng);
            let mut blanks = (0..full.shape().area()).filter(|&at| spoil && puzzle.cells()[at] == 0);
            let wrong = |at| Some((at, naive_candidates(&puzzle, at).into_iter().find(|&s| s != full.cells()[at])?));
            if let Some((at, symbol)) = blanks.find_map(wrong) {
                puzzle.cells_mut()[at] = symbol;
            }
            let expected = naive_fixpoint(&puzzle);
            for threads in [1, 2, 6, 16] {
                assert!(with_threads(threads, || fixpoint(&puzzle)) == expected, "{rows}x{cols} {scale} {threads}");
            }
            match expected {
                Ok(grid) if grid.blanks() < 40 => finished += 1,
                Ok(_) => stalled += 1,
                Err(_) => refuted += 1,
            }
        }
    }
    assert!(finished > 3 && stalled > 3 && refuted > 3, "{finished} {stalled} {refuted}");
}

#[test]
fn a_latin_square_reaches_the_fixpoint_of_sweeps_alone() {
    let (mut rng, budget) = (Rng::new(8), Budget::unlimited());
    for (rows, cols, blanks) in [(7, 9, 0.2), (7, 9, 0.3), (10, 13, 0.1), (10, 13, 0.2), (10, 13, 0.25)] {
        let boxed = dig(&full_grid(Shape::new(rows, cols).unwrap(), &mut rng), blanks, &mut rng);
        let puzzle = Grid::from_cells(boxed.shape().boxless(), boxed.cells().to_vec()).unwrap();
        let (mut board, mut expected) = (Board::new(&puzzle, &budget).unwrap().unwrap(), puzzle.clone());
        let mut placed = 1;
        while placed > 0 && board.blanks() > 0 {
            placed = 0;
            for sweep in SWEEPS {
                let singles = board.sweep(sweep, &budget, None).unwrap();
                placed += board.place(&singles, expected.cells_mut()).unwrap();
            }
        }
        assert!(expected.blanks() < puzzle.blanks());
        for threads in [1, 3] {
            assert!(with_threads(threads, || fixpoint(&puzzle)).unwrap() == expected, "{rows}x{cols} {blanks}");
        }
    }
}

#[test]
fn threads_agree_on_a_grid_large_enough_to_split_every_phase() {
    let mut rng = Rng::new(6);
    let full = full_grid(Shape::new(24, 24).unwrap(), &mut rng);
    for blanks in [0.16, 0.175, 0.19] {
        let puzzle = dig(&full, blanks, &mut rng);
        let expected = with_threads(1, || fixpoint(&puzzle)).unwrap();
        assert!(expected.blanks() < puzzle.blanks());
        assert_eq!(full.check_answer_to(&expected), Ok(()));
        for threads in [2, 6, 16] {
            assert!(with_threads(threads, || fixpoint(&puzzle)).unwrap() == expected);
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
