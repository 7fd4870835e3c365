//! A table for a terminal, as Markdown or as CSV. In each, a cell is only ever text.

use super::printable;

/// The header, and then the rows.
pub(crate) struct Table(Vec<Vec<String>>);

impl Table {
    pub(crate) fn new<H: AsRef<str>>(header: &[H], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self([header.iter().map(|name| name.as_ref().to_owned()).collect()].into_iter().chain(rows).collect())
    }

    /// Lines of one length. The first `names` columns are aligned to the left, and the others to the right.
    pub(crate) fn aligned(&self, names: usize) -> Vec<String> {
        let width = |column: usize| self.0.iter().map(|cells| cells[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.0[0].len()).map(width).collect();
        let padded = |(column, cell): (usize, &String)| match (printable(cell), widths[column]) {
            (cell, width) if column < names => format!("{cell:<width$}"),
            (cell, width) => format!("{cell:>width$}"),
        };
        self.0.iter().map(|cells| cells.iter().enumerate().map(padded).collect::<Vec<_>>().join("  ")).collect()
    }

    pub(crate) fn markdown(&self) -> String {
        let line = |cells: &Vec<String>| {
            format!("| {} |", cells.iter().map(|cell| markdown_text(cell)).collect::<Vec<_>>().join(" | "))
        };
        let mut lines: Vec<String> = self.0.iter().map(line).collect();
        lines.insert(1, format!("|{}", "---|".repeat(self.0[0].len())));
        lines.join("\n")
    }

    pub(crate) fn csv(&self) -> String {
        self.0.iter().map(|cells| csv_line(cells) + "\n").collect()
    }
}

pub(crate) fn csv_line(cells: &[String]) -> String {
    let quoted = |cell: &String| match spreadsheet_text(cell) {
        text if text.contains([',', '"', ';']) => format!("\"{}\"", text.replace('"', "\"\"")),
        text => text,
    };
    cells.iter().map(quoted).collect::<Vec<_>>().join(",")
}

/// Text that cannot end a cell, or start a link, a tag or emphasis.
pub(crate) fn markdown_text(text: &str) -> String {
    let escaped = |mark: char| match mark {
        '&' | '<' | '|' | ']' => format!("&#{};", u32::from(mark)),
        '\\' | '`' | '*' | '_' | '~' | '$' => format!("\\{mark}"),
        _ => mark.to_string(),
    };
    printable(text).chars().map(escaped).collect()
}

/// Text that is no formula, even to a spreadsheet that starts a cell at each semicolon.
pub(crate) fn spreadsheet_text(text: &str) -> String {
    let marked = |part: &str| {
        let start = part.trim_start_matches(|mark: char| mark.is_whitespace() || mark == '"');
        if start.starts_with(['=', '+', '-', '@']) { format!("'{part}") } else { part.to_owned() }
    };
    printable(text).split(';').map(marked).collect::<Vec<_>>().join(";")
}
