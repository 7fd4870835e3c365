//! Puzzles to print: their places on pages, and their answers at the back. Lengths are in points.

mod drawing;
mod file;

use std::io::{self, Write};

use drawing::{BOLD, RULER, SMALLEST_FONT, Tile, centre, draw_title, font_size};
use pdf_writer::{Content, Ref};

use super::{Entry, Paper, WriteError, WriteOptions};

/// Cells in a grid. One of this many takes about 3,000 pages.
pub(super) const MAX_CELLS: usize = 1 << 22;

const MARGIN: f32 = 46.0;
const GAP: f32 = 18.0;
const TITLE: f32 = 16.0;
const LARGEST_PITCH: f32 = 56.0;
const ANSWERS_PER_PAGE: usize = 12;

#[derive(Default)]
pub(super) struct Document {
    file: file::File,
    front: Section,
    back: Section,
}

#[derive(Default)]
struct Section {
    /// The drawings of the pages that are finished.
    pages: Vec<Ref>,
    /// The page in hand, the grids on it, and how many it has room for.
    open: Option<(Content, usize, usize)>,
}

/// A section while a grid is added to it.
struct Pages<'a> {
    section: &'a mut Section,
    file: &'a mut file::File,
    out: &'a mut dyn Write,
    size: [f32; 2],
    heading: Option<&'a str>,
}

impl Document {
    fn pages<'a>(&'a mut self, out: &'a mut dyn Write, is_back: bool, options: &WriteOptions) -> Pages<'a> {
        let size = match options.paper {
            Paper::A4 => [595.0, 842.0],
            Paper::Letter => [612.0, 792.0],
        };
        let section = if is_back { &mut self.back } else { &mut self.front };
        Pages { section, file: &mut self.file, out, size, heading: is_back.then_some("Answers") }
    }

    pub(super) fn push(
        &mut self,
        out: &mut dyn Write,
        entry: &Entry<'_>,
        written: usize,
        options: &WriteOptions,
    ) -> Result<(), WriteError> {
        let name = entry.name.map_or_else(|| format!("Puzzle {}", written + 1), str::to_owned);
        let rating = entry.facts.rating.map(|rating| format!("rating {rating:.1}"));
        let title =
            |parts: &[Option<&str>]| Vec::from_iter([Some(&*name)].iter().chain(parts).flatten().copied()).join(" · ");
        let (variant, per_page) = (entry.variant(), options.per_page.map_or(1, |it| it.get()));
        let about = [variant.as_deref(), rating.as_deref(), entry.note, entry.unread_rules()];
        if !options.answers {
            return Ok(self.pages(out, false, options).add(entry, &title(&about), per_page)?);
        }
        let (puzzle, answer) = match (entry.givens, entry.facts.solution) {
            (Some(givens), _) => (Entry { grid: givens, ..*entry }, *entry),
            (None, Some(solution)) => (*entry, Entry { grid: solution, givens: Some(entry.grid), ..*entry }),
            _ => return Err(WriteError::LosesMeaning("--answers needs answers; use solve or generate".to_owned())),
        };
        self.pages(out, false, options).add(&puzzle, &title(&about[..2]), per_page)?;
        Ok(self.pages(out, true, options).add(&answer, &title(&[entry.note]), ANSWERS_PER_PAGE.max(per_page))?)
    }

    pub(super) fn finish(mut self, out: &mut dyn Write, options: &WriteOptions) -> io::Result<()> {
        self.pages(out, true, options).end_page()?;
        let mut front = self.pages(out, false, options);
        let size = front.end_page().map(|()| front.size)?;
        self.file.finish(out, &[self.front.pages, self.back.pages].concat(), size)
    }
}

