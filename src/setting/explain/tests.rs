use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use super::*;
use crate::model::{Rules, Shape};
use crate::setting::generate::{Difficulty, Generator};
use crate::testing::ruled::{ruled_puzzles, small_rules};
use crate::testing::{nine, small_puzzles};

/// Puzzles from `generate --minimal` with the ratings that SukakuExplainer gives them.
const RATED: &str = include_str!("../../../tests/data/rated.txt");

/// Judges links by unit propagation on a list of the candidates. It shares nothing with the techniques.
struct Referee {
    /// The candidates of each cell, and of each symbol in each house.
    groups: Vec<Vec<Candidate>>,
    groups_of: HashMap<Candidate, Vec<usize>>,
    /// The links that have been accepted, each as facts of which one must be so.
    clauses: Vec<Vec<Fact>>,
}

fn not(fact: Fact) -> Fact {
    Fact { holds: !fact.holds, ..fact }
}

impl Referee {
    fn new(problem: &Problem<'_>, candidates: impl Fn(Cell) -> Vec<u16>) -> Self {
        let (shape, mut groups) = (problem.shape(), BTreeMap::<_, Vec<_>>::new());
        for cell in (0..shape.area()).map(|at| shape.cell_at(at)) {
            for symbol in candidates(cell) {
                let houses = problem.rules().houses_of(shape, cell).map(|house| Ok((house, symbol)));
                houses
                    .chain([Err(cell)])
                    .for_each(|key| groups.entry(key).or_default().push(Candidate { cell, symbol }));
            }
        }
        let (groups, mut groups_of) = (Vec::from_iter(groups.into_values()), HashMap::<_, Vec<_>>::new());
        groups
            .iter()
            .zip(0..)
            .for_each(|(group, at)| group.iter().for_each(|&it| groups_of.entry(it).or_default().push(at)));
        Self { groups, groups_of, clauses: Vec::new() }
    }

    fn refutes(&self, mut pending: Vec<Fact>) -> bool {
        let mut known = HashMap::new();
        while let Some(Fact { candidate, holds }) = pending.pop() {
            match known.insert(candidate, holds) {
                Some(before) if before != holds => return true,
                Some(_) => {}
                None => {
                    for group in self.groups_of[&candidate].iter().map(|&at| &self.groups[at]) {
                        let others = group.iter().filter(|&&it| it != candidate);
                        let left = others.filter(|it| holds || known.get(*it) != Some(&false));
                        let left: Vec<_> = left.map(|&candidate| Fact { candidate, holds: !holds }).collect();
                        pending.extend(if holds || left.len() == 1 { left } else { Vec::new() });
                    }
                }
            }
            if pending.is_empty() {
                for clause in &self.clauses {
                    match Vec::from_iter(clause.iter().filter(|it| known.get(&it.candidate) != Some(&!it.holds)))[..] {
                        [] => return true,
                        [&only] if !known.contains_key(&only.candidate) => pending.push(only),
                        _ => {}
                    }
                }
            }
        }
        false
    }

    /// Each link must rest on what is known by then, and a plain one must follow within a single cell or house.
    fn accept(&mut self, chains: &[Chain], known: &BTreeSet<Fact>) {
        for chain in chains {
            let mut known: BTreeSet<_> = known.iter().chain(&chain.assumed).copied().collect();
            for link in &chain.links {
                assert!(link.from.iter().all(|fact| known.contains(fact)), "{link:?} rests on something new");
                let denial: Vec<_> = link.from.iter().copied().chain([not(link.to)]).collect();
                if let Because::Technique(_, nested) = &link.because {
                    self.accept(nested, &known);
                    assert!(self.refutes(denial.clone()), "{link:?} does not follow");
                } else {
                    let mut groups = self.groups_of[&link.to.candidate].iter().map(|&at| &self.groups[at]);
                    let is_within = |group: &Vec<_>| link.from.iter().all(|it| group.contains(&it.candidate));
                    assert!(groups.any(|group| is_within(group) && (!link.to.holds || group.len() == denial.len())));
                    assert!(denial.iter().all(|fact| fact.holds != link.to.holds) && denial.len() > 1, "{link:?}");
                }
                self.clauses.push(denial.into_iter().map(not).collect());
                known.insert(link.to);
            }
        }
    }

