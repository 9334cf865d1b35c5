//! WGSL text with constants written into it, and names that cannot clash with the user's.

use std::collections::HashSet;

use bytemuck::Pod;
use naga::{Handle, Module, ScalarKind, Type, TypeInner};

use super::translate::fault;
use crate::Result;

/// The most items that WGSL promises a constant array.
pub(super) const MAX_LIST_LEN: usize = 2047;

/// What declares a table in WGSL. naga copies a `const` array wherever it is indexed, and some drivers then
/// take minutes to compile it. The other languages get a constant.
pub(super) const TABLE: &str = "var<private>";

pub(in crate::bake) struct Source {
    code: String,
    constants: Vec<Constant>,
}

struct Constant {
    name: &'static str,
    kind: String,
    /// Laid out as in a buffer.
    words: Vec<u32>,
}

impl Source {
    /// Joins `parts`, and fixes their overrides.
    pub(in crate::bake) fn new(parts: &[&str], overrides: &[(&str, u32)]) -> Self {
        let fixed = |line: &str| {
            let Some((name, default)) = line
                .strip_prefix("override ")
                .and_then(|rest| rest.split_once(" = "))
            else {
                return format!("{line}\n");
            };
            match overrides.iter().rfind(|it| it.0 == name) {
                Some((_, value)) if default.starts_with(['t', 'f']) => {
                    format!("const {name} = {};\n", *value != 0)
                }
                Some((_, value)) => format!("const {name} = {value}u;\n"),
                None => format!("const {name} = {default}\n"),
            }
        };
        Self {
            code: parts.join("\n").lines().map(fixed).collect(),
            constants: Vec::new(),
        }
    }

    /// A block comment that starts with a comma is a parameter or an argument that only some shaders
    /// have. This puts each in, or takes it out.
    pub(super) fn optional_arguments(&mut self, are_wanted: bool) {
        let mut pieces = self.code.split("/*,");
        let mut code = pieces.next().unwrap_or_default().to_owned();
        for (argument, rest) in pieces.filter_map(|piece| piece.split_once("*/")) {
            if are_wanted {
                code.extend([",", argument]);
            }
            code += rest;
        }
        self.code = code;
    }

    pub(super) fn value(&mut self, name: &'static str, kind: &str, value: &impl Pod) {
        self.constants.push(Constant {
            name,
            kind: kind.to_owned(),
            words: bytemuck::pod_collect_to_vec(bytemuck::bytes_of(value)),
        });
    }

    /// An array cannot be empty, so none gives one zeroed item.
    pub(in crate::bake) fn list<T: Pod>(&mut self, name: &'static str, kind: &str, items: &[T]) {
        let items = if items.is_empty() {
            &[T::zeroed()]
        } else {
            items
        };
        self.constants.push(Constant {
            name,
            kind: format!("array<{kind}, {}>", items.len()),
            words: bytemuck::pod_collect_to_vec(items),
        });
    }

    /// Names that start with `eddyline_` get `prefix` in its place. All others go under `prefix`
    /// and `part`.
    pub(in crate::bake) fn finish(self, prefix: &str, part: &str) -> Result<String> {
        // As variables first, so that naga says how each is laid out.
        let variables: String = self
            .constants
            .iter()
            .map(|it| format!("var<private> {}: {};\n", it.name, it.kind))
            .collect();
        let draft = self.code.clone() + &variables;
        let module = naga::front::wgsl::parse_str(&draft)
            .map_err(|error| fault(error.emit_to_string(&draft)))?;
        let mut code = self.code + "\n// The recipe's numbers.\n";
        for (_, variable) in module.global_variables.iter() {
            let constant = self
                .constants
                .iter()
                .find(|it| variable.name.as_deref() == Some(it.name))
                .ok_or_else(|| fault("it binds something"))?;
            let keyword = if constant.kind.starts_with("array") {
                TABLE
            } else {
                "const"
            };
            code += &format!(
                "{keyword} {} = {};\n",
                constant.name,
                literal(&module, variable.ty, &constant.words)
            );
        }

        let declared = |line: &'_ str| {
            let (keyword, rest) = line.split_once(' ')?;
            ["fn", "const", TABLE, "struct", "alias"]
                .contains(&keyword)
                .then(|| rest.split(|it| !is_in_a_name(it)).next().map(str::to_owned))?
        };
        let names: HashSet<_> = code.lines().filter_map(declared).collect();
        let rename = |word: &str| match word.strip_prefix("eddyline_") {
            Some(public) => format!("{prefix}_{public}"),
            None if names.contains(word) => format!("{prefix}_{part}_own_{word}"),
            None => word.to_owned(),
        };
        Ok(renamed(&code, &rename))
    }
}

/// `code` with each word outside a comment put through `rename`.
pub(super) fn renamed(code: &str, rename: &dyn Fn(&str) -> String) -> String {
    let line = |line: &str| {
        let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
        let pieces = code
            .split_inclusive(|it| !is_in_a_name(it))
            .map(|piece| piece.split_at(piece.trim_end_matches(|it| !is_in_a_name(it)).len()));
        pieces
            .map(|(word, rest)| rename(word) + rest)
            .collect::<String>()
            + comment
            + "\n"
    };
    code.lines().map(line).collect()
}

fn is_in_a_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The WGSL for the value of this type at the start of `words`.
fn literal(module: &Module, kind: Handle<Type>, words: &[u32]) -> String {
    let scalars = |scalar: naga::Scalar, words: &[u32]| {
        let text = |&word: &u32| {
            if scalar.kind == ScalarKind::Float {
                format!("{:?}f", f32::from_bits(word))
            } else {
                format!("{word}u")
            }
        };
        words.iter().map(text).collect::<Vec<_>>().join(", ")
    };
    let Type { name, inner } = &module.types[kind];
    match *inner {
        TypeInner::Scalar(scalar) => scalars(scalar, &words[..1]),
        TypeInner::Vector { size, scalar } => {
            format!(
                "vec{}({})",
                size as usize,
                scalars(scalar, &words[..size as usize])
            )
        }
        TypeInner::Array { base, stride, .. } => {
            let items: Vec<_> = words
                .chunks(stride as usize / 4)
                .map(|item| literal(module, base, item))
                .collect();
            let lines: Vec<_> = items
                .chunks(if stride > 16 { 1 } else { 2 })
                .map(|line| line.join(", "))
                .collect();
            format!("array(\n    {},\n)", lines.join(",\n    "))
        }
        TypeInner::Struct { ref members, .. } => {
            let members: Vec<_> = members
                .iter()
                .map(|it| literal(module, it.ty, &words[it.offset as usize / 4..]))
                .collect();
            format!(
                "{}({})",
                name.as_deref().unwrap_or_default(),
                members.join(", ")
            )
        }
        _ => unreachable!("the exported structs hold only numbers and vectors"),
    }
}
