//! The passes, on IR.

mod scalar;
