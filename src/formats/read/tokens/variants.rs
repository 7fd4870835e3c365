//! The words that name kinds of Sudoku, and whether a text is such a name or only mentions one.

use crate::model::Rules;

pub(crate) enum Variant {
    Known(Rules),
    /// Its regions are given apart.
    Jigsaw,
    Unsupported(String),
}

const UNSUPPORTED: &str = "killer littlekiller samurai antiknight antiking antiqueen antidiagonal knight king thermo \
    thermometer arrow sandwich kropki consecutive nonconsecutive xv greaterthan inequality evenodd oddeven disjoint \
    disjointgroups miracle renban whisper whispers palindrome skyscraper asterisk girandola centerdot argyle frame \
    calcudoku kenken futoshiki";
/// Names that need no "sudoku" beside them.
const UNMISTAKABLE: &str = "windoku jigsaw latinsquare latinsquares quasigroup qwh qcp diagonals samurai antiknight \
    antiking kropki calcudoku kenken futoshiki";
/// Names that by themselves may also be a level, a symmetry or a label.
const DOUBTFUL: &str = "killer diagonal latin hyper irregular";
/// What a title may have besides names and numbers.
const FILLER: &str = "sudoku sudokus puzzle puzzles problem instance grid completion holes order size number title rules \
    apply variant type and with of the easy medium hard expert";
/// The keys under which programs store further constraints.
const CONSTRAINTS: &str = "cage killercage line betweenline difference ratio quadruple sandwichsum littlekillersum \
    clone extraregion minimum maximum odd even";

fn is_in(list: &str, word: &str) -> bool {
    list.contains(word) && list.split(' ').any(|listed| listed == word)
}

impl Variant {
    fn of_word(word: &str) -> Option<Self> {
        Some(match word {
            "classic" | "standard" | "normal" | "usual" | "none" => Self::Known(Rules::Classic),
            "x" | "diagonal" | "diagonals" => Self::Known(Rules::X),
            "windoku" | "hyper" => Self::Known(Rules::Windoku),
            "latin" | "latinsquare" | "latinsquares" | "quasigroup" | "qwh" | "qcp" => Self::Known(Rules::Latin),
            "jigsaw" | "irregular" => Self::Jigsaw,
            _ if !is_in(UNSUPPORTED, word) => return None,
            _ => Self::Unsupported(format!("{}{} Sudoku", word[..1].to_uppercase(), word[1..].replace("nti", "nti-"))),
        })
    }

    /// What a key names by being set.
    pub(crate) fn of_flag(key: &str) -> Option<Self> {
        let word: String = key.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
        let singular = word.strip_suffix('s').unwrap_or(&word);
        Some(Self::Unsupported(match singular {
            "x" | "frame" | "king" | "knight" => return None,
            "cage" => "Killer Sudoku by its cages".to_owned(),
            "diagonal" if key.ends_with(['+', '-']) => "a variant with one diagonal".to_owned(),
            _ if is_in(CONSTRAINTS, singular) => format!("a variant by its `{word}`"),
            _ => return Self::of_word(&word).or_else(|| Self::of_word(singular)),
        }))
    }
}

/// The variants in a text. Hyphens, spaces and letter case do not count.
#[derive(Default)]
pub(crate) struct Phrase {
    pub(crate) variants: Vec<Variant>,
    /// Whether it has words that a bare name would not.
    pub(crate) is_sentence: bool,
    /// Whether some word surely means a variant, and whether one might.
    pub(crate) is_sure: bool,
    pub(crate) is_doubtful: bool,
}

impl Phrase {
    pub(crate) fn of(text: &str) -> Self {
        let outside_links = Vec::from_iter(text.split_whitespace().filter(|word| !word.contains("://"))).join(" ");
        let spaced = outside_links.to_lowercase().replace("sudokus", "sudoku").replace("sudoku", " sudoku ");
        let words: Vec<_> = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let word = |at: usize| words.get(at).copied().unwrap_or_default();
        let is_number = |at: usize| word(at).starts_with(|first: char| first.is_ascii_digit());
        let (mut phrase, mut at) = (Self::default(), 0_usize);
        while at < words.len() {
            let before = at.wrapping_sub(1);
            let named = [at + 2, at + 1].into_iter().find_map(|end| {
                let name = words.get(at..end)?.concat();
                Some((Variant::of_word(&name)?, name, end))
            });
            // The x of a size or of a technique names no variant.
            let is_other = is_number(before) && is_number(at + 1) || word(at + 1).starts_with("wing");
            let Some((variant, name, end)) = named.filter(|_| word(at) != "x" || !is_other) else {
                let is_numbering = is_number(at) || is_in("no nr x", word(at)) && is_number(at + 1);
                phrase.is_sentence |= !is_numbering && !is_in(FILLER, word(at));
                at += 1;
                continue;
            };
            if !matches!(variant, Variant::Known(Rules::Classic)) {
                let follows = word(before) == "sudoku" && is_in("x xv diagonal", &name);
                phrase.is_sure |= follows || word(end) == "sudoku" || is_in(UNMISTAKABLE, &name);
                phrase.is_doubtful |= is_in(DOUBTFUL, &name);
            }
            phrase.variants.push(variant);
            at = end;
        }
        phrase
    }
}

/// A quick look for a piece of "sudoku" or of any name that counts without it.
pub(crate) fn may_name_a_variant(text: &[u8]) -> bool {
    let is_piece = |piece: &[u8; 3]| match &piece.map(|letter| letter | 0x20) {
        b"dok" | b"jig" | b"dia" | b"lat" | b"qua" | b"qwh" | b"qcp" | b"hyp" | b"irr" => true,
        other => matches!(other, b"sam" | b"kil" | b"kin" | b"kni" | b"kro" | b"ken" | b"iki"),
    };
    !super::packed::is_plain(text) && text.array_windows().any(is_piece)
}

/// Whether a line calls a function or a predicate.
pub(crate) fn has_call(text: &[u8]) -> bool {
    text.windows(2).any(|pair| pair[0].is_ascii_alphanumeric() && pair[1] == b'(')
}

/// Whether its punctuation is that of source code or of a sentence. A title may be framed, as in `== Windoku ==`.
pub(crate) fn is_code_or_prose(text: &str) -> bool {
    let text = if text.starts_with(['=', '[']) { text.trim_matches(['=', '[', ']']) } else { text };
    text.contains(['_', '=', '[', '{', '?']) || text.ends_with('.') || text.contains(":-") || has_call(text.as_bytes())
}
