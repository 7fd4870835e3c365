//! The `monster-sudoku` command.

mod cli;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}

/// mimalloc starts itself from a constructor of priority 101, long before `main`. This runs before that.
#[cfg(target_os = "linux")]
#[used]
// SAFETY: the section holds pointers to C functions, and this one neither allocates nor needs Rust's runtime.
#[unsafe(link_section = ".init_array.00100")]
static BEFORE_THE_ALLOCATOR: extern "C" fn() = map_only_what_is_used;

/// `ulimit -v` and `ulimit -d` count what is mapped ahead: a gigabyte by mimalloc, and 64 MB for each thread by glibc,
/// which serves CaDiCaL.
#[cfg(target_os = "linux")]
extern "C" fn map_only_what_is_used() {
    use rustix::process::{Resource, getrlimit};
    if [Resource::As, Resource::Data].into_iter().any(|resource| getrlimit(resource).current.is_some()) {
        mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, 0);
        #[cfg(target_env = "gnu")]
        // SAFETY: the call takes only numbers, and no other thread runs yet.
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 1)
        };
    }
}
