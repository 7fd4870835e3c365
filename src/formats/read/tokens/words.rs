//! What the words around a puzzle say: its name, and the role of a column or a key.

/// What a column of a table or a key of an object holds. The likelier to be the puzzle, the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Puzzle,
    Unknown,
    Name,
    Id,
    /// Text that states the rules.
    Rules,
    Solution,
}

const PUZZLE_WORDS: [&str; 11] =
    ["puzzle", "quiz", "board", "grid", "sudoku", "question", "problem", "given", "mission", "initial", "input"];

pub(crate) fn role(heading: &[u8]) -> Role {
    let heading = String::from_utf8_lossy(heading).to_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| heading.contains(part));
    match heading.rsplit([' ', '_', '-', '.']).next() {
        Some("name" | "title" | "label") => Role::Name,
        Some("id") => Role::Id,
        Some("rules" | "ruleset") => Role::Rules,
        _ if has(&["unsolved"]) => Role::Puzzle,
        _ if has(&["solution", "solved", "answer"]) => Role::Solution,
        _ if has(&PUZZLE_WORDS) || heading == "data" => Role::Puzzle,
        _ => Role::Unknown,
    }
}

/// Whether a heading is just a word for a puzzle, unlike `grid_size`.
pub(crate) fn is_puzzle(heading: &str) -> bool {
    PUZZLE_WORDS.iter().any(|word| word.eq_ignore_ascii_case(heading))
}

/// Whether these are the headings or keys of the records that this program writes.
pub(crate) fn is_record<'a>(headings: impl Iterator<Item = &'a str>) -> bool {
    headings.filter(|heading| ["puzzle", "rules", "status", "method"].contains(heading)).count() == 4
}

/// The kind of puzzle, if a line is a game ID of Solo or SumoCue, such as `3x3k:…`, which does not list cells.
pub(crate) fn game_id(line: &[u8]) -> Option<&'static str> {
    let (head, rest) = str::from_utf8(line).ok()?.rsplit('#').next()?.trim().split_once(':')?;
    let flags = head.strip_prefix(|c: char| c.is_ascii_digit())?.trim_start_matches(|c| matches!(c, '0'..='9' | 'x'));
    match flags {
        _ if rest.starts_with(":k:") => Some("Killer Sudoku"),
        _ if flags.len() > 3 || !rest.contains('_') || rest.contains(' ') => None,
        _ if flags.contains('k') => Some("Killer Sudoku"),
        _ if flags.contains('j') => Some("Jigsaw Sudoku in Solo's notation"),
        _ => rest.contains(['a', 'b', 'c']).then_some("Sudoku in Solo's notation").filter(|_| rest.len() != 256),
    }
}

/// Text as the name of a puzzle: on one line and of modest length.
pub(crate) fn name(text: &[u8]) -> Option<String> {
    const LONGEST: usize = 200;
    let name = match self::text(text).trim() {
        name if name.len() <= LONGEST && name.bytes().all(|byte| (b' '..=b'~').contains(&byte)) => name.to_owned(),
        name => name.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect(),
    };
    Some(name).filter(|name| !name.is_empty())
}

/// Checking bytes is several times as fast as mending them.
pub(crate) fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into)
}
