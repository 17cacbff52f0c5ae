//! Finding headers.

use std::fs;

use gantry_clc::{Config, EmbeddedHeader};

use super::{errors, expanded_with};

#[test]
fn GivenHeadersOnDiskWhenIncludingThenTheIncludersFolderComesBeforeTheOptions() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("inner")).unwrap();
    for (name, text) in [
        ("inner/a.h", "#pragma once\n#include \"b.h\"\n#include <b.h>"),
        ("inner/b.h", "beside"),
        ("b.h", "option"),
    ] {
        fs::write(root.path().join(name), text).unwrap();
    }
    let config = Config { include_dirs: vec![root.path().into()], ..Config::default() };
    let source = "#define NAME <inner/a.h>\n#include NAME\n#include \"inner/../inner/a.h\"";

    assert_eq!(expanded_with(source, &config), "beside option");
}

#[test]
fn GivenEmbeddedHeadersWhenIncludingThenTheyNameEachOtherByRelativePaths() {
    let header = |name: &str, text: &str| EmbeddedHeader { name: name.into(), text: text.into() };
    let headers = vec![header("lib/a.h", "#include \"../b.h\"\nsecond"), header("b.h", "first")];

    assert_eq!(
        expanded_with("#include \"./lib/a.h\"", &Config { headers, ..Config::default() }),
        "first second"
    );
}

#[test]
fn GivenFolderAsHeaderWhenIncludingThenTheBuildStopsAtOnce() {
    let folder = tempfile::tempdir().unwrap();
    let log = errors(format!("#include \"{}\"\nbad bad bad", folder.path().display()));

    assert!(log.contains("file not found"), "{log}");
    assert_eq!(log.matches("error").count(), 1, "{log}");
}
