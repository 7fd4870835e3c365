//! NumPy arrays: one grid, a stack of grids, or a puzzle in each row.

use std::io::{BufRead, BufReader, Read};

use ndarray::{Array, ShapeBuilder};
use ndarray_npy::npy::header::Header;

use super::{Draft, Sample, Source};
use crate::formats::read::container::Stream;
use crate::formats::read::tokens::{Token, sides, token};
use crate::formats::read::{Layout, ReadError, ReadOptions, Result, limits, malformed};
use crate::model::{Cell, Format};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// Stands for an element that is no cell, until its grid is checked.
const UNFIT: Token = Token::MAX;

/// Reads arrays until the input ends, since `numpy.save` can be called on one file many times.
pub(super) struct Npy {
    input: BufReader<Stream>,
    array: Option<Stack>,
    count: usize,
}

/// What is left of an array.
struct Stack {
    element: Element,
    side: usize,
    grids: usize,
    /// Tokens that had to be read ahead of their grid.
    ahead: std::vec::IntoIter<Token>,
}

impl Npy {
    pub(super) fn new(input: Stream) -> Self {
        Self { input: BufReader::with_capacity(1 << 16, input), array: None, count: 0 }
    }

    fn read_header(&mut self) -> Result<Header> {
        let damaged = |cause: String| malformed(format!("bad NumPy header: {}", cause.lines().next().unwrap_or("")));
        let mut bytes = vec![0; 12];
        self.input.read_exact(&mut bytes).map_err(|error| damaged(error.to_string()))?;
        let length = match bytes[6..] {
            [1, _, a, b, ..] if bytes.starts_with(MAGIC) => 10 + u64::from(u16::from_le_bytes([a, b])),
            [_, _, a, b, c, d] if bytes.starts_with(MAGIC) => 12 + u64::from(u32::from_le_bytes([a, b, c, d])),
            _ => return Err(malformed("other data follows the NumPy array")),
        };
        if length > limits::NPY_HEADER as u64 {
            return Err(limits::passed("the bytes of a NumPy header", limits::NPY_HEADER));
        }
        self.input.by_ref().take(length.saturating_sub(12)).read_to_end(&mut bytes)?;
        // The parser of Python literals takes exponential time on nested brackets.
        if bytes[10..].iter().filter(|byte| b"([{".contains(byte)).count() > 3 {
            return Err(malformed("the array holds records; save integers or floats"));
        }
        // Python 2 wrote a long number as `9L`.
        bytes[12..].iter_mut().filter(|byte| **byte == b'L').for_each(|byte| *byte = b' ');
        Header::from_reader(&mut &bytes[..]).map_err(|error| damaged(error.to_string()))
    }

    fn start_array(&mut self, options: &ReadOptions, assumed: &mut Vec<String>) -> Result<Stack> {
        let Header { type_descriptor: kind, layout, shape } = self.read_header()?;
        let unknown = || malformed(format!("the array's type is {kind}; save integers or floats"));
        let element = kind.as_string().and_then(|name| Element::named(name)).ok_or_else(unknown)?;
        let unfit = || malformed(format!("an array of shape {shape:?} is not a square grid or a stack of them"));
        let total = shape.iter().fold(1_usize, |total, &length| total.saturating_mul(length));
        let (height, width) = match shape[..] {
            [width] if total > 0 => (1, width),
            [height, width] if total > 0 => (height, width),
            [_, height, width] if total > 0 && height == width => (height, width),
            _ => return Err(unfit()),
        };
        limits::check_side(if height == width { width } else { width.isqrt() })?;
        // Cells are held twice while they are transposed.
        let held = if layout.is_fortran() { 2 * total.min(limits::CELLS) } else { total.min(width * width) };
        limits::check_memory(size_of::<Token>() * held.min(2 * limits::CELLS), options)?;
        let mut ahead = Vec::new();
        if layout.is_fortran() && total > limits::CELLS {
            return Err(limits::passed("the cells of an array in Fortran order", limits::CELLS));
        } else if layout.is_fortran() {
            element.read(&mut self.input, total, &mut ahead)?;
            let array = Array::from_shape_vec(shape.clone().f(), ahead).map_err(|_| unfit())?;
            ahead = array.as_standard_layout().into_owned().into_raw_vec_and_offset().0;
        } else if shape.len() == 2 && height == width {
            element.read(&mut self.input, width * height.min(8), &mut ahead)?;
        }
        let tokens = &ahead[..ahead.len().min(8 * width)];
        let sample = Sample { tokens, width, height: Some(height), is_packed: false };
        let side = match shape.len() {
            1 => sides::of_area(width)?,
            2 if height != width || sample.layout(options, assumed)? == Layout::Line => {
                sides::of_area(width).map_err(|_| unfit())?
            }
            _ => width,
        };
        Ok(Stack { element, side, grids: total / (side * side), ahead: ahead.into_iter() })
    }
}

