//! A table for a terminal, as Markdown or as CSV. In each, a cell is only ever text.

use super::printable;
use crate::formats::text_cell;

/// The header, and then the rows.
pub struct Table(Vec<Vec<String>>);

impl Table {
    pub fn new<H: AsRef<str>>(header: &[H], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self([header.iter().map(|name| name.as_ref().to_owned()).collect()].into_iter().chain(rows).collect())
    }

    /// Lines of one length. The first `names` columns are aligned to the left, and the others to the right.
    pub fn aligned(&self, names: usize) -> Vec<String> {
        let width = |column: usize| self.0.iter().map(|cells| cells[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.0[0].len()).map(width).collect();
        let padded = |(column, cell): (usize, &String)| match (printable(cell), widths[column]) {
            (cell, width) if column < names => format!("{cell:<width$}"),
            (cell, width) => format!("{cell:>width$}"),
        };
        self.0.iter().map(|cells| cells.iter().enumerate().map(padded).collect::<Vec<_>>().join("  ")).collect()
    }

    pub fn markdown(&self) -> String {
        let line = |cells: &Vec<String>| {
            format!("| {} |", cells.iter().map(|cell| markdown_text(cell)).collect::<Vec<_>>().join(" | "))
        };
        let mut lines: Vec<String> = self.0.iter().map(line).collect();
        lines.insert(1, format!("|{}", "---|".repeat(self.0[0].len())));
        lines.join("\n")
    }

    pub fn csv(&self) -> String {
        self.0.iter().map(|cells| csv_line(cells) + "\n").collect()
    }
}

pub(crate) fn csv_line(cells: &[String]) -> String {
    Vec::from_iter(cells.iter().map(|cell| text_cell(cell))).join(",")
}

/// Text that cannot end a cell, or start a link, a tag or emphasis.
pub fn markdown_text(text: &str) -> String {
    let escaped = |mark: char| match mark {
        '&' | '<' | '|' | ']' => format!("&#{};", u32::from(mark)),
        '\\' | '`' | '*' | '_' | '~' | '$' => format!("\\{mark}"),
        _ => mark.to_string(),
    };
    printable(text).chars().map(escaped).collect()
}
