//! Pictures: a small grid with its symbols, or a giant as a map of given, solved and open cells.

use std::io::{self, Write};

use ::png::{BitDepth, ColorType, Compression, Encoder};

use self::Ink::{Black, Blue, Grey, Orange, Paper, Shade, Tint};
use super::entry::{Entry, Origin, cells};
use crate::model::{Cell, Rules};

/// The largest side drawn with symbols.
const MAX_LETTERED_SIDE: usize = 100;
/// A map is scaled up until it is about this many pixels wide.
const MAP_WIDTH: usize = 1600;

#[derive(Clone, Copy)]
enum Ink {
    Paper,
    Black,
    Blue,
    Grey,
    Shade,
    Orange,
    Tint,
}

const PALETTE: [[u8; 3]; 7] = [[255; 3], [0; 3], [31, 95, 191], [190; 3], [232; 3], [240, 130, 20], [255, 233, 168]];

/// Five columns of seven dots for each of `0-9`, `A-Z` and `a-z`; the lowest bit is the top dot.
#[rustfmt::skip]
const GLYPHS: [u64; 62] = [
    0x3e_51_49_45_3e, 0x00_42_7f_40_00, 0x42_61_51_49_46, 0x22_41_49_49_36, 0x18_14_12_7f_10, 0x27_45_45_45_39,
    0x3c_4a_49_49_30, 0x01_71_09_05_03, 0x36_49_49_49_36, 0x06_49_49_29_1e,
    0x7e_09_09_09_7e, 0x7f_49_49_49_36, 0x3e_41_41_41_22, 0x7f_41_41_22_1c, 0x7f_49_49_49_41, 0x7f_09_09_09_01,
    0x3e_41_49_49_7a, 0x7f_08_08_08_7f, 0x00_41_7f_41_00, 0x20_40_41_3f_01, 0x7f_08_14_22_41, 0x7f_40_40_40_40,
    0x7f_02_0c_02_7f, 0x7f_04_08_10_7f, 0x3e_41_41_41_3e, 0x7f_09_09_09_06, 0x3e_41_51_21_5e, 0x7f_09_19_29_46,
    0x46_49_49_49_31, 0x01_01_7f_01_01, 0x3f_40_40_40_3f, 0x1f_20_40_20_1f, 0x3f_40_38_40_3f, 0x63_14_08_14_63,
    0x07_08_70_08_07, 0x61_51_49_45_43,
    0x20_54_54_54_78, 0x7f_48_44_44_38, 0x38_44_44_44_20, 0x38_44_44_48_7f, 0x38_54_54_54_18, 0x08_7e_09_01_02,
    0x0c_52_52_52_3e, 0x7f_08_04_04_78, 0x00_44_7d_40_00, 0x20_40_44_3d_00, 0x7f_10_28_44_00, 0x00_41_7f_40_00,
    0x7c_04_18_04_78, 0x7c_08_04_04_78, 0x38_44_44_44_38, 0x7c_14_14_14_08, 0x08_14_14_18_7c, 0x7c_08_04_04_08,
    0x48_54_54_54_20, 0x04_3f_44_40_20, 0x3c_40_40_20_7c, 0x1c_20_40_20_1c, 0x3c_40_30_40_3c, 0x44_28_10_28_44,
    0x0c_50_50_50_3c, 0x44_64_54_4c_44,
];

pub(super) fn write(out: &mut dyn Write, entry: &Entry<'_>) -> io::Result<()> {
    let Canvas { width, pixels } = if entry.shape().side() > MAX_LETTERED_SIDE { map(entry) } else { lettered(entry) };
    // Encoded in memory, so that a failing destination reports its own error.
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, width as u32, width as u32);
    encoder.set_color(ColorType::Indexed);
    encoder.set_depth(BitDepth::Eight);
    encoder.set_palette(PALETTE.as_flattened());
    encoder.set_compression(if width > 4096 { Compression::Fast } else { Compression::Balanced });
    let mut picture = encoder.write_header()?;
    picture.write_image_data(&pixels)?;
    picture.finish()?;
    out.write_all(&bytes)
}