impl Source for Npy {
    fn next_draft(&mut self, options: &ReadOptions) -> Result<Option<Draft>> {
        let mut assumed = Vec::new();
        let array = match self.array.take() {
            Some(array) if array.grids > 0 => array,
            _ if self.input.fill_buf()?.is_empty() => return Ok(None),
            _ => self.start_array(options, &mut assumed).map_err(ReadError::ending)?,
        };
        self.count += 1;
        let (side, array) = (array.side, self.array.insert(Stack { grids: array.grids - 1, ..array }));
        let (mut tokens, place) = (Vec::from_iter(array.ahead.by_ref().take(side * side)), ("grid", self.count));
        let read = array.element.read(&mut self.input, side * side - tokens.len(), &mut tokens);
        read.map_err(|error| error.at("grid", self.count))?;
        if let Some(index) = tokens.iter().position(|&token| token == UNFIT) {
            let cell = Cell { row: index / side, col: index % side };
            return Err(malformed(format!("{cell} is not a whole number from 0 to {side}")).at("grid", self.count));
        }
        Ok(Some(Draft { tokens, side, format: Format::Npy, assumed, place, ..Draft::default() }))
    }
}

/// The type of an array's elements. The library decodes only a type that is known at compile time, and no half or
/// extended floats.
#[derive(Clone, Copy)]
struct Element {
    size: usize,
    is_big_endian: bool,
    /// From the bytes in little-endian order, padded with zeros.
    value: fn(u128) -> f64,
}

impl Element {
    fn named(name: &str) -> Option<Self> {
        let code = name.trim_start_matches(['<', '>', '|', '=']);
        let value: fn(u128) -> f64 = match code {
            "u1" | "u2" | "u4" | "u8" => |bits| bits as u64 as f64,
            "i1" => |bits| f64::from(bits as i8),
            "i2" => |bits| f64::from(bits as i16),
            "i4" => |bits| f64::from(bits as i32),
            "i8" => |bits| bits as i64 as f64,
            "f2" => |bits| float(bits >> 15, bits >> 10 & 0x1f, 15, bits & 0x3ff, 10),
            "f4" => |bits| f32::from_bits(bits as u32).into(),
            "f8" => |bits| f64::from_bits(bits as u64),
            "f16" => long_double,
            _ => return None,
        };
        Some(Self { size: code[1..].parse().ok()?, is_big_endian: name.starts_with('>'), value })
    }

    /// Appends `count` tokens. Their room is taken at once, but becomes resident only as the data arrives.
    fn read(self, input: &mut impl Read, count: usize, tokens: &mut Vec<Token>) -> Result<()> {
        const BATCH: usize = 1 << 13;
        tokens.try_reserve_exact(count).map_err(|_| limits::out_of_memory())?;
        let bits = |element: &[u8]| element.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let mut bytes = Vec::new();
        for done in (0..count).step_by(BATCH) {
            let wanted = BATCH.min(count - done) * self.size;
            bytes.clear();
            if input.take(wanted as u64).read_to_end(&mut bytes)? < wanted {
                return Err(malformed("the data ends before the array that the header describes").ending());
            }
            bytes.chunks_exact_mut(self.size).take_while(|_| self.is_big_endian).for_each(<[u8]>::reverse);
            let elements = bytes.chunks_exact(self.size).map(|bytes| (self.value)(bits(bytes)));
            tokens.extend(elements.map(|number| token::of_number(number).unwrap_or(UNFIT)));
        }
        Ok(())
    }
}

/// NumPy has one name for two types. On x86 it is 80 bits and then padding, which may hold anything. Elsewhere it is
/// 128 bits, of which a small whole number uses only the top ones.
fn long_double(bits: u128) -> f64 {
    let (exponent, is_only_top) = (bits >> 112 & 0x7fff, bits << 48 == 0);
    if is_only_top && (16_370..16_450).contains(&exponent) {
        float(bits >> 127, exponent, 16_383, bits << 16 >> 16, 112)
    } else {
        float(bits >> 79, bits >> 64 & 0x7fff, 16_383, bits & u128::from(u64::MAX >> 1), 63)
    }
}

/// A binary float from its fields, as exactly as telling whole numbers needs.
fn float(sign: u128, exponent: u128, bias: i32, fraction: u128, fraction_bits: i32) -> f64 {
    let size = match (exponent as i32, fraction) {
        (0, 0) => 0.0,
        (top, 0) if top == 2 * bias + 1 => f64::INFINITY,
        (top, _) if top == 2 * bias + 1 => f64::NAN,
        (exponent, _) => (1.0 + fraction as f64 / 2_f64.powi(fraction_bits)) * 2_f64.powi((exponent - bias).max(-64)),
    };
    if sign & 1 == 1 { -size } else { size }
}
