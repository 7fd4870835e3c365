//! DIMACS formulas for outside SAT solvers. They are written a band at a time, and never held whole.
//!
//! A symbol's places in a *segment*, where a line crosses a box, get a variable too. Unit propagation then finds
//! pointing and claiming.

use std::io::{self, Write};

use super::{Entry, WriteError};
use crate::model::{Cell, Conditions, House, Placement, Problem};

/// Candidates in a formula, which then takes several gigabytes of text.
const MAX_CANDIDATES: usize = 20_000_000;
/// Up to this many literals, "at most one" is a clause for each pair. Beyond it, a chain of helpers is smaller.
const MOST_PAIRWISE: usize = 16;

pub(super) fn write(out: &mut impl Write, entry: &Entry<'_>) -> Result<(), WriteError> {
    let (shape, name) = (entry.shape(), entry.variant().unwrap_or_else(|| "Sudoku".to_owned()));
    let boxes = if shape.has_boxes() { format!(" with boxes of {shape}") } else { String::new() };
    let title = format!("c {name} of side {}{boxes}", shape.side());
    let conditions =
        entry.marks.cloned().unwrap_or_else(|| Conditions { rules: entry.rules.clone(), ..Default::default() });
    let problem = Problem::under(conditions, entry.grid);
    if let Err(clash) = entry.grid.check().map_err(Into::into).and_then(|()| problem.conditions().check(entry.grid)) {
        return Ok(write!(out, "{title}\nc The puzzle is invalid: {clash}\np cnf 1 2\n1 0\n-1 0\n")?);
    }
    let (candidates, mut blanks, mut count) = (Candidates::of(&problem), Vec::new(), 0);
    for at in (0..shape.area()).filter(|&at| entry.grid.cells()[at] == 0) {
        blanks.push(Blank { at: at as u32, first: count as i32 + 1 });
        count += candidates.in_cell(shape.cell_at(at)).len();
        if count > MAX_CANDIDATES {
            let reason = format!("`cnf` takes at most {MAX_CANDIDATES} candidates, and this puzzle has more");
            return Err(WriteError::DoesNotFit(reason));
        }
    }
    writeln!(out, "{title}\nc A line `c var V ROW COLUMN SYMBOL` says what V places when true; all count from 1.")?;
    writeln!(out, "c Givens have no variable. Variables above {count} are auxiliary.")?;
    for (cell, symbol, variable) in blanks.iter().flat_map(|blank| candidates.options(blank)) {
        writeln!(out, "c var {variable} {} {} {symbol}", cell.row + 1, cell.col + 1)?;
    }
    let mut counted = Formula { variables: count as i32, clauses: 0, out: None };
    counted.encode(&candidates, &mut blanks)?;
    writeln!(out, "p cnf {} {}", counted.variables, counted.clauses)?;
    Ok(Formula { variables: count as i32, clauses: 0, out: Some(out) }.encode(&candidates, &mut blanks)?)
}

/// A cell's index, and the first of its variables.
struct Blank {
    at: u32,
    first: i32,
}

struct Candidates<'a> {
    problem: &'a Problem<'a>,
    /// For each kind of house and each house, a bit for each symbol that is given in it.
    given: Vec<u64>,
    words: usize,
}

impl<'a> Candidates<'a> {
    fn of(problem: &'a Problem<'a>) -> Self {
        let (shape, words) = (problem.shape(), problem.shape().side().div_ceil(64));
        let mut all = Self { problem, given: vec![0; 6 * shape.side() * words], words };
        for (at, &symbol) in problem.givens().cells().iter().enumerate().filter(|(_, symbol)| **symbol != 0) {
            for house in problem.rules().houses_of(shape, shape.cell_at(at)) {
                let (start, bit) = (all.start_of(house), usize::from(symbol - 1));
                all.given[start + bit / 64] |= 1 << (bit % 64);
            }
        }
        all
    }

    fn start_of(&self, house: House) -> usize {
        let (_, letter, index) = house.spelling();
        ("rcbdwj".find(letter).unwrap_or_default() * self.problem.shape().side() + index) * self.words
    }

    fn in_cell(&self, cell: Cell) -> Vec<u16> {
        let (shape, excluded, mut symbols) = (self.problem.shape(), &self.problem.conditions().excluded, Vec::new());
        let starts = Vec::from_iter(self.problem.rules().houses_of(shape, cell).map(|house| self.start_of(house)));
        for word in 0..self.words {
            let mut free = !starts.iter().fold(0, |given, start| given | self.given[start + word]);
            while free != 0 {
                symbols.push(64 * word as u16 + free.trailing_zeros() as u16 + 1);
                free &= free - 1;
            }
        }
        symbols
            .retain(|&symbol| usize::from(symbol) <= shape.side() && !excluded.contains(&Placement::new(cell, symbol)));
        symbols
    }

