//! How boxes and windows divide the rows, and likewise the columns.

use crate::engine::rng::Rng;
use crate::methods::stages::Place;

pub(super) struct Lines {
    /// The side of a box.
    pub(super) size: usize,
    /// The band of each row among the boxes, and among the windows. The gaps are the last band of windows.
    pub(super) bands: Vec<[usize; 2]>,
    pub(super) runs: Runs,
    /// For each box, the windows that it meets outside the gaps.
    pub(super) windows_of: Vec<Vec<usize>>,
}

/// A division of the lines into groups of neighbours.
pub(super) struct Runs {
    pub(super) of_line: Vec<usize>,
    pub(super) count: usize,
}

impl Runs {
    /// The lines of a run that is narrower than `narrowest` each count as one.
    pub(super) fn new(bands: &[[usize; 2]], narrowest: usize) -> Self {
        let runs = bands.chunk_by(|a, b| a == b);
        let runs = runs.flat_map(|run| run.chunks(if run.len() < narrowest { 1 } else { run.len() }));
        let of_line: Vec<usize> = runs.enumerate().flat_map(|(at, run)| run.iter().map(move |_| at)).collect();
        Self { count: of_line[bands.len() - 1] + 1, of_line }
    }

    /// The number of the tile that holds a place, if these divide the rows.
    #[inline]
    pub(super) fn tile(&self, cols: &Self, [row, col]: Place) -> usize {
        self.of_line[usize::from(row)] * cols.count + cols.of_line[usize::from(col)]
    }

    /// The excess of each tile, before any of its blanks has a symbol.
    pub(super) fn excess(&self, cols: &Self, blanks: impl IntoIterator<Item = Place>) -> Vec<i32> {
        let mut excess = vec![0; self.count * cols.count];
        blanks.into_iter().for_each(|place| excess[self.tile(cols, place)] -= 1);
        excess
    }
}

impl Lines {
    pub(super) fn new(size: usize) -> Self {
        let bands = Vec::from_iter((0..size * size).map(|line| [line / size, window_band(size, line)]));
        let around = |band: usize| band.saturating_sub(1)..(band + 1).min(size - 1);
        let windows = |at| around(at / size).flat_map(move |band| around(at % size).map(move |it| band * size + it));
        let windows_of = (0..size * size).map(|at| windows(at).collect()).collect();
        Self { size, runs: Runs::new(&bands, 1), bands, windows_of }
    }

    /// The box (set 0) or the window of a place.
    #[inline]
    pub(super) fn house(&self, [row, col]: Place, set: usize) -> usize {
        self.bands[usize::from(row)][set] * self.size + self.bands[usize::from(col)][set]
    }

    #[inline]
    pub(super) fn is_gap(&self, line: u16) -> bool {
        self.bands[usize::from(line)][1] == self.size - 1
    }

    /// A random line of a band of windows.
    pub(super) fn in_windows(&self, band: usize, rng: &mut Rng) -> u16 {
        (band * (self.size + 1) + 1 + rng.below(self.size)) as u16
    }

    /// Where a symbol keeps its entry in the gaps of an axis, for this band of the other. One entry is in both axes.
    pub(super) fn gap_entry(&self, axis: usize, band: usize) -> usize {
        if band == self.size - 1 { band } else { axis * self.size + band }
    }
}

/// The band of windows that a row is in.
pub(crate) fn window_band(size: usize, line: usize) -> usize {
    if line.is_multiple_of(size + 1) { size - 1 } else { line / (size + 1) }
}
