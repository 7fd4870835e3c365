//! Explanations as a workbook: an index, and for each step a sheet with the grid as it stood before that step.

use monster_sudoku::explain::{Candidate, Intersection, Step, Verdict, Words};
use monster_sudoku::{Cell, House};
use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Url, Workbook, Worksheet, XlsxError};

use super::Explanation;

/// The sheet row of the grid's column headings. Text and links go above it.
const GRID_TOP: u32 = 6;
const KEY: &str = "Green decides, red is removed, yellow shows the houses.";
const CELL_EDGE: u32 = 0xbf_bf_bf;
const HOUSE_FILL: u32 = 0xff_f6_d5;
/// For diagonals and windows.
const EXTRA_FILL: u32 = 0xe6_ec_f5;
const DECIDING_FILL: u32 = 0xc6_ef_ce;
const REMOVED_FILL: u32 = 0xff_c7_ce;
const DECIDING_INK: u32 = 0x00_6b_1f;
const REMOVED_INK: u32 = 0xc0_00_00;
const CANDIDATE_INK: u32 = 0x59_59_59;
const SOLVED_INK: u32 = 0x1f_5f_bf;

pub(super) fn steps(explanation: &mut Explanation) -> Result<Vec<u8>, XlsxError> {
    let (mut steps, mut pictures, mut names) = (Vec::new(), vec![Picture::of(explanation)], vec!["Index".to_owned()]);
    while let Some(step) = explanation.next_step() {
        steps.push(step);
        pictures.push(Picture::of(explanation));
        names.push(format!("Step {}", steps.len()));
    }
    names.push("End".to_owned());
    let (Explanation { explainer, words, .. }, bold) = (&*explanation, Format::new().set_bold());
    let (mut book, ending, top) = (Workbook::new(), words.ending(explainer), explainer.tally().len() as u32 + 2);
    let link = |sheet: &str, text: &str| Url::new(format!("internal:'{sheet}'!A1")).set_text(text);

    let index = book.add_worksheet().set_name(&names[0])?.set_landscape().set_print_fit_to_pages(1, 0);
    (0..).zip([10, 26, 80, 50]).try_for_each(|(col, width)| index.set_column_width(col, width).map(drop))?;
    index.write_string_with_format(0, 0, &ending, &bold)?;
    for (row, (technique, &count)) in (1..).zip(explainer.tally()) {
        index.write_number_with_format(row, 0, count as f64, &centred())?.write(row, 1, technique.to_string())?;
    }
    index.write_row_with_format(top, 0, ["Sheet", "Technique", "Why", "So", "Rating"], &bold)?;
    index.write_column(top + 1, 0, names[1..].iter().map(|name| link(name, name)))?;
    for (row, step) in (top + 1..).zip(&steps) {
        let texts = [step.technique.to_string(), words.reason(step).to_string(), words.effect(step).to_string()];
        index.write_row(row, 1, texts)?;
        index.write_number_with_format(row, 4, step.rating, &Format::new().set_num_format("0.0"))?;
    }

    for (at, mut picture) in (1..).zip(pictures) {
        let (sheet, mut lines) = (book.add_worksheet().set_name(&names[at])?, vec![ending.clone()]);
        let links = [("Index", names.first()), ("Back", names[1..at].last()), ("Next", names.get(at + 1))];
        for (col, (text, target)) in (1..).zip(links) {
            target.map(|target| sheet.write_url(4, col, link(target, text))).transpose()?;
        }
        if let Some(step) = steps.get(at - 1) {
            let title = format!("Step {at}: {}, rated {}", step.technique, step.rating);
            let (why, so) = (words.reason(step), words.effect(step));
            lines = vec![title, format!("Why: {why}"), format!("So: {so}"), KEY.into()];
            let chains = words.chains(&step.chains).into_iter().map(|(line, _)| line);
            sheet.write_column(GRID_TOP + 2 + explanation.side() as u32, 1, chains)?;
            picture.mark(step);
        }
        picture.draw(sheet, &lines, explanation)?;
    }
    book.save_to_buffer()
}

pub(super) fn probe(finding: &Intersection, lines: &[String], explanation: &Explanation) -> Result<Vec<u8>, XlsxError> {
    let (mut book, mut picture) = (Workbook::new(), Picture::of(explanation));
    let places = finding.in_shared.iter().chain(&finding.in_rest_of_line).chain(&finding.in_rest_of_box);
    let places = places.map(|&cell| Candidate { cell, symbol: finding.symbol }).collect();
    match &finding.verdict {
        Verdict::Removes(step) => picture.mark(step),
        _ => (picture.houses, picture.deciding) = (vec![finding.line, finding.in_box], places),
    }
    picture.draw(book.add_worksheet().set_name("Probe")?, lines, explanation)?;
    book.save_to_buffer()
}

pub(super) fn refusal(sentence: &str) -> Result<Vec<u8>, XlsxError> {
    let mut book = Workbook::new();
    book.add_worksheet().set_name("Index")?.write_string(0, 0, sentence)?;
    book.save_to_buffer()
}

/// A grid to be drawn on a sheet, with its candidates and the colours of a step.
#[derive(Default)]
struct Picture {
    /// Each with its symbol, or `0` and its candidates.
    cells: Vec<(Cell, u16, Vec<u16>)>,
    houses: Vec<House>,
    deciding: Vec<Candidate>,
    removed: Vec<Candidate>,
}

impl Picture {
    fn of(explanation @ Explanation { explainer, .. }: &Explanation) -> Self {
        let cells = explanation.cells().map(|cell| (cell, explainer.grid()[cell], explainer.candidates(cell)));
        Self { cells: cells.collect(), ..Self::default() }
    }

