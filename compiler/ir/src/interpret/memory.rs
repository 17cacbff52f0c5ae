//! The interpreter's memory: separate objects, so far apart that no index strays into another.
//!
//! An address is the start of a region, plus an object's number in it times [`WINDOW`], plus an
//! offset in the object.

use cranelift_entity::PrimaryMap;

use crate::{GlobalId, Module, Space};

const WINDOW: u64 = 1 << 38;
const GLOBAL_START: u64 = 1 << 60;
pub(super) const LOCAL_START: u64 = 2 << 60;
pub(super) const PRIVATE_START: u64 = 3 << 60;
pub(super) const PRIVATE_END: u64 = 4 << 60;

/// A module's variables, and the buffers that a test adds.
#[derive(Clone, Debug)]
pub struct Memory {
    /// Global and constant objects.
    global: Vec<Vec<u8>>,
    local: Vec<Vec<u8>>,
    pub(super) variables: PrimaryMap<GlobalId, u64>,
}

impl Memory {
    /// Gives each variable of `module` its initial value.
    pub fn new(module: &Module) -> Self {
        let mut memory =
            Self { global: Vec::new(), local: Vec::new(), variables: PrimaryMap::new() };
        for variable in module.globals.values() {
            let address = if variable.space == Space::Local {
                memory.allocate_local(variable.size)
            } else {
                let mut bytes = variable.init.clone();
                bytes.resize(variable.size as usize, 0);
                memory.allocate(bytes)
            };
            memory.variables.push(address);
        }
        for (id, variable) in &module.globals {
            for relocation in &variable.relocations {
                let target =
                    memory.variables[relocation.target].wrapping_add_signed(relocation.addend);
                let place = memory.bytes(memory.variables[id] + relocation.offset, 8);
                place.expect("within the variable").copy_from_slice(&target.to_le_bytes());
            }
        }
        memory
    }

    /// Adds an object to global memory, and gives its address.
    pub fn allocate(&mut self, bytes: Vec<u8>) -> u64 {
        self.global.push(bytes);
        GLOBAL_START + (self.global.len() as u64 - 1) * WINDOW
    }

    /// Removes what [`Self::allocate`] added, and gives its contents.
    pub fn release(&mut self, address: u64) -> Vec<u8> {
        std::mem::take(&mut self.global[((address - GLOBAL_START) / WINDOW) as usize])
    }

    pub(super) fn allocate_local(&mut self, size: u64) -> u64 {
        self.local.push(vec![0; size as usize]);
        LOCAL_START + (self.local.len() as u64 - 1) * WINDOW
    }

    pub(super) fn scramble_local(&mut self, junk: u8) {
        self.local.iter_mut().for_each(|object| object.fill(junk));
    }

    /// Bytes of global or local memory, if one object holds them all.
    pub(super) fn bytes(&mut self, address: u64, size: usize) -> Option<&mut [u8]> {
        let (objects, start) = match space_of(address)? {
            Space::Global => (&mut self.global, GLOBAL_START),
            Space::Local => (&mut self.local, LOCAL_START),
            _ => return None,
        };
        let (object, offset) = split(address - start);
        objects.get_mut(object)?.get_mut(offset..offset + size)
    }
}

/// The slots of one work-item's running functions.
#[derive(Default)]
pub(super) struct Stack {
    bytes: Vec<u8>,
    /// Where each object starts.
    starts: Vec<usize>,
}

impl Stack {
    pub fn objects(&self) -> usize {
        self.starts.len()
    }

    pub fn push(&mut self, size: u64, junk: u8) {
        self.starts.push(self.bytes.len());
        self.bytes.resize(self.bytes.len() + size as usize, junk);
    }

    pub fn truncate(&mut self, objects: usize) {
        if let Some(&end) = self.starts.get(objects) {
            self.bytes.truncate(end);
            self.starts.truncate(objects);
        }
    }

    pub fn address(object: usize) -> u64 {
        PRIVATE_START + object as u64 * WINDOW
    }

    pub fn bytes(&mut self, address: u64, size: usize) -> Option<&mut [u8]> {
        let (object, offset) = split(address - PRIVATE_START);
        let end = self.starts.get(object + 1).copied().unwrap_or(self.bytes.len());
        self.bytes[*self.starts.get(object)?..end].get_mut(offset..offset + size)
    }
}

/// The region of an address. Constant memory is part of the global one.
pub(super) fn space_of(address: u64) -> Option<Space> {
    match address {
        GLOBAL_START..LOCAL_START => Some(Space::Global),
        LOCAL_START..PRIVATE_START => Some(Space::Local),
        PRIVATE_START..PRIVATE_END => Some(Space::Private),
        _ => None,
    }
}

fn split(in_region: u64) -> (usize, usize) {
    ((in_region / WINDOW) as usize, (in_region % WINDOW) as usize)
}

/// The start of the object that an address is in or near.
pub(super) fn nearest_object(address: u64) -> u64 {
    address.wrapping_add(WINDOW / 2) / WINDOW * WINDOW
}

/// An address in words, for a fault.
pub(super) fn describe(address: u64) -> String {
    let nearest = nearest_object(address);
    let Some(space) = space_of(nearest) else { return format!("address {address:#x}") };
    let (object, offset) = (nearest % GLOBAL_START / WINDOW, address.wrapping_sub(nearest) as i64);
    format!("byte {offset} of {} object {object}", <&str>::from(space))
}
