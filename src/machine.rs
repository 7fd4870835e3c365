//! What the system will let this process have.

use std::fs;

/// Bytes that this process can still be given: by the machine, its cgroup or its own limits, whichever is tightest.
pub(crate) fn available_memory() -> u64 {
    physical_memory().min(mappable_memory().unwrap_or(u64::MAX))
}

fn physical_memory() -> u64 {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
    let Ok(mut system) = System::new() else { return u64::MAX };
    let pid = Pid::from_u32(std::process::id());
    system.refresh_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
    let group = system.process(pid).and_then(|process| process.cgroup_limits());
    system.available_memory().min(group.map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss)))
}

#[cfg(not(unix))]
pub(crate) fn mappable_memory() -> Option<u64> {
    None
}

/// Bytes that can still be reserved under `ulimit -v` and `ulimit -d`, if one is set. Without one, this costs nothing.
#[cfg(unix)]
pub(crate) fn mappable_memory() -> Option<u64> {
    let room = |(resource, in_use)| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: `limit` outlives the call, which leaves it alone if it fails.
        unsafe { libc::getrlimit(resource, &mut limit) };
        (limit.rlim_cur != libc::RLIM_INFINITY).then(|| limit.rlim_cur.saturating_sub(own_size(in_use).unwrap_or(0)))
    };
    let room = [(libc::RLIMIT_AS, "VmSize:"), (libc::RLIMIT_DATA, "VmData:")].into_iter().filter_map(room).min()?;
    // These limits count pages that are never touched, such as a vector's spare capacity, and estimates do not.
    Some(room / 4 * 3)
}

/// One of the sizes of this process that Linux lists, such as `VmHWM:`, in bytes.
pub(crate) fn own_size(field: &str) -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: u64 = status.split_once(field)?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}
