//! The objects of a PDF file. Each page goes out when it is drawn, and their order is settled at the end.

use std::io::{self, Write};

use flate2::{Compression, write::ZlibEncoder};
use pdf_writer::{Chunk, Content, Filter, Name, Rect, Ref};

use super::drawing::{BOLD, REGULAR, centre};

const HEADER: &[u8] = b"%PDF-1.7\n%\x80\x80\x80\x80\n";
/// The height of the page numbers.
const FOOTER: f32 = 26.0;

#[derive(Default)]
pub(super) struct File {
    /// Where each object starts. They are numbered from 1.
    offsets: Vec<usize>,
    length: usize,
}

impl File {
    fn add(&mut self, out: &mut dyn Write, build: impl FnOnce(&mut Chunk, Ref)) -> io::Result<Ref> {
        if self.length == 0 {
            out.write_all(HEADER)?;
            self.length = HEADER.len();
        }
        let (mut chunk, id) = (Chunk::new(), Ref::new(self.offsets.len() as i32 + 1));
        build(&mut chunk, id);
        self.offsets.push(self.length);
        self.length += chunk.len();
        out.write_all(chunk.as_bytes()).map(|()| id)
    }

    pub(super) fn add_drawing(&mut self, out: &mut dyn Write, drawing: Content) -> io::Result<Ref> {
        let mut packed = ZlibEncoder::new(Vec::new(), Compression::fast());
        packed.write_all(&drawing.finish())?;
        let packed = packed.finish()?;
        self.add(out, |chunk, id| {
            chunk.stream(id, &packed).filter(Filter::FlateDecode);
        })
    }

    /// Makes a page of each drawing, with its number if there are several.
    pub(super) fn finish(mut self, out: &mut dyn Write, drawings: &[Ref], [width, height]: [f32; 2]) -> io::Result<()> {
        let mut font = |name| {
            self.add(out, |chunk, id| {
                chunk.type1_font(id).base_font(Name(name)).encoding_predefined(Name(b"WinAnsiEncoding"));
            })
        };
        let (regular, bold) = (font(b"Helvetica")?, font(b"Helvetica-Bold")?);
        let (tree, mut pages) = (Ref::new((self.offsets.len() + 2 * drawings.len() + 1) as i32), Vec::new());
        for (&drawing, number) in drawings.iter().zip(1..) {
            let mut footer = Content::new();
            if drawings.len() > 1 {
                centre(
                    footer.set_fill_gray(0.0).begin_text().set_font(REGULAR, 9.0),
                    &format!("{number}"),
                    [width / 2.0, FOOTER],
                    9.0,
                );
                footer.end_text();
            }
            let footer = self.add(out, |chunk, id| drop(chunk.stream(id, &footer.finish())))?;
            pages.push(self.add(out, |chunk, id| {
                let mut page = chunk.page(id);
                page.parent(tree).media_box(Rect::new(0.0, 0.0, width, height)).contents_array([drawing, footer]);
                page.resources().fonts().pair(REGULAR, regular).pair(BOLD, bold);
            })?);
        }
        self.add(out, |chunk, id| {
            chunk.pages(id).count(pages.len() as i32).kids(pages);
        })?;
        let root = self.add(out, |chunk, id| {
            chunk.indirect(id).dict().pair(Name(b"Type"), Name(b"Catalog")).pair(Name(b"Pages"), tree);
        })?;
        let size = self.offsets.len() + 1;
        write!(out, "xref\n0 {size}\n0000000000 65535 f\r\n")?;
        self.offsets.iter().try_for_each(|offset| write!(out, "{offset:010} 00000 n\r\n"))?;
        write!(out, "trailer\n<< /Size {size} /Root {} 0 R >>\nstartxref\n{}\n%%EOF\n", root.get(), self.length)
    }
}
