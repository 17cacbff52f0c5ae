//! The scalar optimiser. File tests check what it produces; these check that it changes no result.

mod generator;
mod inline;
mod random;
