//! Functions: blocks with parameters, over an arena of instructions.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use bitflags::bitflags;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Op, Type};

/// An instruction, and the value that it gives.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "b");

/// A private variable that lives in memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(u32);
entity_impl!(Slot, "s");

/// An interned list with an entry for each lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LaneList(u32);
entity_impl!(LaneList, "lanes");

pub type Args = SmallVec<[Value; 4]>;

/// A place in the user's source. Built-ins have none, and take their caller's when inlined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pos {
    /// An index into [`Module::files`](crate::Module::files).
    pub file: u16,
    /// From 1; 0 where there is no position.
    pub line: u32,
    pub column: u16,
}

impl Pos {
    pub const NONE: Self = Self { file: 0, line: 0, column: 0 };
}

bitflags! {
    /// What the source promises about an instruction. A broken promise never makes the
    /// instruction itself misbehave.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        /// The signed result fits, for each work-item that runs it where the source has it.
        const NO_SIGNED_WRAP = 1;
        /// The unsigned result fits, likewise.
        const NO_UNSIGNED_WRAP = 2;
        /// The build options allow float algebra that changes results.
        const RELAXED = 4;
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Inst {
    pub op: Op,
    /// The type of the result.
    pub ty: Type,
    pub args: Args,
    pub flags: Flags,
    pub pos: Pos,
}

impl Inst {
    pub fn new(op: Op, ty: Type, args: &[Value]) -> Self {
        Self { op, ty, args: Args::from_slice(args), flags: Flags::empty(), pos: Pos::NONE }
    }
}

/// A way into a block, with a value for each of its parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub block: Block,
    pub args: Args,
}

impl Edge {
    pub fn new(block: Block, args: &[Value]) -> Self {
        Self { block, args: Args::from_slice(args) }
    }
}

impl From<Block> for Edge {
    fn from(block: Block) -> Self {
        Self::new(block, &[])
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Terminator {
    Jump(Edge),
    /// Takes the first edge if the scalar condition holds. Both may lead to one block.
    Branch(Value, [Edge; 2]),
    Return(Option<Value>),
}

impl Terminator {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) => &mut [],
        }
    }

    pub fn successors(&self) -> impl DoubleEndedIterator<Item = Block> {
        self.edges().iter().map(|edge| edge.block)
    }

    /// The condition or the returned value.
    pub fn operand(&self) -> Option<Value> {
        match *self {
            Self::Jump(_) => None,
            Self::Branch(condition, _) => Some(condition),
            Self::Return(value) => value,
        }
    }

    /// Every value used, edge arguments included.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        let passed = self.edges().iter().flat_map(|edge| edge.args.iter().copied());
        self.operand().into_iter().chain(passed)
    }

    /// Replaces every value used, edge arguments included.
    pub fn map_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        if let Self::Branch(value, _) | Self::Return(Some(value)) = self {
            *value = map(*value);
        }
        for arg in self.edges_mut().iter_mut().flat_map(|edge| &mut edge.args) {
            *arg = map(*arg);
        }
    }
}

/// What the source asks of the loop that a block heads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unroll {
    #[default]
    Auto,
    Full,
    /// 1 forbids unrolling.
    By(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Value>,
    pub term: Terminator,
    pub unroll: Unroll,
    /// Rarely entered: it stays behind its branch, and is laid out of line.
    pub cold: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotData {
    pub size: u64,
    pub align: u32,
}

/// How a function or variable is seen from other modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Internal,
    Export,
    /// Exported, but any one of several definitions will do.
    Weak,
    /// Defined elsewhere.
    Import,
}

/// Blocks that the entry does not reach, and instructions in no block, are garbage to ignore.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub linkage: Linkage,
    pub result: Type,
    pub insts: PrimaryMap<Value, Inst>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub slots: PrimaryMap<Slot, SlotData>,
    /// What the source calls a slot, for reports.
    pub slot_names: SecondaryMap<Slot, Option<Arc<str>>>,
    constants: FxHashMap<(Op, Type), Value>,
    lane_lists: PrimaryMap<LaneList, Box<[u64]>>,
    lane_list_ids: FxHashMap<Box<[u64]>, LaneList>,
}

impl Function {
    /// The block that runs first. Its parameters are the function's, and no edge leads to it.
    pub const ENTRY: Block = Block(0);

    /// An internal function whose entry block returns at once.
    pub fn new(name: impl Into<String>, params: &[Type], result: Type) -> Self {
        let mut function = Self {
            name: name.into(),
            linkage: Linkage::Internal,
            result,
            insts: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            slot_names: SecondaryMap::new(),
            constants: FxHashMap::default(),
            lane_lists: PrimaryMap::new(),
            lane_list_ids: FxHashMap::default(),
        };
        let entry = function.add_block();
        for &ty in params {
            function.add_param(entry, ty);
        }
        function
    }

