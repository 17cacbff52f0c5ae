//! Overload resolution, among the program's functions and the library's.

use std::sync::Arc;

use gantry_cpp::{Loc, Symbol};
use gantry_ir::{FuncId, Space};
use smallvec::SmallVec;

use super::convert::Fit;
use super::{Binding, Checker, Dialect, Reported, Result, Tag};
use crate::library::{self, Lengths, Overload};
use crate::parse::Keyword;
use crate::tree::{ExprId, Signature};
use crate::types::{self, Kind, Type};

#[derive(Clone)]
pub struct Candidate {
    pub signature: Signature,
    pub callee: Callee,
}

#[derive(Clone, Copy)]
pub enum Callee {
    Own(FuncId),
    Builtin(library::Definition, Lengths),
}

/// A candidate that can take a call's arguments.
pub struct Viable {
    /// With its lanes and address spaces filled in.
    pub signature: Signature,
    pub callee: Callee,
    /// How many times a function of scalars is to be called.
    pub lanes: u8,
    fits: SmallVec<[Fit; 4]>,
}

impl Viable {
    /// Widening a scalar, and even more a conversion that warns, is a last resort.
    fn tier(&self) -> Fit {
        match self.fits.iter().max() {
            Some(&worst) if worst >= Fit::LosesQualifiers => worst,
            Some(&worst) if worst >= Fit::Widened => Fit::Widened,
            _ => Fit::Exact,
        }
    }

    fn beats(&self, other: &Self) -> bool {
        if self.fits == other.fits {
            return matches!((self.callee, other.callee), (Callee::Own(_), Callee::Builtin(..)));
        }
        self.fits.iter().zip(&other.fits).all(|(own, others)| own <= others)
    }
}

