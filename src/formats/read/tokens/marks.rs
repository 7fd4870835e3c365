//! What a file says about the rules of a puzzle.

use super::words;
use crate::formats::read::error::ReadError;
use crate::model::Rules;

/// The rules that a title, a kind or a flag names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Rules(Rules),
    /// Its regions are given apart.
    Jigsaw,
    /// A variant that this solver does not have.
    Other(String),
}

/// All that is said of a puzzle's rules.
#[derive(Clone, Default)]
pub(crate) struct Said {
    pub(crate) mark: Option<Mark>,
    /// Rules in sentences, which cannot be understood.
    pub(crate) prose: Option<String>,
}

/// Words that name a variant when they stand beside "sudoku", or as a kind or a flag. Hyphens and spaces do not count.
const VARIANTS: &str = "killer littlekiller samurai antiknight antiking antiqueen antidiagonal knight king thermo \
    thermometer arrow sandwich kropki consecutive nonconsecutive xv greaterthan inequality evenodd oddeven disjoint \
    disjointgroups miracle renban whisper whispers palindrome skyscraper asterisk girandola centerdot argyle frame \
    calcudoku kenken futoshiki";
/// Those of them that need no "sudoku" beside them.
const UNMISTAKABLE: [&str; 6] = ["antiknight", "antiking", "kropki", "calcudoku", "kenken", "futoshiki"];
/// Parts of the keys under which programs store further constraints.
const CONSTRAINTS: &str = "cage killercage line betweenline difference ratio quadruple sandwichsum littlekillersum \
    clone extraregion minimum maximum odd even";

impl Mark {
    /// A variant outranks classic rules, and two that this solver has make one that it does not.
    pub(crate) fn and(self, other: Self) -> Self {
        match (self, other) {
            (one, other) if one == other => one,
            (Self::Rules(Rules::Classic), other) | (other, Self::Rules(Rules::Classic)) => other,
            (Self::Other(name), _) | (_, Self::Other(name)) => Self::Other(name),
            (one, other) => Self::Other(format!("both {} and {}", one.title(), other.title())),
        }
    }

    pub(crate) fn title(&self) -> String {
        match self {
            Self::Rules(rules) => rules.title(),
            Self::Jigsaw => "Jigsaw Sudoku".to_owned(),
            Self::Other(name) => name.clone(),
        }
    }

    pub(crate) fn refusal(&self) -> ReadError {
        let name = self.title();
        ReadError::unsupported(match self {
            Self::Other(_) => format!("the puzzle is marked {name}, whose rules are not supported; --rules overrides"),
            _ => format!("the puzzle is marked {name}, and only classic rules were asked for"),
        })
    }

    /// For a lower-case word that stands beside "sudoku".
    fn of_word(word: &str) -> Option<Self> {
        Some(match word {
            "classic" | "standard" | "normal" => Self::Rules(Rules::Classic),
            "x" | "diagonal" | "diagonals" => Self::Rules(Rules::X),
            "windoku" | "hyper" => Self::Rules(Rules::Windoku),
            "latin" | "latinsquare" => Self::Rules(Rules::Latin),
            "jigsaw" | "irregular" => Self::Jigsaw,
            _ if VARIANTS.split(' ').any(|variant| variant == word) => {
                Self::Other(format!("{}{} Sudoku", word[..1].to_uppercase(), word[1..].replace("nti", "nti-")))
            }
            _ => return None,
        })
    }

    /// What a title, a comment or a name announces.
    pub(crate) fn in_text(text: &[u8]) -> Option<Self> {
        // Every phrase has a k or a q, and lists are too long to take each line apart.
        memchr::memchr2(b'k', b'K', text).or_else(|| memchr::memchr2(b'q', b'Q', text))?;
        let text = String::from_utf8_lossy(text).to_lowercase();
        let outside_links = text.split_whitespace().filter(|word| !word.contains("://")).collect::<Vec<_>>().join(" ");
        let spaced = outside_links.replace("sudoku", " sudoku ");
        let words: Vec<_> = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let word = |at: usize| words.get(at).copied().unwrap_or_default();
        let phrases =
            (0..words.len()).flat_map(|at| [(at, at + 1), (at, at + 2)]).filter(|phrase| phrase.1 <= words.len());
        let marks = phrases.filter_map(|(start, end)| {
            let phrase = words[start..end].concat();
            let is_whole = matches!(&*phrase, "windoku" | "latinsquare") || UNMISTAKABLE.contains(&&*phrase);
            // After "sudoku", "killer" may be a level, and the x of "x wing" belongs to a technique.
            let follows = word(start.wrapping_sub(1)) == "sudoku" && matches!(&*phrase, "x" | "xv" | "diagonal");
            (is_whole || word(end) == "sudoku" || follows && !word(end).starts_with("wing"))
                .then(|| Self::of_word(&phrase))?
        });
        marks.reduce(Self::and)
    }

    /// What a kind such as `killer`, or a link to its definition, names.
    pub(crate) fn of_kind(kind: &str) -> Option<Self> {
        let name = kind.rsplit('/').next()?.split('#').next()?;
        Self::in_text(format!("{name} sudoku").as_bytes())
    }

    /// What a key names by being set.
    pub(crate) fn of_flag(key: &str) -> Option<Self> {
        let word: String = key.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
        let singular = word.strip_suffix('s').unwrap_or(&word);
        match singular {
            "x" | "frame" | "king" | "knight" => None,
            "cage" => Some(Self::Other("Killer Sudoku by its cages".to_owned())),
            "diagonal" if key.ends_with(['+', '-']) => Some(Self::Other("a variant with one diagonal".to_owned())),
            _ if CONSTRAINTS.split(' ').any(|part| part == singular) => {
                Some(Self::Other(format!("a variant by its `{word}`")))
            }
            _ => Self::of_word(&word).or_else(|| Self::of_word(singular)),
        }
    }
}

impl Said {
    pub(crate) fn add(&mut self, mark: Option<Mark>) {
        self.mark = self.mark.take().into_iter().chain(mark).reduce(Mark::and);
    }

    /// Takes text that states the rules, by name or in sentences.
    pub(crate) fn add_rules(&mut self, text: &[u8]) {
        let text = words::name(text).unwrap_or_default();
        match Mark::of_kind(&text).filter(|_| text.split_whitespace().count() <= 2) {
            None if !text.is_empty() => self.prose = Some(text),
            mark => self.add(mark),
        }
    }
}
