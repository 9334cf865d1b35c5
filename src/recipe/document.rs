//! A recipe's text as a tree: defaults and overrides go in, and every key's line is remembered.

use std::collections::HashMap;

use toml::Spanned;
use toml::de::{DeArray, DeTable, DeValue};

use super::tables::RecipeTable;
use crate::{Error, Result, check};

pub(super) const VERSION: i64 = 1;
const DEFAULTS: &str = include_str!("defaults.toml");

/// What is wrong with a Windows path in double quotes.
pub(super) const BACKSLASH: &str = "has a backslash, which starts an escape in double quotes; write a path in single quotes, or with /";
/// The keys that hold lists of tables.
pub(super) const LISTS: [&str; 20] = [
    "obstacle", "curl", "uniform", "vortex", "guide", "downhill", "file", "inlet", "goal", "crest",
    "gerstner", "emitter", "impulse", "source", "carve", "wake", "weather", "tornado", "ring",
    "paint",
];

/// The lists that add to a table's default, where the others take its place.
const ADDITIONS: [&str; 3] = ["wake", "weather", "paint"];

/// A change to one key of a recipe, from outside its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Override {
    key: String,
    value: String,
    origin: String,
}

impl Override {
    /// `key` is a whole name, such as `flow.curl[0].speed`. `value` is TOML, or else a bare string.
    pub fn new(key: impl Into<String>, value: impl Into<String>) -> Self {
        let key = key.into();
        Self {
            origin: format!("the override of {key}"),
            key,
            value: value.into(),
        }
    }

    /// Says where it came from, for messages.
    #[must_use]
    pub fn with_origin(self, origin: impl Into<String>) -> Self {
        Self {
            origin: origin.into(),
            ..self
        }
    }
}

/// Where each key, such as `flow.curl[0].scale`, was written.
#[derive(Clone, Debug, Default)]
pub(super) struct Places {
    of_keys: HashMap<String, String>,
    /// The whole key of each override, and its origin.
    overridden: Vec<(String, String)>,
}

impl Places {
    pub(super) fn has(&self, key: &str) -> bool {
        self.of_keys.contains_key(key)
    }

    pub(super) fn overridden(&self) -> &[(String, String)] {
        &self.overridden
    }

    /// A key that was left to its default takes the place of its table.
    pub(super) fn locate(&self, mut error: Error) -> Error {
        if let Error::Input {
            key,
            place: place @ None,
            ..
        } = &mut error
        {
            let ends = key
                .match_indices(['.', '['])
                .map(|(end, _)| end)
                .chain([key.len()]);
            *place = ends
                .rev()
                .find_map(|end| self.of_keys.get(&key[..end]))
                .cloned();
        }
        error
    }

    fn record(&mut self, key: &str, value: &DeValue, place: &impl Fn(usize) -> String) {
        let children: Vec<_> = match value {
            DeValue::Table(table) => table
                .iter()
                .map(|(name, child)| (join(key, name.get_ref()), name.span(), child))
                .collect(),
            DeValue::Array(items) => items
                .iter()
                .enumerate()
                .map(|(index, item)| (format!("{key}[{index}]"), item.span(), item))
                .collect(),
            _ => Vec::new(),
        };
        for (key, span, child) in children {
            self.record(&key, child.get_ref(), place);
            self.of_keys.insert(key, place(span.start));
        }
    }
}

fn join(table: &str, key: &str) -> String {
    if table.is_empty() {
        key.to_owned()
    } else {
        format!("{table}.{key}")
    }
}

pub(super) fn read<'a>(
    text: &'a str,
    name: &str,
    overrides: &'a [Override],
) -> Result<(RecipeTable, Places)> {
    let line_starts: Vec<_> = text
        .match_indices('\n')
        .map(|(offset, _)| offset + 1)
        .collect();
    let line = |offset: usize| 1 + line_starts.partition_point(|&start| start <= offset);
    let place = |offset: usize| format!("{}, line {}", name, line(offset));
    let root = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let text = text
            .lines()
            .nth(line(offset) - 1)
            .unwrap_or_default()
            .trim();
        Error::Input {
            key: format!("`{}`", text.chars().take(60).collect::<String>()),
            problem: match error.message() {
                message if text.contains('\\') => format!("{message}; it {BACKSLASH}"),
                message => message.to_owned(),
            },
            place: Some(place(offset)),
        }
    })?;
    let mut root = DeValue::Table(root.into_inner());
    let mut places = Places::default();
    places.record("", &root, &place);

    add_defaults(&mut root, overrides);
    for change in overrides {
        let value = DeValue::parse(&change.value).map_or_else(
            |_| DeValue::String(change.value.as_str().into()),
            Spanned::into_inner,
        );
        let (key, slot) = reach(&mut root, &change.key)
            .map_err(|problem| Error::input(&change.origin, problem))?;
        places.record(&key, &value, &|_| change.origin.clone());
        for end in key.match_indices(['.', '[']).map(|(end, _)| end) {
            places
                .of_keys
                .entry(key[..end].to_owned())
                .or_insert_with(|| change.origin.clone());
        }
        places.overridden.push((key.clone(), change.origin.clone()));
        places.of_keys.insert(key, change.origin.clone());
        *slot = value;
    }
    deserialize(root)
        .map_err(|error| places.locate(error))
        .map(|table| (table, places))
}

