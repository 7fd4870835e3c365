//! Size against blank fraction, with the share solved and the median time: a panel for each run.

use std::collections::{BTreeMap, BTreeSet};

use super::figures::numbers::time;
use super::figures::svg::{Point, Svg, text_width};
use super::figures::table::{Table, markdown_text};
use super::groups::{By, Group, Key};
use super::{ReportError, Summary, View, views::side_by_side};

/// Tints are pale enough to carry black text. These are for under a millisecond, and then for each power of ten.
const TIME_TINTS: [&str; 6] = ["#8fbfe0", "#c2e3ef", "#fdf3b4", "#fdd283", "#fba86b", "#f08070"];
const METHOD_TINTS: [&str; 14] = [
    "#77aadd", "#ee8866", "#f3ec8e", "#ffaabb", "#99ddff", "#44bb99", "#bbcc33", "#b9a8ea", "#f0b84f", "#c8ecd9",
    "#c9a68a", "#dd99d5", "#9fb4c0", "#ffd9b8",
];
const UNSOLVED: &str = "#ebebeb";
/// Pixels.
const TILE: Point = (68.0, 38.0);
const LEFT: f64 = 170.0;
const TOP: f64 = 100.0;
const GAP: f64 = 28.0;

struct Map<'a> {
    /// The largest first.
    sizes: Vec<Key>,
    fractions: Vec<Key>,
    groups: BTreeMap<Vec<Key>, Vec<Group<'a>>>,
}

impl Summary {
    /// The share solved and the median time for each size and blank fraction. A chart is tinted by that time, or if
    /// `by` has [`By::Method`], by the method that solved the most.
    pub fn map(&self, by: &[By], view: View) -> Result<String, ReportError> {
        let mut groups = self.grouped(&[By::Box, By::Blanks]);
        groups.retain(|keys, _| matches!(keys[0], Key::Box(..)));
        let axis = |at: usize| BTreeSet::from_iter(groups.keys().map(|keys| keys[at].clone())).into_iter();
        let map = Map { sizes: axis(0).rev().collect(), fractions: axis(1).collect(), groups };
        let names = self.runs.iter().map(|run| &*run.name);
        match view {
            _ if map.groups.is_empty() => Err(ReportError::NothingToDraw),
            View::Csv => self.show(&[By::Box, By::Blanks], view),
            View::Svg => Ok(map.draw(&Vec::from_iter(names), by.contains(&By::Method))),
            View::Table => Ok(side_by_side(names.zip(0..).map(|(name, run)| (name, map.table(run).aligned(1))))),
            View::Md => {
                let titled = |(name, run)| format!("{}:\n\n{}\n", markdown_text(name), map.table(run).markdown());
                Ok(Vec::from_iter(names.zip(0..).map(titled)).join("\n"))
            }
        }
    }
}

fn share_solved(group: &Group<'_>) -> f64 {
    group.puzzles(true).count() as f64 / group.tried() as f64
}

/// The share solved, which is 0% or 100% only if it is so exactly, and the median time.
fn figures(group: &Group<'_>) -> impl Iterator<Item = String> {
    let share = 100.0 * share_solved(group);
    let share = if share % 100.0 == 0.0 { share } else { share.clamp(1.0, 99.0) };
    [format!("{share:.0}%")].into_iter().chain(group.median(true).map(time))
}

impl Map<'_> {
    fn group(&self, run: usize, size: &Key, fraction: &Key) -> Option<&Group<'_>> {
        Some(&self.groups.get(&vec![size.clone(), fraction.clone()])?[run]).filter(|group| group.tried() > 0)
    }

    fn table(&self, run: usize) -> Table {
        let header = Vec::from_iter(["Box".to_owned()].into_iter().chain(self.fractions.iter().map(Key::label)));
        let row = |size: &Key| {
            let cell = |fraction| Vec::from_iter(self.group(run, size, fraction).into_iter().flat_map(figures));
            [size.label()].into_iter().chain(self.fractions.iter().map(|at| cell(at).join(" in "))).collect()
        };
        Table::new(&header, self.sizes.iter().map(row))
    }

    fn draw(&self, names: &[&str], by_method: bool) -> String {
        let methods = BTreeSet::from_iter(self.groups.values().flatten().filter_map(Group::usual_method));
        let bound = |step: usize| 10_f64.powi(step as i32 - 3);
        let mut key: Vec<(String, &str)> = if by_method {
            methods.iter().map(|method| method.label()).zip(METHOD_TINTS.into_iter().cycle()).collect()
        } else {
            let words = (0..TIME_TINTS.len() - 1).map(|step| format!("under {}", time(bound(step))));
            words.chain(["longer".to_owned()]).zip(TIME_TINTS).collect()
        };
        key.push(("not solved".to_owned(), UNSOLVED));
        let tint = |group: &Group<'_>| match by_method {
            true => methods.iter().position(|&method| Some(method) == group.usual_method()),
            false => group.median(true).map(|time| (0..TIME_TINTS.len() - 1).filter(|&at| time >= bound(at)).count()),
        };

        let widest = |texts: &mut dyn Iterator<Item = &str>| texts.map(text_width).fold(0.0, f64::max);
        let panel = GAP + (TILE.0 * self.fractions.len() as f64).max(widest(&mut names.iter().copied()));
        let (right, bottom) = (LEFT + panel * names.len() as f64, TOP + TILE.1 * self.sizes.len() as f64);
        let width = right + 48.0 + widest(&mut key.iter().map(|(words, _)| &**words));
        let height = (bottom + 64.0).max(TOP + GAP * (key.len() + 1) as f64);
        let mut svg = Svg::new((width, height), "Share solved, and median time");
        let y = |line: usize| TOP + TILE.1 * (line as f64 + 0.5);
        svg.text((LEFT - 10.0, TOP - 16.0), "end", "Box (grid size)");
        svg.text(((LEFT + right - GAP) / 2.0, bottom + 44.0), "middle", "Cells blank");
        for (line, size) in self.sizes.iter().enumerate() {
            let &Key::Box(side, _) = size else { continue };
            svg.text((LEFT - 10.0, y(line)), "end", &format!("{} ({side}×{side})", size.label()));
        }
        for (run, name) in names.iter().enumerate() {
            let left = LEFT + panel * run as f64;
            svg.text((left, TOP - 16.0), "start", name);
            for (col, fraction) in self.fractions.iter().enumerate() {
                let (x, (full, tall)) = (left + TILE.0 * (col as f64 + 0.5), (TILE.0 - 2.0, TILE.1 - 2.0));
                svg.text((x, bottom + 16.0), "middle", &fraction.label());
                for (size, y) in self.sizes.iter().zip((0..).map(y)) {
                    let Some(group) = self.group(run, size, fraction) else { continue };
                    svg.patch((x, y), (full, tall), 0.0, UNSOLVED);
                    if let Some(tint) = tint(group) {
                        let part = (full * share_solved(group)).round();
                        svg.patch((x - (full - part) / 2.0, y), (part, tall), 0.0, key[tint].1);
                    }
                    figures(group).zip([y - 8.0, y + 8.0]).for_each(|(it, y)| svg.text((x, y), "middle", &it));
                }
            }
        }
        for (line, (words, tint)) in key.iter().enumerate() {
            let y = TOP + GAP * (line as f64 + 0.5);
            svg.patch((right + 10.0, y), (20.0, 20.0), 0.0, tint);
            svg.text((right + 28.0, y), "start", words);
        }
        svg.finish()
    }
}
