//! The CPU as a device, and its partitions.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use crate::host::machine::{Domain, Machine};
use crate::host::thread;

/// Some of the machine's CPUs. All devices share one pool of workers and one memory.
#[derive(Debug)]
pub struct Device {
    compute_units: usize,
    /// The CPUs, in order, if the device lies within an affinity domain.
    cpus: Option<Arc<[usize]>>,
}

impl Device {
    /// The local memory of one work-group.
    /// Programs size their tiles by this, so it stays within the level 2 cache.
    pub const LOCAL_MEMORY_BYTES: usize = 256 << 10;

    /// All that the process may use, going by its affinity and its control group's quota.
    pub fn root() -> &'static Arc<Self> {
        static ROOT: LazyLock<Arc<Device>> = LazyLock::new(|| {
            let compute_units = std::thread::available_parallelism().map_or(1, usize::from);
            Arc::new(Device { compute_units, cpus: None })
        });
        &ROOT
    }

    /// The most threads that work on one command.
    pub fn compute_units(&self) -> usize {
        self.compute_units
    }

    pub fn max_allocation_bytes() -> usize {
        (Machine::memory_bytes() / 2) as usize
    }

    pub(crate) fn cpus(&self) -> Option<&[usize]> {
        self.cpus.as_deref()
    }

    /// A sub-device with some of this one's compute units.
    pub fn part(&self, compute_units: usize) -> Arc<Self> {
        assert!((1..=self.compute_units).contains(&compute_units));
        Arc::new(Self { compute_units, cpus: self.cpus.clone() })
    }

    /// A sub-device for each instance of `domain`, or `None` if that would not divide the device.
    pub fn split(&self, domain: Domain) -> Option<Vec<Arc<Self>>> {
        let cpus = self.cpus().map_or_else(thread::allowed_cpus, <[_]>::to_vec);
        let mut instances = BTreeMap::<String, Vec<usize>>::new();
        for &cpu in &cpus {
            instances.entry(domain.instance_of(cpu)?).or_default().push(cpu);
        }
        let mut groups: Vec<_> = instances.into_values().collect();
        groups.sort();
        let parts = groups.into_iter().map(|group| {
            // Under a quota there are fewer compute units than CPUs.
            let compute_units = group.len() * self.compute_units / cpus.len();
            (compute_units > 0).then(|| Arc::new(Self { compute_units, cpus: Some(group.into()) }))
        });
        parts.collect::<Option<Vec<_>>>().filter(|parts| parts.len() > 1)
    }
}
