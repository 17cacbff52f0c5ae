//! Preprocesses and indexes the built-in library, so that a process need not.
//!
//! It writes four files:
//!
//! * `prelude.cl`: the declarations that the headers make.
//! * `definitions.cl`: each function and table, once for each value of its `__for`s.
//! * `functions.tsv`: a line for each overload, sorted, with its name, a bit for each version that
//!   has it, its lanes (`any` if it is elementwise under one name), its start and end in
//!   `definitions.cl`, its result's type and each parameter's.
//! * `tables.tsv`: a line for each table, with its name, start and end.

mod generic;
mod heading;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use gantry_cpp::{Config, Kind, Loc, Preprocessor, Token, Version, print_lines, spell};

use self::generic::Generic;
use self::heading::Heading;

const LIBRARY: &str = "../builtins";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Indexer {
    preprocessor: Preprocessor,
    /// One for each version, to evaluate `__when`.
    programs: Vec<Preprocessor>,
    prelude: Vec<Token>,
    definitions: Vec<u8>,
    functions: Vec<String>,
    tables: String,
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed={LIBRARY}");
    let public = Path::new(LIBRARY).join("public.h");
    let header = fs::read(&public)?;
    let start = |version| Preprocessor::new(&Config { version, ..Config::default() }, &header);
    let (preprocessor, prelude) = start(Version::LATEST);
    let programs = Version::ALL.map(|version| start(version).0).into();
    let (definitions, functions, tables) = Default::default();
    let mut indexer = Indexer { preprocessor, programs, prelude, definitions, functions, tables };

    let paths = files_under(Path::new(LIBRARY))?;
    for extension in ["h", "cl"] {
        for path in paths
            .iter()
            .filter(|&path| path.extension().is_some_and(|it| it == extension) && *path != public)
        {
            let (name, text) = (path.to_string_lossy(), fs::read(path)?);
            let outcome = if extension == "h" {
                indexer.header(&name, &text)
            } else {
                indexer.source(&name, &text)
            };
            outcome.map_err(|error| format!("{name}: {error}"))?;
        }
    }
    indexer.write(Path::new(&env::var("OUT_DIR")?))
}

/// Sorted, with a folder's own files before those of the folders in it.
fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    let (folders, mut files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
    for folder in folders {
        files.extend(files_under(&folder)?);
    }
    Ok(files)
}

impl Indexer {
    fn line_of(&self, loc: Loc) -> u32 {
        let sources = &self.preprocessor.sources;
        sources.position(sources.root(loc)).map_or(0, |position| position.line)
    }

    /// Fails on any error or warning.
    fn check(&self) -> Result<()> {
        match self.preprocessor.diagnostics.list().first() {
            Some(first) => {
                Err(format!("line {}: {}", self.line_of(first.loc), first.message).into())
            }
            None => Ok(()),
        }
    }

    fn header(&mut self, name: &str, text: &[u8]) -> Result<()> {
        self.preprocessor.run(name, text, &mut self.prelude);
        self.check()
    }

    fn source(&mut self, name: &str, text: &[u8]) -> Result<()> {
        self.preprocessor.open(name, text);
        while let Some(tokens) = self.next_definition() {
            let line = self.line_of(tokens[0].loc);
            self.definition(&tokens).map_err(|error| format!("line {line}: {error}"))?;
        }
        self.check()
    }

    /// The unexpanded tokens up to the end of a function's body, or to a `;` outside brackets.
    fn next_definition(&mut self) -> Option<Vec<Token>> {
        let (mut tokens, mut depth, mut is_table) = (Vec::new(), 0, false);
        loop {
            let token = self.preprocessor.next_unexpanded();
            depth += token.kind.nesting();
            is_table |= depth == 0 && token.kind == Kind::Equal;
            tokens.push(token);
            match token.kind {
                Kind::End => return (tokens.len() > 1).then_some(tokens),
                Kind::Semicolon if depth == 0 => return Some(tokens),
                Kind::RightBrace if depth == 0 && !is_table => return Some(tokens),
                _ => {}
            }
        }
    }

    fn definition(&mut self, tokens: &[Token]) -> Result<()> {
        let generic = Generic::read(tokens, &self.preprocessor.symbols)?;
        let length = self.preprocessor.symbols.intern(b"__N");
        let head = generic
            .body
            .split_inclusive(|token| token.kind == Kind::LeftBrace)
            .next()
            .unwrap_or_default();
        let has_length = head.iter().any(|token| token.symbol == length);
        let versions = self.versions(generic.condition)?;
        for mut bindings in generic.instances(&mut self.preprocessor)? {
            bindings.push((length, Vec::new()));
            let body = generic::apply(&mut self.preprocessor, &bindings, generic.body);
            let start = self.definitions.len();
            self.definitions.extend(print_lines(&body, &self.preprocessor.symbols, None));
            let range = format!("{start}\t{}", self.definitions.len());
            let Heading { name, types } = Heading::read(&body, &self.preprocessor.symbols)?;
            let Some(types) = types else {
                self.tables += &format!("{name}\t{range}\n");
                continue;
            };
            let lanes = if generic.is_elementwise && !has_length { "any" } else { "1" };
            self.functions.push(format!("{name}\t{versions}\t{lanes}\t{range}\t{types}\n"));
            for lanes in ["2", "3", "4", "8", "16"].into_iter().filter(|_| has_length) {
                let number = self.preprocessor.symbols.intern(lanes.as_bytes());
                bindings.pop();
                bindings.push((length, vec![Token::new(Kind::Number, number, tokens[0].loc)]));
                let head = generic::apply(&mut self.preprocessor, &bindings, head);
                let name = Heading::read(&head, &self.preprocessor.symbols)?.name;
                self.functions.push(format!("{name}\t{versions}\t{lanes}\t{range}\t{types}\n"));
            }
        }
        Ok(())
    }

    /// A bit for each version in which the condition holds.
    fn versions(&mut self, condition: Option<&[Token]>) -> Result<u8> {
        let text = condition.map_or(b"1".into(), |it| spell(it, &self.preprocessor.symbols));
        let mut versions = 0;
        for (bit, program) in self.programs.iter_mut().enumerate() {
            let mut kept = Vec::new();
            program.run("__when", &[b"#if ", &text[..], b"\nholds\n#endif"].concat(), &mut kept);
            if let Some(error) = program.diagnostics.list().first() {
                return Err(error.message.clone().into());
            }
            versions |= u8::from(!kept.is_empty()) << bit;
        }
        Ok(versions)
    }

    fn write(mut self, folder: &Path) -> Result<()> {
        self.functions.sort_by(|a, b| a.split('\t').next().cmp(&b.split('\t').next()));
        fs::write(
            folder.join("prelude.cl"),
            print_lines(&self.prelude, &self.preprocessor.symbols, None),
        )?;
        fs::write(folder.join("definitions.cl"), self.definitions)?;
        fs::write(folder.join("functions.tsv"), self.functions.concat())?;
        Ok(fs::write(folder.join("tables.tsv"), self.tables)?)
    }
}
