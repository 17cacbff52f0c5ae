//! The checked program: a typed tree in arenas, in which every conversion is explicit.

use cranelift_entity::{EntityList, ListPool, PrimaryMap, entity_impl};
use gantry_cpp::{Loc, Symbol};
use gantry_ir::{ArgInfo, FuncId, Global, GlobalId, Linkage, Op, Unroll};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::library::Instance;
use crate::types::{Type, Types};

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(u32);
        entity_impl!($name);
    )*};
}

ids!(ExprId, StmtId, VarId, LabelId);

pub type ExprList = EntityList<ExprId>;

#[derive(Default)]
pub struct Program {
    pub types: Types,
    pub exprs: PrimaryMap<ExprId, Expr>,
    pub lists: ListPool<ExprId>,
    pub stmts: PrimaryMap<StmtId, Stmt>,
    pub variables: PrimaryMap<VarId, Variable>,
    pub functions: PrimaryMap<FuncId, Function>,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub has_sub_group_calls: bool,
    builtins: FxHashMap<Instance, FuncId>,
}

impl Program {
    /// The function that stands for a definition in the library.
    pub fn builtin(&mut self, instance: &Instance) -> FuncId {
        *self.builtins.entry(instance.clone()).or_insert_with(|| {
            self.functions.push(Function { builtin: Some(instance.clone()), ..Function::default() })
        })
    }

    pub fn list(&self, list: &ExprList) -> &[ExprId] {
        list.as_slice(&self.lists)
    }
}

impl std::ops::Index<ExprId> for Program {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id]
    }
}

#[derive(Clone, Copy)]
pub struct Expr {
    pub kind: ExprKind,
    /// Only an lvalue has qualifiers and an address space.
    pub ty: Type,
    pub loc: Loc,
    pub is_lvalue: bool,
    /// Whether its value, or an lvalue's address, is known before the program runs.
    pub is_constant: bool,
    /// Roughly its instructions, or `u8::MAX` if it has an effect or reads through a pointer.
    pub cost: u8,
    pub parenthesized: bool,
}

#[derive(Clone, Copy)]
pub enum ExprKind {
    /// The bits of a scalar, a pointer or a handle. In an initializer, also an aggregate of zeros.
    Const(u64),
    /// Scalars and vectors, joined.
    Vector(ExprList),

    Var(VarId),
    /// A compound literal: its variable, after the statement that initialises it.
    Literal(VarId, StmtId),
    Deref(ExprId),
    /// A member of a struct, at an offset.
    Member(ExprId, u64),
    /// An item of an array, by a `long` index.
    Item(ExprId, ExprId),
    /// Lanes of a vector. An lvalue if the vector is one.
    Swizzle(ExprId, Swizzle),
    /// A lane of a vector, by a `long` index. An lvalue if the vector is one.
    Lane(ExprId, ExprId),

    Load(ExprId),
    AddressOf(ExprId),
    /// Converts each lane, widens a scalar to a vector, or discards a value.
    Convert(ExprId),
    Reinterpret(ExprId),
    Unary(UnaryOp, ExprId),
    /// Both operands have one type.
    Binary(BinaryOp, ExprId, ExprId),
    /// A pointer, moved by a `long` count of its targets.
    Offset(ExprId, ExprId),
    Logical(LogicalOp, ExprId, ExprId),
    Conditional(ExprId, ExprId, ExprId),
    Comma(ExprId, ExprId),
    /// The value, which is likely or not to be true.
    Expect(ExprId, bool),

    Assign(ExprId, ExprId),
    /// Stores `value`, in which `operand` and the old value of `target` are [`Self::Held`].
    Update {
        target: ExprId,
        operand: ExprId,
        value: ExprId,
        gives_old: bool,
    },
    /// The second expression, in which the first is [`Self::Held`].
    Let(ExprId, ExprId),
    /// The value of an expression that has been evaluated already.
    Held(ExprId),

