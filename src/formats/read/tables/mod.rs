//! Squares of cells, as each format holds them.

pub(super) mod draft;
mod json;
mod npy;
mod text;
#[cfg(feature = "excel")]
mod xlsx;

use super::container::Content;
use super::error::ReadError;
use super::lines::Lines;
use super::options::ReadOptions;
use draft::Source;

pub(super) fn open(content: Content, options: &ReadOptions) -> Result<Box<dyn Source>, ReadError> {
    Ok(match content {
        Content::Text(head, rest, file) => {
            Box::new(text::Text::new(Lines::new(head, rest, file.filter(|_| options.memory_map))))
        }
        Content::Json(input) => Box::new(json::Json::new(input)),
        Content::Npy(input) => Box::new(npy::Npy::new(input)),
        #[cfg(feature = "excel")]
        Content::Xlsx(input) => Box::new(xlsx::Xlsx::open(input, options)?),
        #[cfg(not(feature = "excel"))]
        Content::Xlsx(_) => return Err(ReadError::unsupported("reading a workbook needs the `excel` feature")),
    })
}
