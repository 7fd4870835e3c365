//! Squares of cells, as each format holds them.

mod json;
mod npy;
mod text;
#[cfg(feature = "excel")]
mod xlsx;

use super::container::{self, Stream};
use super::lines::Lines;
use super::tokens::{Said, Token, sides, token};
use super::{Layout, ReadError, ReadOptions, Result, ambiguous, malformed};
use crate::model::{Column, Format, Shape};

/// What each format's reader offers.
pub(super) trait Source: Send {
    /// The next square of cells, or `None` at the end. It is not called again after an error that is final.
    fn next_draft(&mut self, options: &ReadOptions) -> Result<Option<Draft>>;

    /// The cells of the next puzzle, if it is a 9×9 about which nothing is said or in doubt. Long lists are of those.
    fn next_plain_nine(&mut self) -> Option<Vec<u16>> {
        None
    }
}

/// Tells the formats apart by their first bytes.
#[cfg_attr(not(feature = "excel"), expect(unused_variables))]
pub(super) fn open(input: Stream, options: &ReadOptions) -> Result<Box<dyn Source>> {
    let (raw_head, input) = container::unpack(input)?;
    Ok(match raw_head[..] {
        #[cfg(feature = "excel")]
        [b'P', b'K', 3, 4, ..] => Box::new(xlsx::Xlsx::open(input, options)?),
        #[cfg(not(feature = "excel"))]
        [b'P', b'K', 3, 4, ..] => return Err(super::unsupported("reading a workbook needs the `excel` feature")),
        _ if raw_head.starts_with(npy::MAGIC) => Box::new(npy::Npy::new(input)),
        _ => match container::decode(input)? {
            (head, rest) if json::is_json(&head) => Box::new(json::Json::new(Lines::new(head, rest))),
            (head, rest) => Box::new(text::Text::new(Lines::new(head, rest))),
        },
    })
}

/// Cells that a format has found, on their way to being a puzzle.
#[derive(Default)]
pub(super) struct Draft {
    /// The square of `side`, in reading order.
    pub(super) tokens: Vec<Token>,
    pub(super) side: usize,
    pub(super) format: Format,
    pub(super) name: Option<String>,
    /// From a header or from borders.
    pub(super) stated_shape: Option<Shape>,
    /// The line of each row, where rows have lines of their own.
    lines: Vec<usize>,
    /// Where it is otherwise: a word such as `line` or `grid`, and a number.
    place: (&'static str, usize),
    sheet: Option<String>,
    pub(super) said: Said,
    pub(super) columns: Vec<Column>,
    pub(super) assumed: Vec<String>,
}

impl Draft {
    /// A whole puzzle from one row of cells.
    fn flat(tokens: Vec<Token>, format: Format) -> Result<Self> {
        Ok(Self { side: sides::of_area(tokens.len())?, tokens, format, ..Self::default() })
    }

    fn place_of(&self, row: usize) -> (&'static str, usize) {
        self.lines.get(row).map_or(self.place, |&line| ("line", line))
    }

    /// Says where a fault in one of its rows is.
    pub(super) fn locate(&self, row: usize, error: ReadError) -> ReadError {
        let (word, number) = self.place_of(row);
        self.sheet.iter().fold(error.at(word, number), |error, sheet| error.at("sheet", sheet))
    }
}

fn oblong(rows: usize, width: usize, note: &str) -> ReadError {
    let plural = if rows == 1 { "" } else { "s" };
    malformed(format!("found {rows} row{plural} of {width} cells, but a grid is square{note}"))
}

/// The first rows of a table whose width may be the side of one grid or the area of many.
struct Sample<'a> {
    tokens: &'a [Token],
    width: usize,
    /// The rows of the whole table, where they were counted.
    height: Option<usize>,
    /// Whether cells are single characters with nothing between, which is as usual for puzzles as for rows.
    is_packed: bool,
}

impl Sample<'_> {
    /// Whole puzzles have small symbols that repeat along the line; the rows of a grid have neither.
    fn layout(&self, options: &ReadOptions, assumed: &mut Vec<String>) -> Result<Layout> {
        let Some(side) = sides::side_for(self.width) else { return Ok(Layout::Grid) };
        let by_shape = options.shape.map(|shape| if shape.side() == side { Layout::Line } else { Layout::Grid });
        if let Some(layout) = options.layout.or(by_shape) {
            return Ok(layout);
        }
        let (width, rows) = (self.width, self.tokens.chunks_exact(self.width));
        let small = rows.clone().filter(|row| token::misfits(row, side) == 0);
        let (count, small, repeating) = (rows.len(), small.clone().count(), small.filter(|row| repeats(row)).count());
        let layout = match self.is_packed {
            _ if 2 * small <= count => Layout::Grid,
            _ if 2 * repeating > count => Layout::Line,
            false => Layout::Grid,
            true if self.height.is_some_and(|height| !height.is_multiple_of(width)) => Layout::Line,
            true if small < count => Layout::Grid,
            true if repeating > 0 => Layout::Line,
            true => {
                let cause =
                    format!("these lines may be the rows of a {width}×{width} grid or whole {side}×{side} puzzles");
                return Err(ambiguous(cause + "; pass --layout grid or --layout line, or give --box"));
            }
        };
        if self.height == Some(width) && (self.is_packed || layout == Layout::Line) {
            let (row, puzzle) = (format!("row of one {width}×{width} grid"), format!("{side}×{side} puzzle"));
            let each = if layout == Layout::Grid { row } else { puzzle };
            assumed.push(format!("each line is a {each}, going by its symbols (--layout overrides)"));
        }
        Ok(layout)
    }
}

pub(super) fn repeats(row: &[Token]) -> bool {
    let mut seen = std::collections::BTreeSet::new();
    row.iter().any(|&token| token != 0 && !token::is_sign(token) && !token::is_x(token) && !seen.insert(token))
}
