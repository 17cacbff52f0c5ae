//! The optimiser, the vectoriser and the legaliser: item code in, legal code out.

#![forbid(unsafe_code)]

mod facts;

pub use facts::Facts;
