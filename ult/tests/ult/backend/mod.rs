//! The legaliser and the lowerings, against the IR's own definition of each operation.

mod arithmetic;
mod control;
mod lanes;
mod memory;
mod mixtures;
mod program;
mod selection;
