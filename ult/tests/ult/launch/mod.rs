//! What generating code for a launch decides and refuses.

mod float_mode;
mod hazards;
mod initialized_memory;
mod limits;
mod tiers;
