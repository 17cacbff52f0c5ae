//! Computes the low bits of several packets side by side, in the parts of one or two.
//!
//! A part holds the low 8 or 16 bits of its value, or all of a byte and then zeros. Sums, products
//! and logic need no more. Any other operation needs its operands' ranges to fit a part.

use gantry_ir::Binary::*;
use gantry_ir::cfg::Cfg;
use gantry_ir::{
    Block, Builder, Cast, Compare, Function, Inst, Mem, Op, PartOp, Type, Unary, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::step::Step;
use super::{follows, is_whole_and_narrow, places};
use crate::graph::incoming;
use crate::scalar::fold::reciprocal;
use crate::scalar::known::{Known, Ranges, low_bits};

/// The longest chain of operations that is followed.
const MAX_DEPTH: u32 = 300;

/// Values that go through the same operations.
pub type Bundle = SmallVec<[Value; 4]>;
/// A bundle's packed form. Of two words, the first has the even members and the second the odd.
type Words = SmallVec<[Value; 2]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Layout {
    /// The members are the channels of the work-item in each lane.
    Channels,
    /// The members are packets of consecutive work-items, which may take any places, as long as
    /// every bundle has the same.
    Packets,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Form {
    layout: Layout,
    /// The bits of a part.
    width: u32,
    /// The bits between members in memory.
    pitch: u32,
}

/// Changes that are made only if the whole of an attempt succeeds.
#[derive(Default)]
struct Edits {
    packed: FxHashMap<(Bundle, Form), Words>,
    /// New instructions, each with the value that it goes after.
    added: Vec<(Value, Value)>,
    /// New parameters, each with the argument of every edge into its block.
    params: Vec<(Block, Value, Vec<Value>)>,
}

pub struct Packer<'a> {
    pub func: &'a mut Function,
    cfg: &'a Cfg,
    ranges: &'a Ranges,
    places: FxHashMap<Value, (usize, usize)>,
    /// A block that nothing reaches, in which instructions are made.
    workshop: Block,
    done: Edits,
    trial: Edits,
    removed: FxHashSet<Value>,
    form: Form,
    ty: Type,
}

impl<'a> Packer<'a> {
    pub fn new(func: &'a mut Function, cfg: &'a Cfg, ranges: &'a Ranges) -> Self {
        Self {
            places: places(func, cfg),
            workshop: func.add_block(),
            func,
            cfg,
            ranges,
            done: Edits::default(),
            trial: Edits::default(),
            removed: FxHashSet::default(),
            form: Form { layout: Layout::Channels, width: 8, pitch: 8 },
            ty: Type::I32,
        }
    }

    pub fn possible_bits(&self, value: Value) -> u64 {
        self.ranges.get(self.func, value).bits
    }

    /// The word in which the low `bits` of each member stand side by side. It is ready after `at`.
    pub fn word(
        &mut self,
        members: &[Value],
        layout: Layout,
        bits: u32,
        at: Value,
    ) -> Option<Value> {
        self.ty = self.func.ty(members[0]).with_scalar(Type::I32.scalar);
        let words = [8, 16].into_iter().filter(|&width| width >= bits).find_map(|width| {
            (self.form, self.trial) = (Form { layout, width, pitch: bits }, Edits::default());
            self.pack(members, MAX_DEPTH)
        })?;
        let Edits { packed, added, params } = std::mem::take(&mut self.trial);
        self.done.packed.extend(packed);
        self.done.added.extend(added);
        self.done.params.extend(params);
        let &[even, odd] = &words[..] else { return Some(words[0]) };
        Some(self.after(at, |b| {
            let (even, odd) = (b.binary_imm(And, even, 0x00ff_00ff), b.binary_imm(Shl, odd, 8));
            let odd = b.binary_imm(And, odd, 0xff00_ff00);
            b.binary(Or, even, odd)
        }))
    }

    /// Adds what `make` builds, after `anchor` and all that was added there before.
    pub fn after<T>(&mut self, anchor: Value, make: impl FnOnce(&mut Builder) -> T) -> T {
        let result = self.try_after(anchor, make);
        self.done.added.append(&mut self.trial.added);
        result
    }

    fn try_after<T>(&mut self, anchor: Value, make: impl FnOnce(&mut Builder) -> T) -> T {
        let result = make(&mut Builder {
            pos: self.func[anchor].pos,
            func: self.func,
            block: self.workshop,
            room: None,
        });
        self.trial
            .added
            .extend(self.func[self.workshop].insts.drain(..).map(|inst| (anchor, inst)));
        result
    }

    pub fn remove(&mut self, inst: Value) {
        self.removed.insert(inst);
    }

    /// Makes the changes.
    pub fn finish(self) {
        let mut added = FxHashMap::<Value, Vec<Value>>::default();
        self.done
            .added
            .iter()
            .for_each(|&(anchor, inst)| added.entry(anchor).or_default().push(inst));
        for &block in self.cfg.order().iter().filter(|_| !added.is_empty()) {
            let data = &mut self.func[block];
            let after = |anchor: &Value| added.get(anchor).into_iter().flatten().copied();
            let kept = |inst: &Value| Some(*inst).filter(|inst| !self.removed.contains(inst));
            let insts =
                data.insts.iter().flat_map(|inst| kept(inst).into_iter().chain(after(inst)));
            data.insts = data.params.iter().flat_map(after).chain(insts).collect();
        }
        for (block, param, args) in self.done.params {
            self.func[block].params.push(param);
            let mut args = args.into_iter();
            for sources in self.cfg.predecessors(block).chunk_by(|a, b| a == b) {
                let edges = self.func[sources[0]].term.edges_mut().iter_mut();
                edges
                    .filter(|edge| edge.block == block)
                    .for_each(|edge| edge.args.extend(args.next()));
            }
        }
    }

    fn word_count(&self) -> usize {
        (self.form.width / self.form.pitch) as usize
    }

    /// The word with `part(member)` in the place of each member that the word `number` has.
    fn constant(&mut self, number: usize, part: impl Fn(usize) -> u64) -> Value {
        let (width, step) = (self.form.width, self.word_count());
        let placed =
            |slot: u32| (part(number + slot as usize * step) & low_bits(width)) << (slot * width);
        self.func.constant(self.ty, (0..32 / width).map(placed).sum())
    }

    /// A value with the same low bits, without the casts and masks that leave those alone.
    fn strip(&self, mut value: Value) -> Value {
        let (func, width) = (&*self.func, self.form.width);
        loop {
            let inst = &func[value];
            let keeps = match (inst.op, &inst.args[..]) {
                (Op::Cast(Cast::Trunc), _) => inst.ty.bits() >= width,
                (Op::Cast(Cast::Zext), &[x]) => func.ty(x).is_int(),
                (Op::Cast(Cast::Sext), &[x]) => func.ty(x).bits() >= width,
                (Op::Binary(And), &[_, y]) => {
                    func.as_const(y).is_some_and(|mask| !mask & low_bits(width) == 0)
                }
                _ => false,
            };
            if !keeps {
                return value;
            }
            value = inst.args[0];
        }
    }

    fn pack(&mut self, members: &[Value], depth: u32) -> Option<Words> {
        let bundle: Bundle = members.iter().map(|&member| self.strip(member)).collect();
        let key = (bundle, self.form);
        if let Some(words) = self.done.packed.get(&key).or(self.trial.packed.get(&key)) {
            return Some(words.clone());
        }
        let bundle = &key.0;
        // Each member dominates a use of them all, so the last one is dominated by the others.
        let Some(&anchor) = bundle
            .iter()
            .filter(|it| self.places.contains_key(it))
            .max_by_key(|it| self.places[it])
        else {
            return self.constants(bundle);
        };
        let words = if bundle.iter().all(|&member| member == anchor) {
            self.repeated(anchor)?
        } else if let Some(words) =
            self.fields(bundle, anchor).or_else(|| self.loads(bundle, anchor))
        {
            words
        } else {
            let first = &self.func[bundle[0]];
            let operand =
                |value: Value| self.func[value].args.first().map(|&arg| self.func.ty(arg));
            let is_alike = |&it: &Value| {
                (self.func[it].op, self.func.ty(it), operand(it))
                    == (first.op, first.ty, operand(bundle[0]))
            };
            (bundle.iter().all(is_alike) && !first.ty.is_float()).then_some(())?;
            match first.op {
                Op::Param => self.params(bundle, depth.checked_sub(1)?)?,
                _ => self.operation(bundle, anchor, depth.checked_sub(1)?)?,
            }
        };
        self.trial.packed.insert(key, words.clone());
        Some(words)
    }

    fn constants(&mut self, bundle: &[Value]) -> Option<Words> {
        let bits = |&member: &Value| match self.func[member].op {
            Op::Undef => Some(0),
            _ if self.func.ty(member).is_bool() => {
                self.func.as_signed(member).map(|bits| bits as u64)
            }
            _ => self.func.as_const(member),
        };
        let parts: SmallVec<[u64; 4]> = bundle.iter().map(bits).collect::<Option<_>>()?;
        (self.form.layout == Layout::Channels || parts.iter().all(|&part| part == parts[0]))
            .then_some(())?;
        let part = |member: usize| parts.get(member).copied().unwrap_or(0);
        Some((0..self.word_count()).map(|number| self.constant(number, part)).collect())
    }

    /// One value in every part.
    fn repeated(&mut self, value: Value) -> Option<Words> {
        let (ty, width) = (self.func.ty(value), self.form.width);
        let fits_layout = self.form.layout == Layout::Channels || self.func[value].op == Op::Splat;
        (fits_layout && !ty.is_float()).then_some(())?;
        let word = self.try_after(value, |b| {
            let wide = b.resize(Type::I32, ty.is_bool(), value);
            let mut word = b.binary_imm(And, wide, low_bits(width) as i64);
            for shift in [8, 16].into_iter().filter(|&shift| shift >= width) {
                let moved = b.binary_imm(Shl, word, shift.into());
                word = b.binary(Or, word, moved);
            }
            word
        });
        Some(smallvec![word; self.word_count()])
    }

    /// The channels of a word, each still in the part of it that it will have.
    fn fields(&mut self, bundle: &[Value], anchor: Value) -> Option<Words> {
        let Form { layout: Layout::Channels, width, pitch } = self.form else { return None };
        let func = &*self.func;
        let field = |mut value: Value| {
            let (mut mask, mut shift) = (low_bits(width), 0);
            loop {
                let inst = &func[value];
                let constant = inst.args.get(1).and_then(|&y| func.as_const(y));
                mask &= inst.ty.ones() >> shift;
                match (inst.op, constant) {
                    (Op::Cast(Cast::Trunc | Cast::Zext), _) if func.ty(inst.args[0]).is_int() => {}
                    (Op::Binary(And), Some(bits)) => mask &= bits >> shift,
                    (Op::Binary(ShrU), Some(count @ ..32))
                        if shift == 0 && count < inst.ty.bits().into() =>
                    {
                        shift = count;
                        mask &= inst.ty.ones() >> shift;
                    }
                    _ => return (value, shift, mask),
                }
                value = inst.args[0];
            }
        };
        let fields: SmallVec<[_; 4]> = bundle.iter().map(|&member| field(member)).collect();
        let (word, first, _) = fields[0];
        let is_in_place = |(field, slot): (&(Value, u64, u64), u64)| {
            field.0 == word && field.1 == first + slot * u64::from(pitch)
        };
        (func.ty(word) == self.ty && fields.iter().zip(0..).all(is_in_place)).then_some(())?;
        let part = |number: usize| {
            let mask =
                self.constant(number, |member| fields.get(member).map_or(0, |field| field.2));
            self.try_after(anchor, |b| {
                let moved = b.binary_imm(ShrU, word, fields[number].1 as i64);
                b.binary(And, moved, mask)
            })
        };
        Some((0..(width / pitch) as usize).map(part).collect())
    }

    /// Consecutive packets of memory, as one register.
    fn loads(&mut self, bundle: &[Value], anchor: Value) -> Option<Words> {
        let (func, ty) = (&*self.func, self.ty);
        let Op::Load(mem) = func[bundle[0]].op else { return None };
        let is_load =
            |&it: &Value| matches!(func[it].op, Op::Load(_)) && is_whole_and_narrow(func, it);
        let is_consecutive = self.form.layout == Layout::Packets
            && func.ty(bundle[0]).bits() == self.form.pitch
            && bundle.iter().all(is_load)
            && bundle.windows(2).all(|pair| follows(func, pair[0], pair[1]));
        let ((block, start), (last_block, end)) = (
            bundle.iter().filter_map(|it| self.places.get(it)).copied().min()?,
            self.places[&anchor],
        );
        let is_undisturbed = || {
            let between = &func[self.cfg.order()[block]].insts[start..end];
            between.len() <= MAX_DEPTH as usize
                && !between.iter().any(|&it| func[it].op.has_effect())
        };
        (is_consecutive && block == last_block && is_undisturbed()).then_some(())?;
        let (address, is_split) = (func[bundle[0]].args[0], self.word_count() == 2);
        Some(self.try_after(anchor, |b| {
            let word = b.load(ty, Mem { aligned: false, ..mem }, address);
            let bytes = |shift| {
                let moved = b.binary_imm(ShrU, word, shift);
                b.binary_imm(And, moved, 0x00ff_00ff)
            };
            if is_split { [0, 8].map(bytes).into() } else { smallvec![word] }
        }))
    }

    fn params(&mut self, bundle: &Bundle, depth: u32) -> Option<Words> {
        let position = self.places[&bundle[0]].0;
        (position > 0 && bundle.iter().all(|it| self.places[it].0 == position)).then_some(())?;
        let block = self.cfg.order()[position];
        let index =
            |member: &Value| self.func[block].params.iter().position(|param| param == member);
        let indices: SmallVec<[usize; 4]> = bundle.iter().filter_map(index).collect();
        let passed: Vec<Bundle> = incoming(self.func, self.cfg, block)
            .map(|(_, edge)| indices.iter().map(|&index| edge.args[index]).collect())
            .collect();
        let param = Inst::new(Op::Param, self.ty, &[]);
        let words: Words =
            (0..self.word_count()).map(|_| self.func.insts.push(param.clone())).collect();
        self.trial.packed.insert((bundle.clone(), self.form), words.clone());
        let passed: Vec<Words> =
            passed.iter().map(|args| self.pack(args, depth)).collect::<Option<_>>()?;
        for (number, &word) in words.iter().enumerate() {
            self.trial.params.push((block, word, passed.iter().map(|args| args[number]).collect()));
        }
        Some(words)
    }

    /// Whether parts that hold these operands are in their order as signed numbers or as unsigned.
    fn order(&self, operands: &[Bundle], signed: bool) -> Option<bool> {
        let (ty, part) = (self.func.ty(operands[0][0]), Type::int(self.form.width / 8));
        let known = operands
            .iter()
            .flatten()
            .map(|&it| self.ranges.get(self.func, it))
            .reduce(Known::or)?;
        match ty.bits().cmp(&part.bits()) {
            _ if !ty.is_int() => None,
            std::cmp::Ordering::Equal => Some(signed),
            std::cmp::Ordering::Less => (!signed || known.is_natural()).then_some(false),
            _ if known.fits(part, false) => Some(false),
            _ => (signed && known.fits(part, true)).then_some(true),
        }
    }

    /// The divisor and the dividends, if folding made these from divisions by one constant.
    fn as_division(&self, bundle: &[Value]) -> Option<(u64, Bundle, u64)> {
        let func = &*self.func;
        let parts = |&member: &Value| {
            let (product, shift) = match func[member].op {
                Op::Binary(ShrU) => (func[member].args[0], func.as_const(func[member].args[1])?),
                _ => (member, 0),
            };
            let inst = &func[product];
            (inst.op == Op::Binary(MulHiU))
                .then(|| Some((inst.args[0], func.as_const(inst.args[1])?, shift)))?
        };
        let parts: SmallVec<[_; 4]> = bundle.iter().map(parts).collect::<Option<_>>()?;
        let (dividends, (_, factor, shift)) =
            (parts.iter().map(|part| part.0).collect::<Bundle>(), parts[0]);
        let ty = func.ty(bundle[0]);
        let limit = dividends.iter().map(|&it| self.ranges.get(func, it).unsigned(ty).1).max()?;
        let scale = 1u128.checked_shl(ty.bits() + (shift % u64::from(ty.bits())) as u32)?;
        let divisor = scale.div_ceil(factor.max(1).into());
        let is_exact =
            (divisor * u128::from(factor)).checked_sub(scale)? * u128::from(limit) < scale;
        (is_exact
            && limit <= 0xffff
            && divisor <= 0xffff
            && parts.iter().all(|it| (it.1, it.2) == (factor, shift)))
        .then_some((divisor as u64, dividends, limit))
    }

    fn operation(&mut self, bundle: &[Value], anchor: Value, depth: u32) -> Option<Words> {
        let (op, ty, width) = (self.func[bundle[0]].op, self.func.ty(bundle[0]), self.form.width);
        let operand =
            |index: usize| bundle.iter().map(|&it| self.func[it].args[index]).collect::<Bundle>();
        let mut operands: SmallVec<[Bundle; 3]> =
            (0..self.func[bundle[0]].args.len()).map(operand).collect();
        let all = &operands[..];
        let from = self.func.ty(*all.first()?.first()?);
        let count = || {
            let count = self
                .func
                .as_const(all[1][0])
                .filter(|_| all[1].iter().all(|&it| it == all[1][0]))?;
            Some(count as u32 % ty.bits()).filter(|&count| count < width)
        };
        let step = match op {
            _ if let Some((divisor, dividends, limit)) =
                self.as_division(bundle).filter(|_| width == 16) =>
            {
                let (factor, shift) = reciprocal(16, divisor, limit)?;
                operands = smallvec![dividends];
                Step::Divide(factor, shift)
            }
            Op::Binary(op @ (And | Or | Xor)) => Step::Logic(op),
            Op::Binary(Add) => Step::Plain(PartOp::Add),
            Op::Binary(Sub) => Step::Plain(PartOp::Sub),
            Op::Binary(Mul) if width == 16 => Step::Plain(PartOp::Mul),
            Op::Binary(Shl) => Step::Left(count()?),
            Op::Binary(op @ (ShrS | ShrU)) => {
                Step::Right(count()?, self.order(&all[..1], op == ShrS)?)
            }
            Op::Binary(op @ (MinS | MinU)) => {
                Step::Plain(if self.order(all, op == MinS)? { PartOp::MinS } else { PartOp::MinU })
            }
            Op::Binary(op @ (MaxS | MaxU)) => {
                Step::Plain(if self.order(all, op == MaxS)? { PartOp::MaxS } else { PartOp::MaxU })
            }
            Op::Unary(Unary::Abs) if self.order(all, true)? => Step::Abs,
            Op::Compare(op @ (Compare::Eq | Compare::Ne)) => {
                self.order(all, false).or(self.order(all, true))?;
                Step::Equal(op == Compare::Eq)
            }
            Op::Compare(op) => {
                let signed = self.order(all, matches!(op, Compare::LtS | Compare::LeS))?;
                Step::Less { signed, is_strict: matches!(op, Compare::LtS | Compare::LtU) }
            }
            Op::Select => Step::Select,
            Op::Cast(Cast::Sext | Cast::Trunc) if from.is_bool() || ty.bits() == 8 => Step::Same,
            Op::Cast(Cast::Sext) => Step::SignOfByte,
            Op::Cast(Cast::Zext) => Step::Bit,
            _ => return None,
        };
        if matches!(step, Step::Left(_) | Step::Right(..)) {
            operands.truncate(1);
        }
        let packed: SmallVec<[Words; 3]> =
            operands.iter().map(|it| self.pack(it, depth)).collect::<Option<_>>()?;
        let words = (0..self.word_count()).map(|number| {
            let args: SmallVec<[Value; 3]> = packed.iter().map(|words| words[number]).collect();
            self.try_after(anchor, |b| {
                let word = step.emit(b, width, &args);
                if ty.bits() == 8 && width == 16 {
                    b.binary_imm(And, word, 0x00ff_00ff)
                } else {
                    word
                }
            })
        });
        Some(words.collect())
    }
}
