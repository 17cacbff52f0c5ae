//! Runs a case on the driver of this process.

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use gantry_client::{Argument, ImageShape, Kernel, Memory, Queue, Session, sys};

use super::data::Element;
use super::digest::Digest;
use super::workload::{Buffer, Case, Operand, Role};

pub struct Prepared {
    /// From the source to kernel objects.
    pub build_time: Duration,
    case: Case,
    queue: Queue,
    storage: Vec<Storage>,
    kernels: Vec<Kernel>,
}

impl Prepared {
    pub fn new(session: &Session, case: Case) -> Result<Self> {
        let queue = session.queue(0)?;
        let storage = (1..)
            .zip(&case.buffers)
            .map(|(seed, buffer)| Storage::new(session, &queue, buffer, seed))
            .collect::<Result<Vec<_>>>()?;
        let start = Instant::now();
        let program = match &case.il {
            Some(il) => session.build_il(il, &case.options)?,
            None => session.build(&case.source, &case.options)?,
        };
        let mut kernels = Vec::new();
        for launch in &case.launches {
            let kernel = program.kernel(&launch.kernel)?;
            kernel.set_arguments(launch.arguments.iter().map(|operand| match operand {
                Operand::Buffer(index) => Argument::Memory(&storage[*index].memory),
                Operand::Value(bytes) => Argument::Value(bytes),
                Operand::LocalBytes(size) => Argument::LocalBytes(*size),
            }))?;
            kernels.push(kernel);
        }
        Ok(Self { build_time: start.elapsed(), case, queue, storage, kernels })
    }

    /// The shortest of as many runs as fit in `budget`, and of one at least.
    pub fn best_time(&self, budget: Duration) -> Result<Duration> {
        let deadline = Instant::now() + budget;
        let mut best = self.run()?;
        while Instant::now() < deadline {
            best = best.min(self.run()?);
        }
        Ok(best)
    }

    /// Runs once on cleared outputs, so that no earlier run's results can pass for this one's.
    pub fn results(&self) -> Result<Vec<Digest>> {
        self.restore(Role::Out)?;
        self.run()?;
        let checked = self.storage.iter().filter(|storage| storage.buffer.role != Role::In);
        checked
            .map(|storage| {
                let bytes = storage.read(&self.queue)?;
                Ok(Digest::new(storage.buffer.element, &bytes, self.case.tolerance))
            })
            .collect()
    }

    fn run(&self) -> Result<Duration> {
        self.restore(Role::InOut)?;
        let start = Instant::now();
        for (kernel, launch) in self.kernels.iter().zip(&self.case.launches) {
            self.queue.launch(kernel, &launch.global, &launch.local)?;
        }
        self.queue.finish()?;
        Ok(start.elapsed())
    }

    fn restore(&self, role: Role) -> Result<()> {
        let mut chosen = self.storage.iter().filter(|storage| storage.buffer.role == role);
        chosen.try_for_each(|storage| storage.restore(&self.queue))
    }
}

struct Storage {
    buffer: Buffer,
    memory: Memory,
    initial: Vec<u8>,
}

impl Storage {
    fn new(session: &Session, queue: &Queue, buffer: &Buffer, seed: u64) -> Result<Self> {
        let initial = buffer.fill.generate(buffer.element, buffer.count, seed);
        let memory = match buffer.extent {
            Some(extent) => session.image(image_shape(buffer, extent)?)?,
            None => session.buffer(initial.len())?,
        };
        let storage = Self { buffer: buffer.clone(), memory, initial };
        storage.restore(queue)?;
        Ok(storage)
    }

    fn restore(&self, queue: &Queue) -> Result<()> {
        match self.buffer.extent {
            // SAFETY: `image_shape` chose the format whose pixels fill exactly these bytes.
            Some(extent) => unsafe { queue.write_image(&self.memory, extent, &self.initial) },
            None => queue.write(&self.memory, &self.initial),
        }
    }

    fn read(&self, queue: &Queue) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.initial.len()];
        match self.buffer.extent {
            // SAFETY: as in `restore`.
            Some(extent) => unsafe { queue.read_image(&self.memory, extent, &mut bytes)? },
            None => queue.read(&self.memory, &mut bytes)?,
        }
        Ok(bytes)
    }
}

fn image_shape(buffer: &Buffer, extent: [usize; 3]) -> Result<ImageShape> {
    let pixels: usize = extent.iter().product();
    ensure!(buffer.count.is_multiple_of(pixels), "`{}` is not whole pixels", buffer.name);
    let order = match buffer.count / pixels {
        1 => sys::CL_R,
        2 => sys::CL_RG,
        4 => sys::CL_RGBA,
        channels => bail!("`{}` has {channels} channels, not 1, 2 or 4", buffer.name),
    };
    let channel_type = match buffer.element {
        Element::Uchar => sys::CL_UNORM_INT8,
        Element::Ushort => sys::CL_UNORM_INT16,
        Element::Int => sys::CL_SIGNED_INT32,
        Element::Uint => sys::CL_UNSIGNED_INT32,
        Element::Half => sys::CL_HALF_FLOAT,
        Element::Float => sys::CL_FLOAT,
        _ => bail!("`{}` has no image format", buffer.name),
    };
    Ok(ImageShape { order, channel_type, extent })
}
