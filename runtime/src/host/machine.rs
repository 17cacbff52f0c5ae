//! Facts about the machine, read from the kernel when first asked for.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

/// A level of the memory hierarchy that some CPUs share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Numa,
    Cache { level: u32 },
}

pub struct Machine {
    pub cpu_name: String,
    pub megahertz: u32,
    /// The size of the last level of cache.
    pub cache_bytes: u64,
    pub cache_line_bytes: u32,
}

impl Machine {
    pub fn get() -> &'static Self {
        static MACHINE: LazyLock<Machine> = LazyLock::new(Machine::read);
        &MACHINE
    }

    fn read() -> Self {
        let cpuinfo = first_cpu_description();
        let field = |name: &str| {
            let mut fields = cpuinfo.iter().filter_map(|line| line.split_once(':'));
            fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
        };
        let peak = number("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq");
        let current = || leading_number(field("cpu MHz")?);
        let cache = caches(0).last();
        let cache_fact = |name| number(format!("{}/{name}", cache.as_ref()?));
        Self {
            cpu_name: field("model name").unwrap_or(std::env::consts::ARCH).to_owned(),
            megahertz: peak.map(|kilohertz| kilohertz / 1000).or_else(current).unwrap_or(0) as u32,
            cache_bytes: cache_fact("size").unwrap_or(0) << 10,
            cache_line_bytes: cache_fact("coherency_line_size").unwrap_or(64) as u32,
        }
    }

    /// The physical memory, or the limit of the process's control group if that is less.
    pub fn memory_bytes() -> u64 {
        static BYTES: LazyLock<u64> = LazyLock::new(|| {
            // SAFETY: `sysconf` has no preconditions.
            let physical =
                unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) };
            cgroup_memory_limit().unwrap_or(u64::MAX).min(physical as u64)
        });
        *BYTES
    }
}

/// The first paragraph of `/proc/cpuinfo`. The rest takes long to produce on a large machine.
fn first_cpu_description() -> Vec<String> {
    use std::io::{BufRead, BufReader};
    let Ok(file) = fs::File::open("/proc/cpuinfo") else { return Vec::new() };
    BufReader::new(file).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect()
}

fn cgroup_memory_limit() -> Option<u64> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let limits = groups.lines().filter_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => ("/sys/fs/cgroup", "memory.max"),
            "memory" => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let limit = |group: &Path| number(format!("{root}{}/{file}", group.display()));
        Path::new(path).ancestors().filter_map(limit).min()
    });
    limits.min()
}

/// The number that a file starts with.
fn number(path: impl AsRef<Path>) -> Option<u64> {
    leading_number(&fs::read_to_string(path).ok()?)
}

fn leading_number(text: &str) -> Option<u64> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The folders that describe a CPU's caches, from the first level up.
fn caches(cpu: usize) -> impl Iterator<Item = String> {
    (0..)
        .map(move |index| format!("/sys/devices/system/cpu/cpu{cpu}/cache/index{index}"))
        .take_while(|folder| Path::new(folder).exists())
}

impl Domain {
    /// From the widest to the narrowest.
    pub const ALL: [Self; 5] = [
        Self::Numa,
        Self::Cache { level: 4 },
        Self::Cache { level: 3 },
        Self::Cache { level: 2 },
        Self::Cache { level: 1 },
    ];

    /// A name for the instance of this domain that `cpu` belongs to.
    pub(crate) fn instance_of(self, cpu: usize) -> Option<String> {
        match self {
            Self::Numa => fs::read_dir(format!("/sys/devices/system/cpu/cpu{cpu}"))
                .ok()?
                .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
                .find(|name| name.starts_with("node")),
            Self::Cache { level } => caches(cpu)
                .find(|folder| number(format!("{folder}/level")) == Some(level.into()))
                .and_then(|folder| fs::read_to_string(format!("{folder}/shared_cpu_list")).ok()),
        }
    }
}
