//! Explanations for people: one step a line.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use monster_sudoku::explain::Intersection;

use super::conclusion::Conclusion;
use super::probe;
use super::source::Source;
use super::walk::Walk;
use super::words::{effect, reason};

/// How long steps may wait in the buffer when they come slowly.
const FLUSH_EVERY: Duration = Duration::from_millis(100);

/// Sets one puzzle apart from the others.
pub(super) fn title(source: &Source, name: Option<&str>, is_first: bool, out: &mut impl Write) -> io::Result<()> {
    let name = name.map(|name| format!(" ({})", name.escape_debug())).unwrap_or_default();
    writeln!(out, "{}== {source}{name} ==", if is_first { "" } else { "\n" })
}

pub(super) fn steps(walk: &mut Walk<'_>, out: &mut impl Write) -> io::Result<Conclusion> {
    let mut flushed = Instant::now();
    while let Some(step) = walk.next() {
        writeln!(out, "{}. {}: {}, so {}", walk.taken, step.technique, reason(&step, walk), effect(&step, walk))?;
        if flushed.elapsed() > FLUSH_EVERY {
            out.flush()?;
            flushed = Instant::now();
        }
    }
    if walk.taken > 0 {
        writeln!(out)?;
    }
    let conclusion = Conclusion::of(walk);
    writeln!(out, "{}", conclusion.sentence)?;
    walk.explainer
        .tally()
        .iter()
        .try_for_each(|(technique, count)| writeln!(out, "  {:<14}{count:>9}", technique.to_string()))?;
    Ok(conclusion)
}

pub(super) fn probe(finding: &Intersection, walk: &Walk<'_>, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}", probe::title(finding, walk))?;
    probe::parts(finding, walk).iter().try_for_each(|part| writeln!(out, "  {part}"))?;
    writeln!(out, "{}", probe::verdict(finding, walk))
}
