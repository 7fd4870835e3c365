//! NumPy arrays: one grid, a stack of grids, or a puzzle in each row.

use std::io::{BufRead, BufReader, Read};

use ndarray::{Array, ShapeBuilder};
use ndarray_npy::npy::header::Header;

use super::draft::{Draft, Sample, Source};
use crate::formats::Format;
use crate::formats::read::container::{self, Stream};
use crate::formats::read::error::ReadError;
use crate::formats::read::limits;
use crate::formats::read::options::{Layout, ReadOptions};
use crate::formats::read::tokens::sides::{self, not_a_square};
use crate::formats::read::tokens::token::{self, Token};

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
    assumed: Vec<String>,
}

impl Npy {
    pub(super) fn new(input: Stream) -> Self {
        Self { input: BufReader::with_capacity(1 << 16, input), array: None, count: 0 }
    }

    fn read_header(&mut self) -> Result<Header, ReadError> {
        let damaged = |cause: &dyn std::fmt::Display| ReadError::malformed(format_args!("bad NumPy header: {cause}"));
        let mut bytes = [0; 12].to_vec();
        self.input.read_exact(&mut bytes).map_err(|error| damaged(&error))?;
        let length = match bytes[6..] {
            _ if !bytes.starts_with(container::NPY_MAGIC) => {
                return Err(ReadError::malformed("other data follows the NumPy array"));
            }
            [1, _, a, b, ..] => 10 + u64::from(u16::from_le_bytes([a, b])),
            _ => 12 + u64::from(u32::from_le_bytes([bytes[8], bytes[9], bytes[10], bytes[11]])),
        };
        if length > limits::NPY_HEADER as u64 {
            return Err(limits::passed("the bytes of a NumPy header", limits::NPY_HEADER));
        }
        self.input.by_ref().take(length.saturating_sub(12)).read_to_end(&mut bytes)?;
        // The parser of Python literals takes exponential time on nested brackets.
        if bytes[10..].iter().filter(|byte| b"([{".contains(byte)).count() > 3 {
            return Err(ReadError::malformed("the array holds records; save integers or floats"));
        }
        // Python 2 wrote a long number as `9L`.
        for at in 11..bytes.len() {
            if bytes[at] == b'L' && bytes[at - 1].is_ascii_digit() {
                bytes[at] = b' ';
            }
        }
        Header::from_reader(&mut &bytes[..]).map_err(|error| damaged(&error.to_string().lines().next().unwrap_or("")))
    }

    fn start_array(&mut self, options: &ReadOptions) -> Result<Stack, ReadError> {
        let Header { type_descriptor, layout, shape } = self.read_header()?;
        let element = type_descriptor.as_string().and_then(|name| Element::named(name)).ok_or_else(|| {
            ReadError::malformed(format_args!("the array's type is {type_descriptor}; save integers or floats"))
        })?;
        let unfit = || {
            ReadError::malformed(format_args!("an array of shape {shape:?} is not a square grid or a stack of them"))
        };
        let (height, width) = match shape[..] {
            [width] => (1, width),
            [height, width] => (height, width),
            [_, height, width] if height == width => (height, width),
            _ => return Err(unfit()),
        };
        limits::check_side(if height == width { width } else { width.isqrt() })?;
        let total = shape.iter().fold(1_usize, |total, &length| total.saturating_mul(length));
        // Cells are held twice while they are transposed.
        let held = if layout.is_fortran() { 2 * total.min(limits::CELLS) } else { total.min(width * width) };
        limits::check_memory(size_of::<Token>() * held.min(2 * limits::CELLS), options)?;
        let (mut ahead, mut assumed) = (Vec::new(), Vec::new());
        if total == 0 {
            return Err(unfit());
        } else if layout.is_fortran() {
            if total > limits::CELLS {
                return Err(limits::passed("the cells of an array in Fortran order", limits::CELLS));
            }
            element.read(&mut self.input, total, &mut ahead)?;
            let array = Array::from_shape_vec(shape.clone().f(), ahead).map_err(|_| unfit())?;
            ahead = array.as_standard_layout().into_owned().into_raw_vec_and_offset().0;
        } else if shape.len() == 2 && height == width {
            element.read(&mut self.input, width * height.min(8), &mut ahead)?;
        }
        let sample =
            Sample { tokens: &ahead[..ahead.len().min(8 * width)], width, height: Some(height), is_packed: false };
        let side = match shape.len() {
            3 => width,
            2 if height == width && sample.layout(options, &mut assumed)? == Layout::Grid => width,
            1 => sides::side_for(width).ok_or_else(|| not_a_square(width))?,
            _ => sides::any_side_for(width).ok_or_else(unfit)?,
        };
        Ok(Stack { element, side, grids: total / (side * side), ahead: ahead.into_iter(), assumed })
    }
}

impl Source for Npy {
    fn next_draft(&mut self, options: &ReadOptions) -> Result<Option<Draft>, ReadError> {
        let mut array = match self.array.take() {
            Some(array) if array.grids > 0 => array,
            _ if self.input.fill_buf()?.is_empty() => return Ok(None),
            _ => self.start_array(options).map_err(ReadError::ending)?,
        };
        (array.grids, self.count) = (array.grids - 1, self.count + 1);
        let (array, count) = (self.array.insert(array), self.count);
        let place = |error: ReadError| error.at(format_args!("grid {count}"));
        let (side, area) = (array.side, array.side * array.side);
        let mut tokens: Vec<_> = array.ahead.by_ref().take(area).collect();
        array.element.read(&mut self.input, area - tokens.len(), &mut tokens).map_err(place)?;
        if let Some(index) = tokens.iter().position(|&token| token == UNFIT) {
            let cell = crate::model::Cell { row: index / side, col: index % side };
            return Err(place(ReadError::malformed(format_args!("{cell} is not a whole number from 0 to {side}"))));
        }
        let (assumed, place) = (std::mem::take(&mut array.assumed), Some(("grid", count)));
        Ok(Some(Draft { assumed, place, ..Draft::new(tokens, side, Format::Npy) }))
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
    fn read(self, input: &mut impl Read, count: usize, tokens: &mut Vec<Token>) -> Result<(), ReadError> {
        const BATCH: usize = 1 << 13;
        tokens.try_reserve_exact(count).map_err(|_| limits::out_of_memory())?;
        let mut bytes = Vec::new();
        for done in (0..count).step_by(BATCH) {
            let wanted = BATCH.min(count - done) * self.size;
            bytes.clear();
            if input.take(wanted as u64).read_to_end(&mut bytes)? < wanted {
                return Err(ReadError::malformed("the data ends before the array that the header describes").ending());
            }
            tokens.extend(bytes.chunks_exact(self.size).map(|bytes| {
                let shift_in = |bits: u128, &byte: &u8| bits << 8 | u128::from(byte);
                let bits =
                    if self.is_big_endian { bytes.iter().fold(0, shift_in) } else { bytes.iter().rfold(0, shift_in) };
                token::of_number((self.value)(bits)).unwrap_or(UNFIT)
            }));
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
