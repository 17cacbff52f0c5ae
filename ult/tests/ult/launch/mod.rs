//! What generating code for a launch decides and refuses.

mod float_mode;
mod limits;
mod tiers;
