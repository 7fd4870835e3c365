//! Vector drawings of grids, in the fonts that every reader has. Lengths are in points.

use std::ops::Range;

use pdf_writer::types::LineCapStyle;
use pdf_writer::{Content, Name, Str};

use crate::formats::write::entry::{Entry, Origin, cells};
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
    /// A point that is so many cells to the right of and below the top left corner of a cell.
    fn place(&self, Cell { row, col }: Cell, [right, down]: [f32; 2]) -> [f32; 2] {
        let ([rows, cols], [x, y]) = (&self.lines, self.corner);
        [x + ((col - cols.start) as f32 + right) * self.pitch, y - ((row - rows.start) as f32 + down) * self.pitch]
    }

    pub(super) fn draw(&self, page: &mut Content, entry: &Entry<'_>) {
        let ([rows, cols], pitch) = (&self.lines, self.pitch);
        let all = cells(rows.clone(), cols.clone());
        let line = |page: &mut Content, ends: [Cell; 2]| {
            let [[x, y], [to_x, to_y]] = ends.map(|corner| self.place(corner, [0.0; 2]));
            page.move_to(x, y).line_to(to_x, to_y);
        };
        page.set_fill_gray(0.88);
        for [x, y] in all.clone().filter(|&cell| entry.is_tinted(cell)).map(|cell| self.place(cell, [0.0, 1.0])) {
            page.rect(x, y, pitch, pitch).fill_nonzero();
        }
        page.set_line_cap(LineCapStyle::ProjectingSquareCap).set_line_width(0.3).set_stroke_gray(0.45);
        (rows.start..=rows.end).for_each(|row| line(page, [cols.start, cols.end].map(|col| Cell { row, col })));
        (cols.start..=cols.end).for_each(|col| line(page, [rows.start, rows.end].map(|row| Cell { row, col })));
        // A tile may have no thick edge, and a path must not be empty.
        page.stroke().set_line_width((pitch / 16.0).clamp(1.0, 2.2)).set_stroke_gray(0.0).move_to(0.0, 0.0);
        all.clone().flat_map(|cell| entry.thick_lines(cell)).for_each(|ends| line(page, ends));
        page.stroke();
        let symbols = |origin| all.clone().filter(move |&cell| entry.origin(cell) == origin);
        let label = |cell: Cell| (entry.symbols.label(entry.grid[cell]), self.place(cell, [0.5; 2]));
        let size = font_size(entry, pitch);
        centre(page.set_fill_gray(0.0), BOLD, size, symbols(Origin::Given).map(label));
        centre(page.set_fill_rgb(0.12, 0.37, 0.75), REGULAR, size, symbols(Origin::Solved).map(label));
        let inside = |place: [usize; 2]| place.map(|at| 0.22 + 0.28 * at as f32);
        let marks = entry.pencil_marks().map(|(cell, it, at)| (entry.symbols.label(it), self.place(cell, inside(at))));
        centre(page.set_fill_gray(0.3), REGULAR, pitch / 4.0, marks);
    }

    pub(super) fn draw_numbers(&self, page: &mut Content, side: usize) {
        let ([rows, cols], ruler) = (&self.lines, RULER / self.pitch);
        let beside = rows.clone().map(|row| (row, Cell { row, col: cols.start }, [-ruler * 0.56, 0.5]));
        let above = cols.clone().map(|col| (col, Cell { row: rows.start, col }, [0.5, -ruler / 3.0]));
        let numbers = beside.chain(above).map(|(line, cell, shift)| ((line + 1).to_string(), self.place(cell, shift)));
        let size = SMALLEST_FONT.min(0.9 * self.pitch / width(&side.to_string()));
        centre(page.set_fill_gray(0.35), REGULAR, size, numbers);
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

/// Sets each text around its point.
pub(super) fn centre(page: &mut Content, font: Name, size: f32, texts: impl IntoIterator<Item = (String, [f32; 2])>) {
    page.begin_text().set_font(font, size);
    for (text, [x, y]) in texts {
        let start = [1.0, 0.0, 0.0, 1.0, x - size * width(&text) / 2.0, y - 0.35 * size];
        page.set_text_matrix(start).show(Str(text.as_bytes()));
    }
    page.end_text();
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
