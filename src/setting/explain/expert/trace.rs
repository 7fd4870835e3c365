//! Following one assumption as far as some logic goes.

use super::{Because, Chain, Limit, Link, Search, Technique, is_single};

/// What a link may rest on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Logic {
    /// The link before it.
    Static,
    /// Any links before it, all about one symbol.
    OneSymbol,
    /// Any links before it. From level 1 also intersections, pairs and X-wings; from 2 forcing chains; at 3 cell and
    /// region chains; and from 4, in place of those chains, dynamic ones of four levels less.
    Dynamic(usize),
}

/// A fact as a number: twice its candidate, plus one if that holds.
pub(super) type Literal = usize;

pub(super) fn literal(candidate: usize, holds: bool) -> Literal {
    2 * candidate + usize::from(holds)
}

/// That a technique rules out a candidate once some others are gone.
pub(super) struct Lemma {
    pub(super) victim: usize,
    pub(super) technique: Technique,
    /// The constraints that must have lost those others.
    pub(super) grounds: Vec<usize>,
    /// The facts in its own chains.
    pub(super) weight: usize,
    /// Only when they are asked for.
    pub(super) chains: Vec<Chain>,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) literal: u32,
    /// The facts on the longest way to it, which is a lower bound on its weight.
    pub(super) depth: u32,
    /// The constraint that forces a candidate, or the lemma that rules one out. Otherwise [`NONE`].
    cause: u32,
    /// Where its parents start. They end where those of the next node do.
    parents: u32,
}

const NONE: u32 = u32::MAX;

/// What follows from an assumption, which is its first node.
#[derive(Default)]
pub(super) struct Trace {
    pub(super) nodes: Vec<Node>,
    parents: Vec<u32>,
    /// Each with the candidates whose loss it rests on, when chains are asked for.
    lemmas: Vec<(Lemma, Vec<usize>)>,
    /// Two nodes that contradict each other.
    pub(super) conflict: Option<[usize; 2]>,
}

/// Room to follow assumptions from one grid.
pub(super) struct Tracer<'a> {
    search: Search<'a>,
    logic: Logic,
    /// The grid less what the assumption has ruled out.
    masks: Vec<u64>,
    /// For each literal, its node.
    nodes: Vec<u32>,
    trace: Trace,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(search: Search<'a>, logic: Logic) -> Self {
        let (masks, nodes) = (search.masks.to_vec(), vec![NONE; 2 * search.layout.side.pow(3)]);
        Self { search, logic, masks, nodes, trace: Trace::default() }
    }

    /// With `root`, the grid before the step, its lemmas get their chains.
    pub(super) fn follow(&mut self, assumed: Literal, root: Option<Search<'_>>) -> Result<Trace, Limit> {
        let (nodes, parents) = (Vec::with_capacity(256), Vec::with_capacity(512));
        self.trace = Trace { nodes, parents, ..Trace::default() };
        self.add(assumed, NONE, 0);
        let mut next = [0; 2];
        while self.propagate(&mut next) {
            let Logic::Dynamic(level @ 1..) = self.logic else { break };
            let is_true = self.search.truth(assumed / 2) == Some(assumed % 2 == 1);
            let solution = self.search.solution.filter(|_| is_true);
            let lemmas = Search { masks: &self.masks, solution, ..self.search }.lemmas(level, root)?;
            if lemmas.is_empty() {
                break;
            }
            lemmas.into_iter().for_each(|lemma| self.add_lemma(lemma, root));
        }
        self.trace.nodes.iter().for_each(|node| self.nodes[node.literal as usize] = NONE);
        if self.logic != Logic::Static {
            self.masks.copy_from_slice(self.search.masks);
        }
        self.search.spend(self.trace.nodes.len())?;
        Ok(std::mem::take(&mut self.trace))
    }

    /// Draws what follows from the nodes from `next` on, for those that fail and those that hold. False at a conflict.
    fn propagate(&mut self, next: &mut [usize; 2]) -> bool {
        let Search { layout, masks: before, .. } = self.search;
        while self.trace.conflict.is_none() {
            // What a candidate rules out comes first, which keeps chains short.
            let holds = usize::from(next[1] < self.trace.nodes.len());
            let at = next[holds];
            let Some(node) = self.trace.nodes.get(at) else { return true };
            let (own, candidate) = (node.literal as usize % 2, node.literal as usize / 2);
            next[holds] += 1;
            if own != holds {
                continue;
            }
            for (constraint, mask) in layout.memberships(candidate, usize::from(self.logic == Logic::OneSymbol)) {
                let others = self.masks[constraint] & !mask;
                if holds == 1 {
                    for rival in layout.members(constraint, others).map(|rival| literal(rival, false)) {
                        if self.nodes[rival] == NONE {
                            self.trace.parents.push(at as u32);
                            self.add(rival, NONE, 1);
                        }
                    }
                    continue;
                }
                if self.logic != Logic::Static {
                    self.masks[constraint] = others;
                }
                let forced = is_single(others).then(|| literal(layout.member(constraint, others), true));
                if let Some(forced) = forced.filter(|&forced| self.nodes[forced] == NONE) {
                    let parents = self.add_parents(constraint, before[constraint] & !others);
                    self.add(forced, constraint as u32, parents);
                }
            }
        }
        false
    }

    /// Lists the nodes that rule out some candidates of a constraint, and counts them.
    fn add_parents(&mut self, constraint: usize, gone: u64) -> usize {
        let listed = self.trace.parents.len();
        let gone = self.search.layout.members(constraint, gone);
        gone.for_each(|candidate| self.trace.parents.push(self.nodes[literal(candidate, false)]));
        self.trace.parents.len() - listed
    }

    /// Its parents are the last so many that were listed.
    #[inline(always)]
    fn add(&mut self, literal: Literal, cause: u32, parents: usize) {
        let (trace, opposite) = (&mut self.trace, self.nodes[literal ^ 1]);
        let (at, first) = (trace.nodes.len(), trace.parents.len() - parents);
        let depth = 1 + trace.parents[first..].iter().map(|&it| trace.nodes[it as usize].depth).max().unwrap_or(0);
        trace.nodes.push(Node { literal: literal as u32, depth, cause, parents: first as u32 });
        self.nodes[literal] = at as u32;
        if opposite != NONE {
            trace.conflict.get_or_insert([opposite as usize, at]);
        }
    }

    fn add_lemma(&mut self, lemma: Lemma, root: Option<Search<'_>>) {
        let Search { layout, masks: before, .. } = self.search;
        if self.nodes[literal(lemma.victim, false)] == NONE {
            let parents = lemma.grounds.iter().map(|&it| self.add_parents(it, before[it] & !self.masks[it])).sum();
            self.add(literal(lemma.victim, false), self.trace.lemmas.len() as u32, parents);
            self.trace.nodes.last_mut().into_iter().for_each(|node| node.depth += lemma.weight as u32);
            let gone = |root: Search<'_>, it: usize| layout.members(it, root.masks[it] & !self.masks[it]);
            let gone = root.iter().flat_map(|&root| lemma.grounds.iter().flat_map(move |&it| gone(root, it))).collect();
            self.trace.lemmas.push((lemma, gone));
        }
    }
}

