//! The macros that a program starts with.

use std::sync::Arc;

use super::Preprocessor;
use super::directive::Failure;
use super::expand::Macro;
use crate::{Config, EXTENSIONS, FEATURES, Kind, Loc, MacroOption, Token, Version};
use crate::{features, literal, supports};

/// The fixed date keeps builds reproducible.
const FIXED: &str = r#"
#define __OPENCL_VERSION__ 310
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define CL_VERSION_2_0 200
#define CL_VERSION_3_0 300
#define CL_VERSION_3_1 310
#define __ENDIAN_LITTLE__ 1
#define __STDC__ 1
#define __STDC_VERSION__ 199901L
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"
#define __kernel_exec(X, T) __kernel __attribute__((work_group_size_hint(X, 1, 1), vec_type_hint(T)))
"#;

pub fn definitions(config: &Config) -> String {
    let mut text = format!("#define __OPENCL_C_VERSION__ {}{FIXED}", config.version as u32);
    let features = if config.version >= Version::V2_0 { FEATURES } else { &[] };
    let switches = [
        ("__IMAGE_SUPPORT__", supports("__opencl_c_images")),
        ("__FAST_RELAXED_MATH__", config.fast_relaxed_math),
        ("__FINITE_MATH_ONLY__", config.finite_math),
    ];
    let capabilities = EXTENSIONS.iter().chain(features).map(|capability| capability.name);
    for name in capabilities.chain(switches.iter().filter(|it| it.1).map(|it| it.0)) {
        text.extend(["#define ", name, " 1\n"]);
    }
    text
}

pub fn option_directive(option: &MacroOption) -> Vec<u8> {
    match option {
        MacroOption::Undefine(name) => [b"#undef ", &name[..]].concat(),
        MacroOption::Define(text) => {
            let line = text.split(|&byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or(text);
            let mut parts = line.splitn(2, |&byte| byte == b'=');
            [b"#define ", parts.next().unwrap_or(line), b" ", parts.next().unwrap_or(b"1")].concat()
        }
    }
}

/// A macro whose replacement is computed.
#[derive(Clone, Copy)]
pub enum Special {
    File,
    Line,
    Counter,
    Pragma,
    HasInclude,
    /// Whether the operand is in the list.
    Has(&'static [&'static str]),
}

impl Special {
    pub fn is_operator(self) -> bool {
        matches!(self, Self::Pragma | Self::HasInclude | Self::Has(_))
    }
}

impl Preprocessor {
    pub(super) fn define_special_macros(&mut self) {
        for (name, special) in [
            ("__FILE__", Special::File),
            ("__LINE__", Special::Line),
            ("__COUNTER__", Special::Counter),
            ("_Pragma", Special::Pragma),
            ("__has_include", Special::HasInclude),
            ("__has_builtin", Special::Has(features::COMPILER_BUILTINS)),
            ("__has_attribute", Special::Has(features::ATTRIBUTES)),
            ("__has_feature", Special::Has(features::C_FEATURES)),
            ("__has_extension", Special::Has(features::C_FEATURES)),
        ] {
            let name = self.symbols.intern(name.as_bytes());
            self.set_macro(name, Some(Arc::new(Macro::special(special))));
        }
    }

    pub(super) fn expand_special(
        &mut self,
        special: Special,
        loc: Loc,
        operand: &[Token],
    ) -> Result<(), Failure> {
        let here = self.sources.position(self.sources.root(loc)).map(|it| (it.file, it.line));
        let (file, line) = here.unwrap_or_default();
        let number = match special {
            Special::File => {
                let token = self.make(Kind::String, &literal::quote(&self.symbols[file]), loc);
                self.pending.push(token);
                return Ok(());
            }
            Special::Pragma => return self.pragma_operator(loc, operand),
            Special::Line => line,
            Special::Counter => {
                self.counter += 1;
                self.counter - 1
            }
            Special::HasInclude => {
                let (name, quoted) = self.header_name(loc, operand)?;
                self.find_header(&name, quoted).is_some().into()
            }
            Special::Has(names) => {
                let word = operand.first().map_or(&b""[..], |token| self.word(token));
                let bare = word.strip_prefix(b"__").and_then(|word| word.strip_suffix(b"__"));
                names.iter().any(|name| name.as_bytes() == bare.unwrap_or(word)).into()
            }
        };
        let token = self.make(Kind::Number, number.to_string().as_bytes(), loc);
        self.pending.push(token);
        Ok(())
    }

    fn pragma_operator(&mut self, loc: Loc, operand: &[Token]) -> Result<(), Failure> {
        let text = match self.expand_all(operand)[..] {
            [string] if string.kind == Kind::String => {
                literal::unescape(&self.symbols[string.symbol])
            }
            _ => Err("_Pragma takes one string".into()),
        };
        let line = self.lex_text(&text.map_err(|message| (loc, message))?, loc);
        self.pragma(loc, line);
        Ok(())
    }
}
