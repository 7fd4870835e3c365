//! Tables and charts. The benchmarks compile this folder too, so it imports nothing from the crate around it.

pub(crate) mod chart;
pub(crate) mod numbers;
pub(crate) mod svg;
pub(crate) mod table;

/// A user's text without what could break a line, steer a terminal or spoil XML.
fn printable(text: &str) -> String {
    text.replace(|mark: char| mark.is_control() || matches!(mark, '\u{fffe}' | '\u{ffff}'), " ")
}
