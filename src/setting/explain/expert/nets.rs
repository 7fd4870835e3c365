//! Nishio, cell and region chains, and dynamic and nested ones: an assumption that ends in a contradiction, or cases
//! that cover everything and agree. Of all such proofs, the one with the fewest facts is taken.

use super::chains::length_rating;
use super::trace::{Lemma, Literal, Logic, Node, Trace, Tracer, literal};
use super::{Chain, Found, Limit, Search, Step, Technique, count, has_several, sorted_set, symbols};

/// How a proof goes. Between proofs of one weight, the earlier form is preferred.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    /// A candidate holds or it does not.
    EitherWay,
    /// One of the candidates of this constraint holds.
    Cases(usize),
    Contradiction,
}

#[derive(Clone)]
struct Proof {
    weight: usize,
    form: Form,
    conclusion: Literal,
    /// For each case, its trace and the nodes that it must reach.
    cases: Vec<(usize, Vec<usize>)>,
}

/// The search for proofs on one grid.
struct Proofs<'a> {
    search: Search<'a>,
    logic: Logic,
    traces: Vec<Trace>,
    /// The lightest proof, or with several places the lightest against each candidate.
    best: Vec<Option<Proof>>,
    /// For each literal, the latest case that reached it, and its depths in the cases so far.
    reached: Vec<(u32, u32)>,
    cases: u32,
}

impl Search<'_> {
    /// The lightest proof by some logic.
    pub(super) fn net(self, logic: Logic) -> Found {
        let (layout, proofs) = (self.layout, Proofs::find(self, logic, 1)?);
        let Some(proof) = &proofs.best[0] else { return Ok(None) };
        let assumed: Vec<_> = proof.cases.iter().map(|case| proofs.traces[case.0].literal(0)).collect();
        let statement = |literal: Literal| self.statement(literal / 2, literal % 2 == 1);
        let (first, end, mut houses) = (statement(assumed[0]), statement(proof.conclusion), Vec::new());
        let reason = match proof.form {
            Form::EitherWay => format!("whether or not {first}, it follows that {end}"),
            Form::Cases(constraint) if let Some(house) = layout.house_of(constraint) => {
                houses.push(house);
                format!("wherever {} goes in {house}, it follows that {end}", symbols(1 << (constraint % layout.side)))
            }
            Form::Cases(cell) => format!("whatever {} holds, it follows that {end}", self.cells([cell])),
            Form::Contradiction => {
                let clash = proofs.traces[proof.cases[0].0].literal(proof.cases[0].1[0]);
                format!("if {first}, it follows both that {} and that {}", statement(clash | 1), statement(clash & !1))
            }
        };
        let (deciding, subject) = (Vec::from_iter(assumed.iter().map(|it| it / 2)), proof.conclusion / 2);
        let placed = (proof.conclusion % 2 == 1).then(|| layout.candidate(subject));
        let victims = if placed.is_some() { &[][..] } else { &[subject] };
        let step = self.step(proofs.technique(proof), length_rating(proof.weight), &deciding, victims, reason);
        Ok(Some(Step { houses, placed, chains: proofs.chains(proof, self)?, ..step }))
    }

    /// All that the easiest technique of a level rules out, inside dynamic chains.
    pub(super) fn lemmas(self, level: usize, root: Option<Search<'_>>) -> Result<Vec<Lemma>, Limit> {
        use Technique::*;
        let mut lemmas = Vec::new();
        self.spend(self.masks.len() / 2)?;
        for technique in [Pointing, Claiming, HiddenPair, NakedPair, XWing] {
            self.locks(technique, &mut |lock| {
                for victim in self.victims(&lock) {
                    lemmas.push(Lemma { victim, technique, grounds: lock.bases.clone(), weight: 0, chains: vec![] });
                }
                false
            });
            // Pointing and claiming count as one.
            if technique != Pointing && !lemmas.is_empty() {
                return Ok(lemmas);
            }
        }
        if level >= 2 {
            lemmas = self.refutations(root)?;
        }
        if level >= 3 && lemmas.is_empty() {
            let logic = level.checked_sub(4).map_or(Logic::Static, Logic::Dynamic);
            let proofs = Proofs::find(self, logic, self.layout.area * self.layout.side)?;
            for proof in proofs.best.iter().flatten() {
                let mut grounds = if let Form::Cases(constraint) = proof.form { vec![constraint] } else { Vec::new() };
                proof.cases.iter().for_each(|(trace, nodes)| proofs.traces[*trace].add_grounds(nodes, &mut grounds));
                let chains = root.map(|root| proofs.chains(proof, root)).transpose()?.unwrap_or_default();
                let (victim, technique) = (proof.conclusion / 2, proofs.technique(proof));
                lemmas.push(Lemma { victim, technique, grounds: sorted_set(grounds), weight: proof.weight, chains });
            }
        }
        lemmas.sort_by_key(|lemma| lemma.weight);
        Ok(lemmas)
    }
}

