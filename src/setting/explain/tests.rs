use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use super::*;
use crate::engine::cover::{Cover, Deducer, Strength};
use crate::engine::{control::Monitor, rng::Rng};
use crate::model::{Rules, Shape};
use crate::setting::generate::{Difficulty, Generator};
use crate::testing::ruled::{ruled_puzzles, small_rules, solutions_under};
use crate::testing::{nine, small_puzzles};

/// Puzzles from `generate --minimal` with the ratings that SukakuExplainer gives them.
const RATED: &str = include_str!("../../../tests/data/rated.txt");
const EASTER_MONSTER: &str = "1.......2.9.4...5...6...7...5.9.3.......7.......85..4.7.....6...3...9.8...2.....1";

/// Judges links by unit propagation on clauses, each some facts of which one must be so. It shares nothing with the
/// techniques.
#[derive(Default)]
struct Referee {
    clauses_with: HashMap<Fact, Vec<BTreeSet<Fact>>>,
    units: Vec<Fact>,
}

fn not(fact: Fact) -> Fact {
    Fact { holds: !fact.holds, ..fact }
}

impl Referee {
    /// Each cell, and each symbol in each house, has exactly one of its candidates.
    fn new(problem: &Problem<'_>, candidates: &BTreeSet<Candidate>) -> Self {
        let (mut groups, mut referee) = (BTreeMap::<_, Vec<_>>::new(), Self::default());
        for &candidate @ Candidate { cell, symbol } in candidates {
            let houses = problem.rules().houses_of(problem.shape(), cell).map(|house| Ok((house, symbol)));
            for group in houses.chain([Err(cell)]) {
                let (group, fact) = (groups.entry(group).or_default(), Fact { candidate, holds: true });
                group.iter().for_each(|&rival| referee.add([not(fact), not(rival)].into()));
                group.push(fact);
            }
        }
        groups.into_values().filter(|it| it.len() > 1).for_each(|group| referee.add(group.into_iter().collect()));
        referee
    }

    fn add(&mut self, clause: BTreeSet<Fact>) {
        self.units.extend(clause.iter().filter(|_| clause.len() == 1));
        clause.iter().for_each(|&fact| self.clauses_with.entry(fact).or_default().push(clause.clone()));
    }

    fn refutes(&self, facts: impl IntoIterator<Item = Fact>) -> bool {
        let (mut known, mut pending) = (BTreeSet::new(), Vec::from_iter(self.units.iter().copied().chain(facts)));
        while let Some(fact) = pending.pop() {
            if known.contains(&not(fact)) {
                return true;
            }
            for clause in self.clauses_with.get(&not(fact)).filter(|_| known.insert(fact)).into_iter().flatten() {
                let mut left = clause.iter().filter(|&&it| !known.contains(&not(it)));
                pending.extend(left.next().filter(|_| left.next().is_none()));
            }
            known.insert(fact);
        }
        false
    }

