//! Translates control flow, arithmetic and memory accesses to Cranelift's IR.
//!
//! A scalar condition is an `i8` of 0 or 1. Packets are described in `lanes`.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{
    self as clif, AbiParam, AtomicRmwOp, BlockArg, InstBuilder, MemFlagsData, Signature,
    StackSlotData, StackSlotKind, types,
};
use cranelift_codegen::isa::TargetIsa;
use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder};
use gantry_ir::{
    AtomicOp, Binary, Block, Cast, Compare, Edge, Function, Mem, Op, Scalar, Terminator, Type,
    Unary, Value,
};
use smallvec::SmallVec;

use super::lanes::REGISTER_BYTES;
use crate::layout::order_blocks;

/// What a load reads when its mask is false.
static ZERO: u64 = 0;

const ACCESS: MemFlagsData = MemFlagsData::new().with_notrap();

pub struct Lowering<'a, 'b> {
    pub func: &'a Function,
    pub builder: &'a mut FunctionBuilder<'b>,
    pub isa: &'a dyn TargetIsa,
    values: SecondaryMap<Value, PackedOption<clif::Value>>,
    blocks: SecondaryMap<Block, PackedOption<clif::Block>>,
    /// What a store writes when its mask is false.
    sink: Option<clif::StackSlot>,
}

pub fn lower(func: &Function, builder: &mut FunctionBuilder<'_>, isa: &dyn TargetIsa) {
    let (order, _) = order_blocks(func);
    let values = SecondaryMap::with_capacity(func.insts.len());
    let mut lowering =
        Lowering { func, builder, isa, values, blocks: SecondaryMap::new(), sink: None };
    for &block in &order {
        lowering.declare(block);
    }
    for &block in &order {
        lowering.builder.switch_to_block(lowering.blocks[block].unwrap());
        for &value in &func[block].insts {
            lowering.values[value] = lowering.inst(value).into();
        }
        lowering.terminator(&func[block].term);
    }
}

/// The type of the register that holds a `ty`.
pub fn register_type(ty: Type) -> clif::Type {
    let lane = match ty.scalar {
        Scalar::F32 => types::F32,
        Scalar::F64 => types::F64,
        Scalar::Bool if ty.lanes == 2 => types::I64,
        Scalar::Bool if ty.lanes == 4 => types::I32,
        _ => integer_type(ty.bytes()),
    };
    let lanes = if ty.is_packet() { REGISTER_BYTES / lane.bytes() } else { 1 };
    lane.by(lanes).expect("a power of two")
}

fn integer_type(bytes: u32) -> clif::Type {
    clif::Type::int_with_byte_size(bytes as u16).expect("the size of an integer")
}

