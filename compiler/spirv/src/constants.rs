//! Constants, specialisation constants and the variables outside functions.

use std::rc::Rc;

use gantry_ir::{self as ir, Function, Global, GlobalId, Linkage, Relocation, Space, eval};
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, Op};

use crate::binary::Operands;
use crate::reader::{Head, Leaves, Reader, Value};
use crate::{Id, Result};

/// The most bytes that initialisers spell out in one variable.
const MOST_INITIAL_BYTES: u64 = 1 << 28;
const MOST_ALIGNMENT: u32 = 1 << 12;

/// Bits, which are an offset if they come with a variable.
type Bits = (u64, Option<GlobalId>);

#[derive(Clone)]
pub enum Constant<'m> {
    Zero,
    Leaves(Rc<[Bits]>),
    /// Earlier constants, one for each member.
    Composite(&'m [Id]),
}

impl Constant<'_> {
    fn scalar(bits: u64) -> Self {
        Self::Leaves([(bits, None)].into())
    }
}

impl<'m> Reader<'m> {
    pub fn declare_constant(&mut self, op: Op, mut operands: Operands<'m>) -> Result {
        let [ty, id] = operands.words()?;
        let given = self.binary.spec_id(id).and_then(|id| self.specializations.get(&id)).copied();
        let constant = match op {
            Op::Undef | Op::ConstantNull => Constant::Zero,
            Op::ConstantTrue | Op::SpecConstantTrue => Constant::scalar((given != Some(0)).into()),
            Op::ConstantFalse | Op::SpecConstantFalse => {
                Constant::scalar(given.is_some_and(|bits| bits != 0).into())
            }
            Op::Constant | Op::SpecConstant => {
                let lane = self.lane_type(ty)?;
                Constant::scalar(given.unwrap_or(operands.literal(lane.bits())?) & lane.ones())
            }
            Op::ConstantSampler => Constant::scalar(crate::image::sampler_bits(operands)?),
            Op::ConstantComposite | Op::SpecConstantComposite => {
                ensure!(operands.0.len() as u64 == self.member_count(ty)?, "the length is wrong");
                for (index, &part) in (0..).zip(operands.0) {
                    let fits = self.constant(part)?.0 == self.member(ty, index)?.ty;
                    ensure!(fits, "%{part} has the wrong type");
                }
                Constant::Composite(operands.0)
            }
            Op::SpecConstantOp => {
                let op = operands.named(Op::from_u32)?;
                self.evaluate(Head { op, ty, id }, operands)?
            }
            Op::Variable => match self.binary.decoration(id, Decoration::BuiltIn) {
                Some(mut input) => {
                    self.inputs.insert(id, (ty, input.named(BuiltIn::from_u32)?));
                    return Ok(());
                }
                None => Constant::Leaves([(0, Some(self.variable(ty, id, operands)?))].into()),
            },
            _ => bail!("the instruction is not supported outside a function"),
        };
        if let Constant::Leaves(leaves) = &constant {
            ensure!(leaves.len() as u64 == self.ty(ty)?.leaves, "%{ty} is the wrong type");
        }
        ensure!(self.constants.insert(id, (ty, constant)).is_none(), "%{id} is taken");
        Ok(())
    }

    fn constant(&self, id: Id) -> Result<(Id, Constant<'m>)> {
        self.constants.get(&id).cloned().ok_or_else(|| format!("%{id} is not defined here"))
    }

    /// The bits of a scalar constant.
    pub fn number(&self, id: Id) -> Result<u64> {
        match self.constants.get(&id) {
            Some((_, Constant::Zero)) => Ok(0),
            Some((_, Constant::Leaves(leaves))) if let [(bits, None)] = leaves[..] => Ok(bits),
            _ => bail!("%{id} is not a constant number"),
        }
    }

    /// A constant, as a value in the current function.
    pub fn constant_value(&mut self, id: Id) -> Result<Value> {
        let (ty, constant) = self.constant(id)?;
        let (shape, mut leaves) = (self.leaves(ty)?, Leaves::new());
        match constant {
            Constant::Zero => leaves.extend(shape.iter().map(|it| self.func.constant(it.ty, 0))),
            Constant::Leaves(all) => {
                for (leaf, &(bits, base)) in shape.iter().zip(&*all) {
                    let mut value = self.func.constant(leaf.ty, bits);
                    if let Some(base) = base {
                        let start = self.builder().push(ir::Op::GlobalAddr(base), leaf.ty, &[]);
                        value = self.builder().ptr_add(start, value);
                    }
                    leaves.push(value);
                }
            }
            Constant::Composite(parts) => {
                for &part in parts {
                    leaves.extend(self.constant_value(part)?.leaves);
                }
            }
        }
        Ok(Value { ty, leaves })
    }

