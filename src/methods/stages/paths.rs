//! Augmenting paths, by which a matching in a bipartite graph grows.

/// In place of a partner: the vertex has none yet, or may have none.
pub(crate) const FREE: u16 = u16::MAX;
pub(crate) const BARRED: u16 = u16::MAX - 1;

/// The last breadth-first search.
#[derive(Clone, Default)]
pub(crate) struct Paths {
    /// The vertices reached on the side of the start, and how many of them were followed.
    pub(crate) reached: Vec<u16>,
    pub(crate) followed: usize,
    /// For each vertex on the other side, where the search came to it from, or [`FREE`].
    pub(crate) came_from: Vec<u16>,
}

impl Paths {
    /// The nearest vertex on the other side that is free in `partner`.
    #[inline]
    pub(crate) fn search<I>(&mut self, start: usize, partner: &[u16], neighbours: impl Fn(usize) -> I) -> Option<usize>
    where
        I: Iterator<Item = usize>,
    {
        self.came_from.clear();
        self.came_from.resize(partner.len(), FREE);
        self.reached.clear();
        self.reached.push(start as u16);
        self.followed = 0;
        loop {
            let from = *self.reached.get(self.followed)?;
            self.followed += 1;
            for end in neighbours(from.into()) {
                if partner[end] != BARRED && self.came_from[end] == FREE {
                    self.came_from[end] = from;
                    if partner[end] == FREE {
                        return Some(end);
                    }
                    self.reached.push(partner[end]);
                }
            }
        }
    }

    /// Matches along the path to the `end` that was found. `partners` has the side of the start first.
    pub(crate) fn flip(&self, mut end: usize, partners: &mut [Vec<u16>; 2]) {
        while end != usize::from(FREE) {
            partners[1][end] = self.came_from[end];
            end = std::mem::replace(&mut partners[0][usize::from(self.came_from[end])], end as u16).into();
        }
    }
}
