//! The JSON Schema of a recipe is made from the types that read one, and the binary holds a copy of
//! the file.

use super::tables::RecipeTable;

#[test]
fn the_shipped_schema_is_the_one_that_the_types_make() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/schema/recipe.schema.json");
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    let made = format!(
        "{:#}\n",
        generator.into_root_schema_for::<RecipeTable>().as_value()
    );
    if std::env::var_os("EDDYLINE_WRITE_SCHEMA").is_some() {
        std::fs::write(path, &made).unwrap();
    }
    let shipped = std::fs::read_to_string(path).unwrap();
    assert!(
        shipped.lines().eq(made.lines()),
        "run: EDDYLINE_WRITE_SCHEMA=1 cargo test --lib schema"
    );
}
