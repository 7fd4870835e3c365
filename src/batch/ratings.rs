//! The CSV that a job of rating writes.

use std::io::{self, Write};

use super::report::{text_cell, write_cell};
use super::row::Row;
use crate::setting::explain::Technique;

pub(super) fn header() -> String {
    let techniques = Technique::BASIC.iter().map(|technique| format!(",{technique}").replace(' ', "_"));
    format!(
        "source,index,name,side,clues,unique,level,status,rules,effort{},rating,hardest\n",
        techniques.collect::<String>()
    )
}

pub(super) fn line(source: &str, row: &Row) -> io::Result<String> {
    let (mut text, rating) = (text_cell(source), row.rating.as_deref());
    write!(text, ",{},", row.index)?;
    text.extend(row.name.as_deref().map(text_cell).unwrap_or_default());
    write_cell(&mut text, row.size.map(|(shape, _)| shape.side()))?;
    write_cell(&mut text, row.size.map(|(shape, blanks)| shape.area() - blanks))?;
    write!(text, ",{}", row.uniqueness)?;
    write_cell(&mut text, rating.and_then(|rating| rating.level))?;
    write!(text, ",{},{}", row.verdict.name(), row.rules)?;
    write_cell(&mut text, rating.and_then(|rating| rating.effort))?;
    for technique in Technique::BASIC {
        write_cell(&mut text, rating.map(|rating| rating.techniques.get(technique).unwrap_or(&0)))?;
    }
    write_cell(&mut text, rating.and_then(|rating| rating.rating))?;
    write_cell(&mut text, rating.and_then(|rating| rating.hardest))?;
    text.push(b'\n');
    String::from_utf8(text).map_err(io::Error::other)
}
