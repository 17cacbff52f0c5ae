//! Integer arithmetic in general registers.

use gantry_ir::{Binary, Op, Type, Unary, Value};
use iced_x86::Code::{self, *};
use iced_x86::{OpKind, Register};

use super::Selector;
use crate::wide::machine::Operand::{self, Any, ImpliedDef, ImpliedUse, Use};
use crate::wide::machine::{Address, Base, Inst, Reg, Role, View, general};

/// The forms of an instruction that takes a register, memory or an immediate: for 32 bits, then
/// for 64.
pub(super) struct Alu {
    source: [Code; 2],
    byte: [Code; 2],
    word: [Code; 2],
}

macro_rules! alu {
    ($($name:ident: $source:expr, $byte:expr, $word:expr;)*) => {
        $(pub(super) const $name: Alu = Alu { source: $source, byte: $byte, word: $word };)*
    };
}

alu! {
    ADD: [Add_r32_rm32, Add_r64_rm64], [Add_rm32_imm8, Add_rm64_imm8], [Add_rm32_imm32, Add_rm64_imm32];
    SUB: [Sub_r32_rm32, Sub_r64_rm64], [Sub_rm32_imm8, Sub_rm64_imm8], [Sub_rm32_imm32, Sub_rm64_imm32];
    AND: [And_r32_rm32, And_r64_rm64], [And_rm32_imm8, And_rm64_imm8], [And_rm32_imm32, And_rm64_imm32];
    OR: [Or_r32_rm32, Or_r64_rm64], [Or_rm32_imm8, Or_rm64_imm8], [Or_rm32_imm32, Or_rm64_imm32];
    XOR: [Xor_r32_rm32, Xor_r64_rm64], [Xor_rm32_imm8, Xor_rm64_imm8], [Xor_rm32_imm32, Xor_rm64_imm32];
    CMP: [Cmp_r32_rm32, Cmp_r64_rm64], [Cmp_rm32_imm8, Cmp_rm64_imm8], [Cmp_rm32_imm32, Cmp_rm64_imm32];
    MUL: [Imul_r32_rm32, Imul_r64_rm64], [Imul_r32_rm32_imm8, Imul_r64_rm64_imm8],
        [Imul_r32_rm32_imm32, Imul_r64_rm64_imm32];
}

/// The first of two for up to 32 bits, and the second for 64.
pub(super) fn sized<T>(ty: Type, [short, long]: [T; 2]) -> T {
    if ty.bits() == 64 { long } else { short }
}

pub(super) fn word_view(ty: Type) -> View {
    sized(ty, [View::Dword, View::Qword])
}

/// A 32-bit immediate for an operation on `ty`.
pub(super) fn word_immediate(ty: Type, value: i32) -> Operand {
    Operand::Immediate(sized(ty, [OpKind::Immediate32, OpKind::Immediate32to64]), value.into())
}