    /// Each link must rest on what is known by then, and a plain one must follow within a single cell or house.
    fn accept(&mut self, chains: &[Chain], known: &BTreeSet<Fact>) {
        for chain in chains {
            let mut known: BTreeSet<_> = known.iter().chain(&chain.assumed).copied().collect();
            for link in &chain.links {
                assert!(link.from.iter().all(|fact| known.contains(fact)), "{link:?} rests on something new");
                let clause: BTreeSet<_> = link.from.iter().copied().map(not).chain([link.to]).collect();
                if let Because::Technique(_, nested) = &link.because {
                    self.accept(nested, &known);
                    assert!(self.refutes(clause.iter().copied().map(not)), "{link:?} does not follow");
                    self.add(clause);
                } else {
                    assert!(self.clauses_with[&link.to].contains(&clause), "{link:?} is not plain");
                }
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
            let refuted = cases.filter(|&case| self.refutes([denial, case])).map(not);
            assert!(self.refutes(refuted.chain([denial])), "{step:?}");
        }
    }
}

fn candidates(explainer: &Explainer) -> BTreeSet<Candidate> {
    let cells = (0..explainer.grid().shape().area()).map(|at| explainer.grid().shape().cell_at(at));
    cells
        .flat_map(|cell| explainer.candidates(cell).into_iter().map(move |symbol| Candidate { cell, symbol }))
        .collect()
}

/// Judges a step that was found among some candidates.
fn check(step: &Step, before: &BTreeSet<Candidate>, problem: &Problem<'_>, solutions: &[Grid]) {
    assert!(step.placed.is_some() == step.removed.is_empty() && Words::new([]).reason(step).to_string().len() > 20);
    for it in step.removed.iter().chain(&step.placed) {
        let agrees = |solution: &Grid| (solution[it.cell] == it.symbol) == step.placed.is_some();
        assert!(before.contains(it) && solutions.iter().all(agrees), "{step:?}");
    }
    if !step.chains.is_empty() {
        Referee::new(problem, before).judge(step);
    }
}

/// Takes the steps up to one that rates above `tenths`, and checks each and how they end.
fn checked(problem: &Problem<'_>, explainer: &mut Explainer, solutions: &[Grid], tenths: u8) -> Vec<Step> {
    let mut steps = Vec::<Step>::new();
    while steps.last().is_none_or(|step| step.rating.0 <= tenths)
        && let (before, Some(step)) = (candidates(explainer), explainer.next())
    {
        check(&step, &before, problem, solutions);
        steps.push(step);
    }
    match explainer.ending() {
        Some(Ending::Solved) => assert_eq!(solutions, [explainer.grid().clone()]),
        Some(Ending::NotUnique(cell)) => assert!(solutions.iter().any(|it| it[cell] != solutions[0][cell])),
        Some(Ending::NeedsSearch) => assert!(explainer.expert.is_none() && explainer.grid().blanks() > 0),
        ending => assert!(ending.is_none() || solutions.is_empty()),
    }
    steps
}

fn explain(problem: &Problem<'_>) -> Explainer {
    problem.explain(&Options::default()).unwrap()
}

fn basic(problem: &Problem<'_>) -> Explainer {
    problem.basic_steps(&Options::default()).unwrap()
}

/// Small puzzles under every rule, with none, one or many solutions.
fn assorted(seed: u64, classic: usize) -> impl Iterator<Item = (Problem<'static>, Vec<Grid>)> {
    let classic = small_puzzles(seed, classic).into_iter().map(|(puzzle, solutions)| (puzzle.into(), solutions));
    classic.chain(ruled_puzzles(seed, 6))
}

/// Every step of a basic technique, found without the memory of where it has looked.
fn all_steps(position: &Position, technique: Technique) -> Vec<Step> {
    let (side, area) = (position.grid.shape().side() as u32, position.grid.shape().area() as u32);
    let keys = match technique {
        Technique::NakedSingle => 0..area,
        Technique::Pointing => 3 * area..4 * area,
        Technique::Claiming => area..3 * area,
        Technique::HiddenSingle => area..4 * area,
        _ => return (side..4 * side).flat_map(|house| position.subsets(technique, house * side)).collect(),
    };
    keys.filter_map(|key| position.step_at(technique, key)).collect()
}

#[test]
fn every_technique_is_sound_and_ratings_are_those_of_the_reference() {
    let (mut used, options) = (BTreeSet::new(), Options::default());
    let inkala = (include_str!("../../../datasets/inkala.txt").trim(), "10.6");
    for (puzzle, expected) in RATED.lines().map(|line| line.split_once(' ').unwrap()).chain([inkala]) {
        let problem = Problem::from(nine(puzzle));
        let (solutions, mut explainer) = ([problem.solve(&options).unwrap().grid], explain(&problem));
        used.extend(checked(&problem, &mut explainer, &solutions, u8::MAX).iter().map(|step| step.technique));
        let rating = explainer.hardest().unwrap().1.rating;
        assert_eq!((&*rating.to_string(), explainer.ending()), (expected, Some(Ending::Solved)), "{puzzle}");
        let expert = || Expert::new(&problem, Some(solutions[0].clone()), &options);
        if rating < Score(85) {
            assert_eq!(problem.rate(&options).unwrap().rating, Some(rating));
            assert_eq!([rating.0 - 1, rating.0].map(|it| expert().finish(Score(it))), [Ok(false), Ok(true)]);
        }
        // Some techniques are hardly ever the first to apply. Those of rank 32 and on are dynamic chains.
        let mut early = Explainer { expert: Some(Box::new(expert())), ..explain(&problem) };
        while early.expert.as_mut().unwrap().find(Score(15)).unwrap().is_some() && early.next().is_some() {}
        for step in (0..32).filter_map(|rank| early.expert.as_ref()?.find_by(rank).unwrap()) {
            check(&step, &candidates(&early), &problem, &solutions);
            used.insert(step.technique);
        }
    }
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
            used.extend(checked(&problem, &mut explain(&problem), &[made.solution], 84).iter().map(|it| it.technique));
        }
    }
    assert!(used.len() > 20, "{used:?}");
}

