//! What the driver and the `gantry` command tell each other, as JSON.
//!
//! The command does not link the compiler, which would double the size of every package.

#![forbid(unsafe_code)]

use std::ffi::c_void;

use serde::{Deserialize, Serialize};

/// The variables by which `gantry run` asks for checks, and for files of reports and [`Record`]s.
pub const CHECK: &str = "GANTRY_CHECK";
pub const CHECK_ALLOW: &str = "GANTRY_CHECK_ALLOW";
pub const CHECK_LOG: &str = "GANTRY_CHECK_LOG";
pub const PROFILE: &str = "GANTRY_PROFILE";

/// What [`CHECK_ALLOW`] may list.
pub const ALLOWANCES: [&str; 3] = ["read-only", "barriers", "races"];

/// One line of a profile.
#[derive(Debug, Deserialize, Serialize)]
pub struct Record {
    pub process: u32,
    pub thread: u32,
    /// On the monotonic clock, which all processes share.
    pub start_nanos: u64,
    pub nanos: u64,
    pub activity: Activity,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    /// Building, compiling or linking a program, which generates no code.
    Build {
        kernels: Vec<String>,
    },
    /// Generating the code for a launch.
    Generate {
        kernel: String,
        lowering: String,
    },
    Launch {
        kernel: String,
        lowering: String,
        global: Vec<usize>,
        local: Option<Vec<usize>>,
    },
}

/// The name under which the driver exports an [`Inspect`].
pub const INSPECT: &str = "gantry_inspect";

/// Takes an [`Inquiry`], and calls `receive` with `context` and a `Result<Findings, String>`.
pub type Inspect =
    unsafe extern "C" fn(inquiry: *const u8, bytes: usize, receive: Receive, context: *mut c_void);
pub type Receive = unsafe extern "C" fn(context: *mut c_void, answer: *const u8, bytes: usize);

/// A program to build without an application.
#[derive(Debug, Deserialize, Serialize)]
pub struct Inquiry {
    pub source: Vec<u8>,
    pub is_spirv: bool,
    /// As for `clBuildProgram`.
    pub options: Vec<u8>,
    /// Present if code is to be generated.
    pub rehearsal: Option<Rehearsal>,
}

/// The launch to generate code for. What it leaves out gets a usual value, or stays unknown.
#[derive(Debug, Deserialize, Serialize)]
pub struct Rehearsal {
    /// The only kernel of interest.
    pub kernel: Option<String>,
    pub global: Vec<usize>,
    pub local: Vec<usize>,
    /// By name: the value of an integer, or the bytes of a buffer.
    pub arguments: Vec<(String, i64)>,
    /// The stages to print, as `GANTRY_DUMP` names them.
    pub stages: Vec<String>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Findings {
    pub log: String,
    /// `None` if the build failed.
    pub kernels: Option<Vec<KernelFindings>>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct KernelFindings {
    pub name: String,
    pub target: String,
    pub global: Vec<usize>,
    pub local: Vec<usize>,
    /// The remarks that have no place in the source, such as the gang of each region, in order.
    pub notes: Vec<String>,
    /// In source order.
    pub remarks: Vec<Remark>,
    pub stages: String,
}

#[derive(Debug, Deserialize, PartialEq, Serialize)]
pub struct Remark {
    pub file: String,
    pub line: u32,
    pub text: String,
}
