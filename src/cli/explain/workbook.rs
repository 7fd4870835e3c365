//! Explanations as a workbook: an index, and for each step a sheet with the grid as it stood before that step.

use std::io::Write;

use monster_sudoku::explain::{Candidate, Intersection, Step, Verdict};
use monster_sudoku::{Cell, House, Shape};
use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Url, Workbook, Worksheet, XlsxError};

use super::probe;
use super::walk::Walk;
use crate::cli::Failure;

const LARGEST_SIDE: usize = 25;
const INDEX: &str = "Index";
/// The sheet row of the grid's column headings. Text and links go above it.
const GRID_TOP: u32 = 6;

const KEY: &str = "Green decides, red is removed, yellow shows the houses.";
const CELL_EDGE: u32 = 0xbf_bf_bf;
const HOUSE_FILL: u32 = 0xff_f6_d5;
const DECIDING: Look = Look { ink: 0x00_6b_1f, fill: 0xc6_ef_ce };
const REMOVED: Look = Look { ink: 0xc0_00_00, fill: 0xff_c7_ce };
const CANDIDATE_INK: u32 = 0x59_59_59;
const SOLVED_INK: u32 = 0x1f_5f_bf;

struct Look {
    ink: u32,
    fill: u32,
}

pub(super) fn check_fit(shape: Shape) -> Result<(), String> {
    match shape.side() {
        ..=LARGEST_SIDE => Ok(()),
        side => Err(format!(
            "a workbook explains grids up to {LARGEST_SIDE}×{LARGEST_SIDE}, and this is {side}×{side}; use --to text or json"
        )),
    }
}

pub(super) fn steps(walk: &mut Walk<'_>, out: &mut impl Write) -> Result<(), Failure> {
    let (mut steps, mut pictures) = (Vec::new(), vec![Picture::of(walk)]);
    while let Some(step) = walk.next() {
        steps.push(step);
        pictures.push(Picture::of(walk));
    }
    let names: Vec<_> = (1..=steps.len()).map(|number| format!("Step {number}")).chain(["End".to_owned()]).collect();
    let mut book = Workbook::new();
    write_index(book.add_worksheet(), &steps, &names, walk)?;
    for (at, (name, picture)) in names.iter().zip(&pictures).enumerate() {
        let sheet = book.add_worksheet().set_name(name)?;
        let previous = at.checked_sub(1).map(|previous| &names[previous]);
        let links =
            [("Index", Some(INDEX)), ("Back", previous.map(|it| &**it)), ("Next", names.get(at + 1).map(|it| &**it))];
        for (col, (text, target)) in (1..).zip(links) {
            target.map(|target| sheet.write_url(4, col, link(target, text))).transpose()?;
        }
        let (lines, marks) = match steps.get(at) {
            Some(step) => {
                let lines = [format!("{name}: {}", step.technique), format!("Why: {}", walk.reason(step))];
                ([&lines[..], &[format!("So: {}", walk.effect(step)), KEY.to_owned()]].concat(), Marks::of(step))
            }
            None => (vec![walk.conclusion().sentence.clone()], Marks::default()),
        };
        write_lines(sheet, &lines)?;
        picture.draw(sheet, &marks, walk)?;
    }
    Ok(out.write_all(&book.save_to_buffer()?)?)
}

pub(super) fn probe(finding: &Intersection, walk: &Walk<'_>, out: &mut impl Write) -> Result<(), Failure> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_name("Probe")?;
    let ([shared, line, in_box], verdict) = (probe::parts(finding, walk), probe::verdict(finding, walk));
    write_lines(sheet, &[probe::title(finding, walk), shared, line, in_box, verdict])?;
    let (houses, symbols) = ([finding.line, finding.in_box], [finding.symbol]);
    let cells = [&finding.in_shared[..], &finding.in_rest_of_line, &finding.in_rest_of_box].concat();
    let marks = match &finding.verdict {
        Verdict::Removes(step) => Marks::of(step),
        _ => Marks { houses: &houses, cells: &cells, symbols: &symbols, removed: &[] },
    };
    Picture::of(walk).draw(sheet, &marks, walk)?;
    Ok(out.write_all(&book.save_to_buffer()?)?)
}

pub(super) fn refusal(sentence: &str, out: &mut impl Write) -> Result<(), Failure> {
    let mut book = Workbook::new();
    book.add_worksheet().set_name(INDEX)?.write_string(0, 0, sentence)?;
    Ok(out.write_all(&book.save_to_buffer()?)?)
}

fn link(sheet: &str, text: &str) -> Url {
    Url::new(format!("internal:'{sheet}'!A1")).set_text(text)
}