#[test]
fn no_solution_is_lost_and_excluded_candidates_start_out_removed() {
    let (mut rng, mut kinds) = (Rng::new(23), [0; 3]);
    for (mut problem, mut solutions) in assorted(3, 140) {
        let (shape, mut expected) = (problem.shape(), candidates(&basic(&problem)));
        for _ in 0..rng.below(3) {
            let (cell, symbol) = (shape.cell_at(rng.below(shape.area())), rng.below(shape.side()) as u16 + 1);
            problem.exclude(cell, symbol).unwrap();
            expected.remove(&Candidate { cell, symbol });
        }
        solutions.retain(|solution| problem.verify(solution).is_ok());
        kinds[solutions.len().min(2)] += 1;
        for mut explainer in [basic(&problem), explain(&problem)] {
            assert_eq!(candidates(&explainer), expected);
            checked(&problem, &mut explainer, &solutions, u8::MAX);
        }
        assert_eq!(problem.rate(&Options::default()).unwrap().rating.is_some(), solutions.len() == 1);
    }
    assert!(kinds.iter().all(|&count| count > 20), "{kinds:?}");
    let (mut full, cell) = (Problem::from("1234341221434321".parse::<Grid>().unwrap()), Cell { row: 1, col: 0 });
    full.exclude(cell, 3).unwrap();
    assert_eq!(explain(&full).ending(), Some(Ending::NoCandidate(cell)));
}

#[test]
fn basic_steps_are_the_easiest_and_end_where_the_solvers_deductions_do() {
    let shapes = [(3, 3), (2, 4), (4, 3), (4, 4)].map(|(rows, cols)| Shape::new(rows, cols).unwrap());
    let generators = shapes.map(|shape| Generator::unique(shape, Difficulty::Search).unwrap());
    let (mut used, budget) = (BTreeSet::new(), Budget::new(&Options::default()));
    for (at, made) in (0..200).flat_map(|index| generators.iter().map(move |it| it.generate(1, index))).enumerate() {
        let problem = Problem::from(&made.puzzle);
        if at >= 40 && used.len() == Technique::BASIC.len() {
            return;
        } else if at >= 40 && basic(&problem).all(|step| used.contains(&step.technique)) {
            continue;
        }
        let (mut explainer, mut placed) = (basic(&problem), BTreeSet::new());
        while let Some(&easiest) = Technique::BASIC.iter().find(|&&it| !all_steps(&explainer.position, it).is_empty()) {
            let step = explainer.next().filter(|step| step.technique == easiest).unwrap();
            assert!(step.removed.iter().all(|it| made.solution[it.cell] != it.symbol));
            placed.extend(step.placed);
            used.insert(easiest);
        }
        // Up to 9×9 a subset of five or more mirrors one of four or fewer, so matching finds nothing further.
        let cover = Cover::of(&made.puzzle);
        let mut deducer = Deducer::new(cover.clone(), Strength::Subsets, &budget).unwrap();
        deducer.settle(&budget).unwrap();
        let alive = (0..cover.options().len() as u32).filter(|&option| deducer.live.is_alive(option));
        let alive = alive.map(|option| Candidate::of(cover.placement(option))).collect();
        assert!(problem.shape().side() > 9 || &placed | &candidates(&explainer) == alive);
        assert_eq!(explainer.next(), None);
    }
    panic!("only {used:?} were used");
}

#[test]
fn limits_end_the_steps_and_leave_a_lower_bound() {
    let problem = Problem::from(nine(EASTER_MONSTER));
    for (limit, options, least) in [
        (Limit::Time, Options { time_limit: Some(Duration::from_millis(300)), ..Options::default() }, 40),
        (Limit::Memory, Options { memory_limit: Some(200_000), ..Options::default() }, 75),
        (Limit::Work, Options { work_limit: Some(100_000), ..Options::default() }, 45),
    ] {
        let (mut explainer, rating) = (problem.explain(&options).unwrap(), problem.rate(&options).unwrap());
        explainer.by_ref().for_each(drop);
        assert_eq!(explainer.ending(), Some(Ending::GaveUp(limit)));
        assert_eq!((rating.status, rating.uniqueness), (Status::GaveUp(limit), Uniqueness::Unique));
        assert!(rating.rating >= Some(Score(least)), "{rating:?}");
    }
    let (monitor, tight) = (Monitor::default(), Options { memory_limit: Some(100), ..Options::default() });
    let watched = Options { monitor: Some(monitor.clone()), ..Options::default() };
    let started = [problem.explain(&watched), problem.basic_steps(&watched)].map(Result::unwrap);
    monitor.stop();
    for mut explainer in started {
        assert_eq!((explainer.next(), explainer.ending()), (None, Some(Ending::GaveUp(Limit::Stopped))));
    }
    let refusals = [tight, watched].map(|options| problem.explain(&options).err());
    assert_eq!(refusals, [Limit::Memory, Limit::Stopped].map(|limit| Some(limit.into())));
}

