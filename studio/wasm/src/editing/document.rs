//! A recipe's text as a tree, and changes to it that keep its comments and its layout.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::problem::{Problem, Result};

#[wasm_bindgen(typescript_custom_section)]
const JSON: &str =
    "export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };";

#[derive(Clone, Deserialize, Serialize, Tsify)]
#[serde(untagged)]
pub enum Step {
    Index(usize),
    Key(String),
}

/// Sets what is at `path`, and makes any table on the way. `null` removes it.
#[derive(Clone, Deserialize, Serialize, Tsify)]
pub struct Edit {
    path: Vec<Step>,
    #[tsify(type = "Json")]
    value: Json,
}

impl Edit {
    /// `path` is a list of keys and indices.
    pub fn new(path: Json, value: Json) -> Self {
        let path = serde_json::from_value(path).expect("keys and indices");
        Self { path, value }
    }
}

pub fn tree(text: &str) -> Result<Json> {
    toml::from_str(text).map_err(|error| Problem::new(error.message()))
}

/// Its tree, as JSON.
#[wasm_bindgen(js_name = readText)]
pub fn read_text(text: &str) -> Result<String> {
    Ok(tree(text)?.to_string())
}

#[wasm_bindgen(js_name = editText)]
pub fn edit_text(text: &str, edits: Vec<Ts<Edit>>) -> Result<String> {
    let mut document: DocumentMut = text.parse().map_err(Problem::new)?;
    for edit in edits {
        let Edit { path, value } = edit.to_rust()?;
        put(document.as_item_mut(), &path, value, 0)
            .ok_or_else(|| Problem::new("the recipe has another kind of value there"))?;
    }
    Ok(with_comments_of(text, document.to_string()))
}

/// `depth` counts the steps from the root to `item`.
fn put(item: &mut Item, path: &[Step], value: Json, depth: usize) -> Option<()> {
    let Some((step, rest)) = path.split_first() else {
        assign(item, &value, depth);
        return Some(());
    };
    if value.is_null() && rest.is_empty() {
        return remove(item, step);
    }
    let child = match step {
        Step::Index(index) => item.get_mut(*index),
        Step::Key(key) => item.as_table_like_mut()?.get_mut(key),
    };
    if let Some(child) = child {
        put(child, rest, value, depth + 1)?;
        // A list of tables that is empty has no text, so its own table may need a heading.
        let is_emptied = child.as_array_of_tables().is_some_and(|it| it.is_empty());
        return if is_emptied {
            remove(item, step)
        } else {
            Some(())
        };
    }
    if value.is_null() {
        return Some(());
    }
    let nested = rest.iter().rev().fold(value, |inner, step| match step {
        Step::Index(_) => json!([inner]),
        Step::Key(key) => json!({ key: inner }),
    });
    add(item, step, &nested, depth)
}

fn add(parent: &mut Item, step: &Step, value: &Json, depth: usize) -> Option<()> {
    match (parent, step) {
        (Item::ArrayOfTables(list), Step::Index(_)) => list.push(table(value, depth + 1)?),
        (Item::Value(Value::Array(list)), Step::Index(_)) => list.push(inline(value)),
        (Item::Table(table), Step::Key(key)) if !table.is_dotted() => {
            table.insert(key, item(value, depth + 1));
        }
        (Item::Value(Value::InlineTable(table)), Step::Key(key)) => {
            // The space before the closing brace is the last value's.
            let last = table.iter_mut().last().map(|(_, last)| last.decor_mut());
            last.into_iter().for_each(|decor| decor.clear());
            table.insert(key, inline(value));
        }
        (parent, Step::Key(key)) => {
            parent
                .as_table_like_mut()?
                .insert(key, inline(value).into());
        }
        _ => return None,
    }
    Some(())
}

