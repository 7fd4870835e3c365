//! The `monster-sudoku` command.

mod cli;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    #[cfg(unix)]
    if has_limit_on_mappings() {
        map_only_what_is_used();
    }
    cli::run().into()
}

/// Whether `ulimit -v` or `ulimit -d` is set.
#[cfg(unix)]
fn has_limit_on_mappings() -> bool {
    [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().any(|resource| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: `limit` outlives the call.
        unsafe { libc::getrlimit(resource, &mut limit) == 0 && limit.rlim_cur != libc::RLIM_INFINITY }
    })
}

/// mimalloc maps a gigabyte ahead at its first allocation, and glibc, which serves CaDiCaL, 64 MB for each thread.
#[cfg(unix)]
fn map_only_what_is_used() {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, 0);
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call takes only numbers, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1)
    };
}