#[test]
fn the_suspects_are_exactly_the_givens_whose_removal_gives_a_solution() {
    let mut listed = 0;
    for (problem, solutions) in assorted(8, 120).filter(|(problem, _)| problem.shape().side() <= 9) {
        let (suspects, givens) = (problem.suspects(&Options::default()).unwrap(), problem.givens());
        assert_eq!(suspects.is_some(), solutions.is_empty());
        let Some(mut suspects) = suspects else { continue };
        let is_solvable_with = |at: usize, symbol| {
            let mut changed = givens.clone();
            changed.cells_mut()[at] = symbol;
            !solutions_under(problem.rules(), &changed, 1).is_empty()
        };
        let found = BTreeMap::from_iter(suspects.by_ref().map(|it| (problem.shape().index_of(it.cell), it.fits)));
        assert!(found.iter().all(|(&at, &fits)| fits != 0 && is_solvable_with(at, fits)) && suspects.unsettled() == 0);
        let expected = (0..givens.cells().len()).filter(|&at| givens.cells()[at] != 0 && is_solvable_with(at, 0));
        assert!(expected.eq(found.keys().copied()), "{givens}");
        listed += found.len();
    }
    assert!(listed > 50, "{listed}");
}

fn shared(name: &str) -> String {
    let path = format!("{}/../shared/data/nine/{name}", env!("CARGO_MANIFEST_DIR"));
    String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned()
}

/// Each line is a puzzle, SukakuExplainer's rating and its technique.
#[test]
#[ignore = "reads ../shared"]
fn ratings_agree_with_the_reference_on_its_whole_range() {
    let rating = |puzzle| Problem::from(nine(puzzle)).rate(&Options::default()).unwrap().rating.unwrap().to_string();
    let list = shared("rated.txt");
    let different: Vec<_> = list.lines().filter(|line| !line[82..].starts_with(&rating(&line[..81]))).collect();
    assert!(different.len() * 200 < list.lines().count(), "{different:?}");
}

/// A line of the library is `:code:symbols:grid:deleted:eliminations:placements:`, and `436` is 4 in r3c6.
#[test]
#[ignore = "reads ../shared"]
fn hodoku_regression_cases_give_the_expected_steps() {
    let codes = ["0000 0003", "0001 0002", "0100", "0101", "0200", "0210", "0201", "0211", "0202", "0212"];
    let candidate =
        |at: usize| Candidate { cell: Cell { row: at / 10 % 10 - 1, col: at % 10 - 1 }, symbol: at as u16 / 100 };
    let parsed = |list: &str| sorted_set(list.split_whitespace().map(|item| candidate(item.parse().unwrap())));
    let mut cases = 0;
    for line in shared("techniques.txt").lines() {
        if let ["", code, symbols, grid, deleted, removed, placed, ..] = line.split(':').collect::<Vec<_>>()[..]
            && let Some(rank) = codes.iter().position(|codes| codes.split(' ').any(|it| it == code))
        {
            let mut problem = Problem::from(nine(&grid.replace('+', "")));
            parsed(deleted).into_iter().for_each(|it| problem.exclude(it.cell, it.symbol).unwrap());
            let symbols: Vec<_> = symbols.bytes().map(|digit| u16::from(digit - b'0')).collect();
            let steps = all_steps(&basic(&problem).position, Technique::BASIC[rank]).into_iter();
            let effects = Vec::from_iter(steps.map(|step| (step.symbols, Vec::from_iter(step.placed), step.removed)));
            assert!(effects.contains(&(symbols, parsed(placed), parsed(removed))), "{line} gave {effects:?}");
            cases += 1;
        }
    }
    assert_eq!(cases, 316);
}