impl Pages<'_> {
    fn add(&mut self, entry: &Entry<'_>, title: &str, most: usize) -> io::Result<()> {
        let (side, least) = (entry.shape().side(), SMALLEST_FONT / font_size(entry, 1.0));
        let pitch_in = |[width, height]: [f32; 2]| (width.min(height - TITLE) / side as f32).min(LARGEST_PITCH);
        // A grid that could not be read at that size has fewer neighbours, or is tiled over several pages.
        let mut choices =
            [most, 6, 2, 1].into_iter().filter(|&count| count <= most).map(|count| (count, self.slots(count)));
        let Some((count, (across, slot))) = choices.find(|(_, (_, slot))| pitch_in(*slot) >= least) else {
            return self.tile(entry, title, least);
        };
        if self.section.open.as_ref().is_some_and(|&(_, used, room)| used == room || room != count) {
            self.end_page()?;
        }
        let ([width, height], pitch) = (slot, pitch_in(slot));
        let (page, place, _) = self.section.open.get_or_insert_with(|| (Content::new(), 0, count));
        let left = MARGIN + (*place % across) as f32 * (width + GAP) + (width - pitch * side as f32) / 2.0;
        let top = self.size[1] - MARGIN - (*place / across) as f32 * (height + GAP) - TITLE;
        draw_title(page, title, [left, top + 5.0], (width + pitch * side as f32) / 2.0);
        Tile { lines: [0..side, 0..side], corner: [left, top], pitch }.draw(page, entry);
        *place += 1;
        Ok(())
    }

    /// The columns of grids on a page that leave each the most room, and that room.
    fn slots(&self, count: usize) -> (usize, [f32; 2]) {
        let room = |length: f32, parts: usize| (length - 2.0 * MARGIN + GAP) / parts as f32 - GAP;
        let slot = |across| (across, [room(self.size[0], across), room(self.size[1], count.div_ceil(across))]);
        let size = |[width, height]: [f32; 2]| width.min(height - TITLE);
        (1..=count.min(20)).map(slot).max_by(|a, b| size(a.1).total_cmp(&size(b.1))).unwrap_or_default()
    }

    fn tile(&mut self, entry: &Entry<'_>, title: &str, least: f32) -> io::Result<()> {
        let (shape, side, top) = (entry.shape(), entry.shape().side(), self.size[1] - MARGIN);
        let room = [self.size[1] - TITLE, self.size[0]].map(|length| length - 2.0 * MARGIN - RULER);
        // Tiles are even, and end where boxes do if a box fits.
        let [rows, cols] = [(room[0], shape.box_rows()), (room[1], shape.box_cols())].map(|(room, size)| {
            let most = (room / least) as usize;
            let size = if size <= most { size } else { 1 };
            side.div_ceil(side.div_ceil(most / size * size)).next_multiple_of(size)
        });
        let pitch = (room[0] / rows as f32).min(room[1] / cols as f32);
        let cut = |lines: usize| (0..side).step_by(lines).map(move |first| first..side.min(first + lines));
        for lines in cut(rows).flat_map(|rows| cut(cols).map(move |cols| [rows.clone(), cols])) {
            self.end_page()?;
            let [rows, cols] = lines.each_ref().map(|lines| format!("{} to {}", lines.start + 1, lines.end));
            let (page, ..) = self.section.open.insert((Content::new(), 1, 1));
            let tile = Tile { lines, corner: [MARGIN + RULER, top - TITLE - RULER], pitch };
            draw_title(page, &format!("{title} · rows {rows}, columns {cols}"), [tile.corner[0], top - 10.0], room[1]);
            tile.draw_numbers(page, side);
            tile.draw(page, entry);
        }
        Ok(())
    }

    fn end_page(&mut self) -> io::Result<()> {
        let Some((mut page, ..)) = self.section.open.take() else { return Ok(()) };
        if let Some(heading) = self.heading {
            let place = [self.size[0] / 2.0, self.size[1] - MARGIN + 12.0];
            centre(page.set_fill_gray(0.0).begin_text().set_font(BOLD, 13.0), heading, place, 13.0);
            page.end_text();
        }
        self.file.add_drawing(self.out, page).map(|id| self.section.pages.push(id))
    }
}
