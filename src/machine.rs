//! What the system will let this process have.

use std::fs;
use std::path::Path;

/// Bytes that this process can still be given: by the machine, its cgroups or its own limits, whichever is tightest.
pub(crate) fn available_memory() -> u64 {
    let physical = sysinfo::System::new().ok().map(|mut system| {
        system.refresh_memory();
        system.available_memory()
    });
    [physical, cgroup_room(Path::new("/")), mappable_memory()].into_iter().flatten().min().unwrap_or(u64::MAX)
}

/// The least room under any limit of this process's cgroup or an ancestor, each less what all of its members use.
/// Past `memory.high` the kernel throttles a process to a crawl, so that counts as a limit.
fn cgroup_room(root: &Path) -> Option<u64> {
    let read = |folder: &Path, name: &str| fs::read_to_string(folder.join(name)).ok();
    let (groups, mounts) = (read(root, "proc/self/cgroup")?, read(root, "proc/self/mountinfo")?);
    let has_memory = |controllers: &str| controllers.split(',').any(|name| name == "memory");
    let mut groups = groups.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
    let first_version = groups.clone().find(|(controllers, _)| has_memory(controllers));
    let (_, group) = first_version.or_else(|| groups.find(|(controllers, _)| controllers.is_empty()))?;
    let (limits, usage, caches): (&[&str], _, &[&str]) = match first_version {
        Some(_) => (&["memory.limit_in_bytes"], "memory.usage_in_bytes", &["total_active_file", "total_inactive_file"]),
        None => {
            (&["memory.max", "memory.high"], "memory.current", &["active_file", "inactive_file", "slab_reclaimable"])
        }
    };
    // A container mounts only its own part of the tree.
    let (top, below) = mounts.lines().find_map(|line| {
        let (place, kind) = line.split_once(" - ")?;
        let (place, kind) = (Vec::from_iter(place.split(' ')), Vec::from_iter(kind.split(' ')));
        let is_ours = if first_version.is_some() { has_memory(kind.get(2)?) } else { kind[0] == "cgroup2" };
        let below = Path::new(group).strip_prefix(place.get(3)?).ok().filter(|_| is_ours)?;
        Some((root.join(place.get(4)?.trim_start_matches('/')), below))
    })?;
    let room = |folder: &Path| {
        let number = |name: &str| read(folder, name)?.trim().parse::<u64>().ok();
        let (limit, sizes) = (limits.iter().filter_map(|name| number(name)).min()?, read(folder, "memory.stat"));
        let sizes = sizes.iter().flat_map(|sizes| sizes.lines()).filter_map(|line| line.split_once(' '));
        let cached = sizes.filter(|(name, _)| caches.contains(name)).filter_map(|(_, size)| size.parse::<u64>().ok());
        Some(limit.saturating_sub(number(usage).unwrap_or(0).saturating_sub(cached.sum())))
    };
    below.ancestors().filter_map(|group| room(&top.join(group))).min()
}

#[cfg(not(unix))]
pub(crate) fn mappable_memory() -> Option<u64> {
    None
}

/// Bytes that can still be reserved under `ulimit -v` and `ulimit -d`, if one is set. Without one, this costs nothing.
#[cfg(unix)]
pub(crate) fn mappable_memory() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    let room = |(resource, in_use)| Some(getrlimit(resource).current?.saturating_sub(own_size(in_use).unwrap_or(0)));
    let room = [(Resource::As, "VmSize:"), (Resource::Data, "VmData:")].into_iter().filter_map(room).min()?;
    // These limits count pages that are never touched, such as a vector's spare capacity, and estimates do not.
    Some(room / 4 * 3)
}

/// One of the sizes of this process that Linux lists, such as `VmHWM:`, in bytes.
pub(crate) fn own_size(field: &str) -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: u64 = status.split_once(field)?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}

#[cfg(all(test, feature = "formats"))]
mod tests {
    use super::*;

    fn room(groups: &str, mount: &str, files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        let mounts = format!("9 1 0:9 / /cpu rw - cgroup cgroup rw,cpu\n{mount}\n");
        for (name, text) in [("proc/self/cgroup", groups), ("proc/self/mountinfo", &mounts)].iter().chain(files) {
            fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            fs::write(root.path().join(name), text).unwrap();
        }
        cgroup_room(root.path())
    }

    #[test]
    fn each_cgroup_counts_with_its_own_use_and_without_its_cache() {
        let second = |files: &[_]| room("0::/job/task\n", "2 1 0:2 / /c rw shared:9 - cgroup2 cgroup2 rw", files);
        let task = [("c/job/task/memory.max", "max\n"), ("c/job/task/memory.current", "100\n")];
        let job = [("c/job/memory.max", "1000\n"), ("c/job/memory.current", "900\n")];
        assert_eq!(second(&task), None);
        assert_eq!(second(&[task, job].concat()), Some(100));
        let cache = ("c/job/memory.stat", "anon 600\nfile 300\ninactive_file 250\n");
        assert_eq!(second(&[job[0], job[1], cache]), Some(350));
        assert_eq!(second(&[task[0], task[1], job[0], ("c/job/task/memory.high", "400\n")]), Some(300));

        let files = [("m/memory.limit_in_bytes", "500\n"), ("m/memory.usage_in_bytes", "200\n")];
        assert_eq!(room("4:memory:/box/a\n0::/\n", "2 1 0:2 /box /m rw - cgroup cgroup rw,memory", &files), Some(300));
    }
}
