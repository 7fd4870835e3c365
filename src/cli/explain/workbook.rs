//! Explanations as a workbook: an index, and for each step a sheet with the grid as it stood before that step.

use std::io::Write;

use monster_sudoku::Shape;
use monster_sudoku::explain::{Intersection, Step, Verdict};
use rust_xlsxwriter::{Format, Url, Workbook, Worksheet, XlsxError};

use super::picture::{GRID_TOP, KEY, Marks, Picture, centred};
use super::walk::Walk;
use crate::cli::Failure;

const LARGEST_SIDE: usize = 25;
const INDEX: &str = "Index";

pub(super) fn check_fit(shape: Shape) -> Result<(), String> {
    match shape.side() {
        ..=LARGEST_SIDE => Ok(()),
        side => Err(format!(
            "a workbook explains grids up to {LARGEST_SIDE}×{LARGEST_SIDE}, and this is {side}×{side}; use --to text, json or html"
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
    let (mut book, ending) = (Workbook::new(), walk.words.ending(&walk.explainer));
    write_index(book.add_worksheet(), &ending, &steps, &names, walk)?;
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
                let (why, so) =
                    (format!("Why: {}", walk.words.reason(step)), format!("So: {}", walk.words.effect(step)));
                let chains = walk.words.chains(&step.chains).into_iter().map(|(line, _)| line);
                sheet.write_column(GRID_TOP + 2 + walk.givens.shape().side() as u32, 1, chains)?;
                (
                    vec![format!("{name}: {}, rated {}", step.technique, step.rating), why, so, KEY.to_owned()],
                    Marks::of(step),
                )
            }
            None => (vec![ending.clone()], Marks::default()),
        };
        write_lines(sheet, &lines)?;
        picture.draw(sheet, &marks, walk)?;
    }
    Ok(out.write_all(&book.save_to_buffer()?)?)
}

pub(super) fn probe(finding: &Intersection, walk: &Walk<'_>, out: &mut impl Write) -> Result<(), Failure> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_name("Probe")?;
    write_lines(sheet, &walk.words.probe(finding, walk.explainer.steps()))?;
    let (houses, symbols) = ([finding.line, finding.in_box], [finding.symbol]);
    let cells = [&finding.in_shared[..], &finding.in_rest_of_line, &finding.in_rest_of_box].concat();
    let marks = match &finding.verdict {
        Verdict::Removes(step) => Marks::of(step),
        _ => Marks { houses: &houses, cells: &cells, symbols: &symbols, ..Marks::default() },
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

fn write_index(
    sheet: &mut Worksheet,
    title: &str,
    steps: &[Step],
    names: &[String],
    walk: &Walk<'_>,
) -> Result<(), XlsxError> {
    let (bold, tenths) = (Format::new().set_bold(), Format::new().set_num_format("0.0"));
    sheet.set_name(INDEX)?.set_landscape().set_print_fit_to_pages(1, 0);
    sheet.write_string_with_format(0, 0, title, &bold)?;
    for (row, (technique, &count)) in (1..).zip(walk.explainer.tally()) {
        sheet.write_with_format(row, 0, count as f64, &centred())?.write(row, 1, technique.to_string())?;
    }
    let top = walk.explainer.tally().len() as u32 + 2;
    sheet.write_row_with_format(top, 0, ["Sheet", "Technique", "Why", "So", "Rating"], &bold)?;
    for (row, name) in (top + 1..).zip(names) {
        sheet.write_url(row, 0, link(name, name))?;
    }
    for (row, step) in (top + 1..).zip(steps) {
        let texts =
            [step.technique.to_string(), walk.words.reason(step).to_string(), walk.words.effect(step).to_string()];
        sheet.write_row(row, 1, texts)?.write_with_format(row, 4, f64::from(step.rating), &tenths)?;
    }
    for (col, width) in (0..).zip([10, 26, 80, 50]) {
        sheet.set_column_width(col, width)?;
    }
    Ok(())
}
