//! Rewrites each address as a root plus a 32-bit offset.
//!
//!     v1 = sext i; v2 = shl v1, 2; load ptradd p, v2    =>    v3 = shl i, 2; load ptrnear p, v3
//!
//! An access stays within its object, and the object is smaller than 2 GB, so the low 32 bits of
//! the offset are all of it. In that arithmetic it does not matter whether an `int` or `uint` index
//! wraps, so strides survive every cast; and a gather's offsets fill one register, not two.
//!
//! Needs: the ids are bound. Gives: no slot remains.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use gantry_ir::cfg::Cfg;
use gantry_ir::{Binary, Builder, Cast, Function, Inst, Op, Type, Value};

use super::private::{Frame, Placement};
use super::provenance::{Provenance, Source};
use crate::Facts;
use crate::edit::rewrite;
use crate::graph::passed_on;
use crate::scalar::LimitError;

/// What the narrow twin of a 64-bit value holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Twin {
    /// The address's offset from its root.
    Offset,
    /// The integer's low half.
    Low,
}

const TWINS: [Twin; 2] = [Twin::Offset, Twin::Low];

/// `lanes` is how many work-items' private variables are interleaved.
pub fn lower_addresses(
    func: &mut Function,
    facts: &Facts,
    lanes: u32,
) -> Result<Frame, LimitError> {
    let cfg = Cfg::new(func);
    let provenance = Provenance::new(func, &cfg, facts);
    let placement = Placement::new(func, &cfg, &provenance, lanes)?;
    let mut twins =
        Twins { provenance: &provenance, wanted: SecondaryMap::new(), made: SecondaryMap::new() };
    twins.request(func, &cfg);
    twins.make(func, &cfg);

    rewrite(func, |b, value| match b.func[value].op {
        Op::SlotAddr(slot) => Some(placement.address(b, slot)),
        op if is_access(op) => {
            let address = b.func[value].args[0];
            let offset = twins.made[address][Twin::Offset as usize].expand()?;
            let root = match provenance.of(address) {
                Source::Object(Op::SlotAddr(slot)) => {
                    return placement.access(b, value, slot, offset);
                }
                Source::Object(op) => b.push(op, Type::PTR, &[]),
                _ => std::iter::successors(Some(address), |&at| {
                    (b.func[at].op == Op::PtrAdd).then(|| b.func[at].args[0])
                })
                .last()?,
            };
            b.func[value].args[0] = b.push(Op::PtrNear, Type::PTR, &[root, offset]);
            None
        }
        _ => None,
    });
    func.slots.clear();
    Ok(placement.frame)
}

fn is_access(op: Op) -> bool {
    matches!(op, Op::Load(_) | Op::Store(_) | Op::Atomic(..))
}

struct Twins<'a> {
    provenance: &'a Provenance,
    wanted: SecondaryMap<Value, [bool; 2]>,
    made: SecondaryMap<Value, [PackedOption<Value>; 2]>,
}

/// How a twin is computed.
enum Recipe {
    Zero,
    /// The low half of this value, by a cast.
    Cast(Value, bool),
    /// This operation on the twins of the operands. `None` takes the operand as it is.
    Apply(Op, [Option<Twin>; 3]),
    /// A new parameter, which edges pass twins to.
    Param,
}

