//! Puzzles to print: vector drawings on A4 pages, in the fonts that every reader has.

use std::io::{self, Write};
use std::ops::Range;

use flate2::{Compression, write::ZlibEncoder};
use pdf_writer::types::LineCapStyle;
use pdf_writer::{Content, Filter, Name, Pdf, Rect, Ref, Str};

use super::WriteError;
use super::entry::{Entry, Origin};
use crate::model::Cell;

/// Cells in a document, which is built in memory. One grid of this many takes about 3,000 pages.
pub(super) const MAX_CELLS: usize = 1 << 22;

/// Lengths are in points.
const PAGE: [f32; 2] = [595.0, 842.0];
const MARGIN: f32 = 36.0;
const GAP: f32 = 18.0;
const TITLE: f32 = 16.0;
/// Room for the numbers of rows and columns beside a tile.
const RULER: f32 = 16.0;
const SMALLEST_FONT: f32 = 6.0;
const LARGEST_PITCH: f32 = 56.0;
const REGULAR: Name<'_> = Name(b"R");
const BOLD: Name<'_> = Name(b"B");

#[derive(Default)]
pub(super) struct Document {
    /// The compressed drawings of the pages that are finished.
    pages: Vec<Vec<u8>>,
    /// The page in hand, and the grids on it.
    open: Option<(Content, usize)>,
    cells: usize,
}

/// Some rows and columns of a grid, with their top left corner on the page and the size of a cell.
struct Tile {
    lines: [Range<usize>; 2],
    corner: [f32; 2],
    pitch: f32,
}

impl Document {
    pub(super) fn push(&mut self, entry: &Entry<'_>, per_page: usize) -> Result<(), WriteError> {
        let side = entry.shape().side();
        if self.cells + side * side > MAX_CELLS {
            return Err(WriteError::DoesNotFit(format!("`pdf` takes at most {MAX_CELLS} cells; use --to csv")));
        }
        self.cells += side * side;
        let least = SMALLEST_FONT / font_size(entry, 1.0);
        // A grid that could not be read at that size gets a page, or several, to itself.
        for per_page in [per_page, 1] {
            let (across, [width, height]) = slots(per_page);
            let pitch = (width.min(height - TITLE) / side as f32).min(LARGEST_PITCH);
            if pitch >= least {
                let (page, place) = self.open.get_or_insert_with(|| (Content::new(), 0));
                let left = MARGIN + (*place % across) as f32 * (width + GAP) + (width - pitch * side as f32) / 2.0;
                let top = PAGE[1] - MARGIN - (*place / across) as f32 * (height + GAP) - TITLE;
                draw_title(page, entry, "", [left, top + 5.0], pitch * side as f32);
                Tile { lines: [0..side, 0..side], corner: [left, top], pitch }.draw(page, entry);
                *place += 1;
                return Ok(if *place >= per_page { self.end_page() } else { Ok(()) }?);
            }
            self.end_page()?;
        }
        Ok(self.tile(entry, least)?)
    }

    fn tile(&mut self, entry: &Entry<'_>, least: f32) -> io::Result<()> {
        let (shape, side) = (entry.shape(), entry.shape().side());
        let room = [PAGE[1] - TITLE, PAGE[0]].map(|length| length - 2.0 * MARGIN - RULER);
        // Tiles are even, and end where boxes do if a box fits.
        let [rows, cols] = [(room[0], shape.box_rows()), (room[1], shape.box_cols())].map(|(room, size)| {
            let most = (room / least) as usize;
            let size = if size <= most { size } else { 1 };
            side.div_ceil(side.div_ceil(most / size * size)).next_multiple_of(size)
        });
        let pitch = (room[0] / rows as f32).min(room[1] / cols as f32);
        let cut = |lines: usize| (0..side).step_by(lines).map(move |first| first..side.min(first + lines));
        for lines in cut(rows).flat_map(|rows| cut(cols).map(move |cols| [rows.clone(), cols])) {
            let [rows, cols] = lines.each_ref().map(|lines| format!("{} to {}", lines.start + 1, lines.end));
            let (page, _) = self.open.insert((Content::new(), 0));
            let tile = Tile { lines, corner: [MARGIN + RULER, PAGE[1] - MARGIN - TITLE - RULER], pitch };
            draw_title(
                page,
                entry,
                &format!("rows {rows}, columns {cols}"),
                [tile.corner[0], PAGE[1] - MARGIN - 10.0],
                room[1],
            );
            tile.draw_numbers(page, side);
            tile.draw(page, entry);
            self.end_page()?;
        }
        Ok(())
    }

