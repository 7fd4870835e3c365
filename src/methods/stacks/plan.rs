//! The rows that stage one has chosen.

use crate::methods::stages::{Edge, GIVEN, Layout, bits};

/// For each symbol, and then each box, the row of the band in which the box gets it, or [`GIVEN`].
pub(super) type Plan = Vec<u8>;

impl Layout {
    /// It pairs rows and boxes in order, and so leaves slots overfull.
    pub(super) fn unlevelled_plan(&self) -> Plan {
        let mut plan = vec![GIVEN; self.side * self.side];
        for band in 0..self.width {
            for (plan, [rows, stacks]) in plan.chunks_mut(self.side).zip(self.lacking_in_band(band)) {
                bits(rows).zip(bits(stacks)).for_each(|(row, stack)| plan[band * self.height + stack] = row as u8);
            }
        }
        plan
    }

    /// The open cells of a stack, which are as many as its edges.
    pub(super) fn cells(&self, stack: usize) -> usize {
        (0..self.side).map(|row| self.allowed[stack].len(row)).sum()
    }

    /// By symbol, and then by band, so that every plan lists them in the same order.
    pub(super) fn edges(&self, plan: &Plan, stack: usize) -> Vec<Edge> {
        let mut edges = Vec::new();
        for (boxes, symbol) in plan.chunks(self.side).zip(self.side as u16..) {
            let rows = boxes.chunks(self.height).map(|band| band[stack]).zip((0..).step_by(self.height));
            let open = rows.filter(|&(row, _)| row != GIVEN);
            edges.extend(open.map(|(row, top): (u8, usize)| [top as u16 + u16::from(row), symbol]));
        }
        edges
    }

    /// Whether `plan` hands out the same rows to the same boxes as any other, in an order that fills each slot exactly.
    pub(super) fn is_level(&self, plan: &Plan) -> bool {
        let other = &self.unlevelled_plan();
        let rows = |band: &[u8]| band.iter().fold(0, |rows, &row| rows | 1_u128.unbounded_shl(row.into()));
        let fills_slots = |stack| {
            let mut loads = vec![0; self.side];
            self.edges(plan, stack).iter().for_each(|&[row, _]| loads[usize::from(row)] += 1);
            loads.into_iter().enumerate().all(|(row, load)| load == self.allowed[stack].len(row))
        };
        plan.len() == other.len()
            && plan.iter().zip(other).all(|(&a, &b)| (a == GIVEN) == (b == GIVEN))
            && plan.chunks(self.height).zip(other.chunks(self.height)).all(|(a, b)| rows(a) == rows(b))
            && (0..self.height).all(fills_slots)
    }
}