    /// Denying what the step concludes must refute each case, and then everything.
    fn judge(mut self, step: &Step) {
        self.accept(&step.chains, &BTreeSet::new());
        let removed = step.removed.iter().map(|&candidate| Fact { candidate, holds: true });
        for denial in removed.chain(step.placed.map(|candidate| Fact { candidate, holds: false })) {
            let cases = step.chains.iter().filter(|chain| chain.assumed.len() == 1).map(|chain| chain.assumed[0]);
            let refuted = cases.filter(|&case| self.refutes(vec![denial, case])).map(not);
            assert!(self.refutes(refuted.chain([denial]).collect()), "{step:?}");
        }
    }
}

fn check(step: &Step, expert: &Expert, problem: &Problem<'_>, solutions: &[Grid]) {
    assert!(step.placed.is_some() == step.removed.is_empty());
    assert!(step.removed.iter().chain(&step.placed).all(|it| expert.candidates(it.cell).contains(&it.symbol)));
    for solution in solutions {
        let is_true = |it: &Candidate| solution[it.cell] == it.symbol;
        assert!(step.placed.iter().all(is_true) && !step.removed.iter().any(is_true), "{step:?}");
    }
    if !step.chains.is_empty() {
        Referee::new(problem, |cell| expert.candidates(cell)).judge(step);
    }
    assert!(step.wording.iter().all(|(clause, terms)| clause.matches("{}").count() == terms.len()));
    assert!(Words::new([]).reason(step).to_string().len() > 20);
}

/// Takes the steps up to a ceiling, checks each, and returns them.
fn checked_steps(problem: &Problem<'_>, solutions: &[Grid], ceiling: Score) -> Vec<Step> {
    let (mut expert, mut steps) =
        (Expert::new(problem, (solutions.len() == 1).then(|| solutions[0].clone()), &Budget::unlimited()), Vec::new());
    while expert.ending().is_none()
        && let Some(step) = expert.find(ceiling).unwrap()
    {
        check(&step, &expert, problem, solutions);
        expert.apply(&step);
        steps.push(step);
    }
    match expert.ending() {
        Some(Ending::Solved) => assert_eq!(solutions, [expert.grid]),
        ending => assert!(ending.is_none() || solutions.is_empty()),
    }
    steps
}

#[test]
fn every_technique_is_sound_and_ratings_are_those_of_the_reference() {
    let (mut used, options) = (BTreeSet::new(), Options::default());
    for (puzzle, expected) in RATED.lines().map(|line| line.split_once(' ').unwrap()) {
        let problem = Problem::from(nine(puzzle));
        let solution = problem.solve(&options).unwrap().grid;
        let steps = checked_steps(&problem, std::slice::from_ref(&solution), Score::MAX);
        let rating = steps.iter().map(|step| step.rating).max().unwrap();
        assert_eq!(rating.to_string(), expected, "{puzzle}");
        used.extend(steps.iter().map(|step| step.technique));
        // Some techniques are hardly ever the first to apply.
        let mut expert = Expert::new(&problem, Some(solution.clone()), &Budget::unlimited());
        expert.finish(Score(15), &mut None).unwrap();
        for step in expert.find_by_each(Score(80)) {
            check(&step, &expert, &problem, std::slice::from_ref(&solution));
            used.insert(step.technique);
        }
        if rating < Score(85) {
            assert_eq!(Vec::from_iter(problem.explain(&options).unwrap()), steps);
            assert_eq!(problem.rate(&options).unwrap().rating, Some(rating));
            let up_to = |tenths| problem.score_up_to(&solution, Score(tenths), &Budget::unlimited());
            assert_eq!([up_to(rating.0 - 1), up_to(rating.0)], [Ok(None), Ok(Some(rating))]);
        }
    }
    let inkala = Problem::from(nine(include_str!("../../../datasets/inkala.txt").trim()));
    let steps = checked_steps(&inkala, &[inkala.solve(&options).unwrap().grid], Score::MAX);
    used.extend(steps.iter().map(|step| step.technique));
    assert_eq!(Vec::from_iter(used), Technique::ALL);
}

