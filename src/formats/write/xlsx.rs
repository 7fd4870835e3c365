//! Excel workbooks: a sheet for each grid, with box borders, givens in bold and solved cells in blue.
//!
//! The XML is written as it goes. A library would hold every cell, or keep a file open for every sheet.

use std::collections::HashSet;
use std::io::{self, BufWriter, Seek, Write};

use tempfile::SpooledTempFile;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::{Entry, Origin, SPOOL, WriteError};
use crate::formats::read::is_read_as_rules;
use crate::model::{Cell, Format};

/// Cells in a workbook that can be read back: one grid of 4096×4096.
pub(super) const MAX_CELLS: usize = 1 << 24;
const MAX_SHEETS: usize = 10_000;
/// Excel's limit on the name of a sheet, in UTF-16 units.
const MAX_NAME: usize = 31;

const MAIN: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const CONTENT: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml";

pub(super) struct Book {
    archive: ZipWriter<SpooledTempFile>,
    names: Vec<String>,
    /// The same in lower case, as Excel compares them.
    taken: HashSet<String>,
    cells: usize,
}

impl Default for Book {
    fn default() -> Self {
        Self {
            archive: ZipWriter::new(SpooledTempFile::new(SPOOL)),
            names: Vec::new(),
            taken: HashSet::new(),
            cells: 0,
        }
    }
}

impl Book {
    fn start_part(&mut self, name: &str) -> io::Result<BufWriter<&mut ZipWriter<SpooledTempFile>>> {
        let options = SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Deflated);
        self.archive.start_file(name, options.compression_level(Some(2)))?;
        let mut part = BufWriter::with_capacity(1 << 16, &mut self.archive);
        writeln!(part, r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#).map(|()| part)
    }