impl<'a> Proofs<'a> {
    fn find(search: Search<'a>, logic: Logic, places: usize) -> Result<Self, Limit> {
        let (layout, mut tracer) = (search.layout, Tracer::new(search, logic));
        let (best, reached) = (vec![None; places], vec![(0, 0); 2 * layout.area * layout.side]);
        let mut proofs = Self { search, logic, traces: Vec::new(), best, reached, cases: 0 };
        // Inside other chains, dynamic ones look only for a contradiction from a candidate.
        let is_inner = places > 1;
        let has_cases = logic == Logic::Static || logic != Logic::OneSymbol && !is_inner;
        let (mut trace_of, mut memory) = (vec![0; layout.area * layout.side], Vec::new());
        let symbols = if logic == Logic::OneSymbol { search.expert.changed[search.rank] } else { u64::MAX };
        let is_open = |&candidate: &usize| layout.memberships(candidate, 0).any(|it| has_several(search.masks[it.0]));
        for candidate in (0..layout.area).flat_map(|cell| search.in_cell(cell, symbols)).filter(is_open) {
            trace_of[candidate] = proofs.traces.len();
            let is_tried = |&holds: &bool| holds || logic != Logic::Static && !is_inner;
            let can_tell = |&holds: &bool| has_cases || search.truth(candidate) != Some(holds);
            for holds in [true, false].into_iter().filter(is_tried).filter(can_tell) {
                let (trace, at) = (tracer.follow(literal(candidate, holds), None)?, proofs.traces.len());
                let conflict = trace.conflict.filter(|_| logic != Logic::Static);
                memory.push(search.expert.budget.reserve(trace.bytes())?);
                proofs.traces.push(trace);
                conflict.inspect(|&it| {
                    proofs.offer(Form::Contradiction, literal(candidate, !holds), vec![(at, it.into())])
                });
            }
            if has_cases && logic != Logic::Static && count(search.masks[layout.parts(candidate).0]) > 2 {
                proofs.agree(Form::EitherWay, &[trace_of[candidate], trace_of[candidate] + 1]);
            }
        }
        // Static chains from two cases are a forcing chain. The scale also passes over a house whose first place has
        // only two candidates.
        let has_three = |constraint: usize| count(search.masks[constraint]) > 2;
        let is_wide = |it| has_three(it) && has_three(layout.parts(layout.member(it, search.masks[it])).0);
        let open = (0..search.masks.len()).filter(|&it| has_cases && has_several(search.masks[it]));
        for constraint in open.filter(|&it| logic != Logic::Static || is_wide(it)) {
            search.spend(count(search.masks[constraint]) * layout.side)?;
            let cases: Vec<_> = search.members(constraint).map(|candidate| trace_of[candidate]).collect();
            proofs.agree(Form::Cases(constraint), &cases);
        }
        Ok(proofs)
    }

    /// Where the best proof of a literal is kept.
    fn place(&self, conclusion: Literal) -> Option<usize> {
        if self.best.len() == 1 { Some(0) } else { (conclusion.is_multiple_of(2)).then_some(conclusion / 2) }
    }

    fn offer(&mut self, form: Form, conclusion: Literal, cases: Vec<(usize, Vec<usize>)>) {
        let Some(place) = self.place(conclusion) else { return };
        let weight = cases.iter().map(|(trace, nodes)| self.traces[*trace].weight(nodes)).sum();
        if self.best[place].as_ref().is_none_or(|best| (weight, form) < (best.weight, best.form)) {
            self.best[place] = Some(Proof { weight, form, conclusion, cases });
        }
    }

    /// Offers what follows in every one of some traces.
    fn agree(&mut self, form: Form, traces: &[usize]) {
        let mut agreed = Vec::new();
        // No literal was reached by the case before the first.
        self.cases += 1;
        for (index, &trace) in traces.iter().enumerate() {
            agreed.clear();
            self.cases += 1;
            for node in &self.traces[trace].nodes {
                let reached = &mut self.reached[node.literal as usize];
                if index == 0 {
                    *reached = (self.cases, node.depth);
                } else if reached.0 + 1 == self.cases {
                    *reached = (self.cases, reached.1 + node.depth);
                    agreed.push(node.literal as usize);
                }
            }
            if index > 0 && agreed.is_empty() {
                return;
            }
        }
        for conclusion in agreed {
            let (depth, place) = (self.reached[conclusion].1 as usize, self.place(conclusion));
            if place.is_some_and(|place| self.best[place].as_ref().is_none_or(|best| depth <= best.weight)) {
                let is_it = |node: &Node| node.literal as usize == conclusion;
                let node = |trace: usize| Vec::from_iter(self.traces[trace].nodes.iter().position(is_it));
                self.offer(form, conclusion, traces.iter().map(|&it| (it, node(it))).collect());
            }
        }
    }

    fn technique(&self, proof: &Proof) -> Technique {
        match self.logic {
            Logic::OneSymbol => Technique::Nishio,
            Logic::Static if proof.form < Form::Cases(self.search.layout.area) => Technique::CellForcingChains,
            Logic::Static => Technique::RegionForcingChains,
            Logic::Dynamic(0) => Technique::DynamicForcingChains,
            Logic::Dynamic(1) => Technique::DynamicForcingChainsPlus,
            Logic::Dynamic(_) => Technique::NestedForcingChains,
        }
    }

    /// Follows each case again, now keeping the chains of its lemmas.
    fn chains(&self, proof: &Proof, root: Search<'_>) -> Result<Vec<Chain>, Limit> {
        let mut tracer = Tracer::new(self.search, self.logic);
        let mut follow = |trace: usize| tracer.follow(self.traces[trace].literal(0), Some(root));
        proof.cases.iter().map(|(trace, nodes)| Ok(follow(*trace)?.chain(nodes, root))).collect()
    }
}
