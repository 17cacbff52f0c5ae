//! Compiles a workload to SPIR-V ahead of time, as an application's own toolchain does.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::workload::Case;

/// `llvm` is the version that ends the tools' names, as 15 does `clang-15`.
pub fn compile(case: &Case, llvm: u32) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("k.cl"), &case.source)?;
    let run = |tool: &str, arguments: &str| {
        let tool = format!("{tool}-{llvm}");
        let output =
            Command::new(&tool).args(arguments.split_whitespace()).current_dir(&folder).output();
        let output = output.with_context(|| format!("cannot run `{tool}`"))?;
        ensure!(output.status.success(), "{tool}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    };
    let translate = |level: &str| {
        let options = &case.options;
        run(
            "clang",
            &format!("-target spir64 -cl-std=CL1.2 {level} {options} -emit-llvm -c k.cl"),
        )?;
        run("llvm-spirv", "--spirv-max-version=1.4 k.bc")
    };
    // The translator refuses some of what the optimiser makes, such as `freeze`.
    translate("-O2").or_else(|_| translate("-O0"))?;
    Ok(fs::read(folder.path().join("k.spv"))?)
}
