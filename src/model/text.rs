//! A grid as plain text, for programs and their tests. Files as people save them are the job of `formats`.

use std::fmt;
use std::str::FromStr;

use super::{Grid, GridError, Shape};

/// A text with no more marks than this has one for each cell: a 10×10, the first to need two digits, has more.
const MARKS_OF_A_NINE: usize = 81;

/// A line for each row, with `.` for a blank and `|` between boxes. It parses back to the same grid.
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (side, width) = (self.shape.side(), self.shape.side().ilog10() as usize + 1);
        for (index, &symbol) in self.cells().iter().enumerate() {
            f.write_str(match index {
                0 => "",
                _ if index % side == 0 => "\n",
                _ if index % self.shape.box_cols() == 0 => " | ",
                _ => " ",
            })?;
            if symbol == 0 { write!(f, "{:>width$}", '.') } else { write!(f, "{symbol:>width$}") }?;
        }
        Ok(())
    }
}

/// Reads the cells in reading order: numbers from 1, with `.` or `0` for a blank and white space between them. Up to
/// 9×9 the space may be left out. Boxes are square unless `|` marks their width, and lines of `-` and `+` are skipped.
///
/// For letters, CSV and anything else that a file may hold, use [`Reader`](crate::formats::Reader).
///
/// ```
/// use monster_sudoku::Grid;
///
/// let grid: Grid = "1..4 .41. 2..3 .32.".parse()?;
/// assert_eq!(grid[(1, 2)], 1);
/// assert_eq!(grid.to_string().lines().next(), Some("1 . | . 4"));
/// # Ok::<(), monster_sudoku::GridError>(())
/// ```
impl FromStr for Grid {
    type Err = GridError;

    fn from_str(text: &str) -> Result<Self, GridError> {
        let is_rule = |line: &str| line.chars().all(|mark| matches!(mark, '-' | '+' | '|') || mark.is_whitespace());
        let runs = text.lines().filter(|line| !is_rule(line)).flat_map(|line| line.split_inclusive('|'));
        let marks = runs.clone().flat_map(words).map(str::len).sum::<usize>();
        let (mut cells, mut box_cols) = (Vec::new(), None);
        for run in runs {
            for cell in words(run).flat_map(|word| word.split_inclusive(|_| marks <= MARKS_OF_A_NINE)) {
                let symbol = if cell == "." { Ok(0) } else { cell.parse() };
                cells.push(symbol.map_err(|_| GridError::NotANumber(cell.chars().take(20).collect()))?);
            }
            if run.ends_with('|') && !cells.is_empty() {
                box_cols.get_or_insert(cells.len());
            }
        }
        let side = cells.len().isqrt();
        let (rows, cols) = box_cols.map_or((side.isqrt(), side.isqrt()), |cols| (side / cols, cols));
        let shape = Shape::new(rows, cols).ok().filter(|shape| shape.area() == cells.len());
        Self::from_cells(shape.ok_or(GridError::NoShape { found: cells.len() })?, cells)
    }
}

fn words(run: &str) -> impl Iterator<Item = &str> {
    run.trim_end_matches('|').split_whitespace()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::rng::Rng;
    use crate::testing::{dig, full_grid};

    #[test]
    fn every_shape_parses_back_to_itself() {
        let mut rng = Rng::new(1);
        for (rows, cols) in [(2, 2), (2, 3), (3, 2), (3, 3), (2, 5), (2, 8), (4, 4), (8, 2), (11, 10)] {
            for blanks in [0.0, 0.5, 1.0] {
                let grid = dig(&full_grid(Shape::new(rows, cols).unwrap(), &mut rng), blanks, &mut rng);
                assert_eq!(grid.to_string().parse(), Ok(grid));
            }
        }
    }

    #[test]
    fn spellings_of_one_grid_agree() {
        let framed = "+--+--+\n|1.|.4|\n|.4|1.|\n|--+--|\n|2.|.3|\n|.3|2.|\n+--+--+";
        for text in ["1004041020030320", "\n  1..4\r\n  .41.\r\n  2..3\r\n  .32.\r\n", framed] {
            assert_eq!(text.parse::<Grid>().unwrap().to_string(), "1 . | . 4\n. 4 | 1 .\n2 . | . 3\n. 3 | 2 .");
        }
    }

    #[test]
    fn other_text_is_refused_with_its_cause() {
        for (text, cause) in [
            ("", "0 cells"),
            ("1..4.41.2..3.32", "15 cells"),
            (&".".repeat(36), "36 cells"),
            ("1..|4.41.2..3.32.", "16 cells"),
            ("1,0,0,4", "`,` is not a number"),
            ("1..4.41.2..3.3é.", "`é` is not a number"),
            ("1..4.41.2..3.35.", "r4c3 holds 5"),
            (&"70000 ".repeat(256), "`70000` is not a number"),
        ] {
            let message = text.parse::<Grid>().unwrap_err().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