impl Trace {
    pub(super) fn bytes(&self) -> usize {
        size_of::<Node>() * self.nodes.capacity() + 4 * self.parents.capacity() + 256 * self.lemmas.len()
    }

    pub(super) fn literal(&self, at: usize) -> Literal {
        self.nodes[at].literal as usize
    }

    fn parents(&self, at: usize) -> &[u32] {
        let end = self.nodes.get(at + 1).map_or(self.parents.len(), |next| next.parents as usize);
        &self.parents[self.nodes[at].parents as usize..end]
    }

    fn lemma(&self, at: usize) -> Option<&(Lemma, Vec<usize>)> {
        self.lemmas.get(self.nodes[at].cause as usize).filter(|_| self.nodes[at].literal.is_multiple_of(2))
    }

    /// Some nodes and all that they rest on, latest first.
    fn ancestors(&self, targets: &[usize]) -> impl Iterator<Item = usize> {
        let mut is_needed = vec![false; targets.iter().max().map_or(0, |last| last + 1)];
        targets.iter().for_each(|&at| is_needed[at] = true);
        std::iter::from_fn(move || {
            is_needed.truncate(is_needed.iter().rposition(|&it| it)?);
            self.parents(is_needed.len()).iter().for_each(|&parent| is_needed[parent as usize] = true);
            Some(is_needed.len())
        })
    }

    /// The facts that it takes to reach each of some nodes, added up.
    pub(super) fn weight(&self, targets: &[usize]) -> usize {
        let facts = |at| 1 + self.lemma(at).map_or(0, |(lemma, _)| lemma.weight);
        targets.chunks(1).map(|target| self.ancestors(target).map(facts).sum::<usize>()).sum()
    }

    /// Adds the constraints whose losses some nodes rest on.
    pub(super) fn add_grounds(&self, targets: &[usize], grounds: &mut Vec<usize>) {
        for at in self.ancestors(targets).filter(|&at| self.nodes[at].cause != NONE) {
            match self.lemma(at) {
                Some((lemma, _)) => grounds.extend(&lemma.grounds),
                None => grounds.push(self.nodes[at].cause as usize),
            }
        }
    }

    /// The links to some nodes, as they hold on the grid before the step.
    pub(super) fn chain(&self, targets: &[usize], root: Search<'_>) -> Chain {
        let candidate = |at: usize| self.literal(at) / 2;
        let fact = |at: usize| root.layout.fact(candidate(at), self.nodes[at].literal % 2 == 1);
        let link = |at: usize| match (self.lemma(at), self.nodes[at].cause) {
            (Some((lemma, gone)), _) => {
                let from = super::sorted_set(gone.iter().map(|&candidate| root.layout.fact(candidate, false)));
                Link { from, to: fact(at), because: Because::Technique(lemma.technique, lemma.chains.clone()) }
            }
            (None, NONE) => root.excluding(candidate(self.parents(at)[0] as usize), candidate(at)),
            (None, constraint) => root.forcing(candidate(at), constraint as usize),
        };
        let mut links: Vec<_> = self.ancestors(targets).filter(|&at| at != 0).map(link).collect();
        links.reverse();
        Chain { assumed: vec![fact(0)], links }
    }
}
