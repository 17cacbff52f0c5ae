//! Gives each component of a kernel's vectors a work-item of its own.
//!
//!     float4 sum = 0; for (..) sum += a[k] * b[k * n + id]; c[id] = sum;
//!
//! If all that a kernel stores is vectors whose components never meet, it is the scalar kernel on four
//! times the work-items. That needs no transposition, and a quarter of the registers. The first
//! component's instructions are kept, and reach each work-item's own element.

use gantry_ir::cfg::Cfg;
use gantry_ir::{Binary, Block, Builder, Compare, Function, Op, Space, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{new_id, replace_ids};
use crate::Facts;
use crate::graph::{count_uses, incoming};
use crate::scalar::{Aliasing, Variance, zero_bits};

/// A value, or a store, for each component.
type Bundle = SmallVec<[Value; 4]>;

pub fn spread(func: &mut Function, facts: &Facts, global: [u64; 3]) -> Option<[u64; 3]> {
    let cfg = Cfg::new(func);
    let mut survey = Survey::new(func, &cfg);
    let count = survey.bundle_stores()?;
    survey.follow_operands()?;
    survey.is_separable(facts, count).then_some(())?;
    let Survey { bundles, .. } = survey;

    let dropped: FxHashSet<Value> =
        bundles.values().flat_map(|bundle| &bundle[1..]).copied().collect();
    let old_id = |b: &mut Builder| {
        let id = new_id(b, 0);
        b.binary_imm(Binary::ShrU, id, count.ilog2().into())
    };
    let component = |b: &mut Builder| {
        let id = new_id(b, 0);
        b.binary_imm(Binary::And, id, count as i64 - 1)
    };
    replace_ids(func, facts, old_id, |b, value| {
        if b.ty(value).is_void() && dropped.contains(&value) {
            return Some(b.func.undef(Type::VOID));
        }
        let bundle = bundles.get(&value)?;
        for index in 0..b.func[value].args.len() {
            let operands: Bundle =
                bundle.iter().map(|&member| b.func[member].args[index]).collect();
            if !is_same(&operands) && is_fixed(b.func, &operands) {
                let which = component(b);
                b.func[value].args[index] = pick(b, &operands, which);
            }
        }
        if b.func[value].op.mem().is_some() {
            let (which, size) = (component(b), b.ty(b.func.moved(value)).bytes());
            let which = b.resize(Type::I64, false, which);
            let bytes = b.binary_imm(Binary::Mul, which, size.into());
            b.func[value].args[0] = b.ptr_add(b.func[value].args[0], bytes);
        }
        None
    });
    Some([global[0] * count as u64, global[1], global[2]])
}

fn is_same(bundle: &[Value]) -> bool {
    bundle.iter().all(|&member| member == bundle[0])
}

/// Whether the members are constants and arguments, which can be had anywhere.
fn is_fixed(func: &Function, bundle: &[Value]) -> bool {
    bundle.iter().all(|&member| matches!(func[member].op, Op::Const(_) | Op::Arg(_)))
}

fn pick(b: &mut Builder, members: &[Value], which: Value) -> Value {
    let copy = |b: &mut Builder, member: Value| match b.func[member].op {
        op @ Op::Arg(_) => b.push(op, b.ty(member), &[]),
        _ => member,
    };
    let first = copy(b, members[0]);
    members.iter().zip(0..).skip(1).fold(first, |others, (&member, index)| {
        let (own, is_own) = (copy(b, member), b.compare_imm(Compare::Eq, which, index));
        b.select(is_own, own, others)
    })
}

struct Survey<'a> {
    func: &'a Function,
    cfg: &'a Cfg,
    /// By their first members.
    bundles: FxHashMap<Value, Bundle>,
    pending: Vec<Bundle>,
    /// How many uses of each member are by members.
    uses: FxHashMap<Value, u32>,
}

impl<'a> Survey<'a> {
    fn new(func: &'a Function, cfg: &'a Cfg) -> Self {
        Self {
            func,
            cfg,
            bundles: FxHashMap::default(),
            pending: Vec::new(),
            uses: FxHashMap::default(),
        }
    }

