//! The command line's outputs, in memory. `src/export/options.ts` describes each key to the user.

use std::path::PathBuf;

use eddyline::bake::{
    Baker, Conversion, Event, ExportRequest, Map, Report, Request, ShaderRequest, Subject,
};
use eddyline::formats::{Decoding, Encoding, Engine, PixelFormat};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::problem::{Problem, Result};
use crate::project::Project;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
enum Job {
    Bake(Box<Bake>),
    Shader {
        #[serde(default)]
        outputs: Vec<PathBuf>,
        #[serde(default)]
        parts: Vec<Subject>,
        prefix: Option<String>,
        engine: Option<Engine>,
    },
    Scene {
        engine: Engine,
        folder: PathBuf,
        #[serde(default)]
        parts: Vec<Subject>,
        triangles: Option<u32>,
        plugin: Option<PathBuf>,
    },
    Convert {
        input: PathBuf,
        output: PathBuf,
        max_speed: Option<f64>,
        from_engine: Option<Engine>,
        slices: Option<[usize; 2]>,
        #[serde(default)]
        encoding: EncodingKeys,
    },
    Calibrate {
        output: PathBuf,
        #[serde(default)]
        size: Vec<u32>,
        #[serde(default)]
        encoding: EncodingKeys,
    },
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Bake {
    subject: Option<Subject>,
    outputs: Vec<PathBuf>,
    maps: Vec<MapFile>,
    previews: Vec<PathBuf>,
    time: Option<f64>,
    frames: Option<u32>,
    fps: Option<f64>,
    atlas: bool,
    frame_range: Option<[u32; 2]>,
    points: Option<PathBuf>,
    region: Option<[u32; 4]>,
    mesh: Option<PathBuf>,
    vat: Option<PathBuf>,
    triangles: Option<u32>,
    encoding: EncodingKeys,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MapFile {
    channels: Vec<Map>,
    file: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct EncodingKeys {
    engine: Option<Engine>,
    flip_x: bool,
    flip_y: bool,
    flip_z: bool,
    format: Option<PixelFormat>,
    mipmaps: bool,
    signed: Option<bool>,
    deep: Option<bool>,
}

impl From<EncodingKeys> for Encoding {
    fn from(keys: EncodingKeys) -> Self {
        let mut encoding = Self::default();
        encoding.engine = keys.engine;
        encoding.flip = [keys.flip_x, keys.flip_y, keys.flip_z];
        encoding.format = keys.format;
        encoding.mipmaps = keys.mipmaps;
        encoding.signed = keys.signed;
        encoding.deep = keys.deep;
        encoding
    }
}

impl From<Bake> for Request {
    fn from(bake: Bake) -> Self {
        let mut request = Self::new(bake.subject.unwrap_or(Subject::Flow));
        request.outputs = bake.outputs;
        request.previews = bake.previews;
        request.time = bake.time;
        request.frames = bake.frames;
        request.fps = bake.fps;
        request.atlas = bake.atlas;
        request.frame_range = bake.frame_range.map(|[first, last]| first..=last);
        request.points = bake.points;
        request.region = bake.region;
        request.mesh = bake.mesh;
        request.vat = bake.vat;
        request.triangles = bake.triangles;
        request.encoding = bake.encoding.into();
        for MapFile { channels, file } in bake.maps {
            match channels[..] {
                [map] => request.maps.push((map, file)),
                _ => request.packed_maps.push((channels, file)),
            }
        }
        request
    }
}

fn run(job: Job, project: &mut Project, on_event: impl Fn(&Event)) -> Result<Report> {
    // The last two jobs need no recipe, so a broken one does not stop them.
    let recipe = project.recipe();
    let baker = Baker::in_memory()
        .with_resolver(project.files())
        .on_event(on_event);
    Ok(match job {
        Job::Bake(bake) => baker.bake(&recipe?, &(*bake).into()),
        Job::Shader {
            outputs,
            parts,
            prefix,
            engine,
        } => {
            let mut request = ShaderRequest::default();
            request.outputs = outputs;
            request.parts = parts;
            request.prefix = prefix;
            request.engine = engine;
            baker.shaders(Some(&recipe?), &request)
        }
        Job::Scene {
            engine,
            folder,
            parts,
            triangles,
            plugin,
        } => {
            let mut request = ExportRequest::new(engine, folder);
            request.parts = parts;
            request.triangles = triangles;
            request.plugin = plugin;
            baker.export(&recipe?, &request)
        }
        Job::Convert {
            input,
            output,
            max_speed,
            from_engine,
            slices,
            encoding,
        } => {
            let mut decoding = Decoding::default();
            decoding.engine = from_engine;
            decoding.slices = slices;
            let mut request = Conversion::default().with_decoding(decoding);
            request.encoding = encoding.into();
            request.max_speed = max_speed;
            baker.convert(input, output, &request)
        }
        Job::Calibrate {
            output,
            size,
            encoding,
        } => baker.calibrate(output, &size, &encoding.into()),
    }?)
}

/// Runs `job`, which is JSON, and hands each file to `on_file`. Gives the messages for the user.
#[wasm_bindgen(js_name = runExport)]
pub fn export(
    project: &mut Project,
    job: &str,
    #[wasm_bindgen(unchecked_param_type = "(stage: string, share: number | null) => void")]
    progress: &js_sys::Function,
    #[wasm_bindgen(
        unchecked_param_type = "(name: string, bytes: Uint8Array<ArrayBuffer>) => void"
    )]
    on_file: &js_sys::Function,
) -> Result<Vec<String>> {
    // By way of a value, so that a message has no line of JSON that the user never saw.
    let job = serde_json::from_str(job).and_then(serde_json::from_value);
    let on_event = |event: &Event| {
        if let &Event::Progress {
            stage, done, total, ..
        } = event
        {
            let share = (total > 1).then(|| done as f64 / total as f64);
            let share = share.map_or(JsValue::NULL, JsValue::from);
            _ = progress.call2(&JsValue::NULL, &stage.into(), &share);
        }
    };
    let report = run(job.map_err(Problem::new)?, project, on_event)?;
    for output in report.outputs {
        let name = output.path.to_string_lossy();
        let bytes = js_sys::Uint8Array::from(&output.bytes.unwrap_or_default()[..]);
        _ = on_file.call2(&JsValue::NULL, &name.as_ref().into(), &bytes);
    }
    Ok(report.messages.iter().map(ToString::to_string).collect())
}
