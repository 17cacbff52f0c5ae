//! Entry points, and the variables that describe a work-item.

use gantry_ir::{
    self as ir, ArgInfo, ArgKind, Function, KernelInfo, Linkage, Query, Space, TypeQualifiers,
};
use spirv::{BuiltIn, Decoration, ExecutionMode, FunctionParameterAttribute};

use crate::call::Parameter;
use crate::library::Sign;
use crate::memory::Place;
use crate::reader::{Leaves, Reader, Value};
use crate::types::Kind;
use crate::{Id, Result, sub_group};

/// The most bytes in a kernel's argument block.
const ARGUMENT_BYTES: u64 = 1 << 20;

impl Reader<'_> {
    /// Adds a function that reads the argument block and calls the entry point.
    pub fn add_kernel(&mut self, id: Id, name: &str) -> Result {
        let callee = self.callee(id)?;
        self.begin(Function::new(format!("{name}.entry"), &[], ir::Type::VOID));
        // So that linking two kernels of one name is an error.
        self.func.linkage = Linkage::Export;
        let (mut args, mut values, mut offset) = (Vec::new(), Vec::new(), 0);
        for &param in callee.params.iter() {
            let info = self.argument_info(param, offset)?;
            values.push(Value { ty: param.ty, leaves: self.argument(param, &info)? });
            offset += info.kind.block_bytes();
            args.push(info);
        }
        self.call(callee.function, callee.result, &values)?;
        let entry = self.end();
        let (required_sub_group_size, required_sub_groups) = self.required_sub_groups(id)?;
        let kernel = KernelInfo {
            name: name.into(),
            entry: self.module.functions.push(entry),
            args,
            arg_block_bytes: offset,
            required_local_size: self.required_local_size(id)?,
            required_sub_group_size,
            required_sub_groups,
            uniform_groups: self.config.uniform_groups,
            flushes_denormals: self.config.flushes_denormals,
            attributes: String::new(),
        };
        self.module.kernels.push(kernel);
        Ok(())
    }

    fn argument_info(&self, param: Parameter, offset: u32) -> Result<ArgInfo> {
        let ty = if param.is_copied { self.target(param.ty)?.1 } else { param.ty };
        let (id, size) = (param.id, self.ty(ty)?.size);
        let fits = u64::from(offset) + size <= ARGUMENT_BYTES;
        ensure!(fits, "the parameters take more than {ARGUMENT_BYTES} bytes");
        let kind = match self.ty(ty)?.kind {
            _ if param.is_copied => ArgKind::Value { size: size as u32 },
            Kind::Pointer(space @ (Space::Global | Space::Constant), _) => ArgKind::Buffer(space),
            Kind::Pointer(Space::Local, _) => ArgKind::Local,
            Kind::Image(image, access) => ArgKind::Image(image, access),
            Kind::Sampler => ArgKind::Sampler,
            Kind::Pointer(..) | Kind::Event | Kind::Void | Kind::Opaque => {
                bail!("the parameter %{id} has a type that the host cannot pass")
            }
            _ => ArgKind::Value { size: size as u32 },
        };
        let mut qualifiers = TypeQualifiers::empty();
        if matches!(kind, ArgKind::Buffer(_) | ArgKind::Local) {
            let has = |attribute| self.binary.has_attribute(id, attribute);
            let is_constant = kind == ArgKind::Buffer(Space::Constant);
            qualifiers.set(
                TypeQualifiers::CONST,
                is_constant || has(FunctionParameterAttribute::NoWrite),
            );
            qualifiers.set(TypeQualifiers::RESTRICT, has(FunctionParameterAttribute::NoAlias));
            qualifiers
                .set(TypeQualifiers::VOLATILE, self.binary.is_decorated(id, Decoration::Volatile));
        }
        let name = self.names.get(&id).cloned().unwrap_or_default();
        let type_name = self.type_name(ty, Sign::Signed).or_else(|| self.names.get(&ty).cloned());
        Ok(ArgInfo { name, type_name: type_name.unwrap_or_default(), qualifiers, kind, offset })
    }

    fn argument(&mut self, param: Parameter, info: &ArgInfo) -> Result<Leaves> {
        let is_image = matches!(info.kind, ArgKind::Image(..));
        if !param.is_copied && !is_image && !self.ty(param.ty)?.kind.is_aggregate() {
            let leaves = self.leaves(param.ty)?.into_iter();
            let read = |leaf: crate::types::Leaf| {
                self.builder().push(ir::Op::Arg(info.offset + leaf.offset as u32), leaf.ty, &[])
            };
            return Ok(leaves.map(read).collect());
        }
        let block = self.builder().push(ir::Op::ArgBlock, ir::Type::PTR, &[]);
        let offset = self.long(info.offset.into());
        let given = Place::new(self.builder().ptr_add(block, offset), Space::Constant, 8);
        if is_image {
            Ok(vec![given.address])
        } else if param.is_copied {
            Ok(vec![self.private_copy(given, self.target(param.ty)?.1)?])
        } else {
            self.load(given, param.ty)
        }
    }

    fn required_local_size(&mut self, id: Id) -> Result<Option<[usize; 3]>> {
        let (modes, mut size) = (self.modes.get(&id).cloned().unwrap_or_default(), None);
        self.spend(modes.len() as u64)?;
        for mut operands in modes.iter().map(|mode| mode.operands) {
            match operands.named(ExecutionMode::from_u32)? {
                ExecutionMode::LocalSize => size = Some(operands.words()?.map(u64::from)),
                ExecutionMode::LocalSizeId => {
                    let [x, y, z] = operands.words()?.map(|id| self.number(id));
                    size = Some([x?, y?, z?]);
                }
                ExecutionMode::LocalSizeHint
                | ExecutionMode::LocalSizeHintId
                | ExecutionMode::SubgroupSize
                | ExecutionMode::SubgroupsPerWorkgroup
                | ExecutionMode::SubgroupsPerWorkgroupId
                | ExecutionMode::VecTypeHint
                | ExecutionMode::ContractionOff => {}
                mode => bail!("the execution mode {mode:?} is not supported"),
            }
        }
        let is_valid = size.iter().flatten().all(|size| (1..=1 << 20).contains(size));
        ensure!(is_valid, "the required local size is zero or far too large");
        Ok(size.map(|size| size.map(|size| size as usize)))
    }

    /// The value of a built-in variable.
    pub fn input(&mut self, ty: Id, input: BuiltIn) -> Result<Leaves> {
        let query: fn(u8) -> Query = match input {
            BuiltIn::WorkDim => |_| Query::WorkDim,
            BuiltIn::GlobalInvocationId => Query::GlobalId,
            BuiltIn::LocalInvocationId => Query::LocalId,
            BuiltIn::WorkgroupId => Query::GroupId,
            BuiltIn::GlobalOffset => Query::GlobalOffset,
            BuiltIn::GlobalSize => Query::GlobalSize,
            BuiltIn::WorkgroupSize => Query::LocalSize,
            BuiltIn::EnqueuedWorkgroupSize => Query::EnqueuedLocalSize,
            BuiltIn::NumWorkgroups => Query::NumGroups,
            BuiltIn::GlobalLinearId => {
                return self.builtin(ty, "get_global_linear_id()", &[], Sign::Unsigned);
            }
            BuiltIn::LocalInvocationIndex => {
                return self.builtin(ty, "get_local_linear_id()", &[], Sign::Unsigned);
            }
            _ if let Some(expression) = sub_group::variable(input) => {
                return self.builtin(ty, expression, &[], Sign::Unsigned);
            }
            _ => bail!("the device lacks the built-in variable {input:?}"),
        };
        let (lane, mut builder) = (self.lane_type(ty)?, self.builder());
        let ask = |dimension| {
            let answer = builder.push(ir::Op::Query(query(dimension)), ir::Type::I64, &[]);
            builder.resize(lane, false, answer)
        };
        Ok((0..if input == BuiltIn::WorkDim { 1 } else { 3 }).map(ask).collect())
    }

    /// A built-in variable whose address is taken is a private copy.
    pub fn input_address(&mut self, pointer: Id, input: BuiltIn) -> Result<Value> {
        let ty = self.target(pointer)?.1;
        let (copy, leaves) = (self.temporary(ty)?, self.input(ty, input)?);
        self.store(copy, ty, &leaves)?;
        Ok(Value { ty: pointer, leaves: vec![copy.address] })
    }
}