fn deserialize(root: DeValue) -> Result<RecipeTable> {
    // Before anything else: a later version's keys would only be called unknown.
    if let Some(version) = root
        .get("version")
        .and_then(|version| version.get_ref().as_integer())
    {
        check::that(
            version.as_str().parse() == Ok(VERSION),
            "version",
            format_args!("this eddyline reads version {VERSION}, not {version}"),
        )?;
    }
    serde_path_to_error::deserialize(toml::de::ValueDeserializer::from(Spanned::new(0..0, root)))
        .map_err(|error| {
            let plain = [
                ("field", "key"),
                ("variant", "value"),
                ("f64", "a number"),
                ("u32", "a whole number, 0 or more"),
                ("u64", "a whole number, 0 or more"),
            ];
            let mut problem = plain.iter().fold(
                error.inner().message().to_owned(),
                |text, (jargon, word)| text.replace(&format!(" {jargon}"), &format!(" {word}")),
            );
            if problem == "invalid type: map, expected a sequence" {
                problem = format!("is a list; write [[{}]] with double brackets", error.path());
            }
            Error::input(error.path(), with_nearest(&problem).unwrap_or(problem))
        })
}

/// Adds the likeliest of the names that serde lists after an unknown one, if one is close.
fn with_nearest(problem: &str) -> Option<String> {
    let (unknown, known) = problem
        .strip_prefix("unknown ")
        .and(problem.rsplit_once(", expected "))?;
    let typed = unknown.split('`').nth(1)?.to_lowercase();
    let edits = |name: &str| strsim::damerau_levenshtein(&typed, name);
    let is_part = |name: &str| {
        name.len().min(typed.len()) >= 3 && (name.contains(&typed) || typed.contains(name))
    };
    let is_close = |name: &&str| edits(name) <= (typed.len() / 3).max(1) || is_part(name);
    let nearest = known
        .split('`')
        .skip(1)
        .step_by(2)
        .filter(is_close)
        .min_by_key(|name| edits(name))?;
    Some(format!(
        "{unknown}; the nearest is `{nearest}`. Expected {known}"
    ))
}

/// Adds each default table that the recipe lacks, unless an override brings a layer of its own to
/// it. A river is a flow already, and gets no default one.
fn add_defaults(root: &mut DeValue, overrides: &[Override]) {
    let is_of_river = |change: &Override| parts(&change.key).next() == Some("river");
    let has_river = root.get("river").is_some() || overrides.iter().any(is_of_river);
    let DeValue::Table(root) = root else { return };
    for (name, table) in DeTable::parse(DEFAULTS)
        .expect("the defaults are TOML")
        .into_inner()
    {
        let brings_a_layer =
            overrides
                .iter()
                .any(|change| match parts(&change.key).collect::<Vec<_>>()[..] {
                    [section, layer, ..] => {
                        section == name.get_ref()
                            && LISTS.contains(&layer)
                            && !ADDITIONS.contains(&layer)
                            && table.get_ref().get(layer).is_none()
                    }
                    _ => false,
                });
        if !(brings_a_layer || (has_river && name.get_ref() == "flow")) {
            root.entry(name).or_insert(table);
        }
    }
}

fn parts(key: &str) -> impl Iterator<Item = &str> {
    key.split(['.', '[', ']'])
        .map(str::trim)
        .filter(|part| !part.is_empty())
}

/// The value at `key`, made if it is missing, and the key's full name. A list of one needs no
/// index.
fn reach<'tree, 'text>(
    root: &'tree mut DeValue<'text>,
    key: &'text str,
) -> Result<(String, &'tree mut DeValue<'text>), String> {
    let mut name = String::new();
    let mut node = root;
    let mut parts = parts(key).peekable();
    let empty_table = || Spanned::new(0..0, DeValue::Table(DeTable::new()));
    while let Some(&part) = parts.peek() {
        node = match node {
            DeValue::Table(table) => {
                name = join(&name, part);
                _ = parts.next();
                let empty = if LISTS.contains(&part) {
                    Spanned::new(0..0, DeValue::Array(DeArray::new()))
                } else {
                    empty_table()
                };
                table
                    .entry(Spanned::new(0..0, part.into()))
                    .or_insert(empty)
                    .get_mut()
            }
            DeValue::Array(items) => {
                let index = match part.parse::<usize>() {
                    Ok(index) if index <= items.len() => parts.next().map_or(0, |_| index),
                    Err(_) if items.len() <= 1 => 0,
                    _ => {
                        return Err(format!(
                            "{name} is a list of {}; pick an entry, as in {name}[0]",
                            items.len()
                        ));
                    }
                };
                if index == items.len() {
                    items.push(empty_table());
                }
                name = format!("{name}[{index}]");
                items.as_mut()[index].get_mut()
            }
            _ => return Err(format!("{name} is a value, and has no key `{part}`")),
        };
    }
    if name.is_empty() {
        Err("needs a key, as in noise.octaves=6".to_owned())
    } else {
        Ok((name, node))
    }
}