#[test]
fn steps_are_sound_under_every_rule_and_shape() {
    let (options, mut used) = (Options::default(), BTreeSet::new());
    let boxes = [(2, 4), (3, 4), (4, 4)].map(|(rows, cols)| (Shape::new(rows, cols).unwrap(), Rules::Classic));
    for (shape, rules) in small_rules().into_iter().chain(boxes) {
        let (generator, count) = match shape.side() {
            ..=9 => (Generator::minimal(shape), 3),
            _ => (Generator::unique(shape, Difficulty::Search).unwrap(), 1),
        };
        let generator = generator.with_rules(rules.clone(), &options).unwrap();
        for made in (0..count).map(|index| generator.generate(5, index)) {
            let problem = Problem::from(made.puzzle).with_rules(rules.clone()).unwrap();
            used.extend(checked_steps(&problem, &[made.solution], Score(85)).iter().map(|step| step.technique));
        }
    }
    assert!(used.len() > 20, "{used:?}");
}

#[test]
fn no_solution_is_lost_where_there_are_several() {
    let classic = small_puzzles(3, 70).into_iter().map(|(puzzle, solutions)| (puzzle.into(), solutions));
    let mut ambiguous = 0;
    for (problem, solutions) in classic.chain(ruled_puzzles(3, 5)) {
        let steps = checked_steps(&problem, &solutions, Expert::BEFORE_NESTING);
        let mut explainer = problem.explain(&Options::default()).unwrap();
        assert_eq!(Vec::from_iter(explainer.by_ref()), steps);
        match explainer.ending().unwrap() {
            Ending::Solved => assert_eq!(solutions.len(), 1),
            Ending::NotUnique(cell) => {
                ambiguous += usize::from(solutions.iter().any(|it| it[cell] != solutions[0][cell]))
            }
            ending => assert!(solutions.is_empty() && ending != Ending::NeedsSearch),
        }
        assert_eq!(problem.rate(&Options::default()).unwrap().rating.is_some(), solutions.len() == 1);
    }
    assert!(ambiguous > 20, "{ambiguous}");
}

#[test]
fn a_limit_ends_a_long_step_and_leaves_a_lower_bound() {
    let problem =
        Problem::from(nine("1.......2.9.4...5...6...7...5.9.3.......7.......85..4.7.....6...3...9.8...2.....1"));
    let (options, started) =
        (Options { time_limit: Some(Duration::from_millis(300)), ..Options::default() }, Instant::now());
    let mut explainer = problem.explain(&options).unwrap();
    explainer.by_ref().for_each(drop);
    assert_eq!(explainer.ending(), Some(Ending::GaveUp(Limit::Time)));
    let rating = problem.rate(&options).unwrap();
    assert_eq!((rating.status, rating.uniqueness), (Status::GaveUp(Limit::Time), Uniqueness::Unique));
    assert!(rating.rating >= Some(Score(40)) && started.elapsed() < Duration::from_secs(60));
    let rating = problem.rate(&Options { memory_limit: Some(200_000), ..Options::default() }).unwrap();
    assert!(rating.status == Status::GaveUp(Limit::Memory) && rating.rating >= Some(Score(75)), "{rating:?}");
}

/// Each line is a puzzle, SukakuExplainer's rating and its technique.
#[test]
#[ignore = "reads ../shared"]
fn ratings_agree_with_the_reference_on_its_whole_range() {
    let list = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data/nine/rated.txt")).unwrap();
    let differs = |line: &&str| {
        let rating = Problem::from(nine(&line[..81])).rate(&Options::default()).unwrap().rating.unwrap();
        !line[82..].starts_with(&rating.to_string())
    };
    let different: Vec<_> = list.lines().filter(differs).collect();
    assert!(different.len() * 200 < list.lines().count(), "{different:?}");
}
