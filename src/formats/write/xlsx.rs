//! Excel workbooks: a sheet for each grid, with box borders, givens in bold and solved cells in blue.
//!
//! The XML is written as it goes. A library would hold every cell, or keep a file open for every sheet.

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};

use tempfile::SpooledTempFile;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::{Entry, Origin, SPOOL, WriteError, XLSX_CELLS, pass_on};
use crate::formats::read::is_read_as_rules;
use crate::model::{Cell, Format};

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

impl Book {
    pub(super) fn new() -> Self {
        let archive = ZipWriter::new(SpooledTempFile::new(SPOOL));
        Self { archive, names: Vec::new(), taken: HashSet::new(), cells: 0 }
    }

    fn start_part(&mut self, name: &str) -> io::Result<BufWriter<&mut ZipWriter<SpooledTempFile>>> {
        let options = SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Deflated);
        self.archive.start_file(name, options.compression_level(Some(2)))?;
        let mut part = BufWriter::with_capacity(1 << 16, &mut self.archive);
        writeln!(part, r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#).map(|()| part)
    }

    pub(super) fn push(&mut self, entry: &Entry<'_>) -> Result<(), WriteError> {
        let (shape, side) = (entry.shape(), entry.shape().side());
        if self.cells + shape.area() > XLSX_CELLS || self.names.len() == MAX_SHEETS {
            let reason = format!("`xlsx` takes at most {MAX_SHEETS} grids and {XLSX_CELLS} cells; use --to csv");
            return Err(WriteError::DoesNotFit(reason));
        }
        let name = self.sheet_name(entry);
        let is_named_by_sheet = entry.name == Some(&name) && !name.starts_with("Sheet") && !is_read_as_rules(&name);
        let notes = entry.named_statements(entry.parts_to_state(Format::Xlsx), Format::Xlsx, !is_named_by_sheet);
        self.names.push(name);
        self.cells += shape.area();
        let content = |symbol| match entry.symbols.label(symbol) {
            _ if symbol == 0 => String::from(if entry.is_bare { "><v>0</v></c>" } else { "/>" }),
            label if label.parse::<u16>().is_ok() => format!("><v>{label}</v></c>"),
            label => text_content(&label),
        };
        let contents = Vec::from_iter((0..=side as u16).map(content));
        let letters = Vec::from_iter((0..side).map(column_name));
        let width = 2.3 + 1.4 * entry.symbols.label(side as u16).len() as f32;
        let mut xml = self.start_part(&format!("xl/worksheets/sheet{}.xml", self.names.len()))?;
        write!(xml, r#"<worksheet xmlns="{MAIN}"><sheetFormatPr defaultRowHeight="19.5" customHeight="1"/>"#)?;
        write!(xml, r#"<cols><col min="1" max="{side}" width="{width}" customWidth="1"/></cols><sheetData>"#)?;
        for (row, number) in (0..side).zip(1..) {
            write!(xml, r#"<row r="{number}">"#)?;
            for (cell, letters) in (0..side).map(|col| Cell { row, col }).zip(&letters) {
                let bits = [entry.origin(cell) == Origin::Given, entry.is_tinted(cell)];
                let look = entry.thick_edges(cell).iter().chain(&bits).rfold(0, |bits, &on| bits << 1 | u8::from(on));
                write!(xml, r#"<c r="{letters}{number}" s="{}"{}"#, look + 1, contents[usize::from(entry.grid[cell])])?;
            }
            xml.write_all(b"</row>")?;
        }
        for ((key, value), row) in notes.iter().zip(side + 2..) {
            write!(xml, r#"<row r="{row}"><c r="A{row}"{}</row>"#, text_content(&format!("# {key}: {value}")))?;
        }
        xml.write_all(b"</sheetData></worksheet>")?;
        Ok(xml.flush()?)
    }

    pub(super) fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        let kind = |of: &str, it| format!(r#"<Override PartName="/xl/{of}.xml" ContentType="{CONTENT}.{it}+xml"/>"#);
        let link =
            |id, it, to: &str| format!(r#"<Relationship Id="rId{id}" Type="{RELATIONS}/{it}" Target="{to}.xml"/>"#);
        let listed = |links| format!(r#"<Relationships xmlns="{PACKAGE}/relationships">{links}</Relationships>"#);
        let mut kinds = kind("workbook", "sheet.main") + &kind("styles", "styles");
        let (mut sheets, mut links) = (String::new(), String::new());
        for (name, id) in self.names.iter().zip(1..) {
            kinds += &kind(&format!("worksheets/sheet{id}"), "worksheet");
            links += &link(id, "worksheet", &format!("worksheets/sheet{id}"));
            sheets += &format!(r#"<sheet name="{}" sheetId="{id}" r:id="rId{id}"/>"#, escaped(name));
        }
        let rels =
            r#"<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>"#;
        let book = format!(r#"<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><sheets>{sheets}</sheets></workbook>"#);
        for (name, xml) in [
            ("[Content_Types].xml", format!(r#"<Types xmlns="{PACKAGE}/content-types">{rels}{kinds}</Types>"#)),
            ("_rels/.rels", listed(link(1, "officeDocument", "xl/workbook"))),
            ("xl/workbook.xml", book),
            ("xl/_rels/workbook.xml.rels", listed(links + &link(self.names.len() + 1, "styles", "styles"))),
            ("xl/styles.xml", styles()),
        ] {
            let mut part = self.start_part(name)?;
            part.write_all(xml.as_bytes()).and_then(|()| part.flush())?;
        }
        pass_on(self.archive.finish()?, out)
    }

    /// The puzzle's name as far as Excel allows it, or else Excel's own `SheetN`.
    fn sheet_name(&mut self, entry: &Entry<'_>) -> String {
        let is_allowed = |character: &char| !character.is_control() && !"[]:*?/\\'".contains(*character);
        let allowed = entry.name.unwrap_or_default().chars().filter(is_allowed);
        let mut wanted = String::from_iter(allowed.take(MAX_NAME));
        while wanted.encode_utf16().count() > MAX_NAME {
            wanted.pop();
        }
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
    let text = text.replace(['\u{fffe}', '\u{ffff}'], " ");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// After the default style, one for each look. From the lowest, its bits say that the top, bottom, left and right
/// edges are thick, that the cell is a given, and that it is on a diagonal or in a window.
fn styles() -> String {
    let font = |(bold, rgb)| format!(r#"<font>{bold}<sz val="11"/><color rgb="FF{rgb}"/><name val="Calibri"/></font>"#);
    let fill = |(kind, rgb)| {
        format!(r#"<fill><patternFill patternType="{kind}"><fgColor rgb="FF{rgb}"/></patternFill></fill>"#)
    };
    let border = |look: usize| {
        let edge = |(name, bit): (_, usize)| format!(r#"<{name} style="{}"/>"#, ["hair", "medium"][look >> bit & 1]);
        format!("<border>{}</border>", [("left", 2), ("right", 3), ("top", 0), ("bottom", 1)].map(edge).concat())
    };
    let style = |look: usize| {
        let (font, fill, border) = (1 + (look >> 4 & 1), [0, 2, 3, 3][look >> 4], 1 + look % 16);
        let ids = format!(r#"numFmtId="0" fontId="{font}" fillId="{fill}" borderId="{border}" xfId="0""#);
        let applied = r#"applyFont="1" applyFill="1" applyBorder="1" applyAlignment="1""#;
        format!(r#"<xf {ids} {applied}><alignment horizontal="center" vertical="center"/></xf>"#)
    };
    let fonts = [("", "000000"), ("", "1F5FBF"), ("<b/>", "000000")].map(font).concat();
    let fills =
        [("none", "FFFFFF"), ("gray125", "FFFFFF"), ("solid", "E8E8E8"), ("solid", "FFE9A8")].map(fill).concat();
    let plain = r#"<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>"#;
    let (borders, styles) = (String::from_iter((0..16).map(border)), String::from_iter((0..64).map(style)));
    format!(
        "<styleSheet xmlns=\"{MAIN}\"><fonts>{fonts}</fonts><fills>{fills}</fills><borders><border/>{borders}</borders>\
         <cellStyleXfs>{plain}</cellStyleXfs><cellXfs>{plain}{styles}</cellXfs>\
         <cellStyles><cellStyle name=\"Normal\" xfId=\"0\" builtinId=\"0\"/></cellStyles></styleSheet>"
    )
}
