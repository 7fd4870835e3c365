//! What an output says about its puzzle besides the cells: its box, rules, regions, candidates and symbols.

use std::collections::BTreeSet;

use super::Entry;
use crate::formats::read::is_read_as_rules;
use crate::model::{Cell, Declared, FirstSymbol, Format, Rules, Symbols};

/// A key and its value. A long value comes in pieces, under the same key.
pub(super) type Statement = (&'static str, String);

/// Bytes after which a row's candidates go on in another piece, well within what a spreadsheet's cell holds.
const PIECE: usize = 4000;

impl Entry<'_> {
    /// The parts that a reader would not take for granted. An answer in its puzzle's format has only those that the
    /// puzzle's input had.
    pub(super) fn parts_to_state(&self, format: Format) -> Declared {
        let is_reply = self.givens.is_some() && !matches!(format, Format::Jsonl | Format::Records);
        if self.is_bare {
            return Declared::default();
        }
        let asked = self.puzzle.filter(|it| is_reply && it.format == format).map_or(Declared::ALL, |it| it.declared);
        Declared {
            boxes: asked.boxes && self.shape().boxes().is_some_and(|(rows, cols)| rows != cols),
            rules: asked.rules && *self.rules != Rules::Classic || self.unread_rules().is_some(),
            symbols: asked.symbols && self.symbols.first != FirstSymbol::One,
        }
    }

    /// States these parts, and any candidates that the format does not show in the cells.
    pub(super) fn statements(&self, parts: Declared, format: Format) -> Vec<Statement> {
        let (shape, mut all) = (self.shape(), Vec::new());
        all.extend((parts.boxes && shape.has_boxes()).then(|| ("box", shape.to_string())));
        all.extend(parts.rules.then(|| ("rules", self.rules.to_string())));
        all.extend(self.unread_rules().map(|words| ("unread_rules", words.to_owned())));
        all.extend(parts.symbols.then(|| ("symbols", self.symbols.range(shape.side()))));
        if let Some(regions) = self.rules.regions().filter(|_| parts.rules) {
            let row = |row: &[u16]| Vec::from_iter(row.iter().map(|region| (region + 1).to_string())).join(" ");
            all.extend(regions.cells().chunks(shape.side()).map(|cells| ("regions", row(cells))));
        }
        let mut row = usize::MAX;
        for cell in self.marked_cells().filter(|_| !self.shows_marks(format)) {
            let labels = Vec::from_iter(self.unmarked(cell).map(|symbol| self.symbols.label(symbol)));
            let item = format!("{cell}={}", labels.join(","));
            match all.last_mut() {
                Some((_, piece)) if row == cell.row && piece.len() < PIECE => piece.extend([" ", &item]),
                _ => all.push(("candidates", item)),
            }
            row = cell.row;
        }
        all
    }

    /// The same with its name, if that `is_wanted` or something else is stated anyway. The rules are added if the name
    /// would otherwise be taken for them.
    pub(super) fn named_statements(&self, parts: Declared, format: Format, is_wanted: bool) -> Vec<Statement> {
        let mut all = self.statements(parts, format);
        let Some(name) = self.name.filter(|_| is_wanted || !all.is_empty()) else { return all };
        if !parts.rules && is_read_as_rules(name) {
            all.insert(0, ("rules", self.rules.to_string()));
        }
        all.push(("name", name.replace(char::is_control, " ")));
        all
    }

    /// Those that still matter, as they do not to a full answer.
    #[inline]
    pub(super) fn unread_rules(&self) -> Option<&str> {
        self.puzzle?.unread_rules().filter(|_| !self.is_full_answer())
    }

    pub(super) fn is_full_answer(&self) -> bool {
        self.givens.is_some() && !self.grid.cells().contains(&0)
    }

    /// The blanks that lack some candidate, and the cells that hold one that is ruled out.
    pub(super) fn marked_cells(&self) -> impl Iterator<Item = Cell> {
        let matter = self.excluded().iter().filter(|option| [0, option.value()].contains(&self.grid[option.cell()]));
        BTreeSet::from_iter(matter.map(|option| option.cell())).into_iter()
    }

    /// Whether the candidates go in the cells, as other programs have them. One alone would read back as a given.
    pub(super) fn shows_marks(&self, format: Format) -> bool {
        let is_shown = |cell| self.grid[cell] == 0 && self.unmarked(cell).nth(1).is_some();
        matches!(format, Format::Grid | Format::Line)
            && (self.shape().side(), self.symbols) == (9, Symbols::default())
            && self.marked_cells().next().is_some()
            && self.marked_cells().all(is_shown)
            && self.grid.blanks() >= 2
    }

    /// What a format without room for any statement would not give back.
    pub(super) fn loss(&self, format: Format) -> Option<String> {
        let (shape, cells) = (self.shape(), self.grid.cells());
        let has_likely_boxes = || self.grid.clone().with_likely_boxes().is_ok_and(|grid| grid.shape() == shape);
        // A 0 is seen to be a symbol only beside a -1, and if it does not repeat.
        let shows_zero = || cells.contains(&0) && cells.contains(&1) && self.grid.check().is_ok();
        let (parts, has_marks) = (|| self.parts_to_state(format), || self.marked_cells().next().is_some());
        Some(match format {
            Format::Npy | Format::Cnf if self.unread_rules().is_some() => "the rules that could not be read".to_owned(),
            Format::Png | Format::Pdf if shape.side() > 9 && has_marks() => "the candidates".to_owned(),
            _ if format != Format::Npy || self.is_full_answer() => return None,
            _ if parts().rules => format!("the rules, {}", self.rules),
            _ if has_marks() => "the candidates".to_owned(),
            _ if parts().boxes && !has_likely_boxes() => format!("the boxes of {shape}"),
            _ if self.symbols.first == FirstSymbol::Zero && shows_zero() => return None,
            _ if parts().symbols => format!("the symbols {}", self.symbols.range(shape.side())),
            _ => return None,
        })
    }
}

/// One value for each key.
pub(super) fn joined(statements: Vec<Statement>) -> Vec<Statement> {
    let join = |pieces: &[Statement]| (pieces[0].0, Vec::from_iter(pieces.iter().map(|(_, piece)| &**piece)).join(" "));
    statements.chunk_by(|one, other| one.0 == other.0).map(join).collect()
}