impl Twins<'_> {
    fn recipe(&self, func: &Function, value: Value, twin: Twin) -> Recipe {
        use Binary::*;
        let inst = &func[value];
        let has_one_root = || twin == Twin::Low || self.provenance.of(value) != Source::Several;
        let low = Some(Twin::Low);
        match (twin, inst.op) {
            (Twin::Offset, Op::PtrAdd) => Recipe::Apply(Op::Binary(Add), [Some(twin), low, None]),
            (_, Op::Select) if has_one_root() => {
                Recipe::Apply(Op::Select, [None, Some(twin), Some(twin)])
            }
            (_, Op::Param) if has_one_root() && !func.params().contains(&value) => Recipe::Param,
            (Twin::Offset, _) => Recipe::Zero,
            (_, Op::Cast(cast @ (Cast::Sext | Cast::Zext))) => {
                Recipe::Cast(inst.args[0], cast == Cast::Sext)
            }
            (_, Op::Binary(Add | Sub | Mul | And | Or | Xor)) => Recipe::Apply(inst.op, [low; 3]),
            (_, Op::Binary(Shl)) if func.as_const(inst.args[1]).is_some_and(|count| count < 32) => {
                Recipe::Apply(inst.op, [low; 3])
            }
            _ => Recipe::Cast(value, false),
        }
    }

    /// Marks the twins that accesses need, directly or not.
    fn request(&mut self, func: &Function, cfg: &Cfg) {
        let mut pending = Vec::new();
        let mut inputs = SecondaryMap::<Value, Vec<Value>>::new();
        for &block in cfg.order() {
            let accesses = func[block].insts.iter().filter(|&&value| is_access(func[value].op));
            let addresses = accesses.map(|&access| func[access].args[0]);
            let is_near = |&address: &Value| {
                matches!(self.provenance.of(address), Source::Object(_) | Source::Several)
            };
            pending.extend(addresses.filter(is_near).map(|address| (address, Twin::Offset)));
            let wide = passed_on(func, block).filter(|&(param, _)| func.ty(param) == Type::I64);
            wide.for_each(|(param, arg)| inputs[param].push(arg));
        }
        while let Some((value, twin)) = pending.pop() {
            if std::mem::replace(&mut self.wanted[value][twin as usize], true) {
                continue;
            }
            match self.recipe(func, value, twin) {
                Recipe::Zero | Recipe::Cast(..) => {}
                Recipe::Apply(_, twins) => {
                    pending.extend(
                        func[value]
                            .args
                            .iter()
                            .zip(twins)
                            .filter_map(|(&arg, twin)| Some((arg, twin?))),
                    );
                }
                Recipe::Param => pending.extend(inputs[value].iter().map(|&arg| (arg, twin))),
            }
        }
    }

    /// Computes each wanted twin just after its value.
    fn make(&mut self, func: &mut Function, cfg: &Cfg) {
        let mut new_params = SecondaryMap::<_, Vec<(usize, Twin)>>::new();
        for &block in cfg.order() {
            let (params, insts) =
                (func[block].params.clone(), std::mem::take(&mut func[block].insts));
            let mut b = Builder::new(func, block);
            for (index, &value) in params.iter().chain(&insts).enumerate() {
                if index >= params.len() {
                    b.func[block].insts.push(value);
                }
                for twin in TWINS.into_iter().filter(|&twin| self.wanted[value][twin as usize]) {
                    b.pos = b.func[value].pos;
                    let made = match self.recipe(b.func, value, twin) {
                        Recipe::Zero => b.int(Type::I32, 0),
                        Recipe::Cast(from, signed) => b.resize(Type::I32, signed, from),
                        Recipe::Apply(op, twins) => {
                            let Inst { args, .. } = b.func[value].clone();
                            let operand = |(&arg, twin): (&Value, Option<Twin>)| {
                                twin.map_or(arg, |twin| self.get(b.func, arg, twin))
                            };
                            let args: Vec<Value> = args.iter().zip(twins).map(operand).collect();
                            b.push(op, Type::I32, &args)
                        }
                        Recipe::Param => {
                            new_params[block].push((index, twin));
                            b.func.add_param(block, Type::I32)
                        }
                    };
                    self.made[value][twin as usize] = made.into();
                }
            }
        }
        for &block in cfg.order() {
            let mut term = func[block].term.clone();
            for edge in term.edges_mut() {
                for &(index, twin) in &new_params[edge.block] {
                    edge.args.push(self.get(func, edge.args[index], twin));
                }
            }
            func[block].term = term;
        }
    }

    fn get(&self, func: &mut Function, value: Value, twin: Twin) -> Value {
        match func[value].op {
            Op::Const(bits) => func.constant(Type::I32, bits),
            Op::Undef => func.undef(Type::I32),
            _ => self.made[value][twin as usize]
                .expect("a value's twin is made before its users' are"),
        }
    }
}
