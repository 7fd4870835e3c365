//! What a race is run on: all the cells that singles left, or one component of them.

use std::sync::Arc;

use crate::engine::control::{Budget, Limit};
use crate::engine::cover::Cover;
use crate::engine::singles::Board;
use crate::methods::digest;
use crate::model::{Conditions, Grid, Shape};

/// A grid on which singles have stalled.
pub(super) struct Stalled {
    pub(super) grid: Arc<Grid>,
    pub(super) board: Board,
    pub(super) conditions: Conditions,
}

pub(super) struct Part {
    pub(super) shape: Shape,
    pub(super) cells: usize,
    /// Options for each cell. For a whole grid it is a sample.
    pub(super) density: f32,
    /// The fraction of the rows' constraints that had two options when singles stalled, from a sample.
    pub(super) pairs: f32,
    /// The grid says everything, as the methods that do not read the options assume.
    pub(super) is_plain: bool,
    pub(super) has_extra_houses: bool,
    form: Form,
}

enum Form {
    /// Its options are listed when a method first asks, and a refusal is remembered.
    Whole(Arc<Stalled>, Option<Result<Arc<Cover>, Limit>>),
    Component(Arc<Cover>),
}

impl Part {
    pub(super) fn whole(stalled: Stalled) -> Self {
        let (shape, cells, density) = (stalled.grid.shape(), stalled.board.blanks(), stalled.board.sampled_density());
        let (pairs, is_plain) = (stalled.board.sampled_pairs(), stalled.conditions.are_plain());
        let has_extra_houses = !stalled.conditions.rules.extra_kinds().is_empty();
        Self { shape, cells, density, pairs, is_plain, has_extra_houses, form: Form::Whole(Arc::new(stalled), None) }
    }

    pub(super) fn component(&self, cover: Cover) -> Self {
        let (cells, density, has_extra_houses) = (cover.cells(), cover.density(), cover.has_extras());
        Self { cells, density, has_extra_houses, form: Form::Component(Arc::new(cover)), ..*self }
    }

    /// The fraction of the grid that it covers.
    pub(super) fn blanks(&self) -> f32 {
        self.cells as f32 / self.shape.area() as f32
    }

    /// The grid, unless this is a component of it.
    pub(super) fn stalled(&self) -> Result<Arc<Stalled>, Limit> {
        if let Form::Whole(stalled, _) = &self.form { Ok(Arc::clone(stalled)) } else { Err(Limit::NoMethod) }
    }

    pub(super) fn cover(&mut self, budget: &Budget) -> Result<Arc<Cover>, Limit> {
        match &mut self.form {
            Form::Whole(stalled, listed) => {
                let list = || Cover::new(&stalled.grid, &stalled.board, &stalled.conditions, budget).map(Arc::new);
                listed.get_or_insert_with(list).clone()
            }
            Form::Component(cover) => Ok(Arc::clone(cover)),
        }
    }

    /// Lets [`Self::cover`] try again, since memory may have been freed.
    pub(super) fn forget_refusal(&mut self) {
        if let Form::Whole(_, listed) = &mut self.form {
            listed.take_if(|listed| listed.as_ref().is_err_and(|&limit| limit != Limit::TooLarge));
        }
    }

    /// The row-major indices of its cells, in order.
    pub(super) fn cell_indices(&self) -> Box<dyn Iterator<Item = u32> + '_> {
        match &self.form {
            Form::Whole(stalled, _) => {
                Box::new((0..).zip(stalled.grid.cells()).filter(|(_, value)| **value == 0).map(|(index, _)| index))
            }
            Form::Component(cover) => Box::new(cover.cell_indices().iter().copied()),
        }
    }

    pub(super) fn write(&self, fills: &[u16], grid: &mut Grid) {
        match &self.form {
            Form::Whole(stalled, _) => _ = grid.fill_blanks_of(&stalled.grid, fills),
            Form::Component(cover) => {
                cover.cell_indices().iter().zip(fills).for_each(|(&at, &value)| grid.cells_mut()[at as usize] = value);
            }
        }
    }

    pub(super) fn is_solved_by(&self, fills: &[u16]) -> bool {
        match &self.form {
            Form::Whole(stalled, _) => stalled.grid.filled_with(fills).is_some_and(|answer| {
                answer.check_answer_to(&stalled.grid).is_ok() && stalled.conditions.check(&answer).is_ok()
            }),
            Form::Component(cover) => cover.is_solved_by(fills),
        }
    }

    /// Names it in a checkpoint.
    pub(super) fn fingerprint(&self) -> u64 {
        match &self.form {
            Form::Whole(stalled, _) => digest(&(stalled.grid.cells(), &stalled.conditions.excluded)) as u64,
            Form::Component(cover) => digest(&(cover.keys(), cover.options().as_flattened())) as u64,
        }
    }
}