    pub fn params(&self) -> &[Value] {
        &self[Self::ENTRY].params
    }

    /// The instructions of `blocks`, in order.
    pub fn insts_in(&self, blocks: &[Block]) -> impl DoubleEndedIterator<Item = Value> {
        blocks.iter().flat_map(|&block| &self[block].insts).copied()
    }

    pub fn param_types(&self) -> Vec<Type> {
        self.params().iter().map(|&param| self.ty(param)).collect()
    }

    /// Every value that a block uses, once for each use.
    pub fn uses_in(&self, block: Block) -> impl Iterator<Item = Value> {
        let operands = self[block].insts.iter().flat_map(|&inst| self[inst].args.iter().copied());
        operands.chain(self[block].term.uses())
    }

    /// Adds an empty block that returns.
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData {
            params: Vec::new(),
            insts: Vec::new(),
            term: Terminator::Return(None),
            unroll: Unroll::Auto,
            cold: false,
        })
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.insts.push(Inst::new(Op::Param, ty, &[]));
        self[block].params.push(param);
        param
    }

    /// Adds an instruction at the end of a block.
    pub fn append(&mut self, block: Block, inst: Inst) -> Value {
        let value = self.insts.push(inst);
        self[block].insts.push(value);
        value
    }

    /// Replaces every operand in `blocks`, those of terminators included.
    pub fn map_uses(&mut self, blocks: &[Block], mut map: impl FnMut(Value) -> Value) {
        for &block in blocks {
            let data = &mut self.blocks[block];
            for &value in &data.insts {
                self.insts[value].args.iter_mut().for_each(|arg| *arg = map(*arg));
            }
            data.term.map_uses(&mut map);
        }
    }

    pub fn ty(&self, value: Value) -> Type {
        self[value].ty
    }

    /// What a store writes, or what any other instruction gives.
    pub fn moved(&self, inst: Value) -> Value {
        if matches!(self[inst].op, Op::Store(_)) { self[inst].args[1] } else { inst }
    }

    /// The constant with the low bits of `bits` in every lane.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.intern(Op::Const(bits & ty.ones()), ty)
    }

    /// The constant with the low bits of an entry of `lanes` in each lane.
    pub fn constant_lanes(&mut self, ty: Type, lanes: &[u64]) -> Value {
        let lanes: SmallVec<[u64; 16]> = lanes.iter().map(|lane| lane & ty.ones()).collect();
        if lanes.iter().all(|&lane| lane == lanes[0]) {
            return self.constant(ty, lanes[0]);
        }
        let list = self.lane_list(&lanes);
        self.intern(Op::Lanes(list), ty)
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.intern(Op::Undef, ty)
    }

    fn intern(&mut self, op: Op, ty: Type) -> Value {
        *self.constants.entry((op, ty)).or_insert_with(|| self.insts.push(Inst::new(op, ty, &[])))
    }

    /// This function's copy of a constant of another function.
    pub fn import_constant(&mut self, from: &Function, constant: Value) -> Value {
        let Inst { op, ty, .. } = from[constant];
        match op {
            Op::Lanes(list) => self.constant_lanes(ty, &from[list]),
            _ => self.intern(op, ty),
        }
    }

    pub fn lane_list(&mut self, lanes: &[u64]) -> LaneList {
        if let Some(&list) = self.lane_list_ids.get(lanes) {
            return list;
        }
        let list = self.lane_lists.push(lanes.into());
        self.lane_list_ids.insert(lanes.into(), list);
        list
    }

    /// The bits in every lane of `value`, if it is such a constant.
    pub fn as_const(&self, value: Value) -> Option<u64> {
        match self[value].op {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// The bits in one lane of `value`, if it is a constant that has a definite value.
    pub fn constant_lane(&self, value: Value, lane: usize) -> Option<u64> {
        match self[value].op {
            Op::Lanes(list) => Some(self[list][lane]),
            _ => self.as_const(value),
        }
    }

    /// As [`Self::as_const`], read as a signed integer.
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        self.as_const(value).map(|bits| self.ty(value).signed(bits))
    }
}

macro_rules! index {
    ($field:ident[$key:ty] -> $item:ty) => {
        impl Index<$key> for Function {
            type Output = $item;

            fn index(&self, key: $key) -> &$item {
                &self.$field[key]
            }
        }
    };
    (mut $field:ident[$key:ty] -> $item:ty) => {
        index!($field[$key] -> $item);

        impl IndexMut<$key> for Function {
            fn index_mut(&mut self, key: $key) -> &mut $item {
                &mut self.$field[key]
            }
        }
    };
}

index!(mut insts[Value] -> Inst);
index!(mut blocks[Block] -> BlockData);
index!(slots[Slot] -> SlotData);
index!(lane_lists[LaneList] -> [u64]);
