//! What is to be solved.

use std::borrow::Cow;
use std::collections::BTreeSet;

use xxhash_rust::xxh3::Xxh3Default;

use super::{AnswerError, Cell, Grid, GridError, Placement, Rules, RulesError, Shape};

/// Houses, givens and excluded candidates: the one input to solving, counting, listing and verifying.
///
/// A [`Grid`], owned or borrowed, converts into the classic problem with its givens, or into a Latin square if it has
/// no boxes.
///
/// ```
/// use monster_sudoku::{Grid, Options, Problem, Rules, Shape};
///
/// let diagonal = Problem::from(Grid::empty(Shape::new(2, 2)?)).with_rules(Rules::X)?;
/// assert_eq!(diagonal.count(None, &Options::default())?.to_string(), "48");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem<'a> {
    givens: Cow<'a, Grid>,
    conditions: Conditions,
    /// Words that may state further rules.
    unread: Option<&'a str>,
}

/// All that a problem asks besides its givens.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Conditions {
    pub(crate) rules: Rules,
    pub(crate) excluded: BTreeSet<Placement>,
}

impl Conditions {
    /// Whether a grid says everything, as the methods that see only a grid assume.
    #[inline]
    pub(crate) fn are_plain(&self) -> bool {
        self.excluded.is_empty() && self.rules.extra_kinds().is_empty()
    }

    /// Checks what [`Grid::check`] does not: the extra houses and the excluded candidates.
    #[inline]
    pub(crate) fn check(&self, grid: &Grid) -> Result<(), AnswerError> {
        grid.check_extra_houses(&self.rules)?;
        let held = self.excluded.iter().find(|option| grid[option.cell()] == option.value());
        held.map_or(Ok(()), |held| Err(AnswerError::Excluded { cell: held.cell(), symbol: held.value() }))
    }
}

impl From<Grid> for Problem<'_> {
    fn from(givens: Grid) -> Self {
        Self::plain(Cow::Owned(givens))
    }
}

impl<'a> From<&'a Grid> for Problem<'a> {
    #[inline]
    fn from(givens: &'a Grid) -> Self {
        Self::plain(Cow::Borrowed(givens))
    }
}

impl<'a> Problem<'a> {
    #[inline]
    fn plain(givens: Cow<'a, Grid>) -> Self {
        let rules = if givens.shape().has_boxes() { Rules::Classic } else { Rules::Latin };
        Self { givens, conditions: Conditions { rules, excluded: BTreeSet::new() }, unread: None }
    }

    /// The rules must fit the shape of the givens.
    #[inline]
    pub(crate) fn under(conditions: Conditions, givens: &'a Grid) -> Self {
        Self { givens: Cow::Borrowed(givens), conditions, unread: None }
    }

    /// The same problem, with these words as its unread rules.
    pub(crate) fn doubting(self, unread: Option<&'a str>) -> Self {
        Self { unread, ..self }
    }

    #[inline]
    pub(crate) fn unread_rules(&self) -> Option<&'a str> {
        self.unread
    }

    pub(crate) fn into_parts(self) -> (Grid, Conditions) {
        (self.givens.into_owned(), self.conditions)
    }

    /// The same givens under other rules. Those of a Latin square or a jigsaw take the boxes out of their shape.
    pub fn with_rules(mut self, rules: Rules) -> Result<Self, RulesError> {
        let shape = rules.fit(self.shape())?;
        if shape != self.shape() {
            self.givens = Cow::Owned(self.givens.into_owned().reshaped(shape));
        }
        (self.conditions.rules, self.unread) = (rules, None);
        Ok(self)
    }

    /// The givens.
    #[inline]
    pub fn givens(&self) -> &Grid {
        &self.givens
    }

    /// The rules.
    #[inline]
    pub fn rules(&self) -> &Rules {
        &self.conditions.rules
    }

    /// Rules a symbol out of a cell. Ruling out a given leaves no solution.
    pub fn exclude(&mut self, cell: Cell, symbol: u16) -> Result<(), GridError> {
        self.givens.check_range(cell, symbol, 1)?;
        self.conditions.excluded.insert(Placement::new(cell, symbol));
        Ok(())
    }

    /// Checks that a grid is full, keeps every given, breaks no rule and holds no excluded candidate.
    ///
    /// If either has no boxes, the shape of `answer` need only have the right side.
    #[inline]
    pub fn verify(&self, answer: &Grid) -> Result<(), AnswerError> {
        let (own, other) = (self.shape(), answer.shape());
        let differs_in_boxes = own != other && (own.boxless() == other || other.boxless() == own);
        let reshaped = differs_in_boxes.then(|| answer.parallel_clone().reshaped(own));
        let answer = reshaped.as_ref().unwrap_or(answer);
        answer.check_answer_to(&self.givens)?;
        self.conditions.check(answer)
    }

    /// Ties stored work to the boxes, givens, rules and candidates. It is the same in every release.
    pub(crate) fn fingerprint(&self) -> u64 {
        let (mut hash, mut bytes) = (Xxh3Default::new(), [[0; 2]; 128]);
        let mut add = |hash: &mut Xxh3Default, numbers: &[u16]| {
            for numbers in numbers.chunks(bytes.len()) {
                bytes.iter_mut().zip(numbers).for_each(|(bytes, number)| *bytes = number.to_le_bytes());
                hash.update(bytes[..numbers.len()].as_flattened());
            }
        };
        add(&mut hash, &[self.shape().box_rows() as u16]);
        add(&mut hash, self.givens.cells());
        if *self.rules() != Rules::Classic {
            hash.update(self.rules().to_string().as_bytes());
            self.rules().regions().inspect(|regions| add(&mut hash, regions.cells()));
        }
        self.conditions.excluded.iter().for_each(|option| add(&mut hash, &[option.symbol, option.row, option.col]));
        hash.digest()
    }

    #[inline]
    pub(crate) fn shape(&self) -> Shape {
        self.givens.shape()
    }

    #[inline]
    pub(crate) fn conditions(&self) -> &Conditions {
        &self.conditions
    }
}
