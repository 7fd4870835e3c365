//! The solved map: box dimension against blank fraction, coloured by the method that finished. Random-like and
//! patterned grids each have their own.

use super::cells::{by_box, shown, threads};
use super::{Charts, paragraphs};
use crate::Result;
use crate::figures::numbers::{percent, time};
use crate::figures::svg::{Anchor, Point, Svg, text_width};
use crate::records::{Row, boxes, distinct, find, rising};

/// Pale enough to carry black text.
const TINTS: [(&str, &str); 12] = [
    ("singles", "#77aadd"),
    ("deductions", "#99ddff"),
    ("backtracking", "#44bb99"),
    ("probing", "#c8ecd9"),
    ("clause-learning", "#b9a8ea"),
    ("belief-propagation", "#ffaabb"),
    ("reinforcement", "#f0b84f"),
    ("annealing", "#ee8866"),
    ("stacks", "#c9a68a"),
    ("colouring", "#f3ec8e"),
    ("matching", "#bbcc33"),
    ("pattern", "#dd99d5"),
];
const OTHER_METHOD: &str = "#b8c4cc";
const UNSOLVED: (&str, &str) = ("not solved", "#ebebeb");
/// Pixels.
const TILE: Point = (64.0, 28.0);
const LEFT: f64 = 150.0;
const TOP: f64 = 84.0;

pub(super) fn section(rows: &[Row], charts: &mut Charts) -> Result<String> {
    let (name, grids) =
        if rows[0].text("puzzles") == "patterned" { ("map-patterned", "patterned") } else { ("map", "random-like") };
    let title = format!("What is solved, how and how fast: {grids} grids");
    let mut labelled: Vec<Row> =
        rows.iter().map(|row| row.clone().with("blank", shown(row, "blank_fraction", percent))).collect();
    labelled.sort_by_key(|row| row.number("blank_fraction").map(f64::to_bits));
    let chart = charts.save(name, &title, &draw(rows, &title))?;
    Ok(paragraphs([chart, by_box(&labelled, "blank", label)]))
}

fn label(row: &Row) -> String {
    match (row.text("status"), row.number("median_s"), row.number("time_limit_s")) {
        ("solved", Some(seconds), _) if seconds < 0.9995 => format!("{:.0} ms", seconds * 1e3),
        ("solved", Some(seconds), _) => format!("{seconds:.1} s"),
        ("gave-up", Some(seconds), Some(limit)) if seconds >= limit => format!("> {}", time(limit)),
        (status, ..) => status.to_owned(),
    }
}

fn tint(method: &str) -> &'static str {
    let otherwise = if method.is_empty() { UNSOLVED.1 } else { OTHER_METHOD };
    TINTS.iter().find(|(name, _)| *name == method).map_or(otherwise, |(_, colour)| colour)
}

fn draw(rows: &[Row], title: &str) -> String {
    let (sizes, fractions) = (boxes(rows), rising(rows, "blank_fraction"));
    let mut methods = distinct(rows, "method");
    methods.sort_by_key(|method| TINTS.iter().position(|(name, _)| name == method).unwrap_or(usize::MAX));
    let machine = format!(
        "Whole process, on {} ({})",
        threads(&distinct(rows, "threads").join(" or ")),
        distinct(rows, "cpu").join(" or ")
    );
    let (right, bottom) = (LEFT + TILE.0 * fractions.len() as f64, TOP + TILE.1 * sizes.len() as f64);
    let legend = methods.iter().map(|method| text_width(method)).fold(text_width(UNSOLVED.0), f64::max);
    let width = (right + 60.0 + legend).max(32.0 + text_width(&machine)).max(1.3 * text_width(title));
    let mut svg = Svg::new((width, (bottom + 56.0).max(TOP + TILE.1 * (methods.len() + 1) as f64)), title);
    let middle = |col: usize, line: usize| (LEFT + TILE.0 * (col as f64 + 0.5), TOP + TILE.1 * (line as f64 + 0.5));

    svg.text((16.0, 48.0), Anchor::Start, &machine);
    svg.text((LEFT - 10.0, TOP - 10.0), Anchor::End, "Box (grid size)");
    svg.text(((LEFT + right) / 2.0, bottom + 38.0), Anchor::Middle, "Cells blanked at random");
    for (line, size) in sizes.iter().rev().enumerate() {
        let side = size.parse().map_or(0, |size: u32| size * size);
        svg.text((LEFT - 10.0, middle(0, line).1), Anchor::End, &format!("{size} ({side}×{side})"));
        for (col, fraction) in fractions.iter().enumerate() {
            if let Some(row) = find(rows, &[("box", size), ("blank_fraction", fraction)]) {
                svg.patch(middle(col, line), (TILE.0 - 2.0, TILE.1 - 2.0), 0.0, tint(row.text("method")));
                svg.text(middle(col, line), Anchor::Middle, &label(row));
            }
        }
    }
    for (col, fraction) in fractions.iter().enumerate() {
        svg.text(middle(col, sizes.len()), Anchor::Middle, &fraction.parse().map(percent).unwrap_or_default());
    }
    for (line, method) in methods.into_iter().enumerate() {
        let y = middle(0, line).1;
        svg.patch((right + 28.0, y), (20.0, 20.0), 0.0, tint(method));
        svg.text((right + 44.0, y), Anchor::Start, if method.is_empty() { UNSOLVED.0 } else { method });
    }
    svg.finish()
}
