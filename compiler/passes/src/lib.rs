//! The optimiser, the vectoriser and the legaliser: item code in, legal code out.

#![forbid(unsafe_code)]

mod barriers;
pub mod check;
mod edit;
mod facts;
mod graph;
mod initialize;
mod item;
mod launch;
mod legalize;
pub mod scalar;
mod sets;
mod vectorize;

pub use facts::Facts;
pub use initialize::{InitializedMemory, initialize_memory};
pub use item::{Tally, Tiling};
pub use launch::{
    ARENA_PADDING_BYTES, LaunchHeader, Layout, Lowered, MAX_GROUP_ITEMS, MAX_GROUP_PRIVATE_BYTES,
    MAX_PRIVATE_BYTES, Request, SHORT_PACKETS, TABLE_PADDING_BYTES, lower_kernel, sees_sub_groups,
};
pub use legalize::legalize;
pub use vectorize::Remark;
