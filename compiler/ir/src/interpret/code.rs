//! A function made ready to run: each lane of each value has a register in a flat frame.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use smallvec::SmallVec;

use crate::cfg::Cfg;
use crate::dominators::Dominators;
use crate::loops::{Loop, Loops};
use crate::{Block, Flags, Function, Op, Type, Value};

pub struct Code<'m> {
    pub func: &'m Function,
    pub cfg: Cfg,
    pub loops: Loops,
    /// What a frame starts as: the constants, junk, and last the trip that each loop is in.
    pub frame: Vec<u64>,
    /// The register of each value's first lane.
    pub registers: SecondaryMap<Value, u32>,
    pub blocks: PrimaryMap<Block, Vec<Step>>,
}

/// An instruction, with registers in place of values.
pub struct Step {
    pub value: Value,
    pub op: Op,
    pub ty: Type,
    /// The type of the first operand.
    pub operand: Type,
    pub flags: Flags,
    pub result: u32,
    pub args: SmallVec<[u32; 4]>,
}

impl<'m> Code<'m> {
    pub fn new(func: &'m Function, junk: u8) -> Self {
        let mut frame = Vec::new();
        let mut registers = SecondaryMap::new();
        for (value, inst) in func.insts.iter().filter(|(_, inst)| !inst.ty.is_void()) {
            registers[value] = frame.len() as u32;
            frame.extend((0..usize::from(inst.ty.lanes)).map(|lane| match inst.op {
                Op::Const(bits) => bits,
                Op::Lanes(list) => func[list][lane],
                _ => u64::from_le_bytes([junk; 8]) & inst.ty.ones(),
            }));
        }
        let step = |&value: &Value| {
            let inst = &func[value];
            Step {
                value,
                op: inst.op,
                ty: inst.ty,
                operand: inst.args.first().map_or(Type::VOID, |&arg| func.ty(arg)),
                flags: inst.flags,
                result: registers[value],
                args: inst.args.iter().map(|&arg| registers[arg]).collect(),
            }
        };
        let blocks =
            func.blocks.values().map(|data| data.insts.iter().map(step).collect()).collect();
        let cfg = Cfg::new(func);
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        frame.extend(loops.inner_first().map(|_| 0));
        Self { func, cfg, loops, frame, registers, blocks }
    }

    pub fn trip_register(&self, id: Loop) -> usize {
        self.frame.len() - 1 - id.index()
    }

    /// The registers of all the lanes of some values.
    pub fn lanes(&self, values: &[Value]) -> impl Iterator<Item = usize> {
        values.iter().flat_map(|&value| {
            let first = self.registers[value] as usize;
            first..first + usize::from(self.func.ty(value).lanes)
        })
    }
}
