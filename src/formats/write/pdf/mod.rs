//! Puzzles to print: their places on pages, and their answers at the back. Lengths are in points.
//!
//! Each page goes out when it is drawn, and their order is settled at the end.

mod drawing;

use std::io::{self, Write};

use drawing::{BOLD, REGULAR, RULER, SMALLEST_FONT, Tile, centre, draw_title, font_size};
use flate2::{Compression, write::ZlibEncoder};
use pdf_writer::{Chunk, Content, Filter, Name, Rect, Ref};

use super::{Entry, Paper, WriteError, WriteOptions};

const MARGIN: f32 = 46.0;
const GAP: f32 = 18.0;
const TITLE: f32 = 16.0;
/// The height of the page numbers.
const FOOTER: f32 = 26.0;
const LARGEST_PITCH: f32 = 56.0;
const ANSWERS_PER_PAGE: usize = 12;
const FRONT: usize = 0;
const BACK: usize = 1;

#[derive(Default)]
pub(super) struct Document {
    size: [f32; 2],
    puzzles: usize,
    /// Where each object starts. They are numbered from 1.
    offsets: Vec<usize>,
    length: usize,
    /// For the front and the back, the drawings of the pages that are finished.
    pages: [Vec<Ref>; 2],
    /// For each, the page in hand, the grids on it, and how many it has room for.
    open: [Option<(Content, usize, usize)>; 2],
}

impl Document {
    pub(super) fn push(&mut self, out: &mut dyn Write, entry: &Entry, options: WriteOptions) -> Result<(), WriteError> {
        self.puzzles += 1;
        self.size = if options.paper == Paper::Letter { [612.0, 792.0] } else { [595.0, 842.0] };
        let name = entry.name.map_or_else(|| format!("Puzzle {}", self.puzzles), str::to_owned);
        let title = |parts: &[Option<&str>]| parts.iter().flatten().fold(name.clone(), |title, it| title + " · " + it);
        let (variant, rating) = (entry.variant(), entry.rating.map(|rating| format!("rating {rating:.1}")));
        let about = [variant.as_deref(), rating.as_deref(), entry.note, entry.unread_rules()];
        let per_page = options.per_page.map_or(1, |it| it.get());
        let (puzzle, answer) = match (entry.givens, entry.solution) {
            _ if !options.answers => return Ok(self.add(out, FRONT, entry, &title(&about), per_page)?),
            (Some(givens), _) => (Entry { grid: givens, ..*entry }, *entry),
            (None, Some(solution)) => (*entry, Entry { grid: solution, givens: Some(entry.grid), ..*entry }),
            _ => return Err(WriteError::LosesMeaning("--answers needs answers; use solve or generate".to_owned())),
        };
        self.add(out, FRONT, &puzzle, &title(&about[..2]), per_page)?;
        Ok(self.add(out, BACK, &answer, &title(&[entry.note]), ANSWERS_PER_PAGE.max(per_page))?)
    }

