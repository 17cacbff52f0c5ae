//! Translates the operations that move, widen or narrow lanes.
//!
//! A packet that is smaller than a register stands in its low bytes. A packet of conditions fills
//! the register, with all the bits of a lane set or clear.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{self as clif, Endianness, InstBuilder, MemFlagsData, types};
use gantry_ir::eval::float_bits;
use gantry_ir::{Cast, Op, Type, Value};

use super::lower::{Lowering, register_type};

pub const REGISTER_BYTES: u32 = 16;

const IS_X86: bool = cfg!(target_arch = "x86_64");

fn lane_bytes(ty: Type) -> usize {
    register_type(ty).lane_type().bytes() as usize
}

impl Lowering<'_, '_> {
    pub fn bitcast(&mut self, to: clif::Type, x: clif::Value) -> clif::Value {
        if self.builder.func.dfg.value_type(x) == to {
            return x;
        }
        self.ins().bitcast(to, MemFlagsData::new().with_endianness(Endianness::Little), x)
    }

    fn constant(&mut self, ty: clif::Type, lane: impl Fn(usize) -> u64) -> clif::Value {
        let size = ty.lane_type().bytes() as usize;
        let bytes: [u8; 16] = std::array::from_fn(|i| lane(i / size).to_le_bytes()[i % size]);
        let constant = self.builder.func.dfg.constants.insert(bytes.as_slice().into());
        self.ins().vconst(ty, constant)
    }

    pub fn constant_packet(&mut self, value: Value) -> clif::Value {
        let (func, ty) = (self.func, self.func.ty(value));
        self.constant(register_type(ty), |lane| {
            let bits = func.constant_lane(value, lane % usize::from(ty.lanes)).expect("a constant");
            if ty.is_bool() { bits.wrapping_neg() } else { bits }
        })
    }

    /// The scalar in every lane of a splat or a constant.
    pub fn common_lane(&mut self, packet: Value) -> clif::Value {
        match self.func.as_const(packet) {
            Some(bits) => self.ins().iconst(types::I32, bits as i64),
            None => self.value(self.func[packet].args[0]),
        }
    }

    /// Byte `i` of the result is byte `pick(i)` of `x` followed by `y`.
    fn shuffle(
        &mut self,
        to: clif::Type,
        sources: [clif::Value; 2],
        pick: impl Fn(usize) -> usize,
    ) -> clif::Value {
        let [x, y] = sources.map(|source| self.bitcast(types::I8X16, source));
        let picks: [u8; 16] = std::array::from_fn(|i| pick(i) as u8);
        let picks = self.builder.func.dfg.immediates.push(picks.as_slice().into());
        let bytes = self.ins().shuffle(x, y, picks);
        self.bitcast(to, bytes)
    }

    pub fn move_lanes(&mut self, op: Op, ty: Type, args: &[Value]) -> clif::Value {
        let (to, from) = (register_type(ty), self.func.ty(args[0]));
        let mut x = self.value(args[0]);
        match op {
            Op::Splat => {
                if ty.is_bool() {
                    x = self.ins().bmask(to.lane_type(), x);
                }
                self.ins().splat(to, x)
            }
            Op::Extract(lane) => self.ins().extractlane(x, lane),
            Op::Shuffle(list) => {
                let (list, y) = (&self.func[list], self.value(args[1]));
                let (size, source_size, count) =
                    (lane_bytes(ty), lane_bytes(from), usize::from(from.lanes));
                self.shuffle(to, [x, y], |byte| {
                    let lane = byte / size % list.len();
                    let pick = if list[lane] == Op::ANY_LANE { lane } else { list[lane] as usize };
                    16 * (pick / count) + pick % count * source_size + byte % size % source_size
                })
            }
            Op::Permute => self.permute(to, x, args[1]),
            Op::MaskBits => self.ins().vhigh_bits(types::I32, x),
            Op::AnyLane => self.ins().vany_true(x),
            _ => unreachable!("{op:?} is not legal"),
        }
    }

    fn permute(&mut self, to: clif::Type, x: clif::Value, indices: Value) -> clif::Value {
        let (indices, last) = (self.value(indices), self.constant(types::I32X4, |_| 3));
        let lanes = self.ins().band(indices, last);
        let starts = self.ins().ishl_imm_u(lanes, 2);
        let starts = self.shuffle(types::I8X16, [starts; 2], |byte| byte & !3);
        let steps = self.constant(types::I8X16, |byte| byte as u64 % 4);
        let (picks, bytes) = (self.ins().bor(starts, steps), self.bitcast(types::I8X16, x));
        let bytes = self.ins().swizzle(bytes, picks);
        self.bitcast(to, bytes)
    }

