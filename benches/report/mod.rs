//! Tables and charts, made from the CSV files alone, and the blocks of the README and the docs that quote them.

pub(crate) mod cells;
mod headline;
mod peers;
mod scaling;
mod storage;
mod workloads;

use std::fs;
use std::path::Path;

use crate::Result;
use crate::figures::chart::{Chart, Series};
use crate::figures::table::markdown_text;
use crate::records::{self, Row, distinct, grouped, write_whole};

/// The files whose `<!-- generated: NAME -->` blocks are kept up to date, and the way from each to the charts.
const PAGES: [(&str, &str); 2] = [("README.md", "results/"), ("docs/performance.md", "../results/")];
const NOT_MEASURED: &str = "Not measured yet.";

/// Rows that differ in one of these are never set against each other.
const SETTINGS: &[&str] = &["part", "puzzles", "puzzle_file", "blank_fraction", "seed", "cpu", "build", "version"];

/// Returns the Markdown for rows of one setting.
type Section = fn(&[Row], &mut Charts) -> Result<String>;
/// Each with its name, and the columns by which its rows are kept apart.
const SECTIONS: [(&str, Section, &[&str]); 7] = [
    ("storage", storage::rust, SETTINGS),
    ("python", storage::python, SETTINGS),
    ("backtracking", workloads::backtracking, &["seed", "cpu", "build", "version"]),
    ("scaling", scaling::section, SETTINGS),
    ("targets", workloads::section, &["cpu"]),
    ("ablation", workloads::ablation, &["seed", "cpu", "version"]),
    ("peers", peers::section, &["cpu"]),
];

/// The charts of one section.
struct Charts<'a> {
    folder: &'a Path,
    /// The name of each, and the Markdown that shows it.
    saved: Vec<(&'static str, String)>,
}

impl Charts<'_> {
    /// Returns the Markdown that shows the chart. The same chart for a later setting gets a number in its name.
    fn save(&mut self, name: &'static str, title: &str, svg: &str) -> Result<String> {
        let file = match self.saved.iter().filter(|(earlier, _)| *earlier == name).count() {
            0 => format!("{name}.svg"),
            earlier => format!("{name}-{}.svg", earlier + 1),
        };
        write_whole(&self.folder.join(&file), svg)?;
        let image = format!("![{title}]({file})");
        self.saved.push((name, image.clone()));
        Ok(image)
    }

    /// Draws lines against box dimension, unless there is only one box.
    fn lines(
        &mut self,
        name: &'static str,
        title: &str,
        (y_title, y_label): Quantity,
        series: &[Series],
    ) -> Result<String> {
        let chart = Chart { title, x_title: "Box dimension (log scale)", y_title, y_label, cross: "" };
        let svg = chart.svg(series).filter(|_| series.iter().any(|each| each.points.len() > 1));
        svg.map_or(Ok(String::new()), |svg| self.save(name, title, &svg))
    }
}

/// The title of an axis, and the style of its labels.
type Quantity = (&'static str, fn(f64) -> String);
const TIME: Quantity = ("Time", crate::figures::numbers::time);
const MEMORY: Quantity = ("Memory", crate::figures::numbers::bytes);

pub(crate) fn redraw(root: &Path) -> Result<()> {
    let results = root.join("results");
    let read = |name: &str| records::read(&results.join(format!("{name}.csv")));
    let mut blocks = vec![("headline", headline::table(&read("targets")?, &read("peers")?))];
    for (name, section, settings) in SECTIONS {
        let (mut parts, mut charts) = (Vec::new(), Charts { folder: &results, saved: Vec::new() });
        for rows in &grouped(read(name)?, settings) {
            parts.push(paragraphs([section(rows, &mut charts)?, provenance(rows)]));
        }
        let text = if parts.is_empty() { NOT_MEASURED.to_owned() } else { parts.join("\n\n") };
        if !parts.is_empty() {
            write_whole(&results.join(format!("{name}.md")), &format!("{text}\n"))?;
        }
        if name == "storage" {
            blocks.push(("storage-chart", charts.saved.into_iter().next().unwrap_or_default().1));
        }
        blocks.push((name, text));
    }
    for (page, way) in PAGES.map(|(page, way)| (root.join(page), way)).iter().filter(|(page, _)| page.exists()) {
        // The only links are to charts.
        let linked = |block: &str| block.replace("](", &format!("]({way}"));
        let text = fs::read_to_string(page)?;
        let text = blocks.iter().try_fold(text, |text, (name, block)| fill(text, name, &linked(block)));
        write_whole(page, &text.map_err(|cause| format!("{}: {cause}", page.display()))?)?;
    }
    println!("Tables and charts are in {}", results.display());
    Ok(())
}

fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn provenance(rows: &[Row]) -> String {
    let [cpu, version, seed] = ["cpu", "version", "seed"].map(|of| markdown_text(&distinct(rows, of).join(" and ")));
    let build = if rows[0].text("build") == "debug" { ", **a debug build**" } else { "" };
    format!("CPU: {cpu}. Version: {version}{build}. Seed: {seed}.")
}

fn fill(mut page: String, name: &str, block: &str) -> Result<String> {
    let opening = format!("<!-- generated: {name} -->");
    if let Some(start) = page.find(&opening).map(|at| at + opening.len()) {
        let length =
            page[start..].find("<!-- /generated -->").filter(|&end| !page[start..][..end].contains("<!-- gen"));
        page.replace_range(start..start + length.ok_or(format!("{opening} is not closed"))?, &format!("\n{block}\n"));
    }
    Ok(page)
}
