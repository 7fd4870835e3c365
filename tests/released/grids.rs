//! Shapes, grids, checks and the generator.

use monster_sudoku::{
    AnswerError, Cell, Clash, Difficulty, GenerateError, Generated, Generator, Grid, GridError, House, MAX_SIDE, Shape,
    ShapeError,
};

use crate::{ANSWER, PUZZLE, grid, starting_with};

#[test]
fn shapes_and_grids() {
    let shape: Shape = "2x3".parse().unwrap();
    assert_eq!([shape.box_rows(), shape.box_cols(), shape.side(), shape.area()], [2usize, 3, 6, 36]);
    assert_eq!((shape.to_string(), MAX_SIDE), ("2x3".into(), 16_384usize));
    assert_eq!(Shape::new(1, 9), Err(ShapeError::TooSmall));
    assert_eq!(Shape::new(129, 129), Err(ShapeError::TooLarge(16_641)));
    assert_eq!("x".parse::<Shape>(), Err(ShapeError::Unreadable("x".into())));

    let empty = Grid::empty(shape);
    let (cells, view): (&[u16], ndarray::ArrayView2<'_, u16>) = (empty.cells(), empty.view());
    assert_eq!((empty.shape(), empty.blanks(), cells.len(), view.dim()), (shape, 36usize, 36, (6, 6)));
    assert_eq!(Grid::from_cells(shape, vec![0]), Err(GridError::WrongLength { found: 1, expected: 36 }));
    let cell = Cell { row: 0, col: 0 };
    assert_eq!(Grid::from_cells(shape, vec![7; 36]), Err(GridError::SymbolOutOfRange { cell, symbol: 7, side: 6 }));
}

#[test]
fn checks() {
    let clash = grid(&starting_with(5)).check().unwrap_err();
    let Clash { first, second: Cell { row, col }, symbol, house, .. } = clash;
    assert_eq!((first.to_string(), row, col, symbol), ("r1c1".into(), 0usize, 2usize, 5u16));
    let index: usize = match house {
        House::Row(index) | House::Col(index) | House::Box(index) => index,
    };
    assert_eq!((index, house.to_string()), (0, "r1".into()));

    let (puzzle, answer, small) = (grid(PUZZLE), grid(ANSWER), grid("................"));
    assert_eq!(answer.check_answer_to(&puzzle), Ok(()));
    assert_eq!(puzzle.check_answer_to(&puzzle), Err(AnswerError::Blank(first)));
    let other_shape = AnswerError::OtherShape { answer: answer.shape(), puzzle: small.shape() };
    assert_eq!(answer.check_answer_to(&small), Err(other_shape));
    let changed = AnswerError::GivenChanged { cell: first, given: 2, found: 1 };
    assert_eq!(answer.check_answer_to(&grid(&starting_with(2))), Err(changed));
    assert_eq!(grid(&format!("5{}", &ANSWER[1..])).check_answer_to(&puzzle), Err(AnswerError::Clash(clash)));
}

#[test]
fn generators() {
    use Difficulty::{Intersections, Search, Singles, Subsets};
    let [small, nine, large] = [2, 3, 16].map(|size| Shape::new(size, size).unwrap());
    let levels = [Singles, Intersections, Subsets, Search];
    assert!(levels.is_sorted());
    assert_eq!(levels.map(|level| level.to_string()), ["singles", "intersections", "subsets", "search"]);
    let Generated { puzzle, solution, .. } = Generator::unique(nine, Search).unwrap().generate(1u64, 0u64);
    assert_eq!(puzzle, grid(&include_str!("../../datasets/9x9-search.txt")[..81]));
    assert_eq!(solution.check_answer_to(&puzzle), Ok(()));
    assert_eq!(Generator::random_holes(small, 0.5f64).unwrap().generate(1, 0).puzzle.blanks(), 8);
    assert_eq!(Generator::random_holes(small, 2.0).err(), Some(GenerateError::NotAFraction(2.0)));
    assert_eq!(Generator::unique(small, Search).err(), Some(GenerateError::TooSmall(Search)));
    assert_eq!(Generator::unique(large, Search).err(), Some(GenerateError::TooLarge(Search)));
}
