//! The JSON Schema of a recipe is made from the types that read one, and from `keys.toml`. The binary
//! holds a copy of the file, and the studio makes its controls from it.

use serde_json::Value;

use super::Recipe;
use super::tables::RecipeTable;

fn keys() -> Value {
    toml::from_str(include_str!("keys.toml")).unwrap()
}

fn schema() -> Value {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    let mut schema = generator.into_root_schema_for::<RecipeTable>().to_value();
    let types = schema["definitions"].clone();
    let keys = keys();
    annotate(&mut schema, "Recipe", &types, &keys);
    for (name, table) in schema["definitions"].as_object_mut().unwrap() {
        annotate(table, name, &types, &keys);
        for form in table.get_mut("anyOf").into_iter().flat_map(items_mut) {
            annotate(form, name, &types, &keys);
        }
    }
    schema
}

fn items_mut(list: &mut Value) -> &mut [Value] {
    list.as_array_mut().unwrap()
}

/// The types that a key may have, with each reference followed.
fn forms<'a>(key: &'a Value, types: &'a Value) -> Vec<&'a Value> {
    let named = key["$ref"].as_str().and_then(|it| it.rsplit('/').next());
    let listed = ["allOf", "anyOf"].map(|word| key[word].as_array());
    let inner = listed.into_iter().flatten().flatten();
    let inner = inner.chain(named.map(|name| &types[name]));
    let inner = inner.chain(key.get("items"));
    let mut all = vec![key];
    all.extend(inner.flat_map(|it| forms(it, types)));
    all
}

/// Gives each key of the table `name` its help in a recipe's words, its unit and its default.
fn annotate(table: &mut Value, name: &str, types: &Value, keys: &Value) {
    let Some(Value::Object(properties)) = table.get_mut("properties") else {
        return;
    };
    for (key, property) in properties {
        let forms = forms(property, types);
        let help = forms.iter().find_map(|form| form["description"].as_str());
        let help = help.unwrap_or_else(|| panic!("{name}.{key} has no doc comment"));
        let help = help
            .replace('\n', " ")
            .replace("`None`", "absent")
            .replace(&format!(" It is `{key}` in a recipe."), "");
        let is_number = |form: &&Value| {
            let kind = form["type"].to_string();
            kind.contains("number") || kind.contains("integer")
        };
        if forms.iter().any(is_number) {
            let unit = keys["units"][name].get(key).or(keys["units"].get(key));
            let unit = unit.unwrap_or_else(|| panic!("{name}.{key} has no unit in keys.toml"));
            property["x-unit"] = unit.clone();
        }
        property["description"] = help.into();
        if let Some(default) = keys["defaults"][name].get(key) {
            property["default"] = default.clone();
        }
    }
}

#[test]
fn the_shipped_schema_is_the_one_that_the_types_make() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/schema/recipe.schema.json");
    let made = format!("{:#}\n", schema());
    if std::env::var_os("EDDYLINE_WRITE_SCHEMA").is_some() {
        std::fs::write(path, &made).unwrap();
    }
    let shipped = std::fs::read_to_string(path).unwrap();
    assert!(
        shipped.lines().eq(made.lines()),
        "run: EDDYLINE_WRITE_SCHEMA=1 cargo test --lib schema"
    );
}

#[test]
fn to_write_a_default_changes_nothing() {
    // The least that each table needs.
    let tables = [
        ("Recipe", ""),
        ("GridTable", "[grid]"),
        ("NoiseSpec", "[noise]"),
        ("Levels", "[noise.levels]"),
        ("Uniform", "[[flow.uniform]]"),
        ("Vortex", "[[flow.vortex]]"),
        ("Guide", "[[flow.guide]]\npoints = [[0, 0], [9, 9]]"),
        (
            "Inlet",
            "[[flow.inlet]]\nrect = { min = [0, 0], max = [9, 9] }",
        ),
        (
            "Tornado",
            "[[flow.tornado]]\npoints = [[0, 0, 0], [0, 9, 0]]",
        ),
        ("VortexRing", "[[flow.ring]]\ncenter = [0, 0, 0]"),
        ("Downhill", "[[flow.downhill]]\nheight_map = 'valley.raw'"),
        ("Painted", "[[flow.file]]\npath = 'combed-bay-stroke.png'"),
        ("RiverSpec", "[river]"),
        ("RiverEdges", "[river.edges]"),
        ("Wake", "[[ocean.wake]]\npoints = [[0, 0], [9, 9]]"),
        ("Emitter", "[[particles.emitter]]"),
    ];
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/recipes");
    let read = |text: &str| {
        let it = Recipe::parse(text, folder).unwrap();
        (
            it.seed,
            it.grid,
            it.noise,
            it.flow,
            it.river,
            it.ocean,
            it.particles,
        )
    };
    let keys = keys();
    for (name, defaults) in keys["defaults"].as_object().unwrap() {
        let (_, table) = tables.iter().find(|it| it.0 == name).unwrap();
        let written = format!("{table}\n{}", toml::to_string(defaults).unwrap());
        assert!(read(&written) == read(table), "{written}");
    }
}
