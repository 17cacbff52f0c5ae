//! Finds what keeps a linked module from running: undefined names, and recursion.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::LinkError;
use crate::cfg::Cfg;
use crate::{FuncId, GlobalId, Inst, Linkage, Module, Op, Pos};

/// Checks that the kernels can run: all that they reach is defined, and no function reaches itself.
pub fn check_complete(module: &Module) -> Result<(), Vec<LinkError>> {
    let mut walk = Walk {
        module,
        progress: SecondaryMap::new(),
        seen_globals: EntitySet::new(),
        path: Vec::new(),
        has_cycle: false,
        errors: Vec::new(),
    };
    module.kernels.iter().for_each(|kernel| walk.from(kernel.entry));
    if walk.errors.is_empty() { Ok(()) } else { Err(walk.errors) }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Progress {
    #[default]
    Unseen,
    OnPath,
    Done,
}

/// A depth-first walk of the call graph.
struct Walk<'m> {
    module: &'m Module,
    progress: SecondaryMap<FuncId, Progress>,
    seen_globals: EntitySet<GlobalId>,
    /// The functions being walked, each with the references that it has yet to follow.
    path: Vec<(FuncId, Vec<&'m Inst>)>,
    errors: Vec<LinkError>,
    has_cycle: bool,
}

impl Walk<'_> {
    fn from(&mut self, entry: FuncId) {
        self.enter(entry);
        while let Some((user, references)) = self.path.last_mut() {
            let user = *user;
            match references.pop().map(|inst| (inst.op, inst.pos)) {
                Some((Op::Call(callee), pos)) => self.call(user, callee, pos),
                Some((Op::GlobalAddr(global), pos)) => self.refer(user, global, pos),
                _ => {
                    self.progress[user] = Progress::Done;
                    self.path.pop();
                }
            }
        }
    }

    fn enter(&mut self, id: FuncId) {
        let func = &self.module.functions[id];
        let cfg = Cfg::new(func);
        let insts = func.insts_in(cfg.order()).map(|value| &func[value]);
        let references = insts.filter(|inst| matches!(inst.op, Op::Call(_) | Op::GlobalAddr(_)));
        self.progress[id] = Progress::OnPath;
        self.path.push((id, references.rev().collect()));
    }

    fn call(&mut self, user: FuncId, callee: FuncId, pos: Pos) {
        let functions = &self.module.functions;
        match self.progress[callee] {
            Progress::Done => {}
            Progress::Unseen if functions[callee].linkage == Linkage::Import => {
                self.progress[callee] = Progress::Done;
                self.undefined(&functions[callee].name, &functions[user].name, pos);
            }
            Progress::Unseen => self.enter(callee),
            // One cycle is enough, and listing all could take quadratic space.
            Progress::OnPath if std::mem::replace(&mut self.has_cycle, true) => {}
            Progress::OnPath => {
                let cycle = self.path.iter().map(|step| step.0).skip_while(|&id| id != callee);
                let cycle = cycle.chain([callee]).map(|id| format!("'{}'", functions[id].name));
                let error = LinkError::Recursion { place: self.place(pos), cycle: cycle.collect() };
                self.errors.push(error);
            }
        }
    }

    fn refer(&mut self, user: FuncId, global: GlobalId, pos: Pos) {
        let module = self.module;
        let mut pending = vec![(&module.functions[user].name, global)];
        while let Some((user, id)) = pending.pop() {
            if self.seen_globals.insert(id) {
                let global = &module.globals[id];
                if global.linkage == Linkage::Import {
                    self.undefined(&global.name, user, pos);
                }
                pending.extend(global.relocations.iter().map(|entry| (&global.name, entry.target)));
            }
        }
    }

    fn undefined(&mut self, name: &str, user: &str, pos: Pos) {
        // The source knows a kernel's entry by the kernel's name.
        let (place, user) = (self.place(pos), user.trim_end_matches(".entry"));
        self.errors.push(LinkError::Undefined { place, name: name.into(), user: user.into() });
    }

    fn place(&self, Pos { file, line, column }: Pos) -> String {
        let file = self.module.files.get(usize::from(file)).filter(|_| line != 0);
        file.map(|file| format!("{file}:{line}:{column}: ")).unwrap_or_default()
    }
}