fn remove(parent: &mut Item, step: &Step) -> Option<()> {
    match (parent, step) {
        (Item::ArrayOfTables(list), &Step::Index(index)) if index < list.len() => {
            list.remove(index);
        }
        (Item::Value(Value::Array(list)), &Step::Index(index)) if index < list.len() => {
            let removed = list.remove(index);
            if let Some(next) = list.get_mut(index) {
                *next.decor_mut() = removed.decor().clone();
            }
        }
        (Item::Table(table), Step::Key(key)) => {
            table.remove(key);
            // A table that is left out gets a default, which is not the same as an empty one.
            if table.is_empty() {
                table.set_implicit(false);
                table.set_dotted(false);
            }
        }
        (parent, Step::Key(key)) => drop(parent.as_table_like_mut()?.remove(key)),
        _ => return None,
    }
    Some(())
}

/// Changes only what differs, so that the rest keeps its spelling.
fn assign(old: &mut Item, new: &Json, depth: usize) {
    let len = match old {
        Item::ArrayOfTables(list) => Some(list.len()),
        _ => old.as_array().map(|list| list.len()),
    };
    match (new, len, old.as_table_like()) {
        (Json::Object(keys), _, Some(table)) => {
            let gone = table.iter().filter(|(key, _)| !keys.contains_key(*key));
            let gone: Vec<_> = gone.map(|(key, _)| Step::Key(key.to_owned())).collect();
            gone.iter().for_each(|step| _ = remove(old, step));
            for (key, value) in keys {
                put(old, &[Step::Key(key.clone())], value.clone(), depth);
            }
        }
        (Json::Array(items), Some(len), _) => {
            let gone = (items.len()..len).rev();
            gone.for_each(|index| _ = remove(old, &Step::Index(index)));
            for (index, value) in items.iter().enumerate() {
                put(old, &[Step::Index(index)], value.clone(), depth);
            }
        }
        _ => match old {
            Item::Value(value) if is_same(value, new) => {}
            Item::Value(value) => {
                let decor = value.decor().clone();
                *value = inline(new);
                *value.decor_mut() = decor;
            }
            _ => *old = item(new, depth),
        },
    }
}

fn is_same(old: &Value, new: &Json) -> bool {
    let number = old.as_float().or(old.as_integer().map(|it| it as f64));
    (number.is_some() && number == new.as_f64()) || old.as_str().is_some_and(|it| new == it)
}

/// The parts and their own tables get headings, as do lists of tables. Shapes stay on one line.
fn item(value: &Json, depth: usize) -> Item {
    const MAX_HEADED_DEPTH: usize = 2;
    let headed = match value {
        _ if depth > MAX_HEADED_DEPTH => None,
        Json::Array(items) if !items.is_empty() => {
            let tables = items.iter().map(|it| table(it, MAX_HEADED_DEPTH));
            tables.collect::<Option<ArrayOfTables>>().map(Item::from)
        }
        _ => table(value, depth).map(Item::from),
    };
    headed.unwrap_or_else(|| inline(value).into())
}

fn table(value: &Json, depth: usize) -> Option<Table> {
    let keys = value.as_object()?.iter();
    let mut table: Table = keys.map(|(key, it)| (key, item(it, depth + 1))).collect();
    table.set_implicit(!table.is_empty());
    Some(table)
}

fn inline(value: &Json) -> Value {
    match value {
        Json::Null => InlineTable::new().into(),
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => match number.as_i64() {
            Some(whole) => whole.into(),
            None => number.as_f64().unwrap_or_default().into(),
        },
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().map(inline).collect(),
        Json::Object(keys) => keys.iter().map(|(key, it)| (key, inline(it))).collect(),
    }
}

/// The lines of comment above a key go with it when it is removed, though they may be about anything. If
/// `new` is `old` with lines taken out, this puts those back.
fn with_comments_of(old: &str, new: String) -> String {
    let mut remaining = new.split_inclusive('\n').peekable();
    let is_kept = |line: &&str| remaining.next_if_eq(line).is_some() || line.starts_with('#');
    let merged = old.split_inclusive('\n').filter(is_kept).collect();
    if remaining.peek().is_none() {
        merged
    } else {
        new
    }
}
