//! Entry points: their arguments, and what they require of a launch.

use gantry_clc::ARGUMENT_BYTES;
use gantry_ir::{
    self as ir, ArgInfo, ArgKind, Function, KernelInfo, Linkage, SUB_GROUP_SIZES, Space,
    TypeQualifiers,
};
use spirv::{Decoration, ExecutionMode, FunctionParameterAttribute};

use crate::call::Parameter;
use crate::library::Sign;
use crate::memory::Place;
use crate::reader::{Leaves, Reader, Value};
use crate::types::Kind;
use crate::{Id, Result};

/// What an entry point's execution modes state.
struct Requirements {
    local_size: Option<[usize; 3]>,
    sub_group_size: Option<u32>,
    sub_groups: Option<u32>,
}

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
        let required = self.requirements(id)?;
        let kernel = KernelInfo {
            name: name.into(),
            entry: self.module.functions.push(entry),
            args,
            arg_block_bytes: offset,
            required_local_size: required.local_size,
            required_sub_group_size: required.sub_group_size,
            required_sub_groups: required.sub_groups,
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

    fn requirements(&mut self, id: Id) -> Result<Requirements> {
        let modes = self.modes.get(&id).cloned().unwrap_or_default();
        self.spend(modes.len() as u64)?;
        let (mut local_size, mut sub_group_size, mut sub_groups) = (None, None, None);
        for mut operands in modes {
            match operands.named(ExecutionMode::from_u32)? {
                ExecutionMode::LocalSize => local_size = Some(operands.words()?.map(u64::from)),
                ExecutionMode::LocalSizeId => {
                    let [x, y, z] = operands.words()?.map(|id| self.number(id));
                    local_size = Some([x?, y?, z?]);
                }
                ExecutionMode::SubgroupSize => sub_group_size = Some(operands.word()?),
                ExecutionMode::SubgroupsPerWorkgroup => sub_groups = Some(operands.word()?),
                ExecutionMode::SubgroupsPerWorkgroupId => {
                    let count = self.number(operands.word()?)?;
                    sub_groups = Some(count.try_into().unwrap_or(u32::MAX));
                }
                ExecutionMode::LocalSizeHint
                | ExecutionMode::LocalSizeHintId
                | ExecutionMode::VecTypeHint
                | ExecutionMode::ContractionOff => {}
                mode => bail!("the execution mode {mode:?} is not supported"),
            }
        }
        let is_offered = sub_group_size.is_none_or(|size| SUB_GROUP_SIZES.contains(&size));
        ensure!(is_offered, "a sub-group size must be one of {SUB_GROUP_SIZES:?}");
        ensure!(sub_groups != Some(0), "the required number of sub-groups is zero");
        let is_valid = local_size.iter().flatten().all(|size| (1..=1 << 20).contains(size));
        ensure!(is_valid, "the required local size is zero or far too large");
        let local_size = local_size.map(|size| size.map(|size| size as usize));
        Ok(Requirements { local_size, sub_group_size, sub_groups })
    }
}
