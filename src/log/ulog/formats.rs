//! ULog's message definitions, such as `pose:uint64_t timestamp;float[3] xyz;`.

use std::collections::BTreeMap;

use crate::log::record::{Layout, Scalar};

const DEEPEST_NESTING: usize = 8;
const LONGEST_NAME: usize = 256;

#[derive(Default)]
pub struct Formats {
    definitions: BTreeMap<String, String>,
    bytes: usize,
    /// Members laid out so far, which bounds the work that definitions of definitions can cause.
    work: usize,
}

impl Formats {
    /// Whether the definition is new or changed.
    pub fn define(&mut self, name: &str, members: &str) -> bool {
        const MOST_BYTES: usize = 16 << 20;
        if self.definitions.get(name).is_some_and(|known| known == members) || self.bytes > MOST_BYTES {
            return false;
        }
        self.bytes += name.len() + members.len() + 2 * size_of::<String>();
        self.definitions.insert(name.into(), members.into());
        true
    }

    /// A message with its arrays and nested types spelled out, as `esc[0].rpm`.
    pub fn layout(&mut self, name: &str) -> Option<Layout> {
        let mut flattener =
            Flattener { definitions: &self.definitions, work: &mut self.work, layout: Layout::default() };
        flattener.add_members(name, "", 0)?;
        Some(flattener.layout)
    }
}

struct Flattener<'a> {
    definitions: &'a BTreeMap<String, String>,
    work: &'a mut usize,
    layout: Layout,
}

impl Flattener<'_> {
    fn add_members(&mut self, name: &str, prefix: &str, depth: usize) -> Option<()> {
        let members = self.definitions.get(name).filter(|_| depth < DEEPEST_NESTING)?;
        self.spend(members.len() / 16)?;
        for member in members.split_terminator(';') {
            let (kind, length, name) = parse_member(member)?;
            if prefix.len() + name.len() > LONGEST_NAME {
                return None;
            } else if name.starts_with("_padding") {
                self.layout.size += scalar(kind)?.size() * usize::from(length.unwrap_or(1));
            } else if kind == "char" {
                self.layout.add(format!("{prefix}{name}"), Scalar::Text(length.unwrap_or(1)), 1.0);
            } else if let Some(length) = length {
                (0..length).try_for_each(|index| self.add(kind, format!("{prefix}{name}[{index}]"), depth))?;
            } else {
                self.add(kind, [prefix, name].concat(), depth)?;
            }
            self.spend(1)?;
        }
        Some(())
    }

    fn add(&mut self, kind: &str, path: String, depth: usize) -> Option<()> {
        match scalar(kind) {
            Some(scalar) => self.layout.add(path, scalar, 1.0),
            None => self.add_members(kind, &format!("{path}."), depth + 1)?,
        }
        self.spend(1)
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        *self.work = self.work.saturating_add(work);
        (*self.work < crate::log::limits::FIELDS && self.layout.size <= u16::MAX.into()).then_some(())
    }
}

/// Splits `float[3] xyz` into its type, length and name.
pub fn parse_member(member: &str) -> Option<(&str, Option<u16>, &str)> {
    let (kind, name) = member.split_once(' ')?;
    match kind.split_once('[') {
        Some((kind, length)) => Some((kind, Some(length.strip_suffix(']')?.parse().ok()?), name)),
        None => Some((kind, None, name)),
    }
}

pub fn scalar(kind: &str) -> Option<Scalar> {
    Some(match kind {
        "int8_t" => Scalar::I8,
        "uint8_t" | "bool" | "char" => Scalar::U8,
        "int16_t" => Scalar::I16,
        "uint16_t" => Scalar::U16,
        "int32_t" => Scalar::I32,
        "uint32_t" => Scalar::U32,
        "int64_t" => Scalar::I64,
        "uint64_t" => Scalar::U64,
        "float" => Scalar::F32,
        "double" => Scalar::F64,
        _ => return None,
    })
}
