//! Vectorises item code across the work-items of a gang.
//!
//! The steps are separate: [`analysis`] finds shapes and divergence, [`linearize`] plans control
//! flow, and [`widen`] emits packet code. [`choice`] chooses the gang. No function is refused: what
//! has no packet form runs lane by lane.

mod analysis;
mod choice;
mod flow;
mod gang;
mod guard;
mod linearize;
mod model;
mod rows;
mod shape;
mod sub_group;
mod transfer;
mod widen;

use gantry_ir::{Builder, DEFAULT_SUB_GROUP_SIZE, Function, Pos, Type, Value};

pub(crate) use analysis::{Assume, Shapes};
pub(crate) use choice::{Choice, Limits, Team, choose_gang, needs_scalar};
pub(crate) use flow::Flow;
pub(crate) use gang::Gang;
pub(crate) use linearize::Linear;
pub(crate) use rows::row_walks;
use shape::{LowBits, OffsetTable, Shape};
pub(crate) use widen::Context;

use crate::item::params;

/// What the vectoriser did with something in the source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    pub pos: Pos,
    pub text: String,
}

/// The box of work-items that gangs step through.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    /// The width and height of the box, where known.
    pub extent: [Option<u64>; 2],
    /// How many packet numbers a row of the box takes, if each packet of the box has its own.
    /// Otherwise each gang numbers its packets from 0.
    pub packets_per_row: Option<u32>,
    /// Each run of this many lanes is a sub-group, where the code asks.
    pub sub_group_size: u32,
}

/// Item code, analysed for one gang.
pub(crate) struct Analysed<'a> {
    pub func: &'a Function,
    pub flow: &'a Flow,
    pub gang: Gang,
    pub shapes: Shapes,
}

impl<'a> Analysed<'a> {
    pub fn new(func: &'a Function, flow: &'a Flow, gang: Gang, grid: Grid, assume: Assume) -> Self {
        let mut table = OffsetTable::new(gang.lanes());
        let mut seeds = [Shape::UNIFORM; params::LANE + 1];
        for dimension in 0..2 {
            let (ty, step) =
                (func.ty(func.params()[params::ID + dimension]), gang.extent(dimension));
            let offsets = table.intern(ty, |_, lane| gang.position(lane)[dimension].into());
            let is_only_gang = grid.extent[dimension].is_some_and(|extent| extent <= step.into());
            let base =
                if is_only_gang { LowBits::constant(ty, 0) } else { LowBits::multiple_of(step) };
            seeds[params::ID + dimension] = Shape::Indexed { offsets, base };
        }
        let per_row = grid.packets_per_row.unwrap_or(gang.packets[0]);
        let offsets = table.intern(Type::I32, |_, lane| {
            let [column, row] = gang.packet_position(lane);
            (row * per_row + column).into()
        });
        seeds[params::PACKET] = Shape::Indexed { offsets, base: LowBits::NONE };
        let offsets = table.intern(Type::I32, |_, lane| (lane % gang.packet_lanes()) as u64);
        seeds[params::LANE] = Shape::Indexed { offsets, base: LowBits::constant(Type::I32, 0) };
        let shapes = Shapes::new(func, flow, table, &seeds, assume, grid.sub_group_size);
        Self { func, flow, gang, shapes }
    }

    /// Whether [`Self::widen`] is right for every gang, with no need of [`Self::emit_guard`].
    pub fn assumes_nothing(&self) -> bool {
        self.shapes.assumed.is_empty()
    }

    pub fn emit_guard(&self, b: &mut Builder, args: &[Value]) -> Value {
        guard::emit_guard(b, self.func, self.flow, &self.shapes, args)
    }

    /// Packet code that runs a whole gang. Its parameters are those of lane 0.
    pub fn widen(&self, context: &mut Context) -> Function {
        widen::widen(self, context)
    }
}

/// Which values are the same for all work-items of a group.
pub(crate) fn group_shapes(func: &Function, flow: &Flow) -> Shapes {
    let seeds = [Shape::VARYING; params::LANE + 1];
    Shapes::new(func, flow, OffsetTable::new(1), &seeds, Assume::Nothing, DEFAULT_SUB_GROUP_SIZE)
}
