//! Readies optimised item code for the vectoriser: ids become parameters, addresses become a root
//! and a narrow offset, and private variables get their places in the arena.

mod addresses;
mod ids;
mod private;
mod provenance;
mod reshape;
mod tallies;

pub(crate) use addresses::lower_addresses;
pub use ids::Tiling;
pub(crate) use ids::{bind_ids, choose_tiling, privatize_group};
pub(crate) use private::{Frame, lane_offset};
pub(crate) use reshape::reshape;
pub use tallies::Tally;
pub(crate) use tallies::privatize_tallies;

/// The parameters of readied item code, by position. Three in a row are for the three dimensions.
pub(crate) mod params {
    /// The work-item's position: in its group, or under free tiling in the launch.
    pub const ID: usize = 0;
    /// The number of the item's packet, and its lane there. They place its private memory.
    pub const PACKET: usize = 3;
    pub const LANE: usize = 4;
    /// The group's position in the launch.
    pub const GROUP: usize = 5;
    /// The end of the range of `ID`.
    pub const EXTENT: usize = 8;
    pub const COUNT: usize = 11;
}
