//! The traits of each type, the automatic ones included. The compiler makes these assertions.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::iter::FusedIterator;
use std::panic::{RefUnwindSafe, UnwindSafe};

use monster_sudoku::batch::{BatchError, Destination, Event, Input, Job, Output, Row, Shard, ShardError};
use monster_sudoku::explain::{Candidate, Ending, ExplainError, Explainer, Intersection, ProbeError, Step, Technique};
use monster_sudoku::formats::{
    Entry, FirstSymbol, Format, Layout, Puzzle, ReadError, ReadErrorKind, ReadOptions, Reader, Symbols, UnknownName,
    WriteError, Writer,
};
use monster_sudoku::*;

macro_rules! have {
    ([$($bounds:tt)+] $($name:ty),+) => {
        const _: () = {
            const fn has<T: $($bounds)+>() {}
            $(has::<$name>();)+
        };
    };
}

/// What plain data has.
trait Plain: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}
impl<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> Plain for T {}

have!([Plain + Copy + Ord + Hash + Display] Cell, House, Difficulty, Method, Technique);
have!([Plain + Copy + Ord + Hash] Candidate);
have!([Plain + Copy + Eq + Hash] Shape, Format, Layout, FirstSymbol, Symbols);
have!([Plain + Copy + Eq] Status, Uniqueness, Phase, Ending, ReadErrorKind, Shard);
have!([Plain + Copy] Timings, Entry<'_>, Event<'_>);
have!([Plain + Eq] Grid, Count, Generated, Step, Intersection, explain::Verdict, Puzzle, ReadOptions);
have!([Plain + Eq] Input, Row, batch::Verdict);
have!([Plain + Default] Options, Monitor, Phase, Timings, ReadOptions, FirstSymbol, Symbols, Job, Shard);
have!([Plain] Outcome, Generator);

have!([Error + Plain + Copy + Eq] Clash, AnswerError, Limit, SolveError, CountError);
have!([Error + Plain + Eq] GridError, ShapeError, ExplainError, ProbeError, ReadError, UnknownName, ShardError);
have!([Error + Plain + PartialEq] GenerateError);
have!([Error + Send + Sync + From<io::Error>] WriteError, BatchError, ReadError);
have!([From<Clash>] AnswerError, CountError, ExplainError);
have!([From<Limit>] CountError, ExplainError);

have!([Debug + Send + FusedIterator] Solutions<'_>, Reader);
have!([Debug + Send + Sync + UnwindSafe + RefUnwindSafe + Iterator] Explainer);
have!([Debug + Send] Writer<Vec<u8>>, Destination, Output);
have!([Sync] Writer<Vec<u8>>, Destination, Output);
