//! What the system will let this process have.

/// Bytes that the machine, or the cgroup of this process if that is tighter, can still give.
pub(super) fn available_memory() -> u64 {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
    let Ok(mut system) = System::new() else { return u64::MAX };
    let pid = Pid::from_u32(std::process::id());
    system.refresh_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
    let group = system.process(pid).and_then(|process| process.cgroup_limits());
    system.available_memory().min(group.map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss)))
}
