//! The memory in which a work-group records what its items have done, and their clocks.
//!
//!     two counters for each barrier | a plane of cells for each way to touch memory
//!
//! A plane has a cell for each *granule* of local memory. All of it is cleared as a group starts.

use std::mem::offset_of;

use gantry_ir::ssa::{Variable, Variables};
use gantry_ir::{Binary, Compare, Edge, Function, Mem, Op, Query, Space, Type, Value};

use super::pointers::Pointers;
use super::races::Races;
use super::{Emitter, Extension, Services};
use crate::Facts;
use crate::edit::product;

/// How much shadow memory a launch needs.
#[derive(Clone, Copy, Debug)]
pub struct ShadowSize {
    fixed: u64,
    per_local_byte: u64,
}

impl ShadowSize {
    /// `local_bytes` covers the kernel's local variables and arguments.
    pub fn bytes(self, local_bytes: u64) -> u64 {
        self.fixed + self.per_local_byte * local_bytes
    }
}

/// Counts the barriers of one kind that a work-item has passed, from 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    Group,
    /// Starts again at each barrier of the group.
    SubGroup,
}

pub struct Shadow {
    extension: Extension,
    size: ShadowSize,
    counter_bytes: i64,
    /// The size of a plane.
    plane_bytes: Option<Value>,
    variables: Variables,
    clocks: [Variable; 2],
}

impl Shadow {
    /// Volatile, since lanes that collide in a cell read back what another has stored.
    pub const MEM: Mem = Mem { volatile: true, ..Mem::new(Space::Local) };
    /// Each object's cells start on a cache line.
    const ALIGN: i64 = 64;

    pub fn new(facts: &Facts, races: &Races, counters: usize) -> Self {
        let counter_bytes = (8 * counters as u64).next_multiple_of(Self::ALIGN as u64);
        let planes = races.planes() as u64;
        let widest = races.objects().map(|(_, expansion)| expansion).max().unwrap_or(0);
        let size = ShadowSize {
            fixed: counter_bytes + planes * races.objects().count() as u64 * Self::ALIGN as u64,
            per_local_byte: planes * u64::from(widest),
        };
        let (extension, mut variables) = (Extension::after(facts.args), Variables::default());
        let clocks = [(); 2].map(|()| variables.declare(Type::I32));
        let counter_bytes = counter_bytes as i64;
        Self { extension, size, counter_bytes, plane_bytes: None, variables, clocks }
    }

    /// Gives each local object its cells, and has the group clear them.
    pub fn start_group(&mut self, emitter: &mut Emitter, pointers: &mut Pointers, races: &Races) {
        let b = &mut emitter.b;
        let (mut plane_bytes, first) = (b.int(Type::I32, 0), b.int(Type::I32, 1));
        self.clocks.iter().for_each(|&clock| self.variables.write(b.block, clock, first));
        if self.size.fixed == 0 {
            return;
        }
        for (object, expansion) in races.objects() {
            let size = pointers.bounds(b, object).after;
            let size = b.resize(Type::I32, false, size);
            let bytes = b.binary_imm(Binary::Mul, size, expansion.into());
            let padded = b.binary_imm(Binary::Add, bytes, Self::ALIGN - 1);
            let padded = b.binary_imm(Binary::And, padded, -Self::ALIGN);
            pointers.cells.insert(object, plane_bytes);
            plane_bytes = b.binary(Binary::Add, plane_bytes, padded);
        }
        self.plane_bytes = Some(plane_bytes);
        let end = self.plane_start(emitter, races.planes());
        self.clear(emitter, end);
        emitter.b.push(Op::Barrier, Type::VOID, &[]);
    }

    fn clear(&self, emitter: &mut Emitter, end: Value) {
        let (own, items) = (linear_id(emitter), group_items(emitter));
        let [again, done] = [(); 2].map(|()| emitter.block());
        let b = &mut emitter.b;
        let [own, step] = [own, items].map(|words| b.binary_imm(Binary::Mul, words, 4));
        let (first, zero) = (b.func.add_param(again, Type::I32), b.int(Type::I32, 0));
        b.jump(Edge::new(again, &[zero]));
        b.block = again;
        let offset = b.binary(Binary::Add, first, own);
        let is_inside = b.compare(Compare::LtU, offset, end);
        emitter.when(is_inside, false, |emitter| {
            let address = self.address(emitter, offset);
            emitter.b.store(Self::MEM, address, zero);
        });
        let b = &mut emitter.b;
        let next = b.binary(Binary::Add, first, step);
        let goes_on = b.compare(Compare::LtU, next, end);
        b.branch(goes_on, Edge::new(again, &[next]), done);
        b.block = done;
    }

    pub fn plane_start(&self, emitter: &mut Emitter, plane: usize) -> Value {
        let plane_bytes = self.plane_bytes.expect("the group has started");
        let planes = emitter.b.binary_imm(Binary::Mul, plane_bytes, plane as i64);
        emitter.b.binary_imm(Binary::Add, planes, self.counter_bytes)
    }

    /// The address at an `i32` offset in the shadow.
    pub fn address(&self, emitter: &mut Emitter, offset: Value) -> Value {
        let b = &mut emitter.b;
        let start = self.extension.service(b, offset_of!(Services, shadow));
        let start = b.resize(Type::I32, false, start);
        let offset = b.binary(Binary::Add, start, offset);
        let arena = b.push(Op::Query(Query::LocalStart), Type::PTR, &[]);
        b.push(Op::PtrNear, Type::PTR, &[arena, offset])
    }

    pub fn time(&mut self, emitter: &mut Emitter, clock: Clock) -> Value {
        self.variables.read(emitter.b.func, emitter.b.block, self.clocks[clock as usize])
    }

    pub fn tick(&mut self, emitter: &mut Emitter, clock: Clock) {
        let (time, b) = (self.time(emitter, clock), &mut emitter.b);
        let (next, first) = (b.binary_imm(Binary::Add, time, 1), b.int(Type::I32, 1));
        self.variables.write(b.block, self.clocks[clock as usize], next);
        if clock == Clock::Group {
            self.variables.write(b.block, self.clocks[Clock::SubGroup as usize], first);
        }
    }

    pub fn finish(self, func: &mut Function) -> ShadowSize {
        self.variables.finish(func);
        self.size
    }
}

/// The work-item's place in its group.
pub fn linear_id(emitter: &mut Emitter) -> Value {
    [1, 0].into_iter().fold(emitter.query(Query::LocalId(2)), |outer, dimension| {
        let [size, id] =
            [Query::LocalSize, Query::LocalId].map(|query| emitter.query(query(dimension)));
        let before = emitter.b.binary(Binary::Mul, outer, size);
        emitter.b.binary(Binary::Add, before, id)
    })
}

pub fn group_items(emitter: &mut Emitter) -> Value {
    let size = [0, 1, 2].map(|dimension| emitter.query(Query::LocalSize(dimension)));
    product(&mut emitter.b, size)
}