    fn options(&self, blank: &Blank) -> impl Iterator<Item = (Cell, u16, i32)> + use<> {
        let cell = self.problem.shape().cell_at(blank.at as usize);
        self.in_cell(cell).into_iter().zip(blank.first..).map(move |(symbol, variable)| (cell, symbol, variable))
    }
}

/// A symbol, the houses that it would be placed in, and the variable that says so.
type Place = (u16, [u16; 2], i32);

/// Without `out`, it only counts.
struct Formula<'a> {
    variables: i32,
    clauses: usize,
    out: Option<&'a mut dyn Write>,
}

impl Formula<'_> {
    fn encode(&mut self, candidates: &Candidates<'_>, blanks: &mut [Blank]) -> io::Result<()> {
        let (shape, rules) = (candidates.problem.shape(), candidates.problem.rules());
        for blank in &*blanks {
            self.exactly_one(&Vec::from_iter(candidates.options(blank).map(|(.., variable)| variable)))?;
        }
        // Bands, stacks, and then the extra houses one by one. Without boxes, a band is one row.
        let (height, width) = shape.boxes().unwrap_or((1, 1));
        for kind in [0, 1].into_iter().chain(rules.extra_kinds()) {
            let group = |blank: &Blank| match (kind, shape.cell_at(blank.at as usize)) {
                (0, cell) => Some(cell.row / height),
                (1, cell) => Some(cell.col / width),
                (_, cell) => rules.extra_house_at(shape, kind, cell),
            };
            let houses = |cell: Cell| match kind < 2 && shape.has_boxes() {
                true => [[cell.row, cell.col][kind] as u16, shape.box_of(cell) as u16],
                false => [0; 2],
            };
            blanks.sort_unstable_by_key(|blank| (group(blank), blank.at));
            for blanks in blanks.chunk_by(|one, other| group(one) == group(other)).filter(|it| group(&it[0]).is_some())
            {
                let options = blanks.iter().flat_map(|blank| candidates.options(blank));
                let mut places: Vec<Place> =
                    options.map(|(cell, symbol, variable)| (symbol, houses(cell), variable)).collect();
                if kind < 2 && shape.has_boxes() {
                    self.merge_segments(&mut places)?;
                    self.once_in_each(&mut places, 1, blanks.len())?;
                }
                self.once_in_each(&mut places, 0, blanks.len())?;
            }
        }
        Ok(())
    }

    /// Replaces the places of a symbol in a segment by one.
    fn merge_segments(&mut self, places: &mut Vec<Place>) -> io::Result<()> {
        places.sort_unstable();
        for segment in places.chunk_by_mut(|one, other| (one.0, one.1) == (other.0, other.1)).filter(|it| it.len() > 1)
        {
            self.variables += 1;
            let literals = Vec::from_iter(segment.iter().map(|place| place.2).chain([-self.variables]));
            segment[0].2 = self.variables;
            self.exactly_one(&literals)?;
        }
        places.dedup_by_key(|place| (place.0, place.1));
        Ok(())
    }

    /// The houses lack as many symbols as they have blanks, so if fewer have a place, there is no solution.
    fn once_in_each(&mut self, places: &mut [Place], which: usize, blanks: usize) -> io::Result<()> {
        places.sort_unstable_by_key(|&(symbol, houses, variable)| (houses[which], symbol, variable));
        let mut lists = places.chunk_by(|one, other| (one.0, one.1[which]) == (other.0, other.1[which]));
        if lists.clone().count() < blanks {
            self.add_clause(&[])?;
        }
        lists.try_for_each(|list| self.exactly_one(&Vec::from_iter(list.iter().map(|place| place.2))))
    }

    fn exactly_one(&mut self, literals: &[i32]) -> io::Result<()> {
        self.add_clause(literals)?;
        if literals.len() <= MOST_PAIRWISE {
            let mut pairs =
                literals.iter().enumerate().flat_map(|(at, a)| literals[..at].iter().map(move |b| [-a, -b]));
            return pairs.try_for_each(|pair| self.add_clause(&pair));
        }
        // `earlier` is true when a literal before this one is.
        let mut earlier = literals[0];
        for &literal in &literals[1..] {
            self.variables += 1;
            let so_far = self.variables;
            [[-earlier, -literal], [-earlier, so_far], [-literal, so_far]]
                .iter()
                .try_for_each(|it| self.add_clause(it))?;
            earlier = so_far;
        }
        Ok(())
    }

    fn add_clause(&mut self, literals: &[i32]) -> io::Result<()> {
        self.clauses += 1;
        let Some(out) = &mut self.out else { return Ok(()) };
        literals.iter().try_for_each(|literal| write!(out, "{literal} "))?;
        out.write_all(b"0\n")
    }
}