impl Checker<'_> {
    /// The library's overloads that the code being checked may call.
    pub(super) fn builtin_candidates(&mut self, name: Symbol) -> Arc<[Candidate]> {
        if let Some(known) = self.scopes.builtins.get(&name) {
            return known.clone();
        }
        let text = &self.symbols[name];
        let hidden = text.starts_with(b"__") && !self.dialect.is_library;
        let candidates = if hidden { Arc::default() } else { self.library_candidates(text) };
        self.scopes.builtins.insert(name, candidates.clone());
        candidates
    }

    pub(super) fn library_candidates(&mut self, name: &[u8]) -> Arc<[Candidate]> {
        let Dialect { is_library, version, .. } = self.dialect;
        self.program.has_sub_group_calls |= !is_library && name.starts_with(b"sub_group_");
        let visible = library::overloads(name).filter(|it| is_library || it.is_in(version));
        visible.filter_map(|overload| self.library_candidate(&overload)).collect()
    }

    fn library_candidate(&mut self, overload: &Overload) -> Option<Candidate> {
        let mut types = overload.types().map(|spelling| self.library_type(spelling));
        let signature = Signature { result: types.next()??, params: types.collect::<Option<_>>()? };
        Some(Candidate {
            signature,
            callee: Callee::Builtin(overload.definition, overload.lengths),
        })
    }

    /// Reads a type from the library's index: qualifiers, one name and stars, between spaces.
    fn library_type(&mut self, spelling: &str) -> Option<Type> {
        let (mut ty, mut access, mut is_tag) = (Type::from(Kind::Void), None, false);
        for word in spelling.as_bytes().split(|&byte| byte == b' ') {
            match Keyword::of(word, Dialect::of_library(false)) {
                Some(Keyword::Qualifier(qualifier)) => ty.qualifiers |= qualifier,
                Some(Keyword::Space(space)) => ty.space = Some(space),
                Some(Keyword::Access(written)) => access = Some(written),
                Some(Keyword::Struct | Keyword::Union | Keyword::Enum) => is_tag = true,
                _ if let Some(kind) = types::predefined(word) => ty.kind = kind,
                _ if word == b"*" => {
                    let space = ty.space.unwrap_or(Space::Generic);
                    ty = self.program.types.pointer_to(ty.in_space(space));
                }
                _ if is_tag => {
                    ty.kind = match self.scopes.tag(self.symbols.find(word)?)?.0 {
                        Tag::Record(record) => Kind::Record(record),
                        Tag::Enum(scalar) => Kind::Scalar(scalar),
                    };
                }
                _ => match self.scopes.binding(self.symbols.find(word)?)? {
                    Binding::Typedef(named) => ty.kind = named.kind,
                    _ => return None,
                },
            }
        }
        if let Kind::Image(image, _) = ty.kind {
            ty.kind = Kind::Image(image, access);
        }
        Some(ty.unqualified())
    }

    /// What a parameter or the result of a function of scalars is in its form for vectors.
    fn widen(&mut self, ty: Type, lanes: u8) -> Type {
        let wide = |ty: Type| ty.scalar().map_or(ty, |it| Type::numeric(it, lanes).within(ty));
        match self.program.types.target(ty) {
            _ if lanes == 1 => ty,
            Some(target) => self.program.types.pointer_to(wide(target)),
            None => wide(ty),
        }
    }

    /// The type that a built-in's parameter has for this argument. A pointer that names no address
    /// space takes the argument's.
    fn adapt(&mut self, param: Type, argument: Type) -> Type {
        let types = &mut self.program.types;
        match (types.target(param), types.target(argument).and_then(|target| target.space)) {
            (Some(target), Some(space))
                if target.space == Some(Space::Generic)
                    && (space != Space::Constant || target.is_read_only()) =>
            {
                types.pointer_to(target.in_space(space))
            }
            _ => param,
        }
    }

    fn viable(&mut self, candidate: &Candidate, args: &[ExprId], widest: u8) -> Option<Viable> {
        let Candidate { ref signature, callee } = *candidate;
        if signature.params.len() != args.len() {
            return None;
        }
        let lanes = match callee {
            Callee::Builtin(_, Lengths::Any) => widest,
            Callee::Builtin(_, Lengths::Only(lanes)) => lanes,
            Callee::Own(_) => 1,
        };
        let (mut params, mut fits) = (SmallVec::new(), SmallVec::new());
        for (&param, &arg) in signature.params.iter().zip(args) {
            let written = self.widen(param, lanes);
            let param = match callee {
                Callee::Builtin(..) => self.adapt(written, self.ty(arg)),
                Callee::Own(_) => written,
            };
            // An overload that names the address space is the closer one.
            let fit =
                self.fit(arg, param).max(if param == written { Fit::Exact } else { Fit::Promoted });
            fits.push((fit < Fit::IntegerAndPointer).then_some(fit)?);
            params.push(param);
        }
        let signature = Signature { result: self.widen(signature.result, lanes), params };
        Some(Viable { signature, callee, lanes, fits })
    }

    /// Chooses the candidate that suits the arguments, which are values.
    pub(super) fn resolve(
        &mut self,
        name: &[u8],
        candidates: &[Candidate],
        args: &[ExprId],
        loc: Loc,
    ) -> Result<Viable> {
        let lanes_of = |ty: Type| self.program.types.target(ty).unwrap_or(ty).lanes();
        let widest = args.iter().map(|&arg| lanes_of(self.ty(arg))).max().unwrap_or(1);
        let mut viable: Vec<_> =
            candidates.iter().filter_map(|it| self.viable(it, args, widest)).collect();
        let tier = viable.iter().map(Viable::tier).min();
        viable.retain(|it| Some(it.tier()) == tier);
        let beats = |a: usize, b: usize| viable[a].beats(&viable[b]);
        let leader =
            (0..viable.len()).reduce(|best, next| if beats(next, best) { next } else { best });
        if let Some(best) = leader
            && (0..viable.len()).all(|other| other == best || beats(best, other))
        {
            return Ok(viable.swap_remove(best));
        }
        let name = String::from_utf8_lossy(name);
        if viable.is_empty() {
            self.no_match(&name, args, loc);
            self.list_candidates(&name, candidates.iter().map(|it| &it.signature).collect());
        } else {
            let call = self.program.types.prototype(&name, args.iter().map(|&arg| self.ty(arg)));
            self.error(loc, format!("call to '{call}' is ambiguous"));
            let unbeaten = viable.iter().filter(|it| !viable.iter().any(|other| other.beats(it)));
            self.list_candidates(&name, unbeaten.map(|it| &it.signature).collect());
        }
        Err(Reported)
    }

    pub(super) fn no_match(&mut self, name: &str, args: &[ExprId], loc: Loc) -> Reported {
        let call = self.program.types.prototype(name, args.iter().map(|&arg| self.ty(arg)));
        self.error(loc, format!("no matching function for call to '{call}'"))
    }

    fn list_candidates(&mut self, name: &str, signatures: Vec<&Signature>) {
        const SHOWN: usize = 4;
        for signature in signatures.iter().take(SHOWN) {
            let call = self.program.types.prototype(name, signature.params.iter().copied());
            self.diagnostics
                .note(Loc::default(), format!("candidate: {}", call.replace("generic ", "")));
        }
        if signatures.len() > SHOWN {
            self.diagnostics.note(Loc::default(), format!("and {} more", signatures.len() - SHOWN));
        }
    }
}
