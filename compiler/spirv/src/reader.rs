//! The state of a translation, and the walk over a module's sections.

use gantry_clc::Config;
use gantry_ir::{self as ir, Block, Builder, Function, Linkage, Module, Pos};
use rustc_hash::FxHashMap;
use spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionModel, LinkageType, MemoryModel, Op,
};

use crate::binary::{Binary, Instruction, Operands};
use crate::call::Callee;
use crate::constants::Constant;
use crate::control::Flow;
use crate::library::Wrappers;
use crate::types::{self, Kind, Type};
use crate::{Id, Result, Specializations, support};

/// The most scalars that a module's instructions may use and give in all.
const MOST_WORK: u64 = 1 << 24;

pub type Leaves = Vec<ir::Value>;

#[derive(Clone)]
pub struct Value {
    pub ty: Id,
    pub leaves: Leaves,
}

impl Value {
    pub fn scalar(&self) -> Result<ir::Value> {
        match self.leaves[..] {
            [only] => Ok(only),
            _ => bail!("an operand of type %{} is not a scalar", self.ty),
        }
    }
}

/// The head of an instruction that has a result.
#[derive(Clone, Copy)]
pub struct Head {
    pub op: Op,
    pub ty: Id,
    pub id: Id,
}

pub struct Reader<'m> {
    pub binary: &'m Binary,
    pub specializations: &'m Specializations,
    pub config: &'m Config,
    pub module: Module,
    pub types: FxHashMap<Id, Type>,
    pub has_packed_types: bool,
    /// With their types. A variable is the constant that is its address.
    pub constants: FxHashMap<Id, (Id, Constant<'m>)>,
    /// The variables that describe the work-item, with their pointer types.
    pub inputs: FxHashMap<Id, (Id, BuiltIn)>,
    pub callees: FxHashMap<Id, Callee>,
    pub names: FxHashMap<Id, String>,
    /// The imported instruction sets, and whether each is `OpenCL.std`.
    pub sets: FxHashMap<Id, bool>,
    /// The execution modes of each entry point.
    pub modes: FxHashMap<Id, Vec<Operands<'m>>>,
    pub wrappers: Wrappers,
    files: FxHashMap<Id, u16>,
    entry_points: Vec<(Id, String)>,
    has_memory_model: bool,
    work: u64,

    // The function being written.
    pub func: Function,
    pub block: Block,
    pub pos: Pos,
    pub locals: FxHashMap<Id, Value>,
    pub flow: Flow<'m>,
}

impl<'m> Reader<'m> {
    pub fn new(binary: &'m Binary, values: &'m Specializations, config: &'m Config) -> Self {
        Self {
            binary,
            specializations: values,
            config,
            module: Module::default(),
            types: FxHashMap::from_iter([
                (types::SAMPLER, Kind::Sampler.into()),
                (types::VOID, Kind::Void.into()),
            ]),
            has_packed_types: false,
            constants: FxHashMap::default(),
            inputs: FxHashMap::default(),
            callees: FxHashMap::default(),
            names: FxHashMap::default(),
            sets: FxHashMap::default(),
            modes: FxHashMap::default(),
            wrappers: Wrappers::default(),
            files: FxHashMap::default(),
            entry_points: Vec::new(),
            has_memory_model: false,
            work: 0,
            func: Function::new("", &[], ir::Type::VOID),
            block: Function::ENTRY,
            pos: Pos::NONE,
            locals: FxHashMap::default(),
            flow: Flow::default(),
        }
    }

