//! DIMACS formulas for outside SAT solvers. They are written a band at a time, and never held whole.
//!
//! A symbol's places in a *segment*, where a line crosses a box, get a variable too. Unit propagation then finds
//! pointing and claiming.

use std::io::{self, Write};

use super::{Entry, WriteError, entry::cells};
use crate::model::{Cell, Conditions, House, Placement};

/// Candidates in a formula, which then takes several gigabytes of text.
const MAX_CANDIDATES: usize = 20_000_000;
/// Up to this many literals, "at most one" is a clause for each pair. Beyond it, a chain of helpers is smaller.
const MOST_PAIRWISE: usize = 16;

pub(super) fn write(out: &mut dyn Write, entry: &Entry<'_>) -> Result<(), WriteError> {
    let (shape, name) = (entry.shape(), entry.variant().unwrap_or_else(|| "Sudoku".to_owned()));
    let boxes = if shape.has_boxes() { format!(" with boxes of {shape}") } else { String::new() };
    let title = format!("c {name} of side {}{boxes}", shape.side());
    let conditions = Conditions { rules: entry.rules.clone(), excluded: entry.excluded().clone() };
    if let Err(clash) = entry.grid.check().map_err(Into::into).and_then(|()| conditions.check(entry.grid)) {
        return Ok(write!(out, "{title}\nc The puzzle is invalid: {clash}\np cnf 1 2\n1 0\n-1 0\n")?);
    }
    let (candidates, mut blanks, mut count) = (&candidates_in(entry), Vec::new(), 0);
    for at in (0..shape.area()).filter(|&at| entry.grid.cells()[at] == 0) {
        blanks.push((at as u32, count as i32 + 1));
        count += candidates(&(at as u32, 0)).len();
        if count > MAX_CANDIDATES {
            let reason = format!("`cnf` takes at most {MAX_CANDIDATES} candidates, and this puzzle has more");
            return Err(WriteError::DoesNotFit(reason));
        }
    }
    writeln!(out, "{title}\nc A line `c var V ROW COLUMN SYMBOL` says what V places when true; all count from 1.")?;
    writeln!(out, "c Givens have no variable. Variables above {count} are auxiliary.")?;
    for (cell, symbol, variable) in blanks.iter().flat_map(candidates) {
        writeln!(out, "c var {variable} {} {} {symbol}", cell.row + 1, cell.col + 1)?;
    }
    let mut counted = Formula { variables: count as i32, clauses: 0, out: None };
    counted.encode(entry, candidates, &mut blanks)?;
    writeln!(out, "p cnf {} {}", counted.variables, counted.clauses)?;
    Ok(Formula { variables: count as i32, clauses: 0, out: Some(out) }.encode(entry, candidates, &mut blanks)?)
}

/// A cell's index, and the first of its variables.
type Blank = (u32, i32);

/// Lists the candidates of a blank, each with its variable.
type Candidates<'a> = &'a dyn Fn(&Blank) -> Vec<(Cell, u16, i32)>;

fn candidates_in(entry: &Entry<'_>) -> impl Fn(&Blank) -> Vec<(Cell, u16, i32)> {
    let (shape, side) = (entry.shape(), entry.shape().side());
    let number = move |(_, letter, index): (_, char, usize)| "rcbdwj".find(letter).unwrap_or_default() * side + index;
    let houses = move |cell| entry.rules.houses_of(shape, cell).map(House::spelling).map(number);
    // A bit for each symbol that is given in a house.
    let mut given = vec![vec![0_u64; side / 64 + 1]; 6 * side];
    for (cell, symbol) in cells(0..side, 0..side).map(|cell| (cell, usize::from(entry.grid[cell]))) {
        houses(cell).for_each(|house| given[house][symbol / 64] |= 1 << (symbol % 64));
    }
    move |&(at, first)| {
        let (cell, mut found) = (shape.cell_at(at as usize), Vec::new());
        let houses = Vec::from_iter(houses(cell).map(|house| &given[house]));
        for word in 0..=side / 64 {
            let mut free = !houses.iter().fold(0, |given, house| given | house[word]);
            while let Some(symbol) = (free != 0).then(|| 64 * word as u16 + free.trailing_zeros() as u16) {
                if (1..=side as u16).contains(&symbol) && !entry.excluded().contains(&Placement::new(cell, symbol)) {
                    found.push((cell, symbol, first + found.len() as i32));
                }
                free &= free - 1;
            }
        }
        found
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
    fn encode(&mut self, entry: &Entry, candidates: Candidates, blanks: &mut [Blank]) -> io::Result<()> {
        let (shape, rules) = (entry.shape(), entry.rules);
        for blank in &*blanks {
            self.exactly_one(&Vec::from_iter(candidates(blank).iter().map(|&(.., variable)| variable)))?;
        }
        // Bands, stacks, and then the extra houses one by one. Without boxes, a band is one row.
        let (height, width) = shape.boxes().unwrap_or((1, 1));
        for kind in [0, 1].into_iter().chain(rules.extra_kinds()) {
            let group = |blank: &Blank| match (kind, shape.cell_at(blank.0 as usize)) {
                (0, cell) => Some(cell.row / height),
                (1, cell) => Some(cell.col / width),
                (_, cell) => rules.extra_house_at(shape, kind, cell),
            };
            let houses = |cell: Cell| match kind < 2 && shape.has_boxes() {
                true => [[cell.row, cell.col][kind] as u16, shape.box_of(cell) as u16],
                false => [0; 2],
            };
            blanks.sort_unstable_by_key(|blank| (group(blank), blank.0));
            for blanks in blanks.chunk_by(|a, b| group(a) == group(b)).filter(|blanks| group(&blanks[0]).is_some()) {
                let options = blanks.iter().flat_map(candidates);
                let mut places = Vec::from_iter(options.map(|(cell, symbol, it)| (symbol, houses(cell), it)));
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
        for segment in places.chunk_by_mut(|a, b| (a.0, a.1) == (b.0, b.1)).filter(|segment| segment.len() > 1) {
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
            let mut pairs = (0..literals.len()).flat_map(|at| (0..at).map(move |to| [-literals[at], -literals[to]]));
            return pairs.try_for_each(|pair| self.add_clause(&pair));
        }
        // `earlier` is true when a literal before this one is.
        let mut earlier = literals[0];
        for &literal in &literals[1..] {
            self.variables += 1;
            let so_far = self.variables;
            let clauses = [[-earlier, -literal], [-earlier, so_far], [-literal, so_far]];
            clauses.iter().try_for_each(|clause| self.add_clause(clause))?;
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
