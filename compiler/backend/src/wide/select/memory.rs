//! Addresses, memory operands and accesses.

use gantry_ir::{AtomicOp, Binary, Flags, Mem, Op, Type, Value};
use iced_x86::Code::{self, *};
use iced_x86::Register;

use super::Selector;
use super::scalar::{sized, word_immediate, word_view};
use crate::wide::machine::Operand::{self, Any, ImpliedDef, ImpliedUse, Memory, Use};
use crate::wide::machine::{Address, Base, Condition, GENERAL, Inst, Reg, Role, View, general};
use crate::wide::opcodes::{self as ops, conditional};

/// The most additions that an address looks through.
const ADDRESS_DEPTH: usize = 4;

impl Selector<'_> {
    /// The operands of a load that this instruction may do itself.
    pub(super) fn folded_load(&self, value: Value) -> Option<(Mem, Value)> {
        let inst = &self.func[value];
        let Op::Load(mem) = inst.op else { return None };
        let is_plain = !mem.volatile && self.func.as_const(inst.args[1]) == Some(1);
        let is_unchanged = self.info[value].epoch == self.now.epoch;
        (is_plain && is_unchanged && self.is_foldable(value)).then_some((mem, inst.args[0]))
    }

    fn folded_broadcast(&self, value: Value) -> Option<(Mem, Value)> {
        let [scalar] = self.operands_of(value, Op::Splat)?;
        self.folded_load(scalar).filter(|_| self.evex && self.is_foldable(value))
    }

    /// Whether `value` needs no register if it is an instruction's last operand.
    pub(super) fn is_memory(&self, value: Value) -> bool {
        self.func[value].op.is_constant()
            || self.folded_load(value).or(self.folded_broadcast(value)).is_some()
    }

    /// How much is gained if `value` is the operand that may be in memory. A value from long
    /// before is the likeliest to have been spilled.
    pub(super) fn memory_rank(&self, value: Value) -> (bool, u32) {
        (self.is_memory(value), self.now.time - self.info[value].time)
    }

    pub(super) fn memory_last(&self, x: Value, y: Value) -> (Value, Value) {
        if self.memory_rank(x) > self.memory_rank(y) { (y, x) } else { (x, y) }
    }

    /// `value` as an operand that may be in memory, but not broadcast.
    pub(super) fn plain_source(&mut self, value: Value) -> Operand {
        match self.folded_load(value) {
            Some((mem, address)) => Memory(self.address(mem.offset, address)),
            None => Any(self.reg(value)),
        }
    }

    /// A float or a whole packet as an operand that may be in memory, and broadcast.
    pub(super) fn source(&mut self, value: Value) -> Operand {
        debug_assert_ne!(self.view(self.ty(value)).class(), GENERAL);
        if self.func[value].op.is_constant() && self.func.as_const(value) != Some(0) {
            return Operand::Constant(self.constant(value));
        }
        match self.folded_broadcast(value) {
            Some((mem, address)) => {
                Memory(Address { broadcast: true, ..self.address(mem.offset, address) })
            }
            None => self.plain_source(value),
        }
    }

    /// As [`Self::source`], for an instruction that reads a whole register even of a scalar.
    pub(super) fn vector_source(&mut self, value: Value) -> Operand {
        if self.ty(value).is_packet() { self.source(value) } else { Any(self.vector(value)) }
    }

    fn address(&mut self, mut offset: i32, mut base: Value) -> Address {
        let mut index = None;
        for _ in 0..ADDRESS_DEPTH {
            let inst = &self.func[base];
            if !matches!(inst.op, Op::PtrAdd | Op::PtrNear | Op::Binary(Binary::Add)) {
                break;
            }
            match self.immediate(inst.args[1]).and_then(|more| offset.checked_add(more)) {
                Some(sum) => offset = sum,
                None if index.is_none() && self.is_local(base) => {
                    index = Some((inst.op, inst.args[1]))
                }
                None => break,
            }
            base = inst.args[0];
        }
        let mut address = Address::new(Base::Reg(self.reg(base).vreg), offset);
        if let Some((op, index)) = index {
            self.add_index(&mut address, op, index);
        }
        address
    }

    /// Adds `bytes`, the second operand of `op`, to an address without an index.
    pub(super) fn add_index(&mut self, address: &mut Address, op: Op, mut bytes: Value) {
        if let Some((rest, more)) = self.with_constant(bytes, Binary::Add)
            && self.is_local(bytes)
            && more.unsigned_abs() <= Op::NEAR_SLACK_BYTES as u64
            && let Some(offset) = address.offset.checked_add(more as i32)
        {
            (bytes, address.offset) = (rest, offset);
        }
        if op == Op::PtrNear {
            let (index, scale) = self.exactly_scaled(bytes);
            (address.index, address.scale) = (Some(self.widen(index)), scale);
        } else {
            let (index, scale) = self.scaled(bytes);
            (address.index, address.scale) = (Some(self.reg(index).view(View::Qword)), scale);
        }
    }

    /// `bytes` as a value and a scale that an address can apply.
    pub(super) fn scaled(&self, bytes: Value) -> (Value, u8) {
        match self.with_constant(bytes, Binary::Shl) {
            Some((index, count @ 1..=3)) if self.is_local(bytes) => (index, 1 << count),
            _ => (bytes, 1),
        }
    }

    /// As [`Self::scaled`], for an address that extends its index before it scales it.
    fn exactly_scaled(&self, bytes: Value) -> (Value, u8) {
        let cannot_wrap =
            self.ty(bytes).bits() == 64 || self.func[bytes].flags.contains(Flags::NO_SIGNED_WRAP);
        if cannot_wrap { self.scaled(bytes) } else { (bytes, 1) }
    }

    /// Sign-extends an offset once, in the block that defines it.
    fn widen(&mut self, offset: Value) -> Reg {
        if let Some(&wide) = self.widened.get(&offset) {
            return wide;
        }
        // These give no negative number, and clear the rest of their register.
        let is_masked = self.with_constant(offset, Binary::And).is_some_and(|(_, mask)| mask >= 0);
        if is_masked
            || self.with_constant(offset, Binary::ShrU).is_some_and(|(_, count)| count % 32 > 0)
        {
            return self.reg(offset).view(View::Qword);
        }
        let (narrow, wide) = (self.reg(offset), self.machine.fresh(View::Qword));
        let inst = Inst::new(Movsxd_r64_rm32, Role::Pure, [Operand::Def(wide), Any(narrow)]);
        if self.info[offset].vreg.is_none() {
            self.push(inst);
        } else {
            self.machine.blocks[self.info[offset].home].append(inst);
            self.widened.insert(offset, wide);
        }
        wide
    }

    /// The address of a scalar access, which is `otherwise` where `mask` is false.
    fn masked_address(
        &mut self,
        mem: Mem,
        address: Value,
        mask: Value,
        otherwise: Address,
    ) -> Operand {
        let address = self.address(mem.offset, address);
        let [wanted, otherwise] =
            [address, otherwise].map(|at| self.def(Lea_r64_m, View::Qword, [Memory(at)]));
        let holds: Condition = self.test(mask);
        let [.., conditional_move] = conditional(!holds);
        let chosen = self.update(conditional_move, wanted, [Any(otherwise)]);
        Memory(Address::new(Base::Reg(chosen.vreg), 0))
    }

    /// The instructions that load and store a `ty`, under a mask or not.
    fn transfer(&self, ty: Type, masked: bool) -> [Code; 2] {
        match (self.view(ty), ty.bits()) {
            (View::Byte, _) => [Movzx_r32_rm8, Mov_rm8_r8],
            (View::Word, _) => [Movzx_r32_rm16, Mov_rm16_r16],
            (View::Dword, _) => [Mov_r32_rm32, Mov_rm32_r32],
            (View::Qword, _) => [Mov_r64_rm64, Mov_rm64_r64],
            _ if !ty.is_packet() => [ops::LOAD_FLOAT, ops::STORE_FLOAT].map(|it| self.form(it, ty)),
            (_, 8) if self.evex => [EVEX_Vmovdqu8_xmm_k1z_xmmm128, EVEX_Vmovdqu8_xmmm128_k1z_xmm],
            (_, 16) if self.evex => {
                [EVEX_Vmovdqu16_ymm_k1z_ymmm256, EVEX_Vmovdqu16_ymmm256_k1z_ymm]
            }
            (_, 8) => [VEX_Vmovq_xmm_xmmm64, VEX_Vmovq_xmmm64_xmm],
            (_, 16) => [VEX_Vmovdqu_xmm_xmmm128, VEX_Vmovdqu_xmmm128_xmm],
            // A mask for 64-bit lanes is also one for their words.
            _ if masked && !self.evex => [VEX_Vpmaskmovd_ymm_ymm_m256, VEX_Vpmaskmovd_m256_ymm_ymm],
            _ => [ops::MOVE, ops::STORE].map(|it| self.form(it, ty)),
        }
    }

    /// The memory operand of an access, and the mask register if it is a packet's and needs one.
    fn place(
        &mut self,
        mem: Mem,
        address: Value,
        mask: Value,
        otherwise: Base,
    ) -> (Operand, Option<Reg>) {
        let masked = self.func.as_const(mask) != Some(1);
        if masked && !self.ty(mask).is_packet() {
            let zero = self.machine.pool.intern(&[0; 8]);
            return (self.masked_address(mem, address, mask, Address::new(otherwise, zero)), None);
        }
        (Memory(self.address(mem.offset, address)), masked.then(|| self.reg(mask)))
    }

    pub(super) fn load(&mut self, mem: Mem, ty: Type, address: Value, mask: Value) -> Reg {
        if self.only_part(ty, mask) == Some((i32::from(self.machine.target.lanes()) * 2, 0))
            && !mem.volatile
        {
            // Such a load clears the rest of the register.
            let (code, view) = match self.evex {
                true => (EVEX_Vmovdqu32_ymm_k1z_ymmm256, View::Ymm),
                false => (self.pair(ops::LOAD_128), View::Xmm),
            };
            let memory = Memory(self.address(mem.offset, address));
            return self.def(code, view, [memory]).view(self.full());
        }
        let (memory, mask) = self.place(mem, address, mask, Base::Pool);
        let [code, _] = self.transfer(ty, mask.is_some());
        let view = if self.view(ty).class() == GENERAL { word_view(ty) } else { self.view(ty) };
        let as_operand = mask.filter(|_| !self.evex).map(Use);
        let result = self.def(code, view, as_operand.into_iter().chain([memory]));
        let (write_mask, last) = (mask.filter(|_| self.evex), self.last());
        (last.mask, last.zeroing) = (write_mask.map(|mask| mask.vreg), true);
        if mem.volatile {
            last.role = Role::Effect;
        }
        result
    }

    /// The size and the number of the one quarter or half of a register that a mask is true for.
    fn only_part(&self, ty: Type, mask: Value) -> Option<(i32, u8)> {
        let Op::Lanes(list) = self.func[mask].op else { return None };
        let lanes = &self.func[list];
        let (first, count) =
            (lanes.iter().position(|&on| on != 0)?, lanes.iter().sum::<u64>() as usize);
        let bytes = count as i32 * ty.bytes() as i32;
        let is_part = matches!(bytes, 16 | 32)
            && first % count == 0
            && !lanes[first..first + count].contains(&0);
        (is_part && self.view(ty) == self.full()).then_some((bytes, (first / count) as u8))
    }

    pub(super) fn store(&mut self, mem: Mem, address: Value, value: Value, mask: Value) {
        let ty = self.ty(value);
        if let Some((bytes, index)) = self.only_part(ty, mask) {
            let (code, whole) =
                (if bytes == 16 { ops::EXTRACT_128 } else { ops::EXTRACT_HALF }, self.reg(value));
            let memory = Memory(self.address(mem.offset + bytes * i32::from(index), address));
            return self.effect(self.pair(code), [memory, Use(whole), Operand::byte(index)]);
        }
        let (memory, mask) = self.place(mem, address, mask, Base::Sink);
        if let Some(bits) = self.immediate(value).filter(|_| !ty.is_packet() && ty.bits() >= 32) {
            return self.effect(
                sized(ty, [Mov_rm32_imm32, Mov_rm64_imm32]),
                [memory, word_immediate(ty, bits)],
            );
        }
        let ([_, code], value) = (self.transfer(ty, mask.is_some()), self.reg(value));
        let code =
            if mem.streaming && value.view == self.full() { self.pair(ops::STREAM) } else { code };
        let as_operand = mask.filter(|_| !self.evex).map(Use);
        self.effect(code, [memory].into_iter().chain(as_operand).chain([Use(value)]));
        self.last().mask = mask.filter(|_| self.evex).map(|mask| mask.vreg);
    }

    pub(super) fn prefetch(&mut self, offset: i32, writes: bool, address: Value) {
        let address = self.address(offset, address);
        self.effect(if writes { Prefetchw_m8 } else { Prefetcht0_m8 }, [Memory(address)]);
    }

    /// Inserting from memory needs no shuffle unit.
    pub(super) fn load_pieces(&mut self, mem: Mem, addresses: &[Value]) -> Reg {
        let piece_bytes = self.machine.target.register_bytes() / addresses.len();
        let (load, view, insert) = match piece_bytes {
            32 => (EVEX_Vmovdqu32_ymm_k1z_ymmm256, View::Ymm, ops::INSERT_HALF),
            _ => (self.pair(ops::LOAD_128), View::Xmm, ops::INSERT_128),
        };
        let mut whole: Option<Reg> = None;
        for (part, index) in addresses.chunks(if piece_bytes == 8 { 2 } else { 1 }).zip(0..) {
            let mut source = Memory(self.address(mem.offset, part[0]));
            if let &[_, high] = part {
                let low = self.def(self.form(ops::LOAD_FLOAT, Type::F64), view, [source]);
                let operands = [Use(low), Memory(self.address(mem.offset, high))];
                source = Use(self.def(self.pair(ops::LOAD_HIGH_64), view, operands));
            }
            let next = match (whole, source) {
                (None, Use(first)) => first,
                (None, _) => self.def(load, view, [source]),
                (Some(whole), _) => self.def(
                    self.pair(insert),
                    whole.view,
                    [Use(whole), source, Operand::byte(index)],
                ),
            };
            whole = Some(next.view(self.full()));
        }
        whole.expect("there are pieces")
    }

    fn scattered_address(&mut self, mem: Mem, base: Value, offsets: Value) -> Operand {
        let (index, scale) = self.exactly_scaled(offsets);
        let base = Address::new(Base::Reg(self.reg(base).vreg), mem.offset);
        Memory(Address { index: Some(self.reg(index)), scale, ..base })
    }

    /// A copy of `mask` for a gather or scatter of `ty`, which clears it. Nothing else reads the
    /// copy, so the allocator need not be told.
    fn expendable_mask(&mut self, mask: Value, ty: Type) -> Reg {
        let view = self.view(ty);
        if self.func.as_const(mask) == Some(1) {
            return match self.evex {
                true => self.uniform_mask(true),
                false => self
                    .def(VEX_Vpcmpeqd_ymm_ymm_ymmm256, View::Ymm, [Operand::Again; 2])
                    .view(view),
            };
        }
        let mut mask = self.reg(mask);
        if view == View::Xmm {
            mask = self.even_words([mask; 2]);
        }
        let copy = self.def(
            self.pair([VEX_Vmovdqa_ymm_ymmm256, VEX_Kmovw_kr_km16]),
            mask.view,
            [Any(mask)],
        );
        if self.evex { copy } else { copy.view(view) }
    }

    /// With no index to fetch for each lane, loading them one by one takes half as long as a gather.
    fn gather_constant(&mut self, mem: Mem, ty: Type, args: &[Value]) -> Option<Reg> {
        let (Op::Lanes(list), index) = (self.func[args[1]].op, self.ty(args[1])) else {
            return None;
        };
        let offset = |&lane: &u64| {
            i32::try_from(index.signed(lane))
                .ok()
                .filter(|it| i64::from(it.unsigned_abs()) <= Op::NEAR_SLACK_BYTES)
        };
        let offsets: Vec<i32> = self.func[list].iter().map(offset).collect::<Option<_>>()?;
        if mem.volatile || self.func.as_const(args[2]) != Some(1) || self.view(ty) != self.full() {
            return None;
        }
        let mut whole: Option<Reg> = None;
        for (part, number) in offsets.chunks(16 / ty.bytes() as usize).zip(0..) {
            let first = Memory(self.address(mem.offset + part[0], args[0]));
            let mut lanes = self.def(self.form(ops::LOAD_FLOAT, ty), View::Xmm, [first]);
            for (offset, lane) in part[1..].iter().zip(1..) {
                let source = Memory(self.address(mem.offset + offset, args[0]));
                let operands = [Use(lanes), source, Operand::byte(lane)];
                lanes = self.def(self.form(ops::INSERT, ty), View::Xmm, operands);
            }
            let insert = |whole| [Use(whole), Use(lanes), Operand::byte(number)];
            let next =
                whole.map(|whole| self.def(self.pair(ops::INSERT_128), self.full(), insert(whole)));
            whole = Some(next.unwrap_or(lanes.view(self.full())));
        }
        whole
    }

    pub(super) fn gather(&mut self, mem: Mem, ty: Type, args: &[Value]) -> Reg {
        if let Some(loaded) = self.gather_constant(mem, ty, args) {
            return loaded;
        }
        let code = self.form(sized(self.ty(args[1]), [ops::GATHER, ops::GATHER_FAR]), ty);
        let (memory, mask) =
            (self.scattered_address(mem, args[0], args[1]), self.expendable_mask(args[2], ty));
        let zero = self.zero().view(self.view(ty));
        let result =
            self.update(code, zero, [memory].into_iter().chain((!self.evex).then_some(Use(mask))));
        self.last().mask = self.evex.then_some(mask.vreg);
        if mem.volatile {
            self.last().role = Role::Effect;
        }
        result
    }

    pub(super) fn scatter(&mut self, mem: Mem, args: &[Value]) {
        let ty = self.ty(args[2]);
        let code = self.form(sized(self.ty(args[1]), [ops::SCATTER, ops::SCATTER_FAR]), ty);
        let operands = [self.scattered_address(mem, args[0], args[1]), Use(self.reg(args[2]))];
        let mask = self.expendable_mask(args[3], ty);
        self.effect(code, operands);
        self.last().mask = Some(mask.vreg);
    }

    pub(super) fn atomic(&mut self, op: AtomicOp, ty: Type, args: &[Value]) -> Reg {
        let memory = Memory(self.address(0, args[0]));
        let (new, rax) = (self.machine.fresh(self.view(ty)), general(Register::RAX));
        let inst = match op {
            // Every atomic write is locked, so a plain load is sequentially consistent.
            AtomicOp::Load => {
                Inst::new(self.transfer(ty, false)[0], Role::Effect, [Operand::Def(new), memory])
            }
            AtomicOp::CompareExchange => {
                let (expected, desired) = (self.reg(args[1]), self.reg(args[2]));
                let operands = [
                    memory,
                    Use(desired),
                    ImpliedUse(expected.vreg, rax),
                    ImpliedDef(new.vreg, rax),
                ];
                Inst::new(sized(ty, [Cmpxchg_rm32_r32, Cmpxchg_rm64_r64]), Role::Locked, operands)
            }
            _ => {
                let codes = match op {
                    AtomicOp::Exchange => [Xchg_rm32_r32, Xchg_rm64_r64],
                    AtomicOp::Add => [Xadd_rm32_r32, Xadd_rm64_r64],
                    _ => unreachable!("{op:?} is not legal"),
                };
                let old = self.reg(args[1]).vreg;
                Inst::new(sized(ty, codes), Role::Locked, [memory, Operand::Update { new, old }])
            }
        };
        self.push(inst);
        new
    }
}
