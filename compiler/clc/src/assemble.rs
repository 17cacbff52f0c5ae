//! Builds a module of what a program's kernels and exports reach, in the program and the library.

use cranelift_entity::EntityRef;
use gantry_cpp::{Config, Version};
use gantry_ir::cfg::Cfg;
use gantry_ir::{FuncId, Function, Global, GlobalId, Inst, KernelInfo, Linkage, Module, Op, Space};
use rustc_hash::FxHashMap;

use crate::Unit;
use crate::library::{Instance, Library};
use crate::lower::{self, MOST_INSTRUCTIONS, Positions, Settings};
use crate::tree::Program;

/// Whose numbers a function or a global has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Program,
    Library,
}

/// Gives items their numbers in the module, in the order in which they are first asked for.
struct Numbering<Id> {
    order: Vec<(Origin, Id)>,
    numbers: FxHashMap<(Origin, Id), Id>,
}

impl<Id: EntityRef + std::hash::Hash> Numbering<Id> {
    fn new() -> Self {
        Self { order: Vec::new(), numbers: FxHashMap::default() }
    }

    fn number(&mut self, origin: Origin, id: Id) -> Id {
        *self.numbers.entry((origin, id)).or_insert_with(|| {
            self.order.push((origin, id));
            Id::new(self.order.len() - 1)
        })
    }
}

struct Assembler<'a> {
    program: &'a Program,
    library: &'a mut Library,
    settings: Settings<'a>,
    functions: Numbering<FuncId>,
    globals: Numbering<GlobalId>,
    module: Module,
}

/// Fails, with a log, if there is too much code or the library has an error.
pub fn program(program: &Program, unit: &Unit, config: &Config) -> Result<Module, String> {
    let relaxed_math = config.unsafe_math;
    Library::borrow(relaxed_math, |library| {
        let settings = Settings { positions: Some(Positions::new(unit)), relaxed_math, spent: 0 };
        let mut assembler = Assembler::new(program, library, settings);
        if !config.whole_program {
            assembler.add_exports();
        }
        assembler.add_lasting_variables();
        assembler.add_kernels(config)?;
        let files = assembler.settings.positions.iter().flat_map(|positions| &positions.files);
        assembler.module.files = files.map(|&file| unit.symbols.text(file).into()).collect();
        Ok(assembler.finish())
    })
}

/// A module whose first functions are these built-ins, in order.
pub fn builtins(library: &mut Library, instances: &[Instance]) -> Result<Module, String> {
    let program = Program::default();
    let mut assembler = Assembler::new(&program, library, Settings::default());
    for instance in instances {
        let id = assembler.library.declare(instance);
        assembler.functions.number(Origin::Library, id);
    }
    assembler.add_reached_functions()?;
    Ok(assembler.finish())
}

impl<'a> Assembler<'a> {
    fn new(program: &'a Program, library: &'a mut Library, settings: Settings<'a>) -> Self {
        let (functions, globals) = (Numbering::new(), Numbering::new());
        Self { program, library, settings, functions, globals, module: Module::default() }
    }

    fn add_exports(&mut self) {
        let is_exported = |linkage| matches!(linkage, Linkage::Export | Linkage::Weak);
        for (id, _) in self.program.functions.iter().filter(|it| is_exported(it.1.linkage())) {
            self.functions.number(Origin::Program, id);
        }
        for (id, _) in self.program.globals.iter().filter(|it| is_exported(it.1.linkage)) {
            self.globals.number(Origin::Program, id);
        }
    }

    /// The host can ask how much global memory a program's variables take, used or not.
    fn add_lasting_variables(&mut self) {
        for (id, global) in &self.program.globals {
            if global.space == Space::Global && global.linkage != Linkage::Import {
                self.globals.number(Origin::Program, id);
            }
        }
    }

    /// Entries come after all other functions, since nothing calls them.
    fn add_kernels(&mut self, config: &Config) -> Result<(), String> {
        let mut entries = Vec::new();
        for (id, source) in &self.program.functions {
            if let (Some(kernel), Some(_)) = (&source.kernel, &source.body) {
                let mut entry = self.lower(id, lower::kernel_entry)?;
                self.renumber(&mut entry, Origin::Program);
                entries.push((source, kernel, entry));
            }
        }
        self.add_reached_functions()?;
        for (source, kernel, entry) in entries {
            self.module.kernels.push(KernelInfo {
                name: source.name.clone(),
                entry: self.module.functions.push(entry),
                args: kernel.args.clone(),
                arg_block_bytes: kernel
                    .args
                    .last()
                    .map_or(0, |it| it.offset + it.kind.block_bytes()),
                required_local_size: kernel.required_local_size,
                required_sub_group_size: kernel.required_sub_group_size,
                required_sub_groups: None,
                uniform_groups: config.uniform_groups || config.version < Version::V2_0,
                flushes_denormals: config.flushes_denormals,
                attributes: kernel.attributes.join(" "),
            });
        }
        Ok(())
    }

    fn lower(
        &mut self,
        id: FuncId,
        how: fn(&Program, FuncId, &mut Settings<'_>) -> Function,
    ) -> Result<Function, String> {
        let function = how(self.program, id, &mut self.settings);
        self.settings.spent += function.insts.len();
        if self.settings.spent > MOST_INSTRUCTIONS {
            let name = &self.program.functions[id].name;
            return Err(format!(
                "error: '{name}' takes the program past {MOST_INSTRUCTIONS} instructions\n"
            ));
        }
        Ok(function)
    }

    fn add_reached_functions(&mut self) -> Result<(), String> {
        while let Some(&(origin, id)) = self.functions.order.get(self.module.functions.len()) {
            let mut function = match origin {
                Origin::Program => self.lower(id, lower::function)?,
                Origin::Library => self.library.function(id)?.clone(),
            };
            self.renumber(&mut function, origin);
            self.module.functions.push(function);
        }
        Ok(())
    }

    /// Gives a function the module's numbers. What only dead code names is left out.
    fn renumber(&mut self, function: &mut Function, origin: Origin) {
        let cfg = Cfg::new(function);
        for (block, data) in &mut function.blocks {
            let is_live = cfg.is_reachable(block);
            for &value in &data.insts {
                let inst = &mut function.insts[value];
                match inst.op {
                    _ if !is_live => *inst = Inst::new(Op::Param, inst.ty, &[]),
                    Op::Call(callee) => inst.op = Op::Call(self.callee(origin, callee)),
                    Op::GlobalAddr(id) => inst.op = Op::GlobalAddr(self.globals.number(origin, id)),
                    _ => {}
                }
            }
            if !is_live {
                data.insts.clear();
            }
        }
    }

    fn callee(&mut self, origin: Origin, id: FuncId) -> FuncId {
        if origin == Origin::Program
            && let Some(instance) = &self.program.functions[id].builtin
        {
            return self.functions.number(Origin::Library, self.library.declare(instance));
        }
        self.functions.number(origin, id)
    }

    fn finish(mut self) -> Module {
        while let Some(&(origin, id)) = self.globals.order.get(self.module.globals.len()) {
            let mut global: Global = match origin {
                Origin::Program => self.program.globals[id].clone(),
                Origin::Library => self.library.global(id).clone(),
            };
            for relocation in &mut global.relocations {
                relocation.target = self.globals.number(origin, relocation.target);
            }
            self.module.globals.push(global);
        }
        self.module
    }
}