impl<'b> Lowering<'_, 'b> {
    pub fn ins(&mut self) -> FuncInstBuilder<'_, 'b> {
        self.builder.ins()
    }

    fn declare(&mut self, block: Block) {
        let lowered = self.builder.create_block();
        self.blocks[block] = lowered.into();
        if block == Function::ENTRY {
            self.builder.append_block_params_for_function_params(lowered);
        } else {
            for &param in &self.func[block].params {
                self.builder.append_block_param(lowered, register_type(self.func.ty(param)));
            }
            if self.func[block].cold {
                self.builder.set_cold_block(lowered);
            }
        }
        for (&param, &value) in
            self.func[block].params.iter().zip(self.builder.block_params(lowered))
        {
            self.values[param] = value.into();
        }
    }

    /// Constants are made anew at each use, where most fold into the instruction.
    pub fn value(&mut self, value: Value) -> clif::Value {
        if let Some(lowered) = self.values[value].expand() {
            return lowered;
        }
        let ty = self.func.ty(value);
        if ty.is_packet() {
            return self.constant_packet(value);
        }
        let bits = self.func.as_const(value).expect("definitions come before uses");
        match ty.scalar {
            Scalar::F32 => self.ins().f32const(Ieee32::with_bits(bits as u32)),
            Scalar::F64 => self.ins().f64const(Ieee64::with_bits(bits)),
            _ => self.ins().iconst(register_type(ty), bits as i64),
        }
    }

    fn terminator(&mut self, term: &Terminator) {
        match term {
            Terminator::Jump(edge) => {
                let (block, args) = self.edge(edge);
                self.ins().jump(block, &args);
            }
            Terminator::Branch(condition, [yes, no]) => {
                let condition = self.value(*condition);
                let ((yes, yes_args), (no, no_args)) = (self.edge(yes), self.edge(no));
                self.ins().brif(condition, yes, &yes_args, no, &no_args);
            }
            Terminator::Return(_) => {
                self.ins().return_(&[]);
            }
        }
    }

    fn edge(&mut self, edge: &Edge) -> (clif::Block, SmallVec<[BlockArg; 8]>) {
        let args = edge.args.iter().map(|&arg| self.value(arg).into()).collect();
        (self.blocks[edge.block].unwrap(), args)
    }

    fn inst(&mut self, value: Value) -> Option<clif::Value> {
        let inst = &self.func[value];
        let (ty, args) = (inst.ty, inst.args.as_slice());
        Some(match inst.op {
            Op::Unary(op) => self.unary(op, args[0]),
            Op::Binary(op) => self.binary(op, ty, args[0], args[1]),
            Op::Compare(op) => self.compare(op, args[0], args[1]),
            Op::Cast(op) if ty.is_packet() => self.cast_packet(op, ty, args[0]),
            Op::Cast(op) => self.cast(op, ty, args[0]),
            Op::Fma => {
                let [x, y, z] = [0, 1, 2].map(|i| self.value(args[i]));
                self.ins().fma(x, y, z)
            }
            Op::Select if ty.is_packet() => self.select_lanes(args[0], args[1], args[2]),
            Op::Select => {
                let [condition, yes, no] = [0, 1, 2].map(|i| self.value(args[i]));
                self.ins().select(condition, yes, no)
            }
            Op::PtrAdd => self.binary(Binary::Add, ty, args[0], args[1]),
            Op::PtrNear => {
                let (address, bytes) = (self.value(args[0]), self.cast(Cast::Sext, ty, args[1]));
                self.ins().iadd(address, bytes)
            }
            Op::Load(mem) => self.load(mem, ty, args[0], args[1]),
            Op::Store(mem) => {
                self.store(mem, args[0], args[1], args[2]);
                return None;
            }
            Op::Atomic(op, _) => self.atomic(op, ty, args),
            Op::Fence => {
                self.ins().fence();
                return None;
            }
            Op::LoadPieces(mem) => {
                let [low, high] = [0, 1].map(|piece| {
                    let address = self.value(args[piece]);
                    self.ins().load(types::I64, ACCESS, address, mem.offset)
                });
                let packet = self.ins().scalar_to_vector(types::I64X2, low);
                let packet = self.ins().insertlane(packet, high, 1);
                self.bitcast(register_type(ty), packet)
            }
            Op::Prefetch { .. } => return None,
            Op::CallHost => self.call_host(args),
            op => self.move_lanes(op, ty, args),
        })
    }

    fn unary(&mut self, op: Unary, x: Value) -> clif::Value {
        let x = self.value(x);
        let ins = self.ins();
        match op {
            Unary::Abs => ins.iabs(x),
            Unary::Clz => ins.clz(x),
            Unary::Ctz => ins.ctz(x),
            Unary::Popcount => ins.popcnt(x),
            Unary::FNeg => ins.fneg(x),
            Unary::FAbs => ins.fabs(x),
            Unary::FSqrt => ins.sqrt(x),
            Unary::FFloor => ins.floor(x),
            Unary::FCeil => ins.ceil(x),
            Unary::FTrunc => ins.trunc(x),
            Unary::FRint => ins.nearest(x),
        }
    }

    fn binary(&mut self, op: Binary, ty: Type, x: Value, y: Value) -> clif::Value {
        use Binary::*;
        if ty.is_packet() && op == Rotl {
            return self.rotate_bytes(x, y);
        }
        let y = if ty.is_packet() && matches!(op, Shl | ShrS | ShrU) {
            self.common_lane(y)
        } else {
            self.value(y)
        };
        let x = self.value(x);
        match op {
            MulHiS | MulHiU if ty.is_packet() => return self.high_products(op == MulHiS, x, y),
            FMin | FMax => {
                let (less, greater) = if op == FMin { (x, y) } else { (y, x) };
                let condition = self.ins().fcmp(FloatCC::LessThan, less, greater);
                if !ty.is_packet() {
                    return self.ins().select(condition, x, y);
                }
                let condition = self.bitcast(register_type(ty), condition);
                return self.ins().bitselect(condition, x, y);
            }
            _ => {}
        }
        let ins = self.ins();
        match op {
            Add => ins.iadd(x, y),
            Sub => ins.isub(x, y),
            Mul => ins.imul(x, y),
            MulHiS => ins.smulhi(x, y),
            MulHiU => ins.umulhi(x, y),
            DotUU | DotSS | DotUS => unreachable!("{op:?} is not legal"),
            DivS => ins.sdiv(x, y),
            DivU => ins.udiv(x, y),
            RemS => ins.srem(x, y),
            RemU => ins.urem(x, y),
            And => ins.band(x, y),
            Or => ins.bor(x, y),
            Xor => ins.bxor(x, y),
            Shl => ins.ishl(x, y),
            ShrS => ins.sshr(x, y),
            ShrU => ins.ushr(x, y),
            Rotl => ins.rotl(x, y),
            MinS => ins.smin(x, y),
            MinU => ins.umin(x, y),
            MaxS => ins.smax(x, y),
            MaxU => ins.umax(x, y),
            FAdd => ins.fadd(x, y),
            FSub => ins.fsub(x, y),
            FMul => ins.fmul(x, y),
            FDiv => ins.fdiv(x, y),
            FMin | FMax => unreachable!("lowered above"),
        }
    }

    fn compare(&mut self, op: Compare, x: Value, y: Value) -> clif::Value {
        let (x, y) = (self.value(x), self.value(y));
        let ins = self.ins();
        match op {
            Compare::Eq => ins.icmp(IntCC::Equal, x, y),
            Compare::Ne => ins.icmp(IntCC::NotEqual, x, y),
            Compare::LtS => ins.icmp(IntCC::SignedLessThan, x, y),
            Compare::LeS => ins.icmp(IntCC::SignedLessThanOrEqual, x, y),
            Compare::LtU => ins.icmp(IntCC::UnsignedLessThan, x, y),
            Compare::LeU => ins.icmp(IntCC::UnsignedLessThanOrEqual, x, y),
            Compare::FEq => ins.fcmp(FloatCC::Equal, x, y),
            Compare::FNe => ins.fcmp(FloatCC::NotEqual, x, y),
            Compare::FLt => ins.fcmp(FloatCC::LessThan, x, y),
            Compare::FLe => ins.fcmp(FloatCC::LessThanOrEqual, x, y),
            Compare::FUnordered => ins.fcmp(FloatCC::Unordered, x, y),
        }
    }

    fn cast(&mut self, op: Cast, ty: Type, x: Value) -> clif::Value {
        let (from, to, x) = (self.func.ty(x), register_type(ty), self.value(x));
        match op {
            Cast::Sext if from.is_bool() => self.ins().bmask(to, x),
            Cast::Sext => self.ins().sextend(to, x),
            Cast::Zext => self.ins().uextend(to, x),
            Cast::Trunc => self.ins().ireduce(to, x),
            Cast::Bitcast => self.bitcast(to, x),
            Cast::SToF => self.ins().fcvt_from_sint(to, x),
            Cast::FConvert if ty == Type::F64 => self.ins().fpromote(to, x),
            Cast::FConvert => self.ins().fdemote(to, x),
            Cast::FToS => {
                // Saturation gives `MIN` at the low end. The high end and NaN need mending.
                let limit = 2f32.powi(ty.bits() as i32 - 1);
                let limit = match from {
                    Type::F32 => self.ins().f32const(limit),
                    _ => self.ins().f64const(f64::from(limit)),
                };
                let saturated = self.ins().fcvt_to_sint_sat(to, x);
                let fits = self.ins().fcmp(FloatCC::LessThan, x, limit);
                let min = self.ins().iconst(to, 1 << (ty.bits() - 1));
                self.ins().select(fits, saturated, min)
            }
            _ => unreachable!("{op:?} is not legal"),
        }
    }

    /// The address and offset to access. Where `mask` is false, that is `otherwise`.
    fn place(
        &mut self,
        mem: Mem,
        address: Value,
        mask: Value,
        otherwise: impl FnOnce(&mut Self) -> clif::Value,
    ) -> (clif::Value, i32) {
        let address = self.value(address);
        if self.func.as_const(mask) == Some(1) {
            return (address, mem.offset);
        }
        let (mask, otherwise) = (self.value(mask), otherwise(self));
        let address = self.ins().iadd_imm_s(address, i64::from(mem.offset));
        (self.ins().select(mask, address, otherwise), 0)
    }

    fn load(&mut self, mem: Mem, ty: Type, address: Value, mask: Value) -> clif::Value {
        let zero = |this: &mut Self| this.ins().iconst(types::I64, &raw const ZERO as i64);
        let (address, offset) = self.place(mem, address, mask, zero);
        let bytes = ty.total_bytes();
        if !ty.is_packet() || bytes == REGISTER_BYTES {
            return self.ins().load(register_type(ty), ACCESS, address, offset);
        }
        let bits = self.ins().load(integer_type(bytes), ACCESS, address, offset);
        let packet =
            self.ins().scalar_to_vector(register_type(Type::int(bytes).with_lanes(2)), bits);
        self.bitcast(register_type(ty), packet)
    }

    fn store(&mut self, mem: Mem, address: Value, value: Value, mask: Value) {
        let (address, offset) = self.place(mem, address, mask, |this| {
            let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, 8, 3);
            let sink = *this.sink.get_or_insert_with(|| this.builder.create_sized_stack_slot(slot));
            this.ins().stack_addr(types::I64, sink, 0)
        });
        let (ty, mut value) = (self.func.ty(value), self.value(value));
        let bytes = ty.total_bytes();
        if ty.is_packet() && bytes < REGISTER_BYTES {
            let packet = self.bitcast(register_type(Type::int(bytes).with_lanes(2)), value);
            value = self.ins().extractlane(packet, 0);
        }
        self.ins().store(ACCESS, value, address, offset);
    }

    fn atomic(&mut self, op: AtomicOp, ty: Type, args: &[Value]) -> clif::Value {
        let (ty, flags) = (register_type(ty), MemFlagsData::trusted());
        let args: SmallVec<[_; 3]> = args.iter().map(|&arg| self.value(arg)).collect();
        let op = match op {
            AtomicOp::Load => return self.ins().atomic_load(ty, flags, args[0]),
            AtomicOp::CompareExchange => {
                return self.ins().atomic_cas(flags, args[0], args[1], args[2]);
            }
            AtomicOp::Exchange => AtomicRmwOp::Xchg,
            AtomicOp::Add => AtomicRmwOp::Add,
            AtomicOp::And => AtomicRmwOp::And,
            AtomicOp::Or => AtomicRmwOp::Or,
            AtomicOp::Xor => AtomicRmwOp::Xor,
            AtomicOp::MinS => AtomicRmwOp::Smin,
            AtomicOp::MinU => AtomicRmwOp::Umin,
            AtomicOp::MaxS => AtomicRmwOp::Smax,
            AtomicOp::MaxU => AtomicRmwOp::Umax,
            AtomicOp::FAdd => unreachable!("float atomics are not legal"),
        };
        self.ins().atomic_rmw(ty, flags, op, args[0], args[1])
    }

    fn call_host(&mut self, args: &[Value]) -> clif::Value {
        let args: SmallVec<[_; 4]> = args.iter().map(|&arg| self.value(arg)).collect();
        let mut signature = Signature::new(self.isa.default_call_conv());
        signature.params.extend([AbiParam::new(types::I64); 3]);
        signature.returns.push(AbiParam::new(types::I64));
        let signature = self.builder.import_signature(signature);
        let call = self.ins().call_indirect(signature, args[0], &args[1..]);
        self.builder.inst_results(call)[0]
    }
}
