//! What the methods share that fill a grid in two stages.
//!
//! 1. In each band, every symbol that a box lacks is given a row. Each *slot*, the part of a row in a box, must get as
//!    many symbols as it has blanks.
//! 2. The stacks are then independent. In each, those pairs are the edges of a graph between rows and symbols, and the
//!    columns are its colours. Each edge needs a colour that both its ends allow, with no colour twice at a vertex.

mod assignment;
mod beliefs;
mod eviction;
mod layout;
mod level;
mod paths;
mod sets;
mod trial;

pub(super) use assignment::{DEAREST, assign};
pub(super) use beliefs::{Beliefs, Filling, HOLE};
pub(super) use eviction::EdgeColours;
pub(super) use layout::{Edge, GIVEN, Layout, TALLEST, allowed, assemble, oriented, transposed};
pub(super) use level::{Entry, Levelling, Place, Trade, exchange};
pub(super) use paths::{BARRED, FREE, Paths};
pub(super) use sets::{Sets, bits, common, count_common, members, pick, pick_common};
pub(crate) use trial::{Trial, first_success};
