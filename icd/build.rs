//! Passes the names in `ocl-icd.json` to the code, and sets how the shared library is linked.

use std::error::Error;

const MANIFEST: &str = "../ocl-icd.json";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={MANIFEST}");
    let names: serde_json::Value = serde_json::from_slice(&std::fs::read(MANIFEST)?)?;
    let name = |key: &str| names[key].as_str().ok_or_else(|| format!("{MANIFEST} lacks {key:?}"));
    for key in ["name", "vendor", "suffix"] {
        println!("cargo::rustc-env=ICD_{}={}", key.to_uppercase(), name(key)?);
    }
    // The loader exports the same `cl*` names and is searched first. Without `-Bsymbolic`, the
    // dispatch table would point back into it.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic");
    // Workers and fork handlers outlive a `dlclose`, so the code must too.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{}", name("library")?);
    Ok(())
}
