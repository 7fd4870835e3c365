//! Independent runs of one guessing method, one to a thread.

use super::{Headway, Search, Step, Turn};
use crate::engine::control::{Budget, Limit};
use crate::model::Placement;

/// Starts the run of this number.
type Start = dyn Fn(usize, &Budget) -> Result<Box<dyn Search>, Limit> + Send + Sync;

pub(crate) struct Replicas {
    start: Box<Start>,
    runs: Vec<(usize, Option<Box<dyn Search>>)>,
}

impl Replicas {
    pub(crate) fn new(start: Box<Start>) -> Self {
        Self { start, runs: (0..rayon::current_num_threads()).map(|number| (number, None)).collect() }
    }

    fn leader(&self) -> Option<&dyn Search> {
        self.runs.iter().filter_map(|(_, run)| run.as_deref()).min_by_key(|run| run.headway().holes)
    }
}

impl Search for Replicas {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        let (start, threads) = (&self.start, turn.threads.min(self.runs.len()));
        let steps = turn.each(&mut self.runs[..threads], |(number, run), turn| match run {
            Some(run) => run.advance(turn),
            None => run.insert(start(*number, turn.budget)?).advance(turn),
        });
        // A run that does not fit is dropped, but for the last, which waits for memory.
        for (place, step) in steps.into_iter().enumerate().rev() {
            match step {
                Ok(Step::Paused) => (),
                Err(Limit::Memory) if self.runs.len() > 1 => drop(self.runs.remove(place)),
                end => return end,
            }
        }
        Ok(Step::Paused)
    }

    fn width(&self) -> usize {
        self.runs.len()
    }

    fn headway(&self) -> Headway {
        self.leader().map(Search::headway).unwrap_or_default()
    }

    fn best(&self) -> Vec<Placement> {
        self.leader().map(Search::best).unwrap_or_default()
    }

    fn save(&self) -> Option<Vec<u8>> {
        self.leader()?.save()
    }
}
