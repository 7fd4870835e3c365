//! The methods that guess, one to a file or folder.

pub(crate) mod nine;