    fn mark(&mut self, step: &Step) {
        let own =
            step.cells.iter().flat_map(|&cell| step.symbols.iter().map(move |&symbol| Candidate { cell, symbol }));
        let linked = step.chains.iter().flat_map(|chain| &chain.links).map(|link| link.to.candidate);
        self.deciding.extend(own.chain(linked).chain(step.placed));
        (self.houses, self.removed) = (step.houses.clone(), step.removed.clone());
    }

    /// Under some lines of text, of which the first is the title.
    fn draw(&self, sheet: &mut Worksheet, lines: &[String], of: &Explanation) -> Result<(), XlsxError> {
        let (side, title) = (of.side(), Format::new().set_bold().set_font_size(13));
        let (across, heading) = ((side as f64).sqrt().ceil() as usize, centred().set_font_color(CANDIDATE_INK));
        let (givens, width) = (of.puzzle.givens(), of.words.label(side as u16).len());
        sheet.write_string_with_format(0, 1, &lines[0], &title)?.write_column(1, 1, &lines[1..])?;
        sheet.set_screen_gridlines(false).set_print_fit_to_pages(1, 1).set_column_width_pixels(0, 34)?;
        sheet.set_column_range_width_pixels(1, side as u16, 10 + 7 * (across * (width + 1)).max(7) as u32)?;
        for (index, row) in (0..side).zip(GRID_TOP + 1..) {
            sheet.set_row_height_pixels(row, 10 + 14 * side.div_ceil(across) as u32)?;
            sheet.write_string_with_format(row, 0, House::Row(index).to_string(), &heading)?;
            sheet.write_string_with_format(GRID_TOP, index as u16 + 1, House::Col(index).to_string(), &heading)?;
        }
        for &(cell, symbol, ref candidates) in &self.cells {
            let (row, col, frame) = (GRID_TOP + 1 + cell.row as u32, cell.col as u16 + 1, self.frame(cell, of));
            if symbol != 0 {
                let font = if givens[cell] == 0 { frame.set_font_color(SOLVED_INK) } else { frame.set_bold() };
                sheet.write_string_with_format(row, col, of.words.label(symbol), &font.set_font_size(18))?;
            } else if candidates.is_empty() {
                sheet.write_blank(row, col, &frame.set_background_color(REMOVED_FILL))?;
            } else {
                let runs = self.pencil_marks(cell, candidates, [side, across, width], &of.words);
                let runs: Vec<_> = runs.iter().filter(|run| !run.1.is_empty()).map(|run| (&run.0, &*run.1)).collect();
                sheet.write_rich_string_with_format(row, col, &runs, &frame.set_text_wrap())?;
            }
        }
        Ok(())
    }

    /// The edges and the fill of a cell.
    fn frame(&self, cell @ Cell { row, col }: Cell, explanation: &Explanation) -> Format {
        // The third house is the box or the region.
        let (houses, side) = (explanation.houses_of(cell), explanation.side());
        let edge = |(row, col): (usize, usize)| {
            let is_inner = row.max(col) < side && explanation.houses_of(Cell { row, col }).get(2) == houses.get(2);
            if is_inner { (FormatBorder::Thin, CELL_EDGE) } else { (FormatBorder::Medium, 0) }
        };
        let [top, bottom, left, right] =
            [(row.wrapping_sub(1), col), (row + 1, col), (row, col.wrapping_sub(1)), (row, col + 1)].map(edge);
        let format = centred().set_border_top(top.0).set_border_top_color(top.1);
        let format = format.set_border_bottom(bottom.0).set_border_bottom_color(bottom.1);
        let format = format.set_border_left(left.0).set_border_left_color(left.1);
        let format = format.set_border_right(right.0).set_border_right_color(right.1);
        let fill = match houses {
            _ if self.deciding.iter().any(|it| it.cell == cell) => DECIDING_FILL,
            _ if self.removed.iter().any(|it| it.cell == cell) => REMOVED_FILL,
            own if self.houses.iter().any(|house| own.contains(house)) => HOUSE_FILL,
            own if own.iter().any(|house| matches!(house, House::Diagonal(_) | House::Window(_))) => EXTRA_FILL,
            _ => return format,
        };
        format.set_background_color(fill)
    }

    /// Runs of text that give each symbol its own spot in the cell, in rows of `across`. The padding is of no-break
    /// spaces, which spreadsheets neither trim nor wrap at.
    fn pencil_marks(&self, cell: Cell, held: &[u16], sizes: [usize; 3], words: &Words) -> Vec<(Format, String)> {
        let font = |ink: u32| Format::new().set_font_name("Courier New").set_font_size(8).set_font_color(ink);
        let ([side, across, width], mut runs, mut plain) = (sizes, Vec::new(), String::new());
        for symbol in 1..=side.next_multiple_of(across) as u16 {
            let label = if held.contains(&symbol) { words.label(symbol) } else { "" };
            let (text, candidate) = (format!("{label:\u{a0}>width$}"), Candidate { cell, symbol });
            if !label.is_empty() && (self.deciding.contains(&candidate) || self.removed.contains(&candidate)) {
                let ink = if self.removed.contains(&candidate) { REMOVED_INK } else { DECIDING_INK };
                runs.extend([(font(CANDIDATE_INK), std::mem::take(&mut plain)), (font(ink).set_bold(), text)]);
            } else {
                plain += &text;
            }
            plain.push(if usize::from(symbol).is_multiple_of(across) { '\n' } else { '\u{a0}' });
        }
        plain.pop();
        runs.push((font(CANDIDATE_INK), plain));
        runs
    }
}

fn centred() -> Format {
    Format::new().set_align(FormatAlign::Center).set_align(FormatAlign::VerticalCenter)
}
