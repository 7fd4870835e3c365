//! A grid drawn on a sheet, with its candidates and the colours of a step.

use monster_sudoku::explain::{Candidate, Step};
use monster_sudoku::{Cell, House};
use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Worksheet, XlsxError};

use super::walk::Walk;

/// The sheet row of the grid's column headings. Text and links go above it.
pub(super) const GRID_TOP: u32 = 6;

pub(super) const KEY: &str = "Green decides, red is removed, yellow shows the houses.";
const CELL_EDGE: u32 = 0xbf_bf_bf;
const HOUSE_FILL: u32 = 0xff_f6_d5;
/// For diagonals and windows.
const EXTRA_FILL: u32 = 0xe6_ec_f5;
const DECIDING: Look = Look { ink: 0x00_6b_1f, fill: 0xc6_ef_ce };
const REMOVED: Look = Look { ink: 0xc0_00_00, fill: 0xff_c7_ce };
const CANDIDATE_INK: u32 = 0x59_59_59;
const SOLVED_INK: u32 = 0x1f_5f_bf;

struct Look {
    ink: u32,
    fill: u32,
}

/// What to colour.
#[derive(Default)]
pub(super) struct Marks<'a> {
    pub(super) houses: &'a [House],
    pub(super) cells: &'a [Cell],
    pub(super) symbols: &'a [u16],
    pub(super) removed: &'a [Candidate],
    /// What is placed, and what chains pass through.
    pub(super) linked: Vec<Candidate>,
}

impl<'a> Marks<'a> {
    pub(super) fn of(step: &'a Step) -> Self {
        let linked = step.chains.iter().flat_map(|chain| &chain.links).map(|link| link.to.candidate);
        let linked = linked.chain(step.placed).collect();
        Self { houses: &step.houses, cells: &step.cells, symbols: &step.symbols, removed: &step.removed, linked }
    }

    fn decides(&self, candidate: Candidate) -> bool {
        let is_named = self.cells.contains(&candidate.cell) && self.symbols.contains(&candidate.symbol);
        (is_named || self.linked.contains(&candidate)) && !self.removed.contains(&candidate)
    }

    fn fill(&self, cell: Cell, walk: &Walk<'_>) -> Option<u32> {
        let houses: Vec<_> = walk.rules.houses_of(walk.givens.shape(), cell).collect();
        if self.cells.contains(&cell) || self.linked.iter().any(|candidate| candidate.cell == cell) {
            Some(DECIDING.fill)
        } else if self.removed.iter().any(|candidate| candidate.cell == cell) {
            Some(REMOVED.fill)
        } else {
            let is_tinted = houses.len() > 3;
            self.houses
                .iter()
                .any(|house| houses.contains(house))
                .then_some(HOUSE_FILL)
                .or(is_tinted.then_some(EXTRA_FILL))
        }
    }
}

/// Each cell with its symbol, or `0` and its candidates.
pub(super) struct Picture(Vec<(Cell, u16, Vec<u16>)>);

impl Picture {
    pub(super) fn of(walk: &Walk<'_>) -> Self {
        let cells =
            walk.explainer.grid().view().into_indexed_iter().map(|((row, col), &symbol)| (Cell { row, col }, symbol));
        Self(cells.map(|(cell, symbol)| (cell, symbol, walk.explainer.candidates(cell))).collect())
    }