fn write_lines(sheet: &mut Worksheet, lines: &[String]) -> Result<(), XlsxError> {
    let title = Format::new().set_bold().set_font_size(13);
    sheet.write_string_with_format(0, 1, &lines[0], &title)?.write_column(1, 1, &lines[1..])?;
    Ok(())
}

fn write_index(sheet: &mut Worksheet, steps: &[Step], names: &[String], walk: &Walk<'_>) -> Result<(), XlsxError> {
    let bold = Format::new().set_bold();
    sheet.set_name(INDEX)?.set_landscape().set_print_fit_to_pages(1, 0);
    sheet.write_string_with_format(0, 0, &walk.conclusion().sentence, &bold)?;
    for (row, (technique, &count)) in (1..).zip(&walk.tally) {
        sheet.write_with_format(row, 0, count as f64, &centred())?.write(row, 1, technique.to_string())?;
    }
    let top = walk.tally.len() as u32 + 2;
    sheet.write_row_with_format(top, 0, ["Sheet", "Technique", "Why", "So"], &bold)?;
    for (row, name) in (top + 1..).zip(names) {
        sheet.write_url(row, 0, link(name, name))?;
    }
    for (row, step) in (top + 1..).zip(steps) {
        let texts = [step.technique.to_string(), walk.reason(step).to_string(), walk.effect(step).to_string()];
        sheet.write_row(row, 1, texts)?;
    }
    for (col, width) in (0..).zip([10, 15, 66, 60]) {
        sheet.set_column_width(col, width)?;
    }
    Ok(())
}

/// What to colour.
#[derive(Default)]
struct Marks<'a> {
    houses: &'a [House],
    cells: &'a [Cell],
    symbols: &'a [u16],
    removed: &'a [Candidate],
}

impl<'a> Marks<'a> {
    fn of(step: &'a Step) -> Self {
        Self { houses: &step.houses, cells: &step.cells, symbols: &step.symbols, removed: &step.removed }
    }

    fn decides(&self, candidate: Candidate) -> bool {
        self.cells.contains(&candidate.cell) && self.symbols.contains(&candidate.symbol)
    }

    fn fill(&self, cell: Cell, shape: Shape) -> Option<u32> {
        let in_box = cell.row / shape.box_rows() * shape.box_rows() + cell.col / shape.box_cols();
        let houses = [House::Row(cell.row), House::Col(cell.col), House::Box(in_box)];
        if self.cells.contains(&cell) {
            Some(DECIDING.fill)
        } else if self.removed.iter().any(|candidate| candidate.cell == cell) {
            Some(REMOVED.fill)
        } else {
            self.houses.iter().any(|house| houses.contains(house)).then_some(HOUSE_FILL)
        }
    }
}

/// Each cell with its symbol, or `0` and its candidates.
struct Picture(Vec<(Cell, u16, Vec<u16>)>);

impl Picture {
    fn of(walk: &Walk<'_>) -> Self {
        let cells =
            walk.explainer.grid().view().into_indexed_iter().map(|((row, col), &symbol)| (Cell { row, col }, symbol));
        Self(cells.map(|(cell, symbol)| (cell, symbol, walk.explainer.candidates(cell))).collect())
    }

    fn draw(&self, sheet: &mut Worksheet, marks: &Marks<'_>, walk: &Walk<'_>) -> Result<(), XlsxError> {
        let (shape, side) = (walk.givens.shape(), walk.givens.shape().side());
        let across = (side as f64).sqrt().ceil() as usize;
        let width = across * (walk.label(side as u16).len() + 1);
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
            let frame = frame(*cell, shape);
            let frame = marks.fill(*cell, shape).into_iter().fold(frame, Format::set_background_color);
            if *symbol != 0 {
                let font = if given == 0 { frame.set_font_color(SOLVED_INK) } else { frame.set_bold() };
                sheet.write_string_with_format(row, col, walk.label(*symbol), &font.set_font_size(18))?;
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

fn centred() -> Format {
    Format::new().set_align(FormatAlign::Center).set_align(FormatAlign::VerticalCenter)
}

fn frame(cell: Cell, shape: Shape) -> Format {
    let edge = |line: usize, every| {
        if line.is_multiple_of(every) { (FormatBorder::Medium, 0) } else { (FormatBorder::Thin, CELL_EDGE) }
    };
    let [top, bottom] = [0, 1].map(|step| edge(cell.row + step, shape.box_rows()));
    let [left, right] = [0, 1].map(|step| edge(cell.col + step, shape.box_cols()));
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
    let width = walk.label(side as u16).len();
    let font = |ink: u32| Format::new().set_font_name("Courier New").set_font_size(8).set_font_color(ink);
    let (mut runs, mut plain) = (Vec::new(), String::new());
    for symbol in 1..=side.next_multiple_of(across) as u16 {
        let label = if candidates.contains(&symbol) { walk.label(symbol) } else { "" };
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