    /// Translates an instruction into a function of its own, and works that out.
    fn evaluate(&mut self, head: Head, operands: Operands<'m>) -> Result<Constant<'m>> {
        self.begin(Function::new("a constant", &[], ir::Type::VOID));
        let leaves = self.compute(head, operands)?;
        self.check(head.ty, &leaves)?;
        let func = self.end();
        ir::verify(&func).map_err(|why| why.to_string())?;

        let mut known = FxHashMap::<ir::Value, Bits>::default();
        let get = |known: &FxHashMap<ir::Value, Bits>, value: ir::Value| match func[value].op {
            ir::Op::Const(bits) => Some((bits, None)),
            ir::Op::Undef => Some((0, None)),
            _ => known.get(&value).copied(),
        };
        for &value in &func[Function::ENTRY].insts {
            let inst = &func[value];
            let args: Option<Vec<Bits>> = inst.args.iter().map(|&arg| get(&known, arg)).collect();
            known.extend(args.and_then(|args| fold(&func, inst, &args)).map(|bits| (value, bits)));
        }
        let leaves: Option<_> = leaves.iter().map(|&leaf| get(&known, leaf)).collect();
        leaves.map(Constant::Leaves).ok_or_else(|| format!("Op{:?} gives no constant", head.op))
    }

    /// The alignment of a variable of this type.
    pub fn alignment(&self, variable: Id, ty: Id) -> Result<u32> {
        let asked = self.binary.decoration(variable, Decoration::Alignment);
        let asked = asked.map_or(Ok(1), |mut operands| operands.word())?;
        ensure!(
            asked.is_power_of_two() && asked <= MOST_ALIGNMENT,
            "an alignment of {asked} is not a power of two up to {MOST_ALIGNMENT}"
        );
        Ok(asked.max(self.ty(ty)?.align))
    }

    fn variable(&mut self, pointer: Id, id: Id, mut operands: Operands<'_>) -> Result<GlobalId> {
        let ((space, ty), (name, linkage)) = (self.target(pointer)?, self.symbol(id)?);
        ensure!(!matches!(space, Space::Private | Space::Generic), "the storage class is wrong");
        let (size, align) = (self.ty(ty)?.size, self.alignment(id, ty)?);
        let mut global =
            Global { name, linkage, space, size, align, init: Vec::new(), relocations: Vec::new() };
        let _class = operands.word()?;
        if space == Space::Local {
            global.linkage = Linkage::Internal;
        } else if let Some(initial) = operands.optional() {
            ensure!(self.constant(initial)?.0 == ty, "the initializer has the wrong type");
            self.initialize(&mut global, 0, initial)?;
            self.spend(global.init.len() as u64 / 64)?;
        }
        Ok(self.module.globals.push(global))
    }

    fn initialize(&mut self, global: &mut Global, offset: u64, id: Id) -> Result {
        match self.constant(id)? {
            (_, Constant::Zero) => {}
            (ty, Constant::Composite(parts)) => {
                self.spend(parts.len() as u64)?;
                for (index, &part) in (0..).zip(parts) {
                    self.initialize(global, offset + self.member(ty, index)?.offset, part)?;
                }
            }
            (ty, Constant::Leaves(all)) => {
                for (leaf, &(bits, base)) in self.leaves(ty)?.iter().zip(&*all) {
                    let (offset, bytes) = (offset + leaf.offset, leaf.ty.bytes() as usize);
                    ensure!(offset < MOST_INITIAL_BYTES, "it passes {MOST_INITIAL_BYTES} bytes");
                    let is_local =
                        base.is_some_and(|it| self.module.globals[it].space == Space::Local);
                    ensure!(!is_local, "an initializer cannot hold an address in local memory");
                    global.init.resize(offset as usize, 0);
                    match base {
                        Some(target) => global.relocations.push(Relocation {
                            offset,
                            target,
                            addend: bits as i64,
                        }),
                        None => global.init.extend(&bits.to_le_bytes()[..bytes]),
                    }
                }
            }
        }
        Ok(())
    }
}

fn fold(func: &Function, inst: &ir::Inst, args: &[Bits]) -> Option<Bits> {
    match (inst.op, args) {
        (ir::Op::GlobalAddr(global), _) => Some((0, Some(global))),
        (ir::Op::PtrAdd, &[(offset, base), (bytes, None)]) => {
            Some((offset.wrapping_add(bytes), base))
        }
        (ir::Op::Binary(ir::Binary::Add), &[(offset, base @ Some(_)), (bytes, None)]) => {
            Some((offset.wrapping_add(bytes), base))
        }
        (ir::Op::Select, &[(condition, _), yes, no]) => Some(if condition != 0 { yes } else { no }),
        (op, _) => {
            let numbers = args.iter().map(|&(bits, base)| base.is_none().then_some(bits));
            let numbers: Vec<u64> = numbers.collect::<Option<_>>()?;
            Some((eval::eval(op, inst.ty, func.ty(*inst.args.first()?), &numbers)?, None))
        }
    }
}
