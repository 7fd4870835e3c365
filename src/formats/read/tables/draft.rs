//! Cells that a format has found, on their way to being a puzzle.

use crate::formats::Format;
use crate::formats::read::error::ReadError;
use crate::formats::read::options::{Layout, ReadOptions};
use crate::formats::read::tokens::said::Said;
use crate::formats::read::tokens::sides::{self, not_a_square};
use crate::formats::read::tokens::token::{self, Token};
use crate::model::{Column, Shape};

/// What each format's reader offers.
pub(crate) trait Source: Send {
    /// The next square of cells, or `None` at the end. It is not called again after an error that is final.
    fn next_draft(&mut self, options: &ReadOptions) -> Result<Option<Draft>, ReadError>;

    /// The cells of the next puzzle, if it is a 9×9 about which nothing is said or in doubt. Long lists are of those.
    fn next_plain_nine(&mut self) -> Option<Vec<u16>> {
        None
    }
}

pub(crate) struct Draft {
    /// The square of `side`, in reading order.
    pub(crate) tokens: Vec<Token>,
    pub(crate) side: usize,
    pub(crate) format: Format,
    pub(crate) name: Option<String>,
    /// From a header or from borders.
    pub(crate) stated_shape: Option<Shape>,
    /// The line of each row, where rows have lines of their own.
    pub(crate) lines: Vec<usize>,
    /// Where it is otherwise: a word such as `line` or `grid`, and a number.
    pub(crate) place: Option<(&'static str, usize)>,
    pub(crate) sheet: Option<String>,
    pub(crate) said: Said,
    pub(crate) columns: Vec<Column>,
    pub(crate) assumed: Vec<String>,
}

impl Draft {
    pub(crate) fn new(tokens: Vec<Token>, side: usize, format: Format) -> Self {
        let (name, stated_shape, lines, place, sheet, said, columns, assumed) = Default::default();
        Self { tokens, side, format, name, stated_shape, lines, place, sheet, said, columns, assumed }
    }

    /// A whole puzzle from one row of cells.
    #[inline]
    pub(crate) fn flat(tokens: Vec<Token>, format: Format) -> Result<Self, ReadError> {
        let side = sides::any_side_for(tokens.len()).ok_or_else(|| not_a_square(tokens.len()))?;
        Ok(Self::new(tokens, side, format))
    }

    /// Says where a fault in one of its rows is.
    pub(crate) fn locate(&self, row: usize, error: ReadError) -> ReadError {
        let place = self.lines.get(row).map(|&line| ("line", line)).or(self.place);
        let error = place.into_iter().fold(error, |error, (word, number)| error.at(format_args!("{word} {number}")));
        self.sheet.iter().fold(error, |error, sheet| error.at(format_args!("sheet {sheet}")))
    }
}

pub(crate) fn oblong(rows: usize, width: usize, note: &str) -> ReadError {
    let plural = if rows == 1 { "" } else { "s" };
    ReadError::malformed(format_args!("found {rows} row{plural} of {width} cells, but a grid is square{note}"))
}

/// The first rows of a table whose width may be the side of one grid or the area of many.
pub(crate) struct Sample<'a> {
    pub(crate) tokens: &'a [Token],
    pub(crate) width: usize,
    /// The rows of the whole table, where they were counted.
    pub(crate) height: Option<usize>,
    /// Whether cells are single characters with nothing between, which is as usual for puzzles as for rows.
    pub(crate) is_packed: bool,
}

impl Sample<'_> {
    /// Whole puzzles have small symbols that repeat along the line; the rows of a grid have neither.
    pub(crate) fn layout(&self, options: &ReadOptions, assumed: &mut Vec<String>) -> Result<Layout, ReadError> {
        let Some(side) = sides::side_for(self.width) else { return Ok(Layout::Grid) };
        let by_shape = options.shape.map(|shape| if shape.side() == side { Layout::Line } else { Layout::Grid });
        if let Some(layout) = options.layout.or(by_shape) {
            return Ok(layout);
        }
        let (width, rows) = (self.width, self.tokens.chunks_exact(self.width));
        let small = rows.clone().filter(|row| token::misfits(row, side) == 0);
        let (count, small, repeating) = (rows.len(), small.clone().count(), small.filter(|row| repeats(row)).count());
        let fills_grids = self.height.is_none_or(|height| height.is_multiple_of(width));
        let layout = match self.is_packed {
            _ if 2 * small <= count => Layout::Grid,
            _ if 2 * repeating > count => Layout::Line,
            false => Layout::Grid,
            true if !fills_grids => Layout::Line,
            true if small < count => Layout::Grid,
            true if repeating > 0 => Layout::Line,
            true => {
                return Err(ReadError::ambiguous(format_args!(
                    "these lines may be the rows of a {width}×{width} grid or whole {side}×{side} puzzles; \
                     pass --layout grid or --layout line, or give --box"
                )));
            }
        };
        if self.height == Some(width) && (self.is_packed || layout == Layout::Line) {
            let each = match layout {
                Layout::Grid => format!("a row of one {width}×{width} grid"),
                Layout::Line => format!("a {side}×{side} puzzle"),
            };
            assumed.push(format!("each line is {each}, going by its symbols (--layout overrides)"));
        }
        Ok(layout)
    }
}

pub(crate) fn repeats(row: &[Token]) -> bool {
    let is_symbol = |&token: &Token| token != 0 && !token::is_sign(token) && !token::is_x(token);
    let mut symbols: Vec<_> = row.iter().copied().filter(is_symbol).collect();
    symbols.sort_unstable();
    symbols.windows(2).any(|pair| pair[0] == pair[1])
}
