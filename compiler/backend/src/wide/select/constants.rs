//! Constants, as operands and in registers.

use gantry_ir::{Op, Type, Value};
use iced_x86::{Code, OpKind, Register};
use smallvec::SmallVec;

use super::Selector;
use crate::wide::machine::{Constant, GENERAL, Inst, Operand, Reg, View};
use crate::wide::opcodes::{BROADCAST, LOAD_FLOAT, MOVE, ZERO};

/// A loaded constant is reused until so many instructions pass without it.
const REUSE_DISTANCE: u32 = 12;

impl Selector<'_> {
    /// Puts a constant in a register.
    pub(super) fn materialize(&mut self, value: Value) -> Reg {
        let (view, bits) = (self.view(self.ty(value)), self.func.as_const(value));
        match (view, bits) {
            (_, Some(bits)) if view.class() == GENERAL => self.integer(bits),
            (View::Mask, Some(bits)) => self.uniform_mask(bits != 0),
            (_, Some(0)) => self.cached(None),
            _ => {
                let constant = self.constant(value);
                self.cached(Some(constant))
            }
        }
    }

    pub(super) fn integer(&mut self, bits: u64) -> Reg {
        let (code, view, kind) = match (u32::try_from(bits), i32::try_from(bits as i64)) {
            (Ok(0), _) => return self.def(Code::Xor_r32_rm32, View::Dword, [Operand::Again]),
            (Ok(_), _) => (Code::Mov_r32_imm32, View::Dword, OpKind::Immediate32),
            (_, Ok(_)) => (Code::Mov_rm64_imm32, View::Qword, OpKind::Immediate32to64),
            _ => (Code::Mov_r64_imm64, View::Qword, OpKind::Immediate64),
        };
        self.def(code, view, [Operand::Immediate(kind, bits as i64)])
    }

    /// A mask register of its own with every bit the same. What k0 holds does not matter.
    pub(super) fn uniform_mask(&mut self, set: bool) -> Reg {
        let code = if set { Code::VEX_Kxnorw_kr_kr_kr } else { Code::VEX_Kxorw_kr_kr_kr };
        self.def(code, View::Mask, [Operand::Fixed(Register::K0); 2])
    }

    /// A vector register of its own that holds zero.
    pub(super) fn zero(&mut self) -> Reg {
        self.def(self.pair(ZERO), View::Xmm, [Operand::Again; 2]).view(self.full())
    }

    /// A register that holds a constant, or zero, and that others may share.
    pub(super) fn cached(&mut self, constant: Option<Constant>) -> Reg {
        let time = self.now.time;
        let reg = match (self.loaded.get(&constant), constant) {
            (Some(&(reg, used)), _) if time - used <= REUSE_DISTANCE => reg,
            (_, None) => self.zero(),
            (_, Some(constant)) => {
                let reg = self.machine.fresh(constant.view);
                self.push(Inst::load_constant(reg, constant));
                reg
            }
        };
        self.loaded.insert(constant, (reg, time));
        reg
    }

    /// The pool's entry for a float or a packet.
    pub(super) fn constant(&mut self, value: Value) -> Constant {
        let (ty, func) = (self.ty(value), self.func);
        let lane = |index: usize| {
            func.constant_lane(value, index % usize::from(ty.lanes)).expect("a constant")
        };
        match func[value].op {
            _ if self.view(ty) == View::Mask => {
                self.mask_constant((0..ty.lanes.into()).map(|i| (lane(i) as u16) << i).sum())
            }
            _ if ty.is_bool() => {
                let size = 32 / u32::from(ty.lanes);
                self.lanes_constant(size, |index| lane(index).wrapping_neg())
            }
            Op::Const(bits) if !ty.is_packet() => {
                let offset = self.machine.pool.intern(&bits.to_le_bytes()[..ty.bytes() as usize]);
                Constant {
                    offset,
                    load: self.form(LOAD_FLOAT, ty),
                    view: View::Xmm,
                    broadcast: false,
                }
            }
            Op::Const(bits) if ty.bytes() >= 4 => self.splat_constant(ty, bits),
            _ => self.lanes_constant(ty.bytes(), lane),
        }
    }

    /// A whole register with `bits` in each lane of the size of `ty`.
    pub(super) fn splat_constant(&mut self, ty: Type, bits: u64) -> Constant {
        if !self.evex {
            return self.lanes_constant(ty.bytes(), |_| bits);
        }
        let offset = self.machine.pool.intern(&bits.to_le_bytes()[..ty.bytes() as usize]);
        Constant { offset, load: self.form(BROADCAST, ty), view: View::Zmm, broadcast: true }
    }

    /// A whole register with lanes of `size` bytes.
    pub(super) fn lanes_constant(&mut self, size: u32, lane: impl Fn(usize) -> u64) -> Constant {
        let (size, length) = (size as usize, self.machine.target.register_bytes());
        let bytes: SmallVec<[u8; 64]> =
            (0..length / size).flat_map(|i| lane(i).to_le_bytes().into_iter().take(size)).collect();
        let offset = self.machine.pool.intern(&bytes);
        Constant { offset, load: self.form(MOVE, Type::I32), view: self.full(), broadcast: false }
    }

    pub(super) fn mask_constant(&mut self, bits: u16) -> Constant {
        let offset = self.machine.pool.intern(&bits.to_le_bytes());
        Constant { offset, load: Code::VEX_Kmovw_kr_km16, view: View::Mask, broadcast: false }
    }
}
