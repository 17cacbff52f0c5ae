//! What generating code for a launch decides and refuses.

mod limits;
mod tiers;
