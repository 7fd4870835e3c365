//! The snapshots of versions 1 and 2. Their records are read by the code for today's.

use super::record::{Record, take, take_version};
use super::snapshots::Stored;
use crate::engine::control::{Method, SearchState};
use crate::solve::{Saved, Snapshot, Tag};

/// What a team of provers saved, which version 2 did not tell from the state of the search for a 9×9.
type Cubes = ((usize, usize, u64), Vec<(Vec<(u32, bool)>, usize)>, usize, u64, Vec<u128>);

/// A part, the code of a method, and its state.
type Untagged = (u64, Option<u8>, Vec<u8>);

/// Also returns how the latest attempt ended.
pub(super) fn snapshot(mut bytes: &[u8]) -> Option<(Stored, Option<Record>)> {
    let (proved, solutions): (Vec<u16>, Vec<SearchState>) = take(&mut bytes)?;
    let (saved, best): (Vec<Untagged>, _) = if bytes.is_empty() { Default::default() } else { take(&mut bytes)? };
    let tagged = |(part, method, bytes): Untagged| {
        let is_cubes = || postcard::take_from_bytes::<Cubes>(&bytes).is_ok_and(|(_, rest)| rest.is_empty());
        let variant = u8::from(method == Some(Method::Backtracking.code()) && !is_cubes());
        Some(Saved { part, tag: Tag { method: method?, variant }, bytes })
    };
    let state = Snapshot { proved, solutions, saved: saved.into_iter().filter_map(tagged).collect() };
    let version = take_version(&mut bytes);
    let ending = Record::take(&mut bytes, version);
    let effort = ending.as_ref().map(|ending| ending.row.cost.effort).unwrap_or_default();
    // It does not say what it was for, unless it is a count's that gave up.
    let wanted = if ending.as_ref().is_some_and(|ending| ending.row.tally.is_some()) { u64::MAX } else { 1 };
    Some((Stored { wanted, effort, state, best }, ending))
}