    pub(super) fn draw(&self, sheet: &mut Worksheet, marks: &Marks<'_>, walk: &Walk<'_>) -> Result<(), XlsxError> {
        let side = walk.givens.shape().side();
        let across = (side as f64).sqrt().ceil() as usize;
        let width = across * (walk.words.label(side as u16).len() + 1);
        sheet.set_screen_gridlines(false).set_print_fit_to_pages(1, 1).set_column_width_pixels(0, 34)?;
        sheet.set_column_range_width_pixels(1, side as u16, 10 + 7 * width.max(7) as u32)?;
        let heading = centred().set_font_color(CANDIDATE_INK);
        for index in 0..side {
            let row = GRID_TOP + 1 + index as u32;
            sheet.set_row_height_pixels(row, 10 + 14 * side.div_ceil(across) as u32)?;
            sheet.write_string_with_format(row, 0, House::Row(index).to_string(), &heading)?;
            sheet.write_string_with_format(GRID_TOP, index as u16 + 1, House::Col(index).to_string(), &heading)?;
        }
        for ((cell, symbol, candidates), &given) in self.0.iter().zip(walk.givens.cells()) {
            let (row, col) = (GRID_TOP + 1 + cell.row as u32, cell.col as u16 + 1);
            let frame = frame(*cell, walk);
            let frame = marks.fill(*cell, walk).into_iter().fold(frame, Format::set_background_color);
            if *symbol != 0 {
                let font = if given == 0 { frame.set_font_color(SOLVED_INK) } else { frame.set_bold() };
                sheet.write_string_with_format(row, col, walk.words.label(*symbol), &font.set_font_size(18))?;
            } else if candidates.is_empty() {
                sheet.write_blank(row, col, &frame.set_background_color(REMOVED.fill))?;
            } else {
                let runs = pencil_marks(*cell, candidates, across, marks, walk);
                let runs: Vec<_> = runs.iter().map(|(font, text)| (font, text.as_str())).collect();
                sheet.write_rich_string_with_format(row, col, &runs, &frame.set_text_wrap())?;
            }
        }
        Ok(())
    }
}

pub(super) fn centred() -> Format {
    Format::new().set_align(FormatAlign::Center).set_align(FormatAlign::VerticalCenter)
}

fn frame(Cell { row, col }: Cell, walk: &Walk<'_>) -> Format {
    let shape = walk.givens.shape();
    // The third house is the box or the region.
    let area = |(row, col): (usize, usize)| {
        (row.max(col) < shape.side()).then(|| walk.rules.houses_of(shape, Cell { row, col }).nth(2))
    };
    let edge = |other| {
        if area(other) == area((row, col)) { (FormatBorder::Thin, CELL_EDGE) } else { (FormatBorder::Medium, 0) }
    };
    let [top, bottom, left, right] =
        [(row.wrapping_sub(1), col), (row + 1, col), (row, col.wrapping_sub(1)), (row, col + 1)].map(edge);
    let format = centred().set_border_top(top.0).set_border_top_color(top.1);
    let format = format.set_border_bottom(bottom.0).set_border_bottom_color(bottom.1);
    let format = format.set_border_left(left.0).set_border_left_color(left.1);
    format.set_border_right(right.0).set_border_right_color(right.1)
}

/// Runs of text that give each symbol its own spot in the cell, in rows of `across`. The padding is of no-break
/// spaces, which spreadsheets neither trim nor wrap at.
fn pencil_marks(
    cell: Cell,
    candidates: &[u16],
    across: usize,
    marks: &Marks<'_>,
    walk: &Walk<'_>,
) -> Vec<(Format, String)> {
    let side = walk.givens.shape().side();
    let width = walk.words.label(side as u16).len();
    let font = |ink: u32| Format::new().set_font_name("Courier New").set_font_size(8).set_font_color(ink);
    let (mut runs, mut plain) = (Vec::new(), String::new());
    for symbol in 1..=side.next_multiple_of(across) as u16 {
        let label = if candidates.contains(&symbol) { walk.words.label(symbol) } else { "" };
        let (text, candidate) = (format!("{label:\u{a0}>width$}"), Candidate { cell, symbol });
        if !label.is_empty() && (marks.decides(candidate) || marks.removed.contains(&candidate)) {
            let ink = if marks.decides(candidate) { DECIDING.ink } else { REMOVED.ink };
            runs.extend([(font(CANDIDATE_INK), std::mem::take(&mut plain)), (font(ink).set_bold(), text)]);
        } else {
            plain += &text;
        }
        plain.push(if usize::from(symbol).is_multiple_of(across) { '\n' } else { '\u{a0}' });
    }
    plain.pop();
    runs.push((font(CANDIDATE_INK), plain));
    runs.retain(|(_, text)| !text.is_empty());
    runs
}
