//! A linked program with storage for its variables.

use std::sync::Arc;

use gantry_ir::{Global, Module, Space};
use gantry_passes::TABLE_PADDING_BYTES;
use gantry_passes::scalar::FlattenCache;

use super::arena::Storage;
use super::{CodegenSettings, Kernel, LaunchError};
use crate::Program;

pub struct Executable {
    loaded: Arc<Loaded>,
    kernels: Vec<Arc<Kernel>>,
    /// The same, in the order of their names.
    by_name: Vec<Arc<Kernel>>,
}

/// What the kernels of an executable share.
pub(super) struct Loaded {
    program: Program,
    pub settings: CodegenSettings,
    pub flattened: FlattenCache,
    /// The address of each variable in `_variables`; 0 for a local one.
    pub addresses: Vec<u64>,
    _variables: Storage,
}

impl Loaded {
    pub fn module(&self) -> &Module {
        self.program.module()
    }
}

impl Executable {
    /// Fails if the variables cannot be allocated.
    pub fn new(program: Program, settings: CodegenSettings) -> Result<Self, LaunchError> {
        let (variables, addresses) = place_variables(program.module())?;
        let flattened = FlattenCache::new(program.module());
        let loaded =
            Arc::new(Loaded { program, settings, flattened, addresses, _variables: variables });
        let kernels: Vec<_> = (0..loaded.module().kernels.len())
            .map(|index| Arc::new(Kernel::new(loaded.clone(), index)))
            .collect();
        let mut by_name = kernels.clone();
        by_name.sort_unstable_by(|a, b| a.info().name.cmp(&b.info().name));
        Ok(Self { loaded, kernels, by_name })
    }

    pub fn kernels(&self) -> &[Arc<Kernel>] {
        &self.kernels
    }

    pub fn kernel(&self, name: &[u8]) -> Option<&Arc<Kernel>> {
        let found = self.by_name.binary_search_by_key(&name, |it| it.info().name.as_bytes());
        found.ok().map(|index| &self.by_name[index])
    }

    /// The size of the program-scope variables in global memory.
    pub fn variable_bytes(&self) -> usize {
        let variables =
            self.loaded.module().globals.values().filter(|global| global.space == Space::Global);
        variables.map(|global| global.size as usize).sum()
    }
}

fn place_variables(module: &Module) -> Result<(Storage, Vec<u64>), LaunchError> {
    let is_stored = |global: &Global| global.space != Space::Local;
    let (mut end, mut align) = (0usize, 1);
    let place = |global: &Global| {
        // A table that starts on a cache line is loaded into registers without splitting one.
        let own_align =
            (global.align as usize).max(global.size.next_power_of_two().min(64) as usize);
        let start = end.checked_next_multiple_of(own_align).unwrap_or(usize::MAX);
        if is_stored(global) {
            (end, align) = (start.saturating_add(global.size as usize), align.max(own_align));
        }
        start
    };
    let offsets: Vec<usize> = module.globals.values().map(place).collect();
    let mut storage =
        Storage::zeroed(end.saturating_add(TABLE_PADDING_BYTES), align, "the program's variables")?;
    let address = |(global, offset): (&Global, &usize)| {
        if is_stored(global) { storage.address() + *offset as u64 } else { 0 }
    };
    let addresses: Vec<u64> = module.globals.values().zip(&offsets).map(address).collect();

    for (global, &offset) in
        module.globals.values().zip(&offsets).filter(|(global, _)| is_stored(global))
    {
        let bytes = &mut storage.bytes_mut()[offset..];
        bytes[..global.init.len()].copy_from_slice(&global.init);
        for relocation in &global.relocations {
            let target = addresses[relocation.target.as_u32() as usize]
                .wrapping_add_signed(relocation.addend);
            bytes[relocation.offset as usize..][..8].copy_from_slice(&target.to_ne_bytes());
        }
    }
    Ok((storage, addresses))
}
