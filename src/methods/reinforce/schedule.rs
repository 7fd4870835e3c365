//! The annealing schedule of one run: cooling until its beliefs freeze, and reheating if they froze wrong.

/// The inverse temperature is the exclusion up to this, and reinforcement beyond it.
const MOST_EXCLUSION: f32 = 0.98;
const REINFORCEMENT_PER_BETA: f32 = 4.0;
/// Reheating stops at the warmest, and even dense grids have frozen before the coldest.
const WARMEST: f32 = 0.85;
const COLDEST: f32 = 1.5;
/// What the inverse temperature gains in a round while beliefs form, and loses in a round of reheating.
const COOLING: f32 = 0.002;
const REHEATING: f32 = 0.004;
/// Cooling is up to this much faster while beliefs are nearly even.
const HASTE: f32 = 6.0;
/// A run has frozen above this polarisation.
const FROZEN: f32 = 0.82;

/// How strongly a run is drawn towards certainty.
#[derive(Clone, Copy)]
pub(crate) struct Parameters<T> {
    /// How much of a factor's own message is left out of the reply. It must be below 1, which is plain belief
    /// propagation; 0 is Sinkhorn scaling.
    pub(crate) exclusion: T,
    /// An option's bias is its recent belief to this power.
    pub(crate) reinforcement: T,
}

#[derive(Clone, Copy)]
pub(crate) struct Annealing {
    /// Cooling slows to this share of the polarisation still to be gained.
    pub(crate) pace: f32,
    /// Rounds without a new fewest number of flaws before reheating.
    pub(crate) patience: u32,
    /// The polarisation at which reheating ends.
    pub(crate) melted: f32,
}

impl Annealing {
    /// A sparse grid has few solutions, which are found by roaming near the freezing point. A dense one has many, and
    /// is best quenched and reheated only slightly. `quench` goes from 0 for the first way to 1 for the second.
    pub(super) fn with_quench(quench: f32) -> Self {
        let between = |slow: f32, fast: f32| slow * (fast / slow).powf(quench.clamp(0.0, 1.0));
        let melted = 1.0 - between(1.0 - FROZEN, 0.02);
        Self { pace: between(0.004, 0.1), patience: between(60.0, 10.0) as u32, melted }
    }
}

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Schedule {
    /// The inverse temperature.
    beta: f32,
    fewest_flaws: usize,
    stalled: u32,
}

impl Schedule {
    /// Even sparse grids are still undecided at this start.
    pub(crate) const WARM: Self = Self { beta: 0.88, fewest_flaws: usize::MAX, stalled: 0 };
    /// For a cover whose beliefs have only one place to settle.
    pub(super) const COOL: Self = Self { beta: 0.95, ..Self::WARM };

    pub(crate) fn parameters(&self) -> Parameters<f32> {
        let exclusion = self.beta.min(MOST_EXCLUSION);
        Parameters { exclusion, reinforcement: (self.beta - exclusion) * REINFORCEMENT_PER_BETA }
    }

    /// `polarisation` runs from `1 / density`, when beliefs are even, to 1.
    pub(crate) fn adjust(&mut self, annealing: Annealing, polarisation: f32, density: f32, flaws: usize) {
        let Annealing { pace, patience, melted } = annealing;
        if self.stalled > patience {
            self.beta -= REHEATING;
            if polarisation < melted || self.beta < WARMEST {
                (self.fewest_flaws, self.stalled) = (usize::MAX, 0);
            }
            return;
        }
        let haste = (HASTE * (2.0 - polarisation * density)).clamp(1.0, HASTE);
        self.beta = COLDEST.min(self.beta + haste * COOLING.min(pace * (1.0 - polarisation)));
        if flaws < self.fewest_flaws {
            (self.fewest_flaws, self.stalled) = (flaws, 0);
        } else if polarisation > FROZEN || self.beta == COLDEST {
            self.stalled += 1;
        }
    }

    pub(super) fn is_valid(&self) -> bool {
        (WARMEST - REHEATING..=COLDEST).contains(&self.beta)
    }
}
