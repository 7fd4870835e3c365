//! The flags that `solve` and `count` share.

use std::time::Duration;

use monster_sudoku::Options;

#[derive(clap::Args, Debug)]
pub(super) struct LimitFlags {
    /// Give up on a puzzle after this long: 500ms, 60s, 8h [default: never]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    time_limit: Option<Duration>,
    /// Keep the whole process under this much memory: 512M, 100G [default: what is available]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    memory_limit: Option<u64>,
}

impl LimitFlags {
    /// Under a limit, freed pages go back to the system at once.
    pub(super) fn prepare_process(&self) {
        if self.memory_limit.is_some() {
            mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
        }
        // Huge pages are resident whole, which under a tight limit wastes more than can be spared.
        #[cfg(target_os = "linux")]
        if self.memory_limit.is_some_and(|limit| limit < 1 << 30) {
            // SAFETY: this option takes only numbers.
            unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, 1_usize, 0_usize, 0_usize, 0_usize) };
        }
    }

    /// The memory limit in these is still that of the whole process.
    pub(super) fn options(&self) -> Options {
        let mut options = Options::default();
        (options.time_limit, options.memory_limit) = (self.time_limit, self.memory_limit);
        options
    }
}

fn parse_time(text: &str) -> Result<Duration, &'static str> {
    // In lower case, since `30M` would otherwise be thirty months.
    humantime::parse_duration(&text.to_lowercase()).map_err(|_| "write a number and a unit, as in 500ms, 60s or 8h")
}

/// Units are powers of 1024, as in Slurm.
fn parse_bytes(text: &str) -> Result<u64, &'static str> {
    let text = text.to_uppercase();
    let text = text.trim_end_matches('B').trim_end_matches('I');
    let (number, power) = match text.chars().last().and_then(|unit| "KMGT".find(unit)) {
        Some(position) => (&text[..text.len() - 1], position as i32 + 1),
        None => (text, 0),
    };
    let bytes = number.trim().parse().map(|number: f64| number * 1024_f64.powi(power)).ok();
    // A bare `100` is a forgotten unit.
    bytes
        .filter(|&bytes| bytes >= 1024.0)
        .map(|bytes| bytes as u64)
        .ok_or("write a number and a unit, as in 512M or 100G")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_the_usual_spellings() {
        for text in ["1.5G", "1.5gb", "1.5 GiB", "1536M", "1610612736"] {
            assert_eq!(parse_bytes(text), Ok(3 << 29), "{text}");
        }
        for text in ["", "G", "100", "-1G", "nanG", "1X"] {
            assert!(parse_bytes(text).is_err(), "{text}");
        }
    }

    #[test]
    fn times_need_a_unit() {
        assert_eq!(parse_time("1.5h"), parse_time("90M"));
        assert_eq!(parse_time("500ms"), Ok(Duration::from_millis(500)));
        assert!(parse_time("60").is_err());
    }
}
