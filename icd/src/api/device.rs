//! Devices: partitioning, counts and timers.

use runtime::Domain;

use super::prelude::*;

pub struct Device {
    pub core: Arc<runtime::Device>,
    pub parent: Option<Ref<Device>>,
    /// The properties that made this sub-device.
    pub partition: Vec<cl_device_partition_property>,
}

kind!(Device, "device", CL_INVALID_DEVICE, |_| None);

impl Device {
    pub fn root() -> Self {
        Self { core: runtime::Device::root().clone(), parent: None, partition: Vec::new() }
    }

    /// The device that this one is a part of, and so on up to the root.
    pub fn ancestors(&self) -> impl Iterator<Item = &Object<Self>> {
        std::iter::successors(self.parent.as_deref(), |device| device.parent.as_deref())
    }

    /// The affinity domains that divide the device, widest first, each with the parts it gives.
    fn splits(&self) -> impl Iterator<Item = (cl_device_affinity_domain, Parts)> {
        Domain::ALL.into_iter().filter_map(|domain| {
            let bit = match domain {
                Domain::Numa => CL_DEVICE_AFFINITY_DOMAIN_NUMA,
                Domain::Cache { level: 1 } => CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE,
                Domain::Cache { level: 2 } => CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE,
                Domain::Cache { level: 3 } => CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE,
                Domain::Cache { .. } => CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE,
            };
            Some((bit, self.core.split(domain)?))
        })
    }

    pub fn affinity_domains(&self) -> cl_device_affinity_domain {
        let with_next = |all, (bit, _)| all | bit | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
        self.splits().fold(0, with_next)
    }

    pub fn max_sub_devices(&self) -> usize {
        Some(self.core.compute_units()).filter(|&units| units > 1).unwrap_or(0)
    }

    pub fn partition_schemes(&self) -> Vec<cl_device_partition_property> {
        if self.max_sub_devices() == 0 {
            return vec![0];
        }
        let mut schemes = vec![CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS];
        schemes.extend(self.splits().next().map(|_| CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN));
        schemes
    }
}

/// The position of `device` in `devices`, which belong to `owner`.
pub fn device_index(
    devices: &[Ref<Device>],
    device: &Object<Device>,
    owner: &str,
) -> ApiResult<usize> {
    let index = devices.iter().position(|listed| **listed == *device);
    index.ok_or_else(|| error!(CL_INVALID_DEVICE, "the device does not belong to the {owner}"))
}

pub fn device_handles(devices: &[Ref<Device>]) -> Vec<cl_device_id> {
    devices.iter().map(|device| device.raw()).collect()
}

type Parts = Vec<Arc<runtime::Device>>;
type Scheme = Vec<cl_device_partition_property>;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateSubDevices(
    device: Handle<'_, Device>,
    properties: Properties<'_, cl_device_partition_property>,
    num_devices: cl_uint,
    out_devices: *mut cl_device_id,
    num_devices_ret: Out<'_, cl_uint>,
) -> cl_int {
    // SAFETY: as specified.
    let out_devices = unsafe { OutList::new(num_devices, out_devices, num_devices_ret) };
    ffi::call("clCreateSubDevices", device, || {
        let parent = device.get()?;
        let (parts, scheme) = partition(parent, properties)?;
        out_devices.check_room_for(parts.len())?;
        let create =
            |core| Device { core, parent: Some(parent.share()), partition: scheme.clone() };
        out_devices.fill(parts.into_iter().map(|core| Ref::new(create(core)).publish()));
        Ok(())
    })
}

fn partition(
    device: &Device,
    properties: Properties<'_, cl_device_partition_property>,
) -> ApiResult<(Parts, Scheme)> {
    ensure!(!properties.is_null(), CL_INVALID_VALUE, "properties is null");
    // SAFETY: the code below takes only words that the scheme's name says are there.
    let mut words = (0..).map(|index| unsafe { properties.word(index) });
    let mut next = || words.next().unwrap_or(0);
    let name = next();
    let supported = name != 0 && device.partition_schemes().contains(&name);
    ensure!(supported, CL_INVALID_VALUE, "the device does not support partition scheme {name:#x}");
    let (parts, values) = match name {
        CL_DEVICE_PARTITION_EQUALLY => partition_equally(device, next())?,
        CL_DEVICE_PARTITION_BY_COUNTS => partition_by_counts(device, &mut next)?,
        _ => partition_by_domain(device, next() as cl_device_affinity_domain)?,
    };
    // Programs often end a list of counts without also ending the properties.
    let single = name == CL_DEVICE_PARTITION_BY_COUNTS || next() == 0;
    ensure!(single, CL_INVALID_VALUE, "only one partition scheme may be given");
    Ok((parts, [&[name], &values[..], &[0]].concat()))
}

