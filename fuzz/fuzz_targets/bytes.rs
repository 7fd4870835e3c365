//! Any file. The last byte doubles as the options, so that real files serve as seeds.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    monster_sudoku_fuzz::check(bytes.to_vec(), bytes.last().map_or(0, |last| last ^ b'\n'));
});
