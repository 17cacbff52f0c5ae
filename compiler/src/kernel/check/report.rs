//! Puts a failed check into words.

use gantry_ir::{ArgKind, Pos, Space};
use gantry_passes::check::{Access, Extent, Failure, Fault, Object, Site, Touch};

use super::{Checker, size};

pub fn describe(checker: &Checker, site: &Site, failure: &Failure) -> String {
    let report = Report { checker, failure, position: position(checker, failure) };
    let what = match &site.fault {
        Fault::Bounds(access) => report.bounds(access),
        Fault::Race(access, other, lines) => report.race(access, *other, lines, site.pos),
        Fault::Barrier => report.barrier(),
    };
    match site.pos {
        Pos::NONE => what,
        pos => format!("{}: {what}", report.place(pos)),
    }
}

/// The work-item's global id, less the launch's offset.
pub fn position(checker: &Checker, failure: &Failure) -> [u64; 3] {
    [0, 1, 2].map(|d| (failure.id[d] as u32).wrapping_sub(checker.range.offset[d] as u32).into())
}

struct Report<'a> {
    checker: &'a Checker<'a>,
    failure: &'a Failure,
    position: [u64; 3],
}

/// An object, as a report speaks of it.
struct Named {
    name: String,
    extent: Extent,
}

impl Report<'_> {
    fn bounds(&self, access: &Access) -> String {
        let (item, verb) = (self.item(self.position), verb(access.touch));
        let bytes = bytes(access.bytes.into());
        let Some(offset) = access.offset(self.failure) else {
            return format!("out of bounds: {item} {verb} {bytes} through a null pointer");
        };
        let Some(Named { name, extent }) = self.object() else {
            return format!(
                "out of bounds: {item} {verb} {bytes} at address {:#x}, which is in no object",
                offset as u64
            );
        };
        let deed = format!("{item} {verb} {bytes} at offset {offset} of {name}");
        if access.touch.writes() && extent.is_read_only() {
            return format!("read-only memory: {deed}");
        }
        let room = match (extent.before, size(&extent)) {
            (_, 0) if extent.address == 0 => "is null".into(),
            (0, size) => format!("has {}", self::bytes(size)),
            (before, size) => format!("points {before} bytes into an allocation of {size}"),
        };
        format!("out of bounds: {deed}, which {room}")
    }

    fn race(&self, access: &Access, other: Touch, lines: &[Pos], own: Pos) -> String {
        let ([group, size], mut rest) = (self.group(), self.failure.other as u64);
        let position = [0, 1, 2].map(|d| {
            let within = rest % size[d];
            rest /= size[d];
            group[d] * self.checker.local[d] + within
        });
        // A cell that several have touched names only one of them, which may be this one.
        let rival = if position == self.position {
            "another work-item".into()
        } else {
            self.item(position)
        };
        let line = |&pos: &Pos| match pos.file == own.file {
            true => format!("line {}", pos.line),
            false => self.place(pos),
        };
        let lines: Vec<String> = lines.iter().filter(|pos| pos.line != 0).map(line).collect();
        let at =
            if lines.is_empty() { String::new() } else { format!(" at {}", lines.join(" or ")) };
        format!(
            "data race: {} {} {} at offset {} of {}, which {rival} {}{at} with no barrier between",
            self.item(self.position),
            verb(access.touch),
            bytes(access.bytes.into()),
            access.offset(self.failure).unwrap_or(0),
            self.object().map_or("local memory".into(), |object| object.name),
            verb(other),
        )
    }

    /// The id and the size of the work-item's group.
    fn group(&self) -> [[u64; 3]; 2] {
        let (local, global) = (self.checker.local, self.checker.range.global);
        let group = [0, 1, 2].map(|d| self.position[d] / local[d]);
        [group, [0, 1, 2].map(|d| local[d].min(global[d] as u64 - group[d] * local[d]))]
    }

    fn barrier(&self) -> String {
        let [group, size] = self.group();
        let items: u64 = size.iter().product();
        format!(
            "divergent barrier: {} waits at a barrier that only {} of the {items} in group {} reach",
            self.item(self.position),
            self.failure.index,
            self.coordinates(group),
        )
    }

    fn object(&self) -> Option<Named> {
        let Checker { kernel, checks, arguments, allocations, .. } = self.checker;
        let object = Object::from_number(self.failure.object as u32);
        let sized = |size: u64, read_only| Extent::new(object, 1, 0, size as i64, read_only);
        let (name, extent) = match object {
            Object::Argument(index) => {
                let arg = &kernel.info().args[index];
                let extent = match arg.kind {
                    ArgKind::Value { size } => sized(size.into(), true),
                    _ => arguments[index],
                };
                (format!("argument {index} {:?}", arg.name), extent)
            }
            Object::Variable(id) => {
                let global = &kernel.program.module().globals[id];
                let space: &str = global.space.into();
                let name = format!("{space} variable {:?}", global.name);
                (name, sized(global.size, global.space == Space::Constant))
            }
            Object::Private(index) => {
                let (name, size) = &checks.privates[index];
                let name = name.as_ref().map(|name| format!("private variable {name:?}"));
                (name.unwrap_or("a private variable".into()), sized(*size, false))
            }
            Object::Shared(_) => {
                let extent = *allocations.iter().find(|it| it.object == object.number().into())?;
                (format!("the SVM allocation at {:#x}", extent.address), extent)
            }
            Object::Unknown => return None,
        };
        Some(Named { name, extent })
    }

    fn item(&self, position: [u64; 3]) -> String {
        let id = [0, 1, 2].map(|d| position[d] + self.checker.range.offset[d] as u64);
        format!("work-item {}", self.coordinates(id))
    }

    fn coordinates(&self, all: [u64; 3]) -> String {
        match all[..self.checker.range.dimensions as usize] {
            [x] => x.to_string(),
            [x, y] => format!("({x}, {y})"),
            _ => format!("({}, {}, {})", all[0], all[1], all[2]),
        }
    }

    fn place(&self, pos: Pos) -> String {
        let file = self.checker.kernel.program.module().files.get(usize::from(pos.file));
        format!("{}:{}", file.map_or("", String::as_str).escape_debug(), pos.line)
    }
}

fn verb(touch: Touch) -> &'static str {
    match touch {
        Touch::Read | Touch::Poll => "reads",
        Touch::Write => "writes",
        Touch::Update => "atomically updates",
    }
}

fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}
