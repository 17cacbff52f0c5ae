//! The IR's text form and its interpreter. The verifier's tests are in `filetests/ir/`.

mod interpreter;
mod text;
