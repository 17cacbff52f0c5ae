//! Keywords, in all their spellings.

use gantry_ir::{Access, Space};

use crate::check::{Dialect, Storage};
use crate::types::Qualifiers;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Storage(Storage),
    Qualifier(Qualifiers),
    Space(Space),
    Access(Access),
    Basic(Basic),
    /// A specifier that means nothing here.
    Ignored,
    Inline,
    Kernel,
    Struct,
    Union,
    Enum,
    Typeof,
    Attribute,
    Alignas,
    Extension,
    StaticAssert,
    Asm,
    If,
    Else,
    For,
    While,
    Do,
    Switch,
    Case,
    Default,
    Break,
    Continue,
    Goto,
    Return,
    True,
    False,
    Sizeof,
    Alignof,
    VecStep,
    Generic,
    FunctionName,
    AsType,
    Offsetof,
    TypesCompatible,
}

/// The words that combine into C's own types.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basic {
    Signed,
    Unsigned,
    Short,
    Long,
    Char,
    Int,
    Void,
    Bool,
    Float,
    Double,
}

impl Keyword {
    pub fn of(word: &[u8], dialect: Dialect) -> Option<Self> {
        Some(match word {
            b"typedef" => Self::Storage(Storage::Typedef),
            b"static" => Self::Storage(Storage::Static),
            b"extern" => Self::Storage(Storage::Extern),
            b"const" | b"__const" | b"__const__" => Self::Qualifier(Qualifiers::CONST),
            b"volatile" | b"__volatile" | b"__volatile__" => Self::Qualifier(Qualifiers::VOLATILE),
            b"restrict" | b"__restrict" | b"__restrict__" => Self::Qualifier(Qualifiers::RESTRICT),
            b"global" | b"__global" => Self::Space(Space::Global),
            b"local" | b"__local" => Self::Space(Space::Local),
            b"constant" | b"__constant" => Self::Space(Space::Constant),
            b"private" | b"__private" => Self::Space(Space::Private),
            b"generic" | b"__generic" if dialect.has_generic() => Self::Space(Space::Generic),
            b"read_only" | b"__read_only" => Self::Access(Access::ReadOnly),
            b"write_only" | b"__write_only" => Self::Access(Access::WriteOnly),
            b"read_write" | b"__read_write" => Self::Access(Access::ReadWrite),
            b"signed" | b"__signed" | b"__signed__" => Self::Basic(Basic::Signed),
            b"unsigned" => Self::Basic(Basic::Unsigned),
            b"short" => Self::Basic(Basic::Short),
            b"long" => Self::Basic(Basic::Long),
            b"char" => Self::Basic(Basic::Char),
            b"int" => Self::Basic(Basic::Int),
            b"void" => Self::Basic(Basic::Void),
            b"_Bool" => Self::Basic(Basic::Bool),
            b"float" => Self::Basic(Basic::Float),
            b"double" => Self::Basic(Basic::Double),
            b"auto" | b"register" | b"_Noreturn" => Self::Ignored,
            b"inline" | b"__inline" | b"__inline__" => Self::Inline,
            b"kernel" | b"__kernel" => Self::Kernel,
            b"struct" => Self::Struct,
            b"union" => Self::Union,
            b"enum" => Self::Enum,
            b"__typeof" | b"__typeof__" => Self::Typeof,
            b"__attribute" | b"__attribute__" => Self::Attribute,
            b"_Alignas" => Self::Alignas,
            b"__extension__" => Self::Extension,
            b"_Static_assert" => Self::StaticAssert,
            b"__asm" | b"__asm__" => Self::Asm,
            b"if" => Self::If,
            b"else" => Self::Else,
            b"for" => Self::For,
            b"while" => Self::While,
            b"do" => Self::Do,
            b"switch" => Self::Switch,
            b"case" => Self::Case,
            b"default" => Self::Default,
            b"break" => Self::Break,
            b"continue" => Self::Continue,
            b"goto" => Self::Goto,
            b"return" => Self::Return,
            b"true" => Self::True,
            b"false" => Self::False,
            b"sizeof" => Self::Sizeof,
            b"_Alignof" | b"__alignof" | b"__alignof__" => Self::Alignof,
            b"vec_step" => Self::VecStep,
            b"_Generic" => Self::Generic,
            b"__func__" | b"__FUNCTION__" | b"__PRETTY_FUNCTION__" => Self::FunctionName,
            b"__builtin_astype" => Self::AsType,
            b"__builtin_offsetof" => Self::Offsetof,
            b"__builtin_types_compatible_p" => Self::TypesCompatible,
            _ => return None,
        })
    }

    pub fn is_specifier(self) -> bool {
        use Keyword::*;
        matches!(self, Storage(_) | Qualifier(_) | Space(_) | Access(_) | Basic(_) | Ignored)
            || matches!(
                self,
                Inline | Kernel | Struct | Union | Enum | Typeof | Attribute | Alignas
            )
    }
}