struct Canvas {
    width: usize,
    pixels: Vec<u8>,
}

impl Canvas {
    fn new(width: usize) -> Self {
        Self { width, pixels: vec![Paper as u8; width * width] }
    }

    fn fill(&mut self, (left, top): (usize, usize), (width, height): (usize, usize), ink: Ink) {
        (top..top + height).for_each(|y| self.pixels[y * self.width + left..][..width].fill(ink as u8));
    }

    fn letter(&mut self, (left, top): (usize, usize), dot: usize, character: char, ink: Ink) {
        let digit = character.to_digit(36).unwrap_or(0) as usize;
        let glyph = GLYPHS[if character.is_ascii_lowercase() { digit + 26 } else { digit }];
        for Cell { row, col } in cells(0..7, 0..5).filter(|dot| glyph >> (8 * (4 - dot.col) + dot.row) & 1 == 1) {
            self.fill((left + col * dot, top + row * dot), (dot, dot), ink);
        }
    }
}

fn lettered(entry: &Entry<'_>) -> Canvas {
    const BORDER: usize = 3;
    let side = entry.shape().side();
    let dot = (64 / side).clamp(2, 4);
    let pitch = dot * (6 * entry.symbols.label(side as u16).len() + 5).max(13);
    let mut canvas = Canvas::new(side * pitch + BORDER);
    for cell in cells(0..side, 0..side) {
        let (left, top, symbol) = (cell.col * pitch + 1, cell.row * pitch + 1, entry.grid[cell]);
        let (paper, ink) = if entry.origin(cell) == Origin::Given { (Shade, Black) } else { (Paper, Blue) };
        canvas.fill((left, top), (pitch, pitch), if entry.is_tinted(cell) { Tint } else { paper });
        let label = if symbol == 0 { String::new() } else { entry.symbols.label(symbol) };
        let (left, top) = (left + (pitch + dot - 6 * dot * label.len()) / 2, top + (pitch - 7 * dot) / 2);
        label.chars().enumerate().for_each(|(at, letter)| canvas.letter((left + 6 * dot * at, top), dot, letter, ink));
    }
    for (cell, symbol, [across, down]) in entry.pencil_marks() {
        let corner = (cell.col * pitch + 10 + 15 * across, cell.row * pitch + 9 + 15 * down);
        entry.symbols.label(symbol).chars().for_each(|letter| canvas.letter(corner, 1, letter, Black));
    }
    let length = canvas.width;
    for offset in (0..=side).map(|line| line * pitch + BORDER / 2) {
        canvas.fill((0, offset), (length, 1), Grey);
        canvas.fill((offset, 0), (1, length), Grey);
    }
    for [from, to] in cells(0..side, 0..side).flat_map(|cell| entry.thick_lines(cell)) {
        let size = ((to.col - from.col) * pitch + BORDER, (to.row - from.row) * pitch + BORDER);
        canvas.fill((from.col * pitch, from.row * pitch), size, Black);
    }
    canvas
}

fn map(entry: &Entry<'_>) -> Canvas {
    let side = entry.grid.shape().side();
    let pitch = (MAP_WIDTH / side).max(1);
    let mut canvas = Canvas::new(side * pitch);
    for cell @ Cell { row, col } in cells(0..side, 0..side) {
        let ink = match entry.origin(cell) {
            Origin::Given => Grey,
            Origin::Solved => Blue,
            Origin::Open => Orange,
        };
        canvas.fill((col * pitch, row * pitch), (pitch, pitch), ink);
        let is_edge = || !entry.rules.has_boxes() && entry.thick_edges(cell).contains(&true);
        if *entry.rules != Rules::Classic && (entry.is_tinted(cell) || is_edge()) {
            canvas.fill((col * pitch, row * pitch), (pitch.div_ceil(3), pitch.div_ceil(3)), Black);
        }
    }
    canvas
}
