//! Vector drawings of grids, in the fonts that every reader has. Lengths are in points.

use std::ops::Range;

use pdf_writer::types::LineCapStyle;
use pdf_writer::{Content, Name, Str};

use crate::formats::write::entry::{Entry, Origin};
use crate::model::Cell;

/// Room for the numbers of rows and columns beside a tile.
pub(super) const RULER: f32 = 16.0;
pub(super) const SMALLEST_FONT: f32 = 6.0;
pub(super) const REGULAR: Name<'_> = Name(b"R");
pub(super) const BOLD: Name<'_> = Name(b"B");

/// Some rows and columns of a grid, with their top left corner on the page and the size of a cell.
pub(super) struct Tile {
    pub(super) lines: [Range<usize>; 2],
    pub(super) corner: [f32; 2],
    pub(super) pitch: f32,
}

impl Tile {
    /// The top left corner of a cell.
    fn place(&self, row: usize, col: usize) -> [f32; 2] {
        let [down, across] =
            [row - self.lines[0].start, col - self.lines[1].start].map(|lines| lines as f32 * self.pitch);
        [self.corner[0] + across, self.corner[1] - down]
    }

    fn cells(&self) -> impl Iterator<Item = (Cell, [f32; 2])> {
        self.lines[0]
            .clone()
            .flat_map(move |row| self.lines[1].clone().map(move |col| (Cell { row, col }, self.place(row, col))))
    }

    pub(super) fn draw(&self, page: &mut Content, entry: &Entry<'_>) {
        let ([rows, cols], pitch) = (&self.lines, self.pitch);
        let line = |page: &mut Content, [x, y]: [f32; 2], [to_x, to_y]: [f32; 2]| {
            page.move_to(x, y).line_to(to_x, to_y);
        };
        page.set_fill_gray(0.88);
        for (_, [x, y]) in self.cells().filter(|&(cell, _)| entry.is_tinted(cell)) {
            page.rect(x, y - pitch, pitch, pitch).fill_nonzero();
        }
        page.set_line_cap(LineCapStyle::ProjectingSquareCap).set_line_width(0.3).set_stroke_gray(0.45);
        (rows.start..=rows.end).for_each(|row| line(page, self.place(row, cols.start), self.place(row, cols.end)));
        (cols.start..=cols.end).for_each(|col| line(page, self.place(rows.start, col), self.place(rows.end, col)));
        page.stroke().set_line_width((pitch / 16.0).clamp(1.0, 2.2)).set_stroke_gray(0.0);
        // A tile may have no thick edge, and a path must not be empty.
        page.move_to(0.0, 0.0);
        for (cell, [x, y]) in self.cells() {
            let (right, low) = (x + pitch, y - pitch);
            let edges =
                [([x, y], [right, y]), ([x, low], [right, low]), ([x, y], [x, low]), ([right, y], [right, low])];
            edges
                .into_iter()
                .zip(entry.thick_edges(cell))
                .filter(|edge| edge.1)
                .for_each(|((from, to), _)| line(page, from, to));
        }
        page.stroke();
        let size = font_size(entry, pitch);
        for (origin, font, [red, green, blue]) in
            [(Origin::Given, BOLD, [0.0; 3]), (Origin::Solved, REGULAR, [0.12, 0.37, 0.75])]
        {
            page.set_fill_rgb(red, green, blue).begin_text().set_font(font, size);
            for (cell, [x, y]) in self.cells().filter(|&(cell, _)| entry.origin(entry.shape().index_of(cell)) == origin)
            {
                centre(page, &entry.symbols.label(entry.grid[cell]), [x + pitch / 2.0, y - pitch / 2.0], size);
            }
            page.end_text();
        }
        page.set_fill_gray(0.3).begin_text().set_font(REGULAR, pitch / 4.0);
        for (cell, symbol, place) in entry.pencil_marks() {
            let ([x, y], [across, down]) =
                (self.place(cell.row, cell.col), place.map(|at| pitch * (0.22 + 0.28 * at as f32)));
            centre(page, &entry.symbols.label(symbol), [x + across, y - down], pitch / 4.0);
        }
        page.end_text();
    }

    pub(super) fn draw_numbers(&self, page: &mut Content, side: usize) {
        let ([rows, cols], half) = (&self.lines, self.pitch / 2.0);
        let size = SMALLEST_FONT.min(0.9 * self.pitch / width(&side.to_string()));
        page.set_fill_gray(0.35).begin_text().set_font(REGULAR, size);
        let beside = rows.clone().map(|row| (row, self.place(row, cols.start), [-RULER / 2.0 - 1.0, -half]));
        for (line, [x, y], [right, up]) in
            beside.chain(cols.clone().map(|col| (col, self.place(rows.start, col), [half, RULER / 3.0])))
        {
            centre(page, &(line + 1).to_string(), [x + right, y + up], size);
        }
        page.end_text();
    }
}

pub(super) fn draw_title(page: &mut Content, title: &str, [x, y]: [f32; 2], room: f32) {
    const SIZE: f32 = 10.0;
    let mut title: Vec<char> = title.chars().collect();
    // A long name loses its middle, so that what follows it stays.
    let most = (room / (0.5 * SIZE)) as usize;
    if title.len() > most {
        title.splice(most / 2..title.len() - most / 2, "...".chars());
    }
    let in_font = |letter: char| u8::try_from(letter).ok().filter(|_| !letter.is_control()).unwrap_or(b'?');
    let text: Vec<u8> = title.into_iter().map(in_font).collect();
    page.set_fill_gray(0.0).begin_text().set_font(REGULAR, SIZE).next_line(x, y).show(Str(&text)).end_text();
}

pub(super) fn centre(page: &mut Content, text: &str, [x, y]: [f32; 2], size: f32) {
    page.set_text_matrix([1.0, 0.0, 0.0, 1.0, x - size * width(text) / 2.0, y - 0.35 * size])
        .show(Str(text.as_bytes()));
}

/// The largest size at which every symbol fits its cell.
pub(super) fn font_size(entry: &Entry<'_>, pitch: f32) -> f32 {
    pitch * (0.82 / width(&entry.symbols.label(entry.shape().side() as u16))).min(0.62)
}

/// Nearly the width of a text in Helvetica, for a size of 1. It is exact for digits.
fn width(text: &str) -> f32 {
    let of_letter = |letter: char| match letter {
        'I' | 'f' | 'i' | 'j' | 'l' | 'r' | 't' => 0.29,
        'M' | 'W' | 'm' | 'w' => 0.85,
        'A'..='Z' => 0.7,
        _ => 0.556,
    };
    text.chars().map(of_letter).sum()
}