    fn end_page(&mut self) -> io::Result<()> {
        if let Some((page, _)) = self.open.take() {
            let mut packed = ZlibEncoder::new(Vec::new(), Compression::fast());
            packed.write_all(&page.finish())?;
            self.pages.push(packed.finish()?);
        }
        Ok(())
    }

    pub(super) fn finish(mut self, out: &mut impl Write) -> io::Result<()> {
        self.end_page()?;
        let (mut pdf, [catalog, tree, regular, bold]) = (Pdf::new(), [1, 2, 3, 4].map(Ref::new));
        let ids = |page: usize| [5, 6].map(|first| Ref::new(first + 2 * page as i32));
        pdf.catalog(catalog).pages(tree);
        pdf.pages(tree).kids((0..self.pages.len()).map(|page| ids(page)[0])).count(self.pages.len() as i32);
        for (id, name) in [(regular, &b"Helvetica"[..]), (bold, b"Helvetica-Bold")] {
            pdf.type1_font(id).base_font(Name(name)).encoding_predefined(Name(b"WinAnsiEncoding"));
        }
        for (number, drawing) in self.pages.iter().enumerate() {
            let [id, contents] = ids(number);
            pdf.stream(contents, drawing).filter(Filter::FlateDecode);
            let mut page = pdf.page(id);
            page.parent(tree).media_box(Rect::new(0.0, 0.0, PAGE[0], PAGE[1])).contents(contents);
            page.resources().fonts().pair(REGULAR, regular).pair(BOLD, bold);
        }
        out.write_all(&pdf.finish())
    }
}

/// The columns of grids on a page that leave each the most room, and that room.
fn slots(per_page: usize) -> (usize, [f32; 2]) {
    let room = |length: f32, parts: usize| (length - 2.0 * MARGIN + GAP) / parts as f32 - GAP;
    let choices = (1..=per_page.min(20))
        .map(|across| (across, [room(PAGE[0], across), room(PAGE[1], per_page.div_ceil(across))]));
    let size = |[width, height]: [f32; 2]| width.min(height - TITLE);
    choices.max_by(|a, b| size(a.1).total_cmp(&size(b.1))).unwrap_or_default()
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

    fn draw(&self, page: &mut Content, entry: &Entry<'_>) {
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
    }

    fn draw_numbers(&self, page: &mut Content, side: usize) {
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

fn draw_title(page: &mut Content, entry: &Entry<'_>, part: &str, [x, y]: [f32; 2], room: f32) {
    const SIZE: f32 = 10.0;
    let variant = entry.variant();
    let words = [entry.name, variant.as_deref(), entry.note, Some(part).filter(|part| !part.is_empty())];
    let mut title: Vec<char> = Vec::from_iter(words.into_iter().flatten()).join(" · ").chars().collect();
    // A long name loses its middle, so that what follows it stays.
    let most = (room / (0.5 * SIZE)) as usize;
    if title.len() > most {
        title.splice(most / 2..title.len() - most / 2, "...".chars());
    }
    let in_font = |letter: char| u8::try_from(letter).ok().filter(|_| !letter.is_control()).unwrap_or(b'?');
    let text: Vec<u8> = title.into_iter().map(in_font).collect();
    page.set_fill_gray(0.0).begin_text().set_font(REGULAR, SIZE).next_line(x, y).show(Str(&text)).end_text();
}

fn centre(page: &mut Content, text: &str, [x, y]: [f32; 2], size: f32) {
    page.set_text_matrix([1.0, 0.0, 0.0, 1.0, x - size * width(text) / 2.0, y - 0.35 * size])
        .show(Str(text.as_bytes()));
}

/// The largest size at which every symbol fits its cell.
fn font_size(entry: &Entry<'_>, pitch: f32) -> f32 {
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
