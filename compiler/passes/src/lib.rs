//! The optimiser, the vectoriser and the legaliser: item code in, legal code out.

#![forbid(unsafe_code)]

mod facts;
mod legalize;
pub mod scalar;

pub use facts::Facts;
pub use legalize::legalize;