    pub(super) fn push(&mut self, entry: &Entry<'_>) -> Result<(), WriteError> {
        let (shape, side) = (entry.shape(), entry.shape().side());
        if self.cells + shape.area() > MAX_CELLS || self.names.len() == MAX_SHEETS {
            let reason = format!("`xlsx` takes at most {MAX_SHEETS} grids and {MAX_CELLS} cells; use --to csv");
            return Err(WriteError::DoesNotFit(reason));
        }
        let (name, mut notes) =
            (self.sheet_name(entry), entry.statements(entry.parts_to_state(Format::Xlsx), Format::Xlsx));
        let is_named_by_sheet = entry.name == Some(&name) && !name.starts_with("Sheet") && !is_read_as_rules(&name);
        if !notes.is_empty() || !is_named_by_sheet {
            entry.add_name(&mut notes);
        }
        self.names.push(name);
        self.cells += shape.area();
        let content = |symbol| match entry.symbols.label(symbol) {
            _ if symbol == 0 => String::from(if entry.is_bare { "><v>0</v></c>" } else { "/>" }),
            label if label.parse::<u16>().is_ok() => format!("><v>{label}</v></c>"),
            label => text_content(&label),
        };
        let (contents, letters) =
            (Vec::from_iter((0..=side as u16).map(content)), Vec::from_iter((0..side).map(column_name)));
        let width = 2.3 + 1.4 * entry.symbols.label(side as u16).len() as f32;
        let mut xml = self.start_part(&format!("xl/worksheets/sheet{}.xml", self.names.len()))?;
        write!(xml, r#"<worksheet xmlns="{MAIN}"><sheetFormatPr defaultRowHeight="19.5" customHeight="1"/>"#)?;
        write!(xml, r#"<cols><col min="1" max="{side}" width="{width}" customWidth="1"/></cols><sheetData>"#)?;
        for row in 0..side {
            write!(xml, r#"<row r="{}">"#, row + 1)?;
            for (cell, letters) in (0..side).map(|col| Cell { row, col }).zip(&letters) {
                let is_given = entry.origin(shape.index_of(cell)) == Origin::Given;
                let bits = entry.thick_edges(cell).into_iter().chain([is_given, entry.is_tinted(cell)]);
                let look = bits.rfold(0, |bits, on| bits << 1 | usize::from(on));
                write!(
                    xml,
                    r#"<c r="{letters}{}" s="{}"{}"#,
                    row + 1,
                    look + 1,
                    contents[usize::from(entry.grid[cell])]
                )?;
            }
            xml.write_all(b"</row>")?;
        }
        for ((key, value), row) in notes.iter().zip(side + 2..) {
            write!(xml, r#"<row r="{row}"><c r="A{row}"{}</row>"#, text_content(&format!("# {key}: {value}")))?;
        }
        xml.write_all(b"</sheetData></worksheet>")?;
        Ok(xml.flush()?)
    }

    pub(super) fn finish(mut self, out: &mut impl Write) -> io::Result<()> {
        let each = |item: &dyn Fn(usize, &str) -> String| -> String {
            self.names.iter().zip(1..).map(|(name, number)| item(number, name)).collect()
        };
        let kind =
            |part: &str, kind| format!(r#"<Override PartName="/xl/{part}.xml" ContentType="{CONTENT}.{kind}+xml"/>"#);
        let link = |id, kind, part: &str| {
            format!(r#"<Relationship Id="rId{id}" Type="{RELATIONS}/{kind}" Target="{part}.xml"/>"#)
        };
        let links = |links| format!(r#"<Relationships xmlns="{PACKAGE}/relationships">{links}</Relationships>"#);
        let kinds = kind("workbook", "sheet.main")
            + &kind("styles", "styles")
            + &each(&|id, _| kind(&format!("worksheets/sheet{id}"), "worksheet"));
        let of_links =
            r#"<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>"#;
        let sheets = each(&|id, name| format!(r#"<sheet name="{}" sheetId="{id}" r:id="rId{id}"/>"#, escaped(name)));
        let to_sheets = each(&|id, _| link(id, "worksheet", &format!("worksheets/sheet{id}")));
        for (name, xml) in [
            ("[Content_Types].xml", format!(r#"<Types xmlns="{PACKAGE}/content-types">{of_links}{kinds}</Types>"#)),
            ("_rels/.rels", links(link(1, "officeDocument", "xl/workbook"))),
            (
                "xl/workbook.xml",
                format!(r#"<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><sheets>{sheets}</sheets></workbook>"#),
            ),
            ("xl/_rels/workbook.xml.rels", links(to_sheets + &link(self.names.len() + 1, "styles", "styles"))),
            ("xl/styles.xml", styles()),
        ] {
            let mut part = self.start_part(name)?;
            part.write_all(xml.as_bytes()).and_then(|()| part.flush())?;
        }
        let mut bytes = self.archive.finish()?;
        bytes.rewind().and_then(|()| io::copy(&mut bytes, out)).map(drop)
    }

    /// The puzzle's name as far as Excel allows it, or else Excel's own `SheetN`.
    fn sheet_name(&mut self, entry: &Entry<'_>) -> String {
        let mut length = 0;
        let fits = |character: &char| {
            length += character.len_utf16();
            length <= MAX_NAME
        };
        let allowed = |character: &char| !character.is_control() && !"[]:*?/\\'".contains(*character);
        let wanted: String = entry.name.unwrap_or_default().chars().filter(allowed).take_while(fits).collect();
        let (mut name, mut number) = (wanted.trim().to_owned(), self.names.len());
        while name.is_empty() || name.eq_ignore_ascii_case("history") || !self.taken.insert(name.to_lowercase()) {
            number += 1;
            name = format!("Sheet{number}");
        }
        name
    }
}

fn column_name(col: usize) -> String {
    let before = if col < 26 { String::new() } else { column_name(col / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (col % 26) as u8))
}

/// The rest of a cell's element. A string is never a formula.
fn text_content(text: &str) -> String {
    format!(r#" t="inlineStr"><is><t>{}</t></is></c>"#, escaped(text))
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace(['\u{fffe}', '\u{ffff}'], " ")
}

/// After the default style, one for each look. From the lowest, its bits say that the top, bottom, left and right
/// edges are thick, that the cell is a given, and that it is on a diagonal or in a window.
fn styles() -> String {
    let fonts = [("", "000000"), ("", "1F5FBF"), ("<b/>", "000000")].map(|(weight, colour)| {
        format!(r#"<font>{weight}<sz val="11"/><color rgb="FF{colour}"/><name val="Calibri"/></font>"#)
    });
    let fills =
        [("none", "FFFFFF"), ("gray125", "FFFFFF"), ("solid", "E8E8E8"), ("solid", "FFE9A8")].map(|(kind, colour)| {
            format!(r#"<fill><patternFill patternType="{kind}"><fgColor rgb="FF{colour}"/></patternFill></fill>"#)
        });
    let border = |look: usize| {
        let edge = |(name, bit): (&str, usize)| {
            format!(r#"<{name} style="{}"/>"#, if look >> bit & 1 == 1 { "medium" } else { "hair" })
        };
        format!("<border>{}</border>", [("left", 2), ("right", 3), ("top", 0), ("bottom", 1)].map(edge).concat())
    };
    let style = |look: usize| {
        let (font, fill, border) = (1 + (look >> 4 & 1), [0, 2, 3, 3][look >> 4], 1 + look % 16);
        let ids = format!(r#"numFmtId="0" fontId="{font}" fillId="{fill}" borderId="{border}" xfId="0""#);
        let applied = r#"applyFont="1" applyFill="1" applyBorder="1" applyAlignment="1""#;
        format!(r#"<xf {ids} {applied}><alignment horizontal="center" vertical="center"/></xf>"#)
    };
    let (fonts, fills, plain) =
        (fonts.concat(), fills.concat(), r#"<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>"#);
    let (borders, styles) = (String::from_iter((0..16).map(border)), String::from_iter((0..64).map(style)));
    format!(
        "<styleSheet xmlns=\"{MAIN}\"><fonts>{fonts}</fonts><fills>{fills}</fills><borders><border/>{borders}</borders>\
         <cellStyleXfs>{plain}</cellStyleXfs><cellXfs>{plain}{styles}</cellXfs>\
         <cellStyles><cellStyle name=\"Normal\" xfId=\"0\" builtinId=\"0\"/></cellStyles></styleSheet>"
    )
}
