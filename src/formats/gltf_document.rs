//! Opening a glTF file for its geometry alone, so that nothing else in it can stand in the way.

use std::path::Path;

use serde_json::Value;

use super::staged::Cause;
use super::{Resolver, portable, read_bytes};

/// An extension whose name has one of these words leaves the triangles as they are.
const HARMLESS_WORDS: [&str; 8] = [
    "material",
    "texture",
    "image",
    "light",
    "animation",
    "audio",
    "physics",
    "xmp",
];
/// Without this one, each batch of instances would be read as a single copy.
const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// The document, and the bytes of each of its buffers.
pub(super) fn open(
    bytes: &[u8],
    resolver: &dyn Resolver,
    path: &Path,
) -> Result<(gltf::Document, Vec<Vec<u8>>), Cause> {
    let (json, mut blob) = if bytes.starts_with(b"glTF") {
        let glb = gltf::Glb::from_slice(bytes)?;
        (glb.json, glb.bin.map(Vec::from))
    } else {
        (bytes.into(), None)
    };
    let mut root: Value = serde_json::from_slice(&json)?;
    check_extensions(&root)?;
    keep_geometry(&mut root);
    let root: gltf::json::Root = serde_json::from_value(root)?;
    // The library's own validation panics on this.
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    if primitives
        .flat_map(|it| it.attributes.values())
        .any(|index| index.value() >= root.accessors.len())
    {
        return Err("names a missing accessor".into());
    }
    let document = gltf::Document::from_json(root)?;
    let buffers = document
        .buffers()
        .map(|buffer| read_buffer(resolver, path, &buffer, &mut blob));
    let buffers = buffers.collect::<Result<_, _>>()?;
    Ok((document, buffers))
}

fn check_extensions(root: &Value) -> Result<(), Cause> {
    let names = |key: &str| {
        root[key]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
    };
    let is_harmless = |name: &str| HARMLESS_WORDS.iter().any(|word| name.contains(word));
    let needed = names("extensionsRequired").find(|name| !is_harmless(name));
    let Some(name) = needed.or_else(|| names("extensionsUsed").find(|&name| name == INSTANCING))
    else {
        return Ok(());
    };
    let feature = match name {
        "KHR_draco_mesh_compression" => "Draco compression",
        "EXT_meshopt_compression" | "KHR_meshopt_compression" => "meshopt compression",
        "KHR_mesh_quantization" => "quantised vertices",
        INSTANCING => "GPU instancing",
        _ => "an extension",
    };
    Err(format!(
        "uses {feature} ({}), which is not read; export it without that",
        name.escape_debug()
    )
    .into())
}

fn keep_geometry(root: &mut Value) {
    keep(
        root,
        &[
            "asset",
            "scene",
            "scenes",
            "nodes",
            "meshes",
            "accessors",
            "bufferViews",
            "buffers",
        ],
    );
    for node in items(root, "nodes") {
        keep(
            node,
            &[
                "name",
                "mesh",
                "children",
                "matrix",
                "translation",
                "rotation",
                "scale",
            ],
        );
    }
    for primitive in items(root, "meshes").flat_map(|mesh| items(mesh, "primitives")) {
        keep(primitive, &["attributes", "indices", "mode"]);
        if let Some(attributes) = primitive.get_mut("attributes") {
            keep(attributes, &["POSITION", "TEXCOORD_0"]);
        }
    }
}

fn keep(object: &mut Value, keys: &[&str]) {
    if let Some(object) = object.as_object_mut() {
        object.retain(|key, _| keys.contains(&key.as_str()));
    }
}

fn items<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object
        .get_mut(key)
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
}

fn read_buffer(
    resolver: &dyn Resolver,
    path: &Path,
    buffer: &gltf::Buffer,
    blob: &mut Option<Vec<u8>>,
) -> Result<Vec<u8>, Cause> {
    let bytes = match buffer.source() {
        gltf::buffer::Source::Uri(uri) if !uri.starts_with("data:") => {
            let name = urlencoding::decode(uri.trim_start_matches("file://"))?;
            let file = path.with_file_name(portable(name.as_ref().as_ref()));
            read_bytes(resolver, &file)
                .map_err(|error| format!("needs its buffer {error}"))?
                .into_owned()
        }
        // The library wants a folder even for data that is inside the file.
        inside => gltf::buffer::Data::from_source_and_blob(inside, Some(path), blob)?.0,
    };
    if bytes.len() < buffer.length() {
        return Err(format!(
            "is cut short: buffer {} has {} bytes of {}",
            buffer.index(),
            bytes.len(),
            buffer.length()
        )
        .into());
    }
    Ok(bytes)
}