    pub fn read(mut self) -> Result<Module> {
        let instructions: Vec<_> = self.binary.instructions().collect();
        let (mut rest, mut functions) = (&instructions[..], Vec::new());
        while let Some(first) = rest.split_off_first() {
            if first.op == Op::Function {
                let end = rest.iter().position(|inst| inst.op == Op::FunctionEnd);
                let end = first.blame(end.ok_or_else(|| "the function has no end".into()))?;
                let (id, body) =
                    first.blame(self.declare_function(first.operands, &rest[..end]))?;
                functions.push((id, body));
                rest = &rest[end + 1..];
            } else {
                first.blame(self.declare(*first))?;
            }
        }
        ensure!(self.has_memory_model, "the module has no OpMemoryModel");
        for (id, body) in functions.into_iter().filter(|(_, body)| !body.is_empty()) {
            self.define_function(id, body)?;
        }
        for (id, name) in std::mem::take(&mut self.entry_points) {
            self.add_kernel(id, &name).map_err(|why| format!("kernel {name:?}: {why}"))?;
        }
        ir::verify_module(&self.module).map_err(|why| format!("the module is not valid: {why}"))?;
        self.wrappers.link(self.module, self.config)
    }

    /// Reads an instruction outside any function.
    fn declare(&mut self, inst: Instruction<'m>) -> Result {
        use Op::*;
        let Instruction { op, mut operands, .. } = inst;
        match op {
            Capability | Extension | ExtInstImport | MemoryModel => self.require(op, operands)?,
            EntryPoint => {
                let model = operands.named(ExecutionModel::from_u32)?;
                ensure!(model == ExecutionModel::Kernel, "{model:?} is not for OpenCL");
                self.entry_points.push((operands.word()?, operands.string()?));
            }
            ExecutionMode | ExecutionModeId => {
                self.modes.entry(operands.word()?).or_default().push(operands)
            }
            Name | String => _ = self.names.insert(operands.word()?, operands.string()?),
            TypeVoid | TypeBool | TypeInt | TypeFloat | TypeVector | TypeArray | TypeStruct
            | TypeOpaque | TypePointer | TypeForwardPointer | TypeFunction | TypeImage
            | TypeSampler | TypeSampledImage | TypeEvent => self.declare_type(op, operands)?,
            ExtInst => {
                let [_, _, set] = operands.words()?;
                ensure!(self.sets.get(&set) == Some(&false), "it is outside any function");
            }
            Nop | Source | SourceContinued | SourceExtension | MemberName | ModuleProcessed
            | Line | NoLine | Decorate | DecorateId | DecorateString | DecorationGroup
            | GroupDecorate | MemberDecorate | MemberDecorateString | GroupMemberDecorate => {}
            _ => self.declare_constant(op, operands)?,
        }
        Ok(())
    }

    /// Checks that the device has what an instruction asks for.
    fn require(&mut self, op: Op, mut operands: Operands<'_>) -> Result {
        let lists = |list: &[&std::ffi::CStr], name: &str| {
            list.iter().any(|known| known.to_bytes() == name.as_bytes())
        };
        match op {
            Op::Capability => {
                let capability = operands.named(Capability::from_u32)?;
                let is_known = support::CAPABILITIES.contains(&capability);
                ensure!(is_known, "the device lacks the capability {capability:?}");
            }
            Op::Extension => {
                let name = operands.string()?;
                ensure!(
                    lists(support::EXTENSIONS, &name),
                    "the device lacks the extension {name:?}"
                );
            }
            Op::ExtInstImport => {
                let (id, name) = (operands.word()?, operands.string()?);
                let is_standard = lists(support::INSTRUCTION_SETS, &name);
                let is_known = is_standard || support::is_debug_information(&name);
                ensure!(is_known, "the device lacks the instruction set {name:?}");
                self.sets.insert(id, is_standard);
            }
            _ => {
                let addressing = operands.named(AddressingModel::from_u32)?;
                let memory = operands.named(MemoryModel::from_u32)?;
                ensure!(
                    (addressing, memory) == (AddressingModel::Physical64, MemoryModel::OpenCL),
                    "the device needs Physical64 OpenCL, not {addressing:?} {memory:?}"
                );
                self.has_memory_model = true;
            }
        }
        Ok(())
    }

