use super::*;
use crate::methods::pattern::complete;

type Product = fn(Shape, usize, usize) -> usize;

const CYCLIC: Product = |shape, a, b| (a + b) % shape.side();
/// For sides that are powers of two. It needs the most generators.
const EXCLUSIVE_OR: Product = |_, a, b| a ^ b;
/// The dihedral group times a cyclic one, for boxes of even width. An odd element reverses the turns that follow it.
const DIHEDRAL: Product = |shape, a, b| {
    let (height, width) = (shape.box_rows(), shape.box_cols());
    let turns = if a % 2 == 0 { b / width } else { height - b / width };
    (a / width + turns) % height * width + (a + b) % width
};

/// A shuffled table. In all the groups above, the multiples of the width are a normal subgroup: its cosets are bands.
fn shuffled_table(rows: usize, cols: usize, product: Product, rng: &mut Rng) -> Grid {
    let shape = Shape::new(rows, cols).unwrap();
    let mut lines = |groups: usize, size: usize| -> Vec<(usize, usize)> {
        let groups = rng.permutation(0..groups).into_iter();
        groups.flat_map(|group| rng.permutation(0..size).into_iter().map(move |line| (group, line))).collect()
    };
    let (down, across, names) = (lines(cols, rows), lines(rows, cols), rng.permutation(0..shape.side()));
    let cells = (0..shape.area()).map(|at| {
        let ((band, row), (stack, col)) = (down[at / shape.side()], across[at % shape.side()]);
        names[product(shape, row * cols + band, stack * cols + col)] as u16 + 1
    });
    let table = Grid::from_cells(shape, cells.collect()).unwrap();
    table.check().unwrap();
    table
}

fn completed(puzzle: &Grid) -> Option<Grid> {
    let answer = complete(&puzzle.into(), |_| Err(Limit::NoMethod), &Budget::unlimited()).ok();
    answer.inspect(|answer| answer.check_answer_to(puzzle).unwrap())
}

#[test]
fn the_table_of_any_group_is_restored() {
    let mut rng = Rng::new(1);
    let shapes = [(7, 7, CYCLIC), (12, 5, CYCLIC), (3, 40, CYCLIC), (8, 16, EXCLUSIVE_OR), (9, 10, DIHEDRAL)];
    for (rows, cols, product) in shapes {
        for blanks in [0.05, 0.3, 0.5, 0.55] {
            let table = shuffled_table(rows, cols, product, &mut rng);
            assert!(completed(&dig(&table, blanks, &mut rng)) == Some(table), "{rows}x{cols} at {blanks}");
        }
    }
    let table = shuffled_table(20, 20, DIHEDRAL, &mut rng);
    assert!(completed(&dig(&table, 0.8, &mut rng)) == Some(table));
}

#[test]
fn blanks_need_not_be_spread_evenly() {
    let mut rng = Rng::new(2);
    let regions: [fn(usize, usize, u16) -> bool; 9] = [
        |row, col, _| row < 75 && col < 75,
        |row, col, _| (row + col) % 2 == 0,
        |row, col, _| (row / 10 * 7 + col / 12 * 3) % 5 < 2,
        |row, _, _| row % 7 < 4,
        |_, col, _| col % 7 < 4,
        |row, _, _| row < 35,
        |_, col, _| col < 40,
        |row, col, _| row % 9 == 0 || col > 100,
        |_, _, value| value % 3 == 0,
    ];
    for product in [CYCLIC, DIHEDRAL] {
        for (number, is_blank) in regions.iter().enumerate() {
            let even = dig(&shuffled_table(10, 12, product, &mut rng), 0.1, &mut rng);
            let puzzle = blanked(&even, |row, col| is_blank(row, col, even[(row, col)]));
            assert!(completed(&puzzle).is_some(), "region {number}");
        }
    }
}

#[test]
fn any_answer_to_a_pattern_or_a_near_pattern_is_a_solution() {
    let (mut rng, mut answered) = (Rng::new(3), [0; 3]);
    for round in 0..240 {
        let (rows, cols, product) = [(3, 3, CYCLIC), (3, 4, DIHEDRAL), (4, 4, EXCLUSIVE_OR), (4, 3, CYCLIC)][round % 4];
        let mut table = shuffled_table(rows, cols, product, &mut rng);
        if round % 3 == 1 {
            (0..3).for_each(|_| crate::testing::swap_lines(&mut table, true, &mut rng));
        }
        let mut puzzle = dig(&table, 0.35, &mut rng);
        if round % 3 == 2 {
            let wrong = (0..table.cells().len()).filter(|&at| puzzle.cells()[at] == 0).find_map(|at| {
                Some((at, naive_candidates(&puzzle, at).into_iter().find(|&value| value != table.cells()[at])?))
            });
            wrong.into_iter().for_each(|(at, value)| puzzle.cells_mut()[at] = value);
        }
        answered[round % 3] += usize::from(completed(&puzzle).is_some());
    }
    assert!(answered[0] > 50 && answered[1] < answered[0] && answered[2] < 10, "{answered:?}");
}

#[test]
fn limits_are_kept_and_other_grids_are_declined_before_any_table_is_made() {
    let puzzle = dig(&shuffled_table(8, 8, CYCLIC, &mut Rng::new(4)), 0.4, &mut Rng::new(5));
    assert_limits_are_kept(10_000, |budget| complete(&(&puzzle).into(), Ok, budget));
    let no_memory = Budget::new(&Options { memory_limit: Some(0), ..Options::default() });
    for blanks in [0.0, 0.3, 0.6, 0.8, 0.95, 1.0] {
        assert_eq!(complete(&planted(8, 9, blanks).into(), Ok, &no_memory), Err(Limit::NoMethod));
    }
}
