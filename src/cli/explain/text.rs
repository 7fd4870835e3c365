//! Explanations for people: one step a line, with its chains indented below.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use monster_sudoku::explain::Intersection;

use super::source::Source;
use super::walk::Walk;

/// How long steps may wait in the buffer when they come slowly.
const FLUSH_EVERY: Duration = Duration::from_millis(100);

/// Sets one puzzle apart from the others.
pub(super) fn title(source: &Source, is_first: bool, out: &mut impl Write) -> io::Result<()> {
    let name = source.name.as_ref().map(|name| format!(" ({})", name.escape_debug())).unwrap_or_default();
    writeln!(out, "{}== {source}{name} ==", if is_first { "" } else { "\n" })
}

pub(super) fn steps(walk: &mut Walk<'_>, out: &mut impl Write) -> io::Result<()> {
    let mut flushed = Instant::now();
    while let Some(step) = walk.next() {
        let (number, words) = (walk.explainer.steps(), &walk.words);
        writeln!(out, "{number}. {}: {}, so {}", step.technique, words.reason(&step), words.effect(&step))?;
        words.chains(&step.chains).iter().try_for_each(|(line, _)| writeln!(out, "    {line}"))?;
        if flushed.elapsed() > FLUSH_EVERY {
            out.flush()?;
            flushed = Instant::now();
        }
    }
    let Walk { explainer, words, .. } = walk;
    writeln!(out, "{}{}", if explainer.steps() > 0 { "\n" } else { "" }, words.ending(explainer))?;
    words.hardest(explainer).iter().try_for_each(|hardest| writeln!(out, "{hardest}"))?;
    explainer.tally().iter().try_for_each(|(technique, count)| writeln!(out, "  {technique:<28}{count:>9}"))
}

pub(super) fn probe(finding: &Intersection, walk: &Walk<'_>, out: &mut impl Write) -> io::Result<()> {
    let [title, shared, line, in_box, verdict] = walk.words.probe(finding, walk.explainer.steps());
    writeln!(out, "{title}\n  {shared}\n  {line}\n  {in_box}\n{verdict}")
}
