//! The CSV files of `results/`.

use std::fs;
use std::io::Write;
use std::path::Path;

use monster_sudoku::batch::Destination;

use crate::Result;
use crate::figures::chart::{Tick, box_tick};
use crate::figures::table::Table;

/// One measurement, as cells with the names of their columns.
#[derive(Clone, Debug, Default)]
pub(crate) struct Row(Vec<(String, String)>);

impl Row {
    pub(crate) fn with(mut self, column: &str, cell: impl ToString) -> Self {
        self.0.push((column.to_owned(), cell.to_string()));
        self
    }

    /// Empty if there is no such column.
    pub(crate) fn text(&self, column: &str) -> &str {
        self.0.iter().find(|(name, _)| name == column).map_or("", |(_, cell)| cell)
    }

    pub(crate) fn number(&self, column: &str) -> Option<f64> {
        self.text(column).parse().ok()
    }

    /// Whether every cell of `key` is in this row.
    pub(crate) fn has(&self, key: &Self) -> bool {
        key.0.iter().all(|(column, cell)| self.text(column) == cell)
    }
}

/// A file that does not exist has no rows.
pub(crate) fn read(path: &Path) -> Result<Vec<Row>> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let mut reader = csv::Reader::from_path(path)?;
    let header = reader.headers()?.clone();
    let named = |cells: csv::StringRecord| header.iter().zip(&cells).fold(Row::default(), |row, (k, v)| row.with(k, v));
    let rows: csv::Result<_> = reader.records().map(|cells| cells.map(named)).collect();
    Ok(rows.map_err(|cause| format!("{}: {cause}", path.display()))?)
}

/// Writes every column that any row has.
pub(crate) fn write(path: &Path, rows: &[Row]) -> Result<()> {
    let mut header = Vec::new();
    for (column, _) in rows.iter().flat_map(|row| &row.0) {
        if !header.contains(&column) {
            header.push(column);
        }
    }
    let cells = rows.iter().map(|row| header.iter().map(|column| row.text(column).to_owned()).collect());
    write_whole(path, &Table::new(&header, cells).csv())
}

/// The file appears whole or not at all.
pub(crate) fn write_whole(path: &Path, text: &str) -> Result<()> {
    path.parent().map(fs::create_dir_all).transpose().map_err(|cause| format!("{}: {cause}", path.display()))?;
    let mut file = Destination::open(Some(path))?;
    file.write_all(text.as_bytes())?;
    Ok(file.commit()?)
}

/// The rows in groups that agree in these columns, in the order in which they first appear.
pub(crate) fn grouped(rows: Vec<Row>, columns: &[&str]) -> Vec<Vec<Row>> {
    let mut groups: Vec<Vec<Row>> = Vec::new();
    for row in rows {
        match groups.iter_mut().find(|group| columns.iter().all(|column| group[0].text(column) == row.text(column))) {
            Some(group) => group.push(row),
            None => groups.push(vec![row]),
        }
    }
    groups
}

/// The different cells of a column, in the order in which they first appear.
pub(crate) fn distinct<'a>(rows: impl IntoIterator<Item = &'a Row>, column: &str) -> Vec<&'a str> {
    let mut cells = Vec::new();
    for cell in rows.into_iter().map(|row| row.text(column)) {
        if !cells.contains(&cell) {
            cells.push(cell);
        }
    }
    cells
}

/// Like [`distinct`], for a column of numbers, in rising order.
pub(crate) fn rising<'a>(rows: &'a [Row], column: &str) -> Vec<&'a str> {
    let (mut cells, number) = (distinct(rows, column), |cell: &str| cell.parse().unwrap_or(f64::NAN));
    cells.sort_by(|a, b| number(a).total_cmp(&number(b)));
    cells
}

/// The different boxes, from the smallest.
pub(crate) fn boxes(rows: &[Row]) -> Vec<&str> {
    let (mut cells, place) = (distinct(rows, "box"), |cell| tick(cell).map_or(f64::NAN, |(place, _)| place));
    cells.sort_by(|a, b| place(a).total_cmp(&place(b)));
    cells
}

/// Where a box such as `60` or `3x4` stands on a chart.
pub(crate) fn tick(cell: &str) -> Option<Tick> {
    let (rows, cols) = cell.split_once('x').unwrap_or((cell, cell));
    Some(box_tick(rows.parse().ok()?, cols.parse().ok()?))
}

/// The first row that has all these cells.
pub(crate) fn find<'a>(rows: &'a [Row], cells: &[(&str, &str)]) -> Option<&'a Row> {
    rows.iter().find(|row| cells.iter().all(|&(column, cell)| row.text(column) == cell))
}
