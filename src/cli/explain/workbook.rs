//! Explanations as a workbook: an index, and for each step a sheet with the grid as it stood before that step.

use monster_sudoku::explain::{Intersection, Verdict};
use rust_xlsxwriter::{Format, Url, Workbook, XlsxError};

use super::Explanation;
use super::picture::{GRID_TOP, KEY, Picture, centred};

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
            picture.mark_step(step);
        }
        picture.draw(sheet, &lines, explanation)?;
    }
    book.save_to_buffer()
}

pub(super) fn probe(finding: &Intersection, lines: &[String], explanation: &Explanation) -> Result<Vec<u8>, XlsxError> {
    let (mut book, mut picture) = (Workbook::new(), Picture::of(explanation));
    let places = [&finding.in_shared[..], &finding.in_rest_of_line, &finding.in_rest_of_box].concat();
    match &finding.verdict {
        Verdict::Removes(step) => picture.mark_step(step),
        _ => picture.mark(&[finding.line, finding.in_box], &places, &[finding.symbol]),
    }
    picture.draw(book.add_worksheet().set_name("Probe")?, lines, explanation)?;
    book.save_to_buffer()
}

pub(super) fn refusal(sentence: &str) -> Result<Vec<u8>, XlsxError> {
    let mut book = Workbook::new();
    book.add_worksheet().set_name("Index")?.write_string(0, 0, sentence)?;
    book.save_to_buffer()
}