    Call(FuncId, ExprList),
    /// Calls a function of scalars once for each of so many lanes.
    CallEachLane(FuncId, ExprList, u8),
    Instruction(Op, ExprList),
    Printf(ExprList),
    /// A statement expression, with the expression that ends it.
    Statements(StmtId, Option<ExprId>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Complement,
    Not,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LogicalOp {
    And,
    Or,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    /// A floating-point product that may be fused with a sum that it is an operand of.
    FusibleMultiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        self as u8 >= Self::Equal as u8
    }
}

/// A choice of lanes. One past the last lane of a vector of three is its padding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Swizzle {
    indices: [u8; 16],
    count: u8,
}

impl Swizzle {
    pub fn lanes(&self) -> &[u8] {
        &self.indices[..self.count.into()]
    }
}

impl FromIterator<u8> for Swizzle {
    /// Takes up to 16 lanes.
    fn from_iter<I: IntoIterator<Item = u8>>(lanes: I) -> Self {
        let mut swizzle = Self { indices: [0; 16], count: 0 };
        for (index, lane) in swizzle.indices.iter_mut().zip(lanes) {
            *index = lane;
            swizzle.count += 1;
        }
        swizzle
    }
}

pub enum Stmt {
    Expr(ExprId),
    Declare(VarId, Option<Initializer>),
    Block(Vec<StmtId>),
    /// A chain of `if` and `else if`, and its last `else`.
    If(Vec<(ExprId, StmtId)>, Option<StmtId>),
    Loop(Loop),
    Switch(Switch),
    Label(LabelId),
    Goto(LabelId),
    Break,
    Continue,
    Return(Option<ExprId>),
}

pub struct Loop {
    pub condition: Option<ExprId>,
    pub step: Option<ExprId>,
    pub body: StmtId,
    /// False for `do`.
    pub tests_first: bool,
    pub unroll: Unroll,
}

pub struct Switch {
    pub value: ExprId,
    pub body: StmtId,
    /// In order of value.
    pub cases: Vec<Case>,
    pub default: Option<LabelId>,
}

#[derive(Clone, Copy)]
pub struct Case {
    pub low: i128,
    pub high: i128,
    pub label: LabelId,
    pub loc: Loc,
}

/// Values with their offsets, in rising order. Later ones win, and what none covers is zero.
pub struct Initializer(pub Vec<(u64, ExprId)>);

pub struct Variable {
    /// Empty for a parameter or a literal.
    pub name: Symbol,
    /// Has an address space.
    pub ty: Type,
    pub align: u32,
    pub loc: Loc,
    /// Its storage, unless each work-item has its own.
    pub global: Option<GlobalId>,
    /// For a private aggregate, constant memory that holds its initial value.
    pub initial: Option<GlobalId>,
    /// The constant that it always holds.
    pub constant: Option<ExprId>,
    pub is_initialized: bool,
    pub address_taken: bool,
    /// Whether an assignment names it or a part of it.
    pub assigned: bool,
}

impl Variable {
    /// Whether it keeps its first value, in a place that the program cannot tell from another.
    pub fn is_only_read(&self) -> bool {
        !self.address_taken && !self.assigned
    }
}

/// A built-in has only `builtin` until the library defines it.
#[derive(Default)]
pub struct Function {
    pub name: String,
    pub loc: Loc,
    pub signature: Option<Signature>,
    pub builtin: Option<Instance>,
    pub is_static: bool,
    pub is_weak: bool,
    /// Whether a declaration makes its definition an external one.
    pub is_external: bool,
    pub overloadable: bool,
    pub kernel: Option<Kernel>,
    pub body: Option<Body>,
}

impl Function {
    pub fn signature(&self) -> &Signature {
        self.signature.as_ref().expect("a declared function has a type")
    }

    pub fn linkage(&self) -> Linkage {
        match self {
            Self { body: None, .. } => Linkage::Import,
            Self { is_static: true, .. } | Self { is_external: false, .. } => Linkage::Internal,
            Self { is_weak: true, .. } => Linkage::Weak,
            _ => Linkage::Export,
        }
    }
}

#[derive(Clone)]
pub struct Signature {
    pub result: Type,
    pub params: SmallVec<[Type; 4]>,
}

pub struct Body {
    pub params: Vec<VarId>,
    pub block: StmtId,
}

#[derive(Default)]
pub struct Kernel {
    pub args: Vec<ArgInfo>,
    pub required_local_size: Option<[usize; 3]>,
    pub required_sub_group_size: Option<u32>,
    pub attributes: Vec<String>,
}
