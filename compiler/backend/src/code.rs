//! Executable memory.

use std::sync::Mutex;

use cranelift_codegen::ir::{AbiParam, Signature, types};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module, ModuleError};

use crate::Error;

/// A compiled function. It ignores the arguments for which it has no parameter.
pub type Entry = unsafe extern "C" fn(u64, u64, u64, u64);

/// Loaded machine code, which is freed on drop.
pub struct Code {
    entry: Entry,
    pub(crate) frame_bytes: usize,
    pub(crate) assembly: Option<String>,
    _memory: Mutex<Memory>,
}

/// A module that gives its pages back. On its own it would leak them.
struct Memory(Option<JITModule>);

impl Drop for Memory {
    fn drop(&mut self) {
        if let Some(module) = self.0.take() {
            // SAFETY: the only pointer into the module is a `Code`'s entry, which dies with it.
            unsafe { module.free_memory() };
        }
    }
}

impl Code {
    /// Loads the function that `define` supplies. `name` is what profilers call it.
    pub(crate) fn load(
        builder: JITBuilder,
        name: &str,
        define: impl FnOnce(&mut JITModule, FuncId, Signature) -> Result<(), Box<ModuleError>>,
    ) -> Result<Self, Error> {
        let mut memory = Memory(None);
        let module = memory.0.insert(JITModule::new(builder));
        let mut signature = module.make_signature();
        signature.params.extend([AbiParam::new(types::I64); 4]);
        // Under `perf`, the JIT writes this as a line of the process's map file.
        let name = format!("gantry::{}", name.trim_end_matches(".entry").escape_debug());
        let id = module.declare_function(&name, Linkage::Local, &signature).map_err(Box::new)?;
        define(module, id, signature)?;
        module.finalize_definitions().map_err(Box::new)?;
        let address = module.get_finalized_function(id);
        // SAFETY: the function has this signature, in the host's calling convention.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(address) };
        Ok(Self { entry, frame_bytes: 0, assembly: None, _memory: Mutex::new(memory) })
    }

    /// Valid for as long as `self` lives. It expects the default floating-point mode.
    pub fn entry(&self) -> Entry {
        self.entry
    }

    /// The most stack that a call uses, apart from the host functions that it calls.
    pub fn frame_bytes(&self) -> usize {
        self.frame_bytes
    }

    /// The code as text, if [`compile`](crate::compile) was asked for it.
    pub fn assembly(&self) -> Option<&str> {
        self.assembly.as_deref()
    }
}
