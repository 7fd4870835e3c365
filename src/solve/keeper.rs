//! Carries a race into a checkpoint, and out of one.

use std::time::{Duration, Instant};

use super::findings::Findings;
use super::part::Part;
use super::runner::Runner;
use crate::engine::control::{Archive, Method, Saved, SearchState, Share};
use crate::methods::anneal;

/// Between these, a kill costs at most a twentieth of the time spent so far.
const SHORTEST_PERIOD: Duration = Duration::from_millis(500);
const LONGEST_PERIOD: Duration = Duration::from_secs(60);
/// A shorter run is repeated more cheaply than it is kept.
const WORTH_KEEPING: Duration = Duration::from_millis(50);

/// The seed and share that it holds for; the work of each method, or `None` for one that has retired. It keeps a
/// resumed race from repeating its leads.
type Ledger = ((u64, usize, usize), Vec<(u8, Option<u64>)>);

pub(super) struct Keeper {
    fingerprint: u64,
    ledger: Ledger,
    /// The state of annealing in a checkpoint of version 1.
    unfinished: Vec<SearchState>,
    started: Instant,
    next_record: Duration,
}

impl Keeper {
    /// Offers the part's earlier solutions to `findings`.
    pub(super) fn resume(archive: &Archive, part: &Part, findings: &mut Findings, seed: u64) -> Self {
        let mut unfinished = archive.searches(part.cell_indices());
        unfinished.retain(|state| {
            let (cells, fills): (Vec<u32>, _) = state.placements.iter().copied().unzip();
            !(part.cell_indices().eq(cells) && findings.offer(fills, Method::Checkpoint, part, true))
                && state.activity > 0.0
        });
        let (fingerprint, Share { index, count }) = (part.fingerprint(), archive.share);
        let ledgers = archive.saved(fingerprint, Method::Checkpoint);
        let mut ledgers = ledgers.iter().filter_map(|bytes| postcard::from_bytes::<Ledger>(bytes).ok());
        let ledger =
            ledgers.find(|ledger| ledger.0 == (seed, index, count)).unwrap_or(((seed, index, count), Vec::new()));
        Self { fingerprint, ledger, unfinished, started: Instant::now(), next_record: SHORTEST_PERIOD }
    }

    /// The runner as the earlier run left it, unless it had retired.
    pub(super) fn readmit(&self, runner: Runner) -> Option<Runner> {
        let line = self.ledger.1.iter().find(|line| line.0 == runner.entry.method as u8);
        Some(Runner { spent: line.map_or(Some(0), |line| line.1)?, ..runner })
    }

    pub(super) fn saved(&self, archive: &Archive, method: Method) -> Vec<Vec<u8>> {
        let mut saved = archive.saved(self.fingerprint, method);
        saved.extend(self.unfinished.iter().filter(|_| method == Method::Annealing).filter_map(anneal::encode));
        saved
    }

    pub(super) fn retire(&mut self, method: Method) {
        self.note(method, None);
    }

    fn note(&mut self, method: Method, spent: Option<u64>) {
        self.ledger.1.retain(|line| line.0 != method as u8);
        self.ledger.1.push((method as u8, spent));
    }

    pub(super) fn restart_clock(&mut self) {
        (self.started, self.next_record) = (Instant::now(), SHORTEST_PERIOD);
    }

    pub(super) fn is_due(&self, is_over: bool) -> bool {
        self.started.elapsed() >= if is_over { WORTH_KEEPING } else { self.next_record }
    }

    pub(super) fn record(&mut self, archive: &Archive, part: &Part, findings: &Findings, runners: &[Runner]) {
        let before = self.started.elapsed();
        runners.iter().for_each(|runner| self.note(runner.entry.method, Some(runner.spent)));
        let states = runners.iter().filter_map(|runner| Some((runner.entry.method, runner.search.as_ref()?.save()?)));
        let ledger = postcard::to_extend(&self.ledger, Vec::new()).ok().map(|bytes| (Method::Checkpoint, bytes));
        let saved = states.chain(ledger).map(|(method, bytes)| Saved { part: self.fingerprint, method, bytes });
        let solution = |fills: &Vec<u16>| SearchState {
            placements: part.cell_indices().zip(fills.iter().copied()).collect(),
            ..SearchState::default()
        };
        archive.record(findings.examples.iter().map(solution).collect(), saved.collect());
        let after = self.started.elapsed();
        self.next_record = after + (after / 20).clamp(SHORTEST_PERIOD, LONGEST_PERIOD).max((after - before) * 20);
    }
}