    fn add(&mut self, out: &mut dyn Write, part: usize, entry: &Entry, title: &str, most: usize) -> io::Result<()> {
        let (side, least) = (entry.shape().side(), SMALLEST_FONT / font_size(entry, 1.0));
        let pitch_in = |[width, height]: [f32; 2]| (width.min(height - TITLE) / side as f32).min(LARGEST_PITCH);
        // A grid that could not be read at that size has fewer neighbours, or is tiled over several pages.
        let fits = |&count: &usize| count <= most && pitch_in(self.slots(count).1) >= least;
        let Some(count) = [most, 6, 2, 1].into_iter().find(fits) else { return self.tile(out, part, entry, title) };
        if self.open[part].as_ref().is_some_and(|&(_, used, room)| used == room || room != count) {
            self.end_page(out, part)?;
        }
        let (across, [width, height]) = self.slots(count);
        let (page, place, _) = self.open[part].get_or_insert_with(|| (Content::new(), 0, count));
        let pitch = pitch_in([width, height]);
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

    fn tile(&mut self, out: &mut dyn Write, part: usize, entry: &Entry, title: &str) -> io::Result<()> {
        let (shape, side, top) = (entry.shape(), entry.shape().side(), self.size[1] - MARGIN);
        let room = [self.size[1] - TITLE, self.size[0]].map(|length| length - 2.0 * MARGIN - RULER);
        // Tiles are even, and end where boxes do if a box fits.
        let [rows, cols] = [(room[0], shape.box_rows()), (room[1], shape.box_cols())].map(|(room, size)| {
            let most = (room / (SMALLEST_FONT / font_size(entry, 1.0))) as usize;
            let size = if size <= most { size } else { 1 };
            side.div_ceil(side.div_ceil(most / size * size)).next_multiple_of(size)
        });
        let pitch = (room[0] / rows as f32).min(room[1] / cols as f32);
        let cut = |lines: usize| (0..side).step_by(lines).map(move |first| first..side.min(first + lines));
        for lines in cut(rows).flat_map(|rows| cut(cols).map(move |cols| [rows.clone(), cols])) {
            self.end_page(out, part)?;
            let [rows, cols] = lines.each_ref().map(|lines| format!("{} to {}", lines.start + 1, lines.end));
            let (page, ..) = self.open[part].insert((Content::new(), 1, 1));
            let tile = Tile { lines, corner: [MARGIN + RULER, top - TITLE - RULER], pitch };
            draw_title(page, &format!("{title} · rows {rows}, columns {cols}"), [tile.corner[0], top - 10.0], room[1]);
            tile.draw_numbers(page, side);
            tile.draw(page, entry);
        }
        Ok(())
    }

    fn end_page(&mut self, out: &mut dyn Write, part: usize) -> io::Result<()> {
        let Some((mut page, ..)) = self.open[part].take() else { return Ok(()) };
        let heading = (part == BACK).then(|| ("Answers".into(), [self.size[0] / 2.0, self.size[1] - MARGIN + 12.0]));
        centre(page.set_fill_gray(0.0), BOLD, 13.0, heading);
        let mut packed = ZlibEncoder::new(Vec::new(), Compression::fast());
        let packed = packed.write_all(&page.finish()).and_then(|()| packed.finish())?;
        let drawing = self.add_object(out, |chunk, id| _ = chunk.stream(id, &packed).filter(Filter::FlateDecode));
        drawing.map(|id| self.pages[part].push(id))
    }

    fn add_object(&mut self, out: &mut dyn Write, build: impl FnOnce(&mut Chunk, Ref)) -> io::Result<Ref> {
        let header: &[u8] = if self.length == 0 { b"%PDF-1.7\n%\x80\x80\x80\x80\n" } else { b"" };
        let (mut chunk, id) = (Chunk::new(), Ref::new(self.offsets.len() as i32 + 1));
        build(&mut chunk, id);
        self.offsets.push(self.length + header.len());
        self.length += header.len() + chunk.len();
        out.write_all(header).and_then(|()| out.write_all(chunk.as_bytes())).map(|()| id)
    }

    /// Makes a page of each drawing, with its number if there are several.
    pub(super) fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.end_page(out, BACK).and_then(|()| self.end_page(out, FRONT))?;
        let (drawings, [width, height], encoding) = (self.pages.concat(), self.size, Name(b"WinAnsiEncoding"));
        let font = |name| move |it: &mut Chunk, id| _ = it.type1_font(id).base_font(name).encoding_predefined(encoding);
        let regular = self.add_object(out, font(Name(b"Helvetica")))?;
        let bold = self.add_object(out, font(Name(b"Helvetica-Bold")))?;
        let (tree, mut pages) = (Ref::new((self.offsets.len() + 2 * drawings.len() + 1) as i32), Vec::new());
        for (&drawing, number) in drawings.iter().zip(1..) {
            let (mut footer, number) = (Content::new(), (format!("{number}"), [width / 2.0, FOOTER]));
            centre(footer.set_fill_gray(0.0), REGULAR, 9.0, Some(number).filter(|_| drawings.len() > 1));
            let footer = self.add_object(out, |chunk, id| drop(chunk.stream(id, &footer.finish())))?;
            pages.push(self.add_object(out, |chunk, id| {
                let mut page = chunk.page(id);
                page.parent(tree).media_box(Rect::new(0.0, 0.0, width, height)).contents_array([drawing, footer]);
                page.resources().fonts().pair(REGULAR, regular).pair(BOLD, bold);
            })?);
        }
        self.add_object(out, |chunk, id| _ = chunk.pages(id).count(pages.len() as i32).kids(pages))?;
        let root = self.add_object(out, |chunk, id| {
            chunk.indirect(id).dict().pair(Name(b"Type"), Name(b"Catalog")).pair(Name(b"Pages"), tree);
        })?;
        let size = self.offsets.len() + 1;
        write!(out, "xref\n0 {size}\n0000000000 65535 f\r\n")?;
        self.offsets.iter().try_for_each(|offset| write!(out, "{offset:010} 00000 n\r\n"))?;
        write!(out, "trailer\n<< /Size {size} /Root {} 0 R >>\nstartxref\n{}\n%%EOF\n", root.get(), self.length)
    }
}
