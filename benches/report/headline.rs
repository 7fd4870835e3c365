//! The README's figures.

use super::cells::{self, shown, threads};
use super::peers::{lead, peer_threads, ways};
use super::workloads::tally;
use crate::figures::numbers::{bytes, time};
use crate::records::{Row, distinct, find};

/// Each line's words, its workload, and the peer, if any, whose set of the same name is quoted beside it.
const LINES: [(&str, &str, &str); 9] = [
    ("3600×3600, 10% blank", "box60-blank10", ""),
    ("10,000×10,000, 6% blank", "box100-blank6", ""),
    ("3600×3600, 90% blank", "box60-blank90", ""),
    ("Kociemba's 400×400, patterned", "kociemba-400", "Large-Sudoku-Solver"),
    ("Gecode's hard 25×25", "gecode-25", "CaDiCaL"),
    ("49×49, 50% blank", "49-clues50", "AllDiff-LS"),
    ("81×81, 50% blank", "81-clues50", "AllDiff-LS"),
    ("100×100, 60% blank", "100-clues40", "AllDiff-LS"),
    ("The list of 17-clue 9×9, on one thread", "17-clue", "Schoku"),
];

pub(super) fn table(targets: &[Row], peers: &[Row]) -> String {
    let lines = LINES.iter().filter_map(|&(words, workload, peer)| {
        let row = find(targets, &[("workload", workload)])?;
        let beside = find(peers, &[("peer", peer), ("set", workload)]);
        Some(vec![
            words.to_owned(),
            tally(row, "right"),
            shown(row, "median_s", time),
            shown(row, "peak_rss_bytes", bytes),
            beside.map(|beside| against(beside, row.text("files"))).unwrap_or_default(),
        ])
    });
    let lines: Vec<_> = lines.collect();
    if lines.is_empty() {
        return super::NOT_MEASURED.to_owned();
    }
    let most = targets.iter().filter_map(|row| row.number("threads")).fold(1.0, f64::max);
    format!(
        "{}\n\nWhole process, from file to verified answer, on {most} threads ({}). Each ratio is of the total times\nin a run of its own, beside the peer.",
        cells::table(&["Puzzle", "Files solved", "Median time", "Peak memory", "Against a peer"], lines),
        distinct(targets, "cpu").join(" and "),
    )
}

fn against(peer: &Row, files: &str) -> String {
    let leads: Vec<String> = ways(peer).map(|(prefix, words)| lead(peer, prefix) + words).collect();
    let (ours, theirs) = (threads(peer.text("threads")), peer_threads(peer));
    let [own_total, peer_total] = ["total_s", "peer_total_s"].map(|column| shown(peer, column, time));
    let some =
        if peer.text("files") == files { String::new() } else { format!(" on {} of the files", peer.text("files")) };
    let (name, leads, version) = (peer.text("peer"), leads.join(", and "), peer.text("version"));
    format!("{name}: {leads} ({own_total} against {peer_total}{some}; {ours} against {theirs}; version {version})")
}