    fn insts(&self) -> impl Iterator<Item = Value> + use<'a> {
        self.func.insts_in(self.cfg.order())
    }

    /// Whether these are loads, or stores, of consecutive elements.
    fn is_vector(&self, accesses: &[Value]) -> bool {
        let (func, first) = (self.func, &self.func[accesses[0]]);
        let ty = func.ty(func.moved(accesses[0]));
        accesses.iter().zip(0..).all(|(&access, index)| {
            let mut op = first.op;
            op.mem_mut().into_iter().for_each(|mem| mem.offset += index * ty.bytes() as i32);
            func[access].op == op
                && func[access].args[0] == first.args[0]
                && func.ty(func.moved(access)) == ty
        })
    }

    /// Gives the number of components.
    fn bundle_stores(&mut self) -> Option<usize> {
        let func = self.func;
        let effects =
            |block: Block| func[block].insts.iter().copied().filter(|&it| func[it].op.has_effect());
        let is_plain = |&it: &Value| matches!(func[it].op, Op::Store(mem) if !mem.volatile && mem.space == Space::Global);
        let blocks: Vec<Vec<Value>> =
            self.cfg.order().iter().map(|&block| effects(block).collect()).collect();
        blocks.iter().flatten().all(is_plain).then_some(())?;
        let fits = |&count: &usize| {
            blocks.iter().all(|stores| {
                stores.len() % count == 0 && stores.chunks(count).all(|it| self.is_vector(it))
            })
        };
        let count = [16, 8, 4, 2].into_iter().find(fits)?;
        self.pending =
            blocks.iter().flat_map(|stores| stores.chunks(count)).map(Bundle::from_slice).collect();
        (!self.pending.is_empty()).then_some(count)
    }

    fn follow_operands(&mut self) -> Option<()> {
        let func = self.func;
        let params = self.cfg.order().iter().flat_map(|&block| {
            func[block]
                .params
                .iter()
                .enumerate()
                .map(move |(index, &param)| (param, (block, index)))
        });
        let params: FxHashMap<Value, (Block, usize)> = params.collect();
        while let Some(bundle) = self.pending.pop() {
            if let Some(known) = self.bundles.get(&bundle[0]) {
                (*known == bundle).then_some(())?;
                continue;
            }
            let first = &func[bundle[0]];
            let is_alike = |&it: &Value| (func[it].op, func.ty(it)) == (first.op, first.ty);
            let operands =
                |index: usize| bundle.iter().map(|&it| func[it].args[index]).collect::<Bundle>();
            let inputs: Vec<Bundle> = match first.op {
                Op::Load(_) => self.is_vector(&bundle).then(Vec::new)?,
                Op::Store(_) => vec![operands(1)],
                _ if !bundle.iter().all(is_alike) => return None,
                Op::Param => {
                    let block = params[&bundle[0]].0;
                    bundle.iter().all(|it| params[it].0 == block).then_some(())?;
                    let passed = |(_, edge): (Block, &gantry_ir::Edge)| {
                        let args: Bundle =
                            bundle.iter().map(|it| edge.args[params[it].1]).collect();
                        (is_same(&args) || !is_fixed(func, &args)).then_some(args)
                    };
                    incoming(func, self.cfg, block).map(passed).collect::<Option<_>>()?
                }
                op if op.is_lanewise() => (0..first.args.len()).map(operands).collect(),
                _ => return None,
            };
            for input in inputs.into_iter().filter(|input| !is_same(input)) {
                input.iter().all(|&it| func.ty(it) == func.ty(input[0])).then_some(())?;
                if !is_fixed(func, &input) {
                    input.iter().for_each(|&member| *self.uses.entry(member).or_default() += 1);
                    self.pending.push(input);
                }
            }
            self.bundles.insert(bundle[0], bundle);
        }
        Some(())
    }

    /// Whether each block has the accesses of every component, and in the same order.
    fn is_in_step(&self, count: usize) -> bool {
        let accesses =
            self.bundles.values().filter(|bundle| self.func[bundle[0]].op.mem().is_some());
        let roles: FxHashMap<Value, (usize, Value)> = accesses
            .flat_map(|bundle| {
                bundle.iter().enumerate().map(|(index, &member)| (member, (index, bundle[0])))
            })
            .collect();
        self.cfg.order().iter().all(|&block| {
            let mut orders = vec![Vec::new(); count];
            for &(index, first) in self.func[block].insts.iter().filter_map(|inst| roles.get(inst))
            {
                orders[index].push(first);
            }
            orders.iter().all(|order| *order == orders[0])
        })
    }

    /// Whether no component sees another's values or memory, and they have no dear work in common.
    fn is_separable(&self, facts: &Facts, count: usize) -> bool {
        let (func, uses) = (self.func, count_uses(self.func, self.cfg));
        let members: FxHashSet<Value> = self.bundles.values().flatten().copied().collect();
        let is_closed = members.len() == self.bundles.len() * count
            && members.iter().all(|it| self.uses.get(it).copied().unwrap_or(0) == uses[*it]);
        let (aliasing, variance) =
            (Aliasing::new(func, self.cfg, facts), Variance::new(func, self.cfg, 1));
        let object = |access: Value| aliasing.origin(func[access].args[0], Space::Generic).object;
        let accesses = || self.insts().filter(|&it| func[it].op.mem().is_some());
        let written: FxHashSet<_> =
            accesses().filter(|&it| func.ty(it).is_void()).map(object).collect();
        let vector_bytes = |access: Value| func.ty(func.moved(access)).bytes() * count as u32;
        let mut sizes = FxHashMap::default();
        // In a buffer that is written, each component keeps to the elements of its own number.
        let mut keeps_apart = |access: Value| match self.bundles.get(&access) {
            _ if object(access).is_none() => false,
            _ if !written.contains(&object(access)) => true,
            None => members.contains(&access),
            Some(_) => {
                let (bytes, offset) =
                    (vector_bytes(access), func[access].op.mem().map_or(0, |mem| mem.offset));
                *sizes.entry(object(access)).or_insert(bytes) == bytes
                    && offset % bytes as i32 == 0
                    && zero_bits(func, func[access].args[0]) >= bytes.ilog2()
            }
        };
        let is_repeated = |value: Value| {
            let is_dear = matches!(func[value].op, Op::Load(_)) || func.ty(value).is_float();
            is_dear && variance.varies(value) && !members.contains(&value)
        };
        is_closed
            && facts.disjoint_buffers
            && self.is_in_step(count)
            && accesses().all(&mut keeps_apart)
            && !self.insts().any(is_repeated)
    }
}