fn partition_equally(device: &Device, each: isize) -> ApiResult<(Parts, Scheme)> {
    ensure!(each > 0, CL_INVALID_VALUE, "a sub-device cannot have {each} compute units");
    let units = device.core.compute_units();
    let count = units / each as usize;
    ensure!(
        count > 0,
        CL_INVALID_DEVICE_PARTITION_COUNT,
        "the device has only {units} compute units"
    );
    ensure!(
        each as usize != units,
        CL_DEVICE_PARTITION_FAILED,
        "one part of {units} compute units is the whole device"
    );
    Ok(((0..count).map(|_| device.core.part(each as usize)).collect(), vec![each]))
}

fn partition_by_counts(
    device: &Device,
    next: &mut impl FnMut() -> isize,
) -> ApiResult<(Parts, Scheme)> {
    let (mut parts, mut counts) = (Parts::new(), Scheme::new());
    let mut left = device.core.compute_units();
    loop {
        let count = next();
        counts.push(count);
        if count == CL_DEVICE_PARTITION_BY_COUNTS_LIST_END {
            ensure!(!parts.is_empty(), CL_INVALID_VALUE, "the list of counts is empty");
            return Ok((parts, counts));
        }
        let Some(units) = usize::try_from(count).ok().filter(|&units| units <= left) else {
            bail!(
                CL_INVALID_DEVICE_PARTITION_COUNT,
                "{count} compute units are asked of {left} left"
            );
        };
        left -= units;
        parts.push(device.core.part(units));
    }
}

fn partition_by_domain(
    device: &Device,
    wanted: cl_device_affinity_domain,
) -> ApiResult<(Parts, Scheme)> {
    let any = wanted == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
    let Some((used, parts)) = device.splits().find(|(bit, _)| any || *bit == wanted) else {
        bail!(CL_INVALID_VALUE, "affinity domain {wanted:#x} does not divide the device");
    };
    Ok((parts, vec![used as cl_device_partition_property]))
}

/// The root device is not counted.
#[unsafe(no_mangle)]
pub extern "C" fn clRetainDevice(device: Handle<'_, Device>) -> cl_int {
    ffi::call("clRetainDevice", device, || {
        device.get()?.parent.as_ref().map_or(Ok(()), |_| device.retain())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clReleaseDevice(device: Handle<'_, Device>) -> cl_int {
    ffi::call("clReleaseDevice", device, || {
        if device.get()?.parent.is_some() { device.release() } else { Ok(()) }
    })
}

/// Host and device read the same clock.
#[unsafe(no_mangle)]
pub extern "C" fn clGetDeviceAndHostTimer(
    device: Handle<'_, Device>,
    device_timestamp: Out<'_, cl_ulong>,
    host_timestamp: Out<'_, cl_ulong>,
) -> cl_int {
    ffi::call("clGetDeviceAndHostTimer", device, || {
        read_timer(device, &[device_timestamp, host_timestamp])
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clGetHostTimer(
    device: Handle<'_, Device>,
    host_timestamp: Out<'_, cl_ulong>,
) -> cl_int {
    ffi::call("clGetHostTimer", device, || read_timer(device, &[host_timestamp]))
}

fn read_timer(device: Handle<'_, Device>, places: &[Out<'_, cl_ulong>]) -> ApiResult {
    device.get()?;
    ensure!(
        !places.iter().any(|place| place.is_null()),
        CL_INVALID_VALUE,
        "a timestamp's pointer is null"
    );
    let now = runtime::clock_nanos();
    places.iter().for_each(|place| place.write(now));
    Ok(())
}
