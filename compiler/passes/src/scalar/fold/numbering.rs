//! Finds an equal expression among those that dominate a point.
//!
//! The walk is in pre-order, so an entry that does not dominate the current block will dominate no
//! later one, and is simply overwritten. Most expressions are the first user of their newest
//! operand. Those are filed under that operand, which spares a large function the cache misses of
//! a hash table.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::ReservedValue;
use gantry_ir::{Block, Function, Value};
use rustc_hash::FxHashMap;

use super::Expr;
use crate::graph::value_table;

/// A value and its block.
#[derive(Clone, Copy)]
pub struct Entry {
    pub value: Value,
    pub home: Block,
}

impl Entry {
    fn vacant() -> Self {
        Self { value: Value::reserved_value(), home: Function::ENTRY }
    }

    pub fn is_vacant(self) -> bool {
        self.value.is_reserved_value()
    }
}

pub struct Numbering {
    first_users: SecondaryMap<Value, Entry>,
    others: FxHashMap<Expr, Entry>,
}

impl Numbering {
    pub fn new(func: &Function) -> Self {
        let mut others = FxHashMap::default();
        others.reserve(func.insts.len().min(1 << 12) / 4);
        Self { first_users: value_table(func, Entry::vacant()), others }
    }

    /// The latest value for `expr`. The caller fills a vacant entry.
    pub fn entry(&mut self, func: &Function, expr: Expr) -> &mut Entry {
        let key = expr.ordered();
        let variables = key.operands().iter().filter(|&&arg| !func[arg].op.is_constant());
        if let Some(&newest) = variables.max() {
            let first = self.first_users[newest];
            let is_equal = || {
                let inst = &func[first.value];
                inst.op == key.op && Expr::new(inst.op, inst.ty, &inst.args).ordered() == key
            };
            if first.is_vacant() || is_equal() {
                return &mut self.first_users[newest];
            }
        }
        self.others.entry(key).or_insert_with(Entry::vacant)
    }
}