impl Selector<'_> {
    /// A general register, named by at least 32 bits.
    pub(super) fn word(&mut self, value: Value) -> Reg {
        self.reg(value).view(word_view(self.ty(value)))
    }

    /// As [`Self::word`], or the memory that it is loaded from.
    pub(super) fn word_source(&mut self, value: Value) -> Operand {
        if self.ty(value).bits() < 32 { Any(self.word(value)) } else { self.plain_source(value) }
    }

    pub(super) fn immediate(&self, value: Value) -> Option<i32> {
        let number = if self.ty(value).is_bool() {
            self.func.as_const(value)? as i64
        } else {
            self.func.as_signed(value)?
        };
        number.try_into().ok()
    }

    /// The form of `alu` that suits its last operand, and that operand.
    pub(super) fn alu_form(&mut self, alu: &Alu, y: Value) -> (Code, Operand) {
        let ty = self.ty(y);
        match self.immediate(y) {
            Some(byte @ -128..128) => {
                let kind = sized(ty, [OpKind::Immediate8to32, OpKind::Immediate8to64]);
                (sized(ty, alu.byte), Operand::Immediate(kind, byte.into()))
            }
            Some(word) => (sized(ty, alu.word), word_immediate(ty, word)),
            None => (sized(ty, alu.source), self.word_source(y)),
        }
    }

    pub(super) fn scalar_unary(&mut self, op: Unary, ty: Type, x: Value) -> Reg {
        let codes = match op {
            Unary::Clz => [Lzcnt_r32_rm32, Lzcnt_r64_rm64],
            Unary::Ctz => [Tzcnt_r32_rm32, Tzcnt_r64_rm64],
            Unary::Popcount => [Popcnt_r32_rm32, Popcnt_r64_rm64],
            _ => unreachable!("{op:?} is not legal"),
        };
        let x = self.word_source(x);
        self.def(sized(ty, codes), word_view(ty), [x])
    }

    pub(super) fn scalar_binary(
        &mut self,
        op: Binary,
        ty: Type,
        mut x: Value,
        mut y: Value,
    ) -> Reg {
        use Binary::*;
        let rank = |value| (!self.is_memory(value), self.overwrite_rank(value));
        if op.is_commutative() && rank(y) > rank(x) {
            (x, y) = (y, x);
        }
        let alu = match op {
            Add if self.immediate(y).is_some() || !self.is_memory(y) => {
                return self.sum(Op::PtrAdd, ty, x, y);
            }
            Sub if self.func.as_const(x) == Some(0) => {
                let y = self.word(y);
                return self.update(sized(ty, [Neg_rm32, Neg_rm64]), y, []);
            }
            Mul if self.immediate(y).is_some() => {
                let (x, (code, y)) = (self.word_source(x), self.alu_form(&MUL, y));
                return self.def(code, word_view(ty), [x, y]);
            }
            And if ty.is_int()
                && let Some((flipped, other)) = self.one_flipped(x, y) =>
            {
                let operands = [Use(self.word(flipped)), self.word_source(other)];
                let code = sized(ty, [VEX_Andn_r32_r32_rm32, VEX_Andn_r64_r64_rm64]);
                return self.def(code, word_view(ty), operands);
            }
            // Unlike `and`, these leave their operand as it is.
            And if let Some(mask @ (0xff | 0xffff)) =
                self.func.as_const(y).filter(|_| ty.is_int()) =>
            {
                let (code, view) = if mask == 0xff {
                    (Movzx_r32_rm8, View::Byte)
                } else {
                    (Movzx_r32_rm16, View::Word)
                };
                let x = self.reg(x).view(view);
                return self.def(code, View::Dword, [Any(x)]);
            }
            Add => ADD,
            Sub => SUB,
            Mul => MUL,
            And => AND,
            Or => OR,
            Xor => XOR,
            Shl | ShrS | ShrU | Rotl => return self.scalar_shift(op, ty, x, y),
            _ => return self.double_width(op, ty, x, y),
        };
        let (x, (code, y)) = (self.word(x), self.alu_form(&alu, y));
        self.update(code, x, [y])
    }

    /// A sum as an `lea`, which overwrites neither operand. `op` is `PtrAdd` or `PtrNear`.
    pub(super) fn sum(&mut self, op: Op, ty: Type, mut x: Value, mut y: Value) -> Reg {
        if op == Op::PtrAdd && self.scaled(x).1 > 1 && self.immediate(y).is_none() {
            (x, y) = (y, x);
        }
        let mut address = Address::new(Base::Reg(self.reg(x).vreg), 0);
        match self.immediate(y) {
            Some(offset) => address.offset = offset,
            None => self.add_index(&mut address, op, y),
        }
        self.def(sized(ty, [Lea_r32_m, Lea_r64_m]), word_view(ty), [Operand::Memory(address)])
    }

    fn scalar_shift(&mut self, op: Binary, ty: Type, x: Value, mut count: Value) -> Reg {
        let (bits, view) = (u64::from(ty.bits()), word_view(ty));
        if let Some(count) = self.func.as_const(count) {
            let codes = match op {
                Binary::Shl => [Shl_rm32_imm8, Shl_rm64_imm8],
                Binary::ShrS => [Sar_rm32_imm8, Sar_rm64_imm8],
                Binary::ShrU => [Shr_rm32_imm8, Shr_rm64_imm8],
                _ => {
                    let operands =
                        [self.word_source(x), Operand::byte((count.wrapping_neg() % bits) as u8)];
                    let code = sized(ty, [VEX_Rorx_r32_rm32_imm8, VEX_Rorx_r64_rm64_imm8]);
                    return self.def(code, view, operands);
                }
            };
            let x = self.word(x);
            return self.update(sized(ty, codes), x, [Operand::byte((count % bits) as u8)]);
        }
        if let Some((unmasked, mask)) = self.with_constant(count, Binary::And)
            && mask as u64 == bits - 1
        {
            count = unmasked;
        }
        let count = self.word(count);
        let codes = match op {
            Binary::Shl => [VEX_Shlx_r32_rm32_r32, VEX_Shlx_r64_rm64_r64],
            Binary::ShrS => [VEX_Sarx_r32_rm32_r32, VEX_Sarx_r64_rm64_r64],
            Binary::ShrU => [VEX_Shrx_r32_rm32_r32, VEX_Shrx_r64_rm64_r64],
            _ => {
                let count =
                    [Operand::Fixed(Register::CL), ImpliedUse(count.vreg, general(Register::RCX))];
                let x = self.word(x);
                return self.update(sized(ty, [Rol_rm32_CL, Rol_rm64_CL]), x, count);
            }
        };
        let x = self.word_source(x);
        self.def(sized(ty, codes), view, [x, Use(count)])
    }

    /// The products and quotients that work on `rdx:rax`.
    fn double_width(&mut self, op: Binary, ty: Type, x: Value, y: Value) -> Reg {
        use Binary::*;
        let [rax, rdx] = [Register::RAX, Register::RDX].map(general);
        let (x, view) = (ImpliedUse(self.reg(x).vreg, rax), word_view(ty));
        let y = self.word_source(y);
        let (codes, upper) = match op {
            MulHiS => ([Imul_rm32, Imul_rm64], None),
            MulHiU => ([Mul_rm32, Mul_rm64], None),
            DivU | RemU => ([Div_rm32, Div_rm64], Some(self.integer(0))),
            DivS | RemS => {
                let sign = self.machine.fresh(view);
                self.push(Inst::new(
                    sized(ty, [Cdq, Cqo]),
                    Role::Pure,
                    [x, ImpliedDef(sign.vreg, rdx)],
                ));
                ([Idiv_rm32, Idiv_rm64], Some(sign))
            }
            _ => unreachable!("{op:?} is not legal"),
        };
        let [low, high] = [(); 2].map(|()| self.machine.fresh(view));
        let operands = [y, x, ImpliedDef(low.vreg, rax), ImpliedDef(high.vreg, rdx)];
        let upper = upper.map(|upper| ImpliedUse(upper.vreg, rdx));
        self.push(Inst::new(sized(ty, codes), Role::Pure, operands.into_iter().chain(upper)));
        if matches!(op, DivS | DivU) { low } else { high }
    }
}
