//! How a stack is best coloured, by its shape and its [`Density`].
//! The thresholds were measured on random grids with boxes from 10×10 to 60×60.

/// Fewer spares leave a cluster too rigid to finish.
const FEWEST_SPARES: usize = 3;
/// More spares no longer make a cluster quicker.
const MOST_SPARES: usize = 6;
/// The share of the vertices that may fit no cluster.
const LONERS: f64 = 0.095;
/// Without clusters, an edge needs this many colours in its list.
const PLAIN_LIST_LENGTH: f64 = 4.5;

/// The share of the colours that a vertex allows. Blank boxes leave the rows more than the symbols.
pub(super) struct Density {
    pub(super) rows: f64,
    pub(super) symbols: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Recipe {
    /// The number of clusters, which may be none.
    pub(super) clusters: usize,
    /// The spare colours of each cluster.
    pub(super) spares: usize,
    /// Whether evictions alone stand a chance, without clusters.
    pub(super) plain: bool,
    /// The colours that both ends of an edge allow, on average.
    pub(super) list_length: f64,
}

impl Recipe {
    /// Spares make a cluster easy, but fewer vertices allow them all. More clusters take those vertices in, but leave
    /// a symbol fewer rows of its own cluster in each band.
    pub(super) fn new(height: usize, colours: usize, Density { rows, symbols }: Density) -> Self {
        let density = rows.min(symbols);
        let rows_per_symbol = height as f64 * density;
        let comfortable = ((rows_per_symbol / 3.0) as usize).max(2);
        let possible = ((rows_per_symbol / 1.5) as usize).max(2);
        let needed = |spares: usize| (LONERS.ln() / (-density.powi(spares as i32)).ln_1p()).ceil() as usize;
        let most_spares = ((colours as f64 * density / 4.0) as usize).min(MOST_SPARES);
        let (clusters, spares) = match (FEWEST_SPARES..=most_spares).rfind(|&spares| needed(spares) <= comfortable) {
            Some(spares) => (comfortable, spares),
            None if most_spares >= FEWEST_SPARES && needed(FEWEST_SPARES) <= possible => {
                (needed(FEWEST_SPARES), FEWEST_SPARES)
            }
            None => (0, 0),
        };
        // Holes roam along chains that givens cut short. This is about how many holes it takes for two to meet.
        let holes = (height * colours) as f64 * (1.0 - density).powi(3);
        Self { clusters, spares, plain: holes <= 10.0, list_length: colours as f64 * rows * symbols }
    }

    pub(super) fn is_promising(self) -> bool {
        self.clusters > 0 || self.plain && self.list_length >= PLAIN_LIST_LENGTH
    }
}
