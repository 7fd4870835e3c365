//! Tables and charts, made from the CSV files alone, and the blocks of the README and the docs that quote them.

mod chart;
mod headline;
mod map;
mod scaling;
mod storage;
mod table;
mod workloads;

use std::fs;
use std::path::Path;

use crate::Result;
use crate::records::{self, Row, distinct};

/// The files whose `<!-- generated: NAME -->` blocks are kept up to date.
const PAGES: [&str; 2] = ["README.md", "docs/performance.md"];
const NOT_MEASURED: &str = "Not measured yet.";

/// Draws a section's charts into the folder and returns its Markdown.
type Section = fn(&[Row], &Path) -> Result<String>;
const SECTIONS: [(&str, Section); 7] = [
    ("storage", storage::rust),
    ("python", storage::python),
    ("backtracking", workloads::backtracking),
    ("scaling", scaling::section),
    ("map", map::section),
    ("targets", workloads::targets),
    ("peers", workloads::peers),
];

pub(crate) fn redraw(root: &Path) -> Result<()> {
    let results = root.join("results");
    let read = |name: &str| records::read(&results.join(format!("{name}.csv")));
    let mut blocks = vec![("headline", headline::table(&read("targets")?, &read("peers")?))];
    for (name, section) in SECTIONS {
        let rows = read(name)?;
        if rows.is_empty() {
            blocks.push((name, NOT_MEASURED.to_owned()));
            continue;
        }
        let text = format!("{}\n\n{}", section(&rows, &results)?, provenance(&rows));
        fs::write(results.join(format!("{name}.md")), format!("{text}\n"))?;
        // The only links are to charts, and the page is one folder away from them.
        blocks.push((name, text.replace("](", "](../results/")));
    }
    for page in PAGES.map(|page| root.join(page)).iter().filter(|page| page.exists()) {
        let text = blocks.iter().try_fold(fs::read_to_string(page)?, |text, (name, block)| fill(text, name, block));
        fs::write(page, text.map_err(|cause| format!("{}: {cause}", page.display()))?)?;
    }
    println!("Tables and charts are in {}", results.display());
    Ok(())
}

fn provenance(rows: &[Row]) -> String {
    let [cpu, threads, version, seed] =
        ["cpu", "threads", "version", "seed"].map(|of| distinct(rows, of).join(" and "));
    format!("CPU: {cpu}. Threads: {threads}. Version: {version}. Seed: {seed}.")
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
