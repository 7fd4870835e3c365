//! The second output, which has the best guess where the first has only the proved cells.

use std::fs;
use std::io;
use std::path::Path;

use super::chunk::Place;
use super::item::Answer;
use super::plan::prepare_folder;
use super::{Event, Listener, Output, Row};
use crate::formats::{Format, WriteError, WriteOptions};

pub(super) struct Best {
    /// Absent between the files of a folder.
    output: Option<Output>,
    is_folder: bool,
    format: Option<Format>,
    options: WriteOptions,
}

impl Best {
    /// The extension of a file outranks `format`, which was chosen for the first output.
    pub(super) fn open(
        path: &Path,
        is_folder: bool,
        format: Option<Format>,
        options: WriteOptions,
    ) -> io::Result<Self> {
        let output = match is_folder {
            true => prepare_folder(path).map(|()| None),
            false => {
                Output::open_as(Some(path), Format::from_path(path).or(format)).map(|output| Some(output.with(options)))
            }
        };
        Ok(Self { output: output?, is_folder, format, options })
    }

    pub(super) fn write(
        &mut self,
        place: &Place<'_>,
        rows: &[Row],
        answers: &[Option<Answer>],
        listener: Listener<'_>,
    ) -> Result<(), WriteError> {
        if let (None, Some(path)) = (&self.output, &place.input.best) {
            path.parent().map(fs::create_dir_all);
            self.output = Some(Output::open_as(Some(path), self.format)?.with(self.options));
        }
        let Some(output) = &mut self.output else { return Ok(()) };
        for (row, answer) in rows.iter().zip(answers) {
            match answer
                .as_ref()
                .map(|answer| output.write(&answer.guess_entry(row).source(&place.input.name, row.index)))
            {
                Some(Err(WriteError::DoesNotFit(reason))) => {
                    listener(Event::Failure(&format!("{}: the best guess: {reason}", row.label(&place.input.name))));
                    output.write_gap(&place.input.name, row.index)?;
                }
                written => written.unwrap_or_else(|| output.write_gap(&place.input.name, row.index))?,
            }
        }
        if self.is_folder && place.is_last { self.finish(listener) } else { output.flush() }
    }

    pub(super) fn finish(&mut self, listener: Listener<'_>) -> Result<(), WriteError> {
        self.output.take().map_or(Ok(()), |output| output.finish_aloud(listener))
    }
}
