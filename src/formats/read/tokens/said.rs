//! What a file says about a puzzle besides its cells.
//!
//! A key, or a title that is just a variant's name, declares rules. A mention in a sentence or in code does not: it is
//! kept as rules that could not be read.

use super::packed::{self, trim_gaps};
use super::variants::{Phrase, Variant, is_code_or_prose, may_name_a_variant};
use super::{Token, token, words};
use crate::formats::read::{ReadError, unsupported};
use crate::model::{Rules, Shape, Symbols};

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Said {
    pub(crate) rules: SaidRules,
    pub(crate) name: Option<String>,
    pub(crate) shape: Option<Shape>,
    pub(crate) symbols: Option<Symbols>,
    /// Items such as `r1c1=1,9`.
    pub(crate) candidates: String,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct SaidRules {
    pub(crate) known: Option<Rules>,
    pub(crate) is_jigsaw: bool,
    /// A label for the region of each cell.
    pub(crate) regions: Vec<Token>,
    pub(crate) unsupported: Option<String>,
    pub(crate) unread: Option<String>,
    /// Whether a `rules` key states them. A name is then only a name.
    pub(crate) is_keyed: bool,
}

impl SaidRules {
    pub(crate) fn unread(unread: Option<String>) -> Self {
        Self { unread, ..Self::default() }
    }

    pub(crate) fn are_named(&self) -> bool {
        self.known.is_some() || self.is_jigsaw || self.unsupported.is_some()
    }

    pub(crate) fn add(&mut self, variant: Variant) {
        match variant {
            Variant::Known(rules) => self.known = Some(self.known.take().unwrap_or_default().and(rules)),
            Variant::Jigsaw => self.is_jigsaw = true,
            Variant::Unsupported(name) => drop(self.unsupported.get_or_insert(name)),
        }
    }

    /// Takes a title, a comment or a name, and says whether it declares rules.
    pub(crate) fn add_title(&mut self, text: &[u8]) -> bool {
        // Lists are too long to take each line apart.
        if !may_name_a_variant(text) {
            return false;
        }
        let text = String::from_utf8_lossy(trim_gaps(text));
        let phrase = Phrase::of(&text);
        let is_classic = matches!(phrase.variants[..], [Variant::Known(Rules::Classic)]) && text.contains("udoku");
        let declares = (phrase.is_sure || is_classic) && !phrase.is_sentence && !is_code_or_prose(&text);
        if declares {
            phrase.variants.into_iter().for_each(|variant| self.add(variant));
        } else if phrase.is_sure || phrase.is_doubtful && !phrase.is_sentence {
            self.unread = self.unread.take().or_else(|| words::name(text.as_bytes()));
        }
        declares
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        other.known.iter().for_each(|rules| self.add(Variant::Known(rules.clone())));
        (self.is_jigsaw, self.is_keyed) = (self.is_jigsaw | other.is_jigsaw, self.is_keyed | other.is_keyed);
        self.unsupported = self.unsupported.take().or_else(|| other.unsupported.clone());
        self.unread = self.unread.take().or_else(|| other.unread.clone());
        if self.regions.is_empty() {
            self.regions.clone_from(&other.regions);
        }
    }
}

impl Said {
    /// Takes a key and its value, and says whether they mean anything. Regions and candidates may come in pieces.
    pub(crate) fn declare(&mut self, key: &str, value: &[u8]) -> bool {
        let text = words::text(trim_gaps(value));
        let lowered = key.bytes().any(|byte| byte.is_ascii_uppercase()).then(|| key.to_ascii_lowercase());
        match lowered.as_deref().unwrap_or(key) {
            _ if text.is_empty() => return false,
            "name" => self.name = words::name(value),
            "box" | "boxes" if let Ok(shape) = text.parse() => self.shape = Some(shape),
            "box" if text.starts_with(|first: char| first.is_ascii_digit()) => {
                self.rules.unread = words::name(format!("box: {text}").as_bytes());
            }
            "symbols" if let Some(symbols) = Symbols::of_range(&text) => self.symbols = Some(symbols),
            "regions" if let Some(labels) = labels(&text) => self.rules.regions.extend(labels),
            "candidates" if text.starts_with('r') && text.contains('=') => self.candidates.extend([&*text, " "]),
            "unread_rules" => self.rules.unread = words::name(value),
            // A kind such as `killer`, or a link to its definition. It may also be no kind of rules at all.
            "type" | "kind" => {
                let link = text.rsplit('/').next().filter(|_| text.contains("://"));
                let name = link.unwrap_or(&text).split('#').next().unwrap_or_default();
                self.rules.add_title(format!("{} sudoku", name.replace('_', " ")).as_bytes());
            }
            key if key == "variant" || key.ends_with("rules") || key.ends_with("ruleset") => {
                match Phrase::of(&text) {
                    Phrase { is_sentence: true, .. } => self.rules.unread = words::name(text.as_bytes()),
                    phrase => phrase.variants.into_iter().for_each(|variant| self.rules.add(variant)),
                }
                self.rules.is_keyed |= self.rules.are_named();
            }
            _ => return false,
        }
        true
    }

    /// Takes a comment or a line of text, and says whether it is a declaration.
    pub(crate) fn add_line(&mut self, line: &[u8]) -> bool {
        let text = &line[line.iter().take_while(|byte| b" \t\"#/%$".contains(byte)).count()..];
        // A spreadsheet pads the line with separators.
        let text = if text.ends_with(b",,") || text.ends_with(b";;") { trim_gaps(text) } else { text };
        let is_declared = memchr::memchr(b':', text).filter(|_| text[0].is_ascii_alphabetic()).is_some_and(|colon| {
            let key = String::from_utf8_lossy(text[..colon].trim_ascii());
            key.split(' ').count() <= 2 && self.declare(&key, &text[colon + 1..])
        });
        is_declared || self.rules.add_title(text)
    }

    /// Takes the other fields of a row or an object. Where a key states the rules, most text beside it is only data.
    pub(crate) fn add_columns<'a>(&mut self, columns: impl Iterator<Item = (&'a str, &'a [u8])>) {
        let titles: Vec<_> =
            columns.filter(|(key, text)| !self.declare(key, text) && may_name_a_variant(text)).collect();
        let is_keyed = self.rules.is_keyed;
        for (_, text) in titles.into_iter().filter(|&(key, _)| !is_keyed || key == "title") {
            self.rules.add_title(text);
        }
    }

    /// Adds what `other` says, where this is silent or rules can be combined.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.rules.merge(&other.rules);
        self.name = self.name.take().or_else(|| other.name.clone());
        (self.shape, self.symbols) = (self.shape.or(other.shape), self.symbols.or(other.symbols));
        if self.candidates.is_empty() {
            self.candidates.clone_from(&other.candidates);
        }
    }
}

pub(crate) fn marked(variant: &str) -> ReadError {
    unsupported(format!("the puzzle is marked {variant}, whose rules are not supported; --rules overrides"))
}

/// Whether a name would be read as rules, unless a key states those.
pub(crate) fn is_read_as_rules(name: &str) -> bool {
    let mut said = SaidRules::default();
    let declares = [name, &name.replace('_', " ")].iter().any(|title| said.add_title(title.as_bytes()));
    declares || said.unread.is_some() || name.starts_with("Sudoku X ")
}

/// Labels with spaces or commas between them, or one character for each.
fn labels(text: &str) -> Option<Vec<Token>> {
    let fields: Vec<_> = text.split([' ', ',']).filter(|field| !field.is_empty()).map(str::as_bytes).collect();
    match fields[..] {
        [word] => packed::row(word).filter(|labels| labels.len() >= 16),
        _ => fields.into_iter().map(token::of_field).collect(),
    }
}