    /// The name and the linkage of a function or a variable.
    pub fn symbol(&self, id: Id) -> Result<(String, Linkage)> {
        let Some(mut operands) = self.binary.decoration(id, Decoration::LinkageAttributes) else {
            let name = self.names.get(&id).cloned().unwrap_or_else(|| format!("%{id}"));
            return Ok((name, Linkage::Internal));
        };
        let name = operands.string()?;
        Ok(match operands.named(LinkageType::from_u32)? {
            LinkageType::Export => (name, Linkage::Export),
            LinkageType::Import => (name, Linkage::Import),
            _ => (name, Linkage::Weak),
        })
    }

    /// Gives new instructions the position of an `OpLine`.
    pub fn locate(&mut self, mut operands: Operands<'_>) -> Result {
        let [file, line, column] = operands.words()?;
        let name = self.names.get(&file).ok_or("the file is not a string")?;
        let file = *self.files.entry(file).or_insert_with(|| {
            self.module.files.push(name.clone());
            u16::try_from(self.module.files.len() - 1).unwrap_or(u16::MAX)
        });
        self.pos = Pos { file, line, column: u16::try_from(column).unwrap_or(u16::MAX) };
        Ok(())
    }

    /// Keeps time and memory bounded, since one instruction can stand for a great many.
    pub fn spend(&mut self, work: u64) -> Result {
        self.work = self.work.saturating_add(work);
        ensure!(self.work <= MOST_WORK, "the module handles more than {MOST_WORK} scalars");
        Ok(())
    }

    pub fn begin(&mut self, func: Function) {
        (self.func, self.block, self.pos) = (func, Function::ENTRY, Pos::NONE);
        (self.locals, self.flow) = Default::default();
    }

    pub fn end(&mut self) -> Function {
        std::mem::replace(&mut self.func, Function::new("", &[], ir::Type::VOID))
    }

    pub fn builder(&mut self) -> Builder<'_> {
        Builder { func: &mut self.func, block: self.block, pos: self.pos, room: None }
    }

    pub fn long(&mut self, value: u64) -> ir::Value {
        self.func.constant(ir::Type::I64, value)
    }

    pub fn value(&mut self, id: Id) -> Result<Value> {
        if let Some(value) = self.locals.get(&id).cloned() {
            return self.spend(value.leaves.len() as u64).map(|()| value);
        }
        match self.inputs.get(&id) {
            Some(&(ty, input)) => self.input_address(ty, input),
            None => self.constant_value(id),
        }
    }

    /// The value of the next operand.
    pub fn operand(&mut self, operands: &mut Operands<'_>) -> Result<Value> {
        self.value(operands.word()?)
    }

    pub fn values(&mut self, ids: &[Id]) -> Result<Vec<Value>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    /// Fails unless `leaves` are those of a value of this type.
    pub fn check(&mut self, ty: Id, leaves: &[ir::Value]) -> Result {
        let wanted = self.leaves(ty)?.into_iter().map(|leaf| leaf.ty);
        let fits = wanted.eq(leaves.iter().map(|&leaf| self.func.ty(leaf)));
        ensure!(fits, "the operands do not fit the type %{ty}");
        Ok(())
    }

    pub fn define(&mut self, id: Id, ty: Id, leaves: Leaves) -> Result {
        self.check(ty, &leaves)?;
        ensure!(self.locals.insert(id, Value { ty, leaves }).is_none(), "%{id} is taken");
        Ok(())
    }

    /// Translates an instruction that has a result. Each topic declines those of the others.
    pub fn compute(&mut self, head: Head, operands: Operands<'m>) -> Result<Leaves> {
        let topics = [
            Self::arithmetic,
            Self::memory,
            Self::composite,
            Self::conversion,
            Self::image,
            Self::atomic,
            Self::sub_group,
            Self::collective,
        ];
        match head.op {
            Op::FunctionCall => return self.function_call(operands),
            Op::ExtInst => return self.extended(head.ty, operands),
            _ => {}
        }
        for topic in topics {
            if let Some(leaves) = topic(self, head, operands)? {
                return Ok(leaves);
            }
        }
        bail!("the instruction is not supported")
    }
}
