//! Tables and charts, shared with the benchmarks. They are no part of the library's interface.

pub mod chart;
pub mod numbers;
pub(super) mod svg;
pub mod table;

/// A user's text without what could break a line, steer a terminal or spoil XML.
fn printable(text: &str) -> String {
    text.replace(|mark: char| mark.is_control() || matches!(mark, '\u{fffe}' | '\u{ffff}'), " ")
}
