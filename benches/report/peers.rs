//! Other solvers beside ours.

use super::Charts;
use super::cells::{shown, table};
use super::workloads::tally;
use crate::Result;
use crate::figures::numbers::{time, times};
use crate::records::Row;

/// The ways in which we ran: how their columns start, and the words for them.
const WAYS: [(&str, &str); 2] = [("", ""), ("without_pattern_", " --without pattern")];

pub(super) fn section(rows: &[Row], _: &mut Charts) -> Result<String> {
    let lines = rows.iter().flat_map(|row| {
        ways(row).map(move |(prefix, words)| {
            let flags = (row.text("proves_unique") == "yes").then_some(", proved unique");
            let wrong = Some(row.text("peer_wrong")).filter(|&wrong| wrong != "0");
            vec![
                row.text("peer").to_owned(),
                row.text("set").to_owned() + &patterned(row) + flags.unwrap_or_default(),
                shown(row, "time_limit_s", time),
                tally(row, "peer_right") + &wrong.map(|wrong| format!(", {wrong} wrong")).unwrap_or_default(),
                shown(row, "peer_total_s", time),
                tally(row, &format!("{prefix}right")),
                shown(row, &format!("{prefix}total_s"), time) + words,
                lead(row, prefix) + &shortfall(row, prefix),
                format!("{} : {}", row.text("threads"), peer_threads(row)),
            ]
        })
    });
    let header = ["Peer", "Files", "Limit", "Peer solved", "Peer's total", "We solved", "Our total", "We are"];
    Ok(table(&[&header[..], &["Threads, ours : peer's"]].concat(), lines))
}

fn shortfall(row: &Row, prefix: &str) -> String {
    let ratio = row.number(&format!("{prefix}total_s")).zip(row.number("peer_total_s")).map(|(ours, peer)| ours / peer);
    let missed = row.number("target_ratio").filter(|&most| ratio.is_some_and(|ratio| ratio > most));
    missed.map(|most| format!("; missed the target of {}", times(1.0 / most))).unwrap_or_default()
}

pub(super) fn peer_threads(row: &Row) -> &str {
    Some(row.text("peer_threads")).filter(|count| !count.is_empty()).unwrap_or("?")
}

/// The ways that a row has times for.
pub(super) fn ways(row: &Row) -> impl Iterator<Item = (&'static str, &'static str)> {
    WAYS.into_iter().filter(|(prefix, _)| row.number(&format!("{prefix}total_s")).is_some())
}

/// What follows the name of a set that has shuffled patterns in it.
fn patterned(row: &Row) -> String {
    match row.text("patterned") {
        "" | "0" => String::new(),
        count if count == row.text("files") => ", patterned".to_owned(),
        count => format!(", {count} patterned"),
    }
}

/// The ratio of total times, which is only a bound when one side ran out of time, and says nothing when both did.
pub(super) fn lead(row: &Row, prefix: &str) -> String {
    let totals = row.number("peer_total_s").zip(row.number(&format!("{prefix}total_s")));
    let Some((peer, ours)) = totals else { return String::new() };
    let [peer_finished, we_finished] =
        ["peer_", prefix].map(|side| row.text(&format!("{side}right")) == row.text("files"));
    let (ratio, word, winner_finished, loser_finished) = match peer >= ours {
        true => (peer / ours, "faster", we_finished, peer_finished),
        false => (ours / peer, "slower", peer_finished, we_finished),
    };
    match (winner_finished && row.text("peer_wrong") == "0", loser_finished) {
        (true, true) => format!("{} {word}", times(ratio)),
        (true, false) => format!("over {} {word}", times(ratio)),
        (false, _) => "not comparable".to_owned(),
    }
}
