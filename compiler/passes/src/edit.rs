//! The ways of changing and emitting code that passes of every stage share.

use gantry_ir::cfg::Cfg;
use gantry_ir::ssa::Aliases;
use gantry_ir::{Binary, Builder, Compare, Edge, Flags, Function, Inst, Op, Query, Type, Value};
use rustc_hash::FxHashMap;

/// Visits every instruction in order, with a builder that adds code just before it. If `replace`
/// gives a value, that takes the instruction's place.
pub fn rewrite(func: &mut Function, mut replace: impl FnMut(&mut Builder, Value) -> Option<Value>) {
    let (cfg, mut aliases) = (Cfg::new(func), Aliases::default());
    for &block in cfg.order() {
        let insts = std::mem::take(&mut func[block].insts);
        let mut b = Builder::new(func, block);
        for value in insts {
            b.pos = b.func[value].pos;
            match replace(&mut b, value) {
                Some(replacement) => aliases.set(value, replacement),
                None => b.func[block].insts.push(value),
            }
        }
    }
    func.map_uses(cfg.order(), |value| aliases.resolve(value));
}

/// Replaces each undefined value of a type that `is_wanted` by zero.
pub fn zero_undefined(func: &mut Function, is_wanted: impl Fn(Type) -> bool) {
    let undefined =
        func.insts.iter().filter(|(_, inst)| inst.op == Op::Undef && is_wanted(inst.ty));
    let undefined: Vec<Value> = undefined.map(|(value, _)| value).collect();
    let zeros: FxHashMap<Value, Value> =
        undefined.into_iter().map(|value| (value, func.constant(func.ty(value), 0))).collect();
    func.map_uses(Cfg::new(func).order(), |value| zeros.get(&value).copied().unwrap_or(value));
}

/// A fact of the work-item or the launch, in type `ty`.
pub fn query(b: &mut Builder, query: Query, ty: Type) -> Value {
    let wide = b.push(Op::Query(query), Type::I64, &[]);
    b.resize(ty, false, wide)
}

pub fn product(b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
    let plane = b.binary(Binary::Mul, x, y);
    b.binary(Binary::Mul, plane, z)
}

/// Leaves for `target` if `value` is `number`, and otherwise goes on in a new block.
pub fn leave_if_equal(b: &mut Builder, value: Value, number: i64, target: impl Into<Edge>) {
    let (is_equal, otherwise) = (b.compare_imm(Compare::Eq, value, number), b.func.add_block());
    b.branch(is_equal, target, otherwise);
    b.block = otherwise;
}

/// Computes pure values of one function again in another, from given leaves.
pub struct Recompute<'a> {
    from: &'a Function,
    pub known: FxHashMap<Value, Value>,
}

impl<'a> Recompute<'a> {
    /// Starts with `args` standing for the function's parameters.
    pub fn with_params(from: &'a Function, args: &[Value]) -> Self {
        Self { from, known: from.params().iter().copied().zip(args.iter().copied()).collect() }
    }

    pub fn value(&mut self, b: &mut Builder, wanted: Value) -> Value {
        let mut pending = vec![wanted];
        while let Some(&value) = pending.last() {
            let inst = &self.from[value];
            if self.known.contains_key(&value) {
                pending.pop();
            } else if inst.op.is_constant() {
                self.known.insert(value, b.func.import_constant(self.from, value));
            } else if let Some(&missing) =
                inst.args.iter().find(|arg| !self.known.contains_key(arg))
            {
                pending.push(missing);
            } else {
                debug_assert!(inst.op.is_pure());
                // The copy may run where the original would not, and its promises need not hold.
                let flags = inst.flags & Flags::RELAXED;
                let args = inst.args.iter().map(|arg| self.known[arg]).collect();
                self.known.insert(value, b.func.append(b.block, Inst { args, flags, ..*inst }));
            }
        }
        self.known[&wanted]
    }
}