    pub fn select_lanes(&mut self, mask: Value, yes: Value, no: Value) -> clif::Value {
        let no_is_zero = self.func.as_const(no) == Some(0);
        let (ty, no) = (register_type(self.func.ty(yes)), self.value(no));
        if let (Op::Lanes(list), Op::Splat) = (self.func[mask].op, self.func[yes].op) {
            let scalar = self.value(self.func[yes].args[0]);
            let chosen = self.func[list].iter().zip(0u8..).filter(|&(&on, _)| on != 0);
            return chosen
                .fold(no, |packet, (_, lane)| self.ins().insertlane(packet, scalar, lane));
        }
        let (mask, yes) = (self.value(mask), self.value(yes));
        if no_is_zero {
            let mask = self.bitcast(ty, mask);
            return self.ins().band(mask, yes);
        }
        if !self.isa.has_blendv_lowering(ty.as_int()) {
            let mask = self.bitcast(ty, mask);
            return self.ins().bitselect(mask, yes, no);
        }
        let [yes, no] = [yes, no].map(|side| self.bitcast(ty.as_int(), side));
        let blended = self.ins().blendv(mask, yes, no);
        self.bitcast(ty, blended)
    }

    pub fn rotate_bytes(&mut self, x: Value, count: Value) -> clif::Value {
        let (ty, size) = (self.func.ty(x), lane_bytes(self.func.ty(x)));
        let back = size - self.func.as_const(count).expect("whole bytes") as usize / 8 % size;
        let x = self.value(x);
        self.shuffle(register_type(ty), [x; 2], |byte| byte / size * size + (byte + back) % size)
    }

    pub fn high_products(&mut self, signed: bool, x: clif::Value, y: clif::Value) -> clif::Value {
        let products = [false, true].map(|high| {
            let [x, y] = [x, y].map(|factor| match (signed, high) {
                (true, false) => self.ins().swiden_low(factor),
                (true, true) => self.ins().swiden_high(factor),
                (false, false) => self.ins().uwiden_low(factor),
                (false, true) => self.ins().uwiden_high(factor),
            });
            self.ins().imul(x, y)
        });
        self.shuffle(types::I32X4, products, |byte| byte / 4 * 8 + 4 + byte % 4)
    }

    pub fn cast_packet(&mut self, op: Cast, ty: Type, x: Value) -> clif::Value {
        let (from, to, mut x) = (self.func.ty(x), register_type(ty), self.value(x));
        let (size, source_size) = (lane_bytes(ty), lane_bytes(from));
        match op {
            Cast::Sext | Cast::Zext => {
                for _ in source_size.ilog2()..size.ilog2() {
                    x = if op == Cast::Sext {
                        self.ins().swiden_low(x)
                    } else {
                        self.ins().uwiden_low(x)
                    };
                }
                x
            }
            Cast::Trunc => {
                self.shuffle(to, [x; 2], |byte| (byte / size * source_size + byte % size) % 16)
            }
            Cast::Bitcast => self.bitcast(to, x),
            Cast::SToF => {
                if size > source_size {
                    x = self.ins().swiden_low(x);
                }
                self.ins().fcvt_from_sint(to, x)
            }
            Cast::FToS => self.truncate_floats(from, x),
            Cast::FConvert if size > source_size => self.ins().fvpromote_low(x),
            Cast::FConvert => self.ins().fvdemote(x),
            _ => unreachable!("{op:?} is not legal"),
        }
    }

    /// To `i32`. The x86 instruction gives just what the IR asks. Others saturate, which is right
    /// only at the low end.
    fn truncate_floats(&mut self, from: Type, x: clif::Value) -> clif::Value {
        let whole_type = register_type(from).as_int();
        let mut whole = if IS_X86 {
            self.ins().x86_cvtt2dq(whole_type, x)
        } else {
            let limit =
                self.constant(register_type(from), |_| float_bits(from.lane(), 2f64.powi(31)));
            let fits = self.ins().fcmp(FloatCC::LessThan, x, limit);
            let saturated = self.ins().fcvt_to_sint_sat(whole_type, x);
            let min = self.constant(whole_type, |_| i32::MIN as u64);
            self.ins().bitselect(fits, saturated, min)
        };
        if from.bits() == 64 {
            let zeros = self.constant(whole_type, |_| 0);
            whole = self.ins().snarrow(whole, zeros);
        }
        whole
    }
}
