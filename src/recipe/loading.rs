//! Reading the images and the meshes that a recipe names.

use std::borrow::Cow;
use std::cell::RefCell;
use std::path::{Path, PathBuf};

use crate::formats::flow_texture::WHOLE_SPEED;
use crate::formats::raster::{Image, is_raw};
use crate::formats::stored::StoredFlow;
use crate::formats::{Decoding, Engine, Resolver, level, no_data, portable, unreadable};
use crate::raster::source::{Fill, Origin, RasterSource, Reading};
use crate::terrain::rasterize::{self, Part};
use crate::{
    Coast, Error, Field, Grid, Paint, Raster, Result, RiverSource, RiverSpec, SolvedCoast,
    SourceArea, TriangleMesh, check,
};

/// What an image's values stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Mask,
    /// Heights whose unit does not matter, or is that of a level beside them.
    Heights,
    /// The terrain's heights.
    Metres,
    /// A river's depths at its start.
    Depths,
}

/// A mask or a height map, with all that reading it depended on and gave.
#[derive(Clone, Debug)]
pub(super) struct Loaded {
    request: (PathBuf, RasterSource, Meaning, Grid),
    raster: Raster,
    pub inputs: Vec<PathBuf>,
    notes: Vec<String>,
}

pub(super) struct Loader<'a> {
    pub folder: &'a Path,
    resolver: &'a dyn Resolver,
    /// Those that need not be read again.
    pub known: Vec<Loaded>,
    /// Those that this recipe has.
    pub loaded: RefCell<Vec<Loaded>>,
    /// Every file that has been read.
    pub inputs: RefCell<Vec<PathBuf>>,
    /// What the recipe's author should know of them.
    pub notes: RefCell<Vec<String>>,
}

impl Resolver for Loader<'_> {
    fn read(&self, path: &Path) -> std::io::Result<Cow<'_, [u8]>> {
        self.resolver
            .read(path)
            .inspect(|_| self.inputs.borrow_mut().push(path.to_owned()))
    }
}

impl<'a> Loader<'a> {
    pub(super) fn new(folder: &'a Path, resolver: &'a dyn Resolver) -> Self {
        Self {
            folder,
            resolver,
            known: Vec::new(),
            loaded: RefCell::default(),
            inputs: RefCell::default(),
            notes: RefCell::default(),
        }
    }

    /// A flow map or a field, and the grid that it lies on if it is a volume.
    pub(super) fn flow(&self, raster: &Raster) -> Result<(Raster, Option<Grid>)> {
        let mut grid = None;
        let raster = self.load("path", raster, &mut |path, source, notes| {
            let mut stored = self.stored(path, source)?;
            notes.append(&mut stored.notes);
            if stored.velocity.shape().len() == 3 {
                grid = Some(stored.grid_or_cells()?);
            }
            Ok(stored.velocity.into())
        })?;
        Ok((raster, grid))
    }

    /// With its velocity and its opacity.
    pub(super) fn paint(&self, layer: &Paint) -> Result<Paint> {
        let mut loaded = layer.clone();
        loaded.velocity = self.load("path", &layer.velocity, &mut |path, source, notes| {
            let stored = self.stored(path, source)?;
            notes.extend(stored.notes.into_iter().filter(|note| note != WHOLE_SPEED));
            let opacities = stored.opacity.as_ref().map_or(&[1.0][..], Field::values);
            if opacities.iter().all(|&opacity| opacity == 0.0) {
                notes.push("is transparent all over, so it paints nothing".to_owned());
            } else if layer.mask.is_none() && opacities.iter().all(|&opacity| opacity == 1.0) {
                notes.push("is opaque all over, so it hides the whole flow; save it with transparency, or give it a mask".to_owned());
            }
            loaded.opacity = stored.opacity.map(Raster::from);
            loaded.full_scale = stored.max_speed.unwrap_or(1.0);
            Ok(stored.velocity.into())
        })?;
        Ok(loaded)
    }

    fn stored(&self, path: &Path, source: &RasterSource) -> Result<StoredFlow> {
        let engine = source.engine.as_deref().and_then(Engine::named);
        let mut stored = StoredFlow::read(
            self.resolver,
            path,
            &Decoding {
                engine,
                slices: source.slices,
            },
        )?;
        self.inputs.borrow_mut().push(path.to_owned());
        stored.keep_first_frame();
        Ok(stored)
    }

    /// With its triangles.
    pub(super) fn mesh(&self, mesh: &TriangleMesh) -> Result<TriangleMesh> {
        let source = mesh.source.clone().unwrap_or_default();
        check_keys(&source, Meaning::Mask)?;
        let parts = level::parts(self, &self.path_of("mesh", &source)?, &source.reading);
        let parts = parts.map_err(|error| Error::input("mesh", error))?;
        let triangles = parts.iter().flat_map(|part| {
            part.triangles
                .iter()
                .map(|corners| corners.map(|corner| part.positions[corner as usize]))
        });
        let mut loaded = TriangleMesh::new(triangles);
        loaded.source = Some(source);
        loaded.resolution = mesh.resolution;
        Ok(loaded)
    }

    /// Where the file is that the recipe names under `key`.
    fn path_of(&self, key: &str, source: &RasterSource) -> Result<PathBuf> {
        let is_garbled = source.path.to_string_lossy().contains(char::is_control);
        check::that(!is_garbled, key, super::document::BACKSLASH)?;
        Ok(self.folder.join(portable(&source.path)))
    }

    /// A mask or a height map for `grid`. One that stands for the terrain is left as it is.
    pub(super) fn raster(&self, raster: &Raster, meaning: Meaning, grid: &Grid) -> Result<Raster> {
        let source = raster.source.clone().unwrap_or_default();
        let request = (self.folder.to_owned(), source, meaning, *grid);
        let loaded = match self.known.iter().find(|known| known.request == request) {
            Some(known) => known.clone(),
            None => {
                let own = Self::new(self.folder, self.resolver);
                Loaded {
                    request,
                    raster: own.read_raster(raster, meaning, grid)?,
                    inputs: own.inputs.into_inner(),
                    notes: own.notes.into_inner(),
                }
            }
        };
        self.inputs.borrow_mut().extend_from_slice(&loaded.inputs);
        self.notes.borrow_mut().extend_from_slice(&loaded.notes);
        let raster = loaded.raster.clone();
        self.loaded.borrow_mut().push(loaded);
        Ok(raster)
    }

    fn read_raster(&self, raster: &Raster, meaning: Meaning, grid: &Grid) -> Result<Raster> {
        let source = raster.source.clone().unwrap_or_default();
        check_keys(&source, meaning)?;
        let key = match source.origin {
            Origin::Terrain => return Ok(raster.clone()),
            Origin::Mesh | Origin::MeshTop | Origin::MeshCut(_) => "mesh",
            Origin::Image if meaning == Meaning::Mask => "mask",
            Origin::Image if meaning == Meaning::Depths => "",
            Origin::Image => "height_map",
        };
        self.load(key, raster, &mut |path, source, notes| {
            let reading = &source.reading;
            match source.origin {
                Origin::MeshTop => top(&level::parts(self, path, reading)?, reading, grid, notes).map_err(unreadable(path)),
                Origin::MeshCut(level) => cut(&level::parts(self, path, reading)?, level, grid, notes).map_err(unreadable(path)),
                _ if meaning == Meaning::Mask => Image::open(self, path, reading, 0.0)?.mask(source.is_inverted, Some(grid), notes),
                _ => {
                    let image = Image::open(self, path, reading, f32::NAN)?;
                    if meaning != Meaning::Heights && image.is_normalized() && reading.range.is_none() {
                        notes.push("has no range, so its white is 1 m above its black; write range = [lowest, highest]".to_owned());
                    }
                    image.heights(notes)
                }
            }
        })
    }

    /// With its depths and its sources' masks.
    pub(super) fn river(&self, mut river: RiverSpec, grid: &Grid) -> Result<RiverSpec> {
        let start = river
            .start
            .map(|depths| self.raster(&depths, Meaning::Depths, grid));
        river.start = start
            .transpose()
            .map_err(|error| error.under("river.start"))?;
        river.source = check::each("river.source", &river.source, |source| {
            let area = match &source.area {
                SourceArea::Mask(mask) => self.raster(mask, Meaning::Mask, grid)?.into(),
                other => other.clone(),
            };
            Ok(RiverSource { area, ..*source })
        })?;
        Ok(river)
    }

    /// The file is no input, since the bake that reads it may write it again.
    pub(super) fn solved_coast(&self, coast: &Coast) -> Result<Option<SolvedCoast>> {
        const KEY: &str = "ocean.coast.solved";
        let Some(path) = &coast.solved_path else {
            return Ok(None);
        };
        let is_garbled = path.to_string_lossy().contains(char::is_control);
        check::that(!is_garbled, KEY, super::document::BACKSLASH)?;
        let path = self.folder.join(portable(path));
        let name = path.display();
        let problem = match self.resolver.read(&path) {
            Ok(bytes) => match SolvedCoast::parse(&bytes) {
                Ok(solved) => return Ok(Some(solved)),
                Err(problem) => problem,
            },
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                self.notes.borrow_mut().push(format!(
                    "{name} is not there, so the coast is solved each time; save it with \
                     `eddyline ocean` and -o {name}"
                ));
                return Ok(None);
            }
            Err(error) => format!("cannot be read: {error}"),
        };
        Err(Error::input(KEY, format_args!("{name} {problem}")))
    }

    /// Runs `read` on the raster's file, which the recipe names under `key`.
    fn load(&self, key: &str, raster: &Raster, read: &mut Read) -> Result<Raster> {
        let source = raster.source.clone().unwrap_or_default();
        let path = self.path_of(key, &source)?;
        let mut notes = Vec::new();
        let loaded = read(&path, &source, &mut notes).map_err(|error| Error::input(key, error))?;
        self.notes.borrow_mut().extend(
            notes
                .iter()
                .map(|note| format!("{} {note}", path.display())),
        );
        Ok(Raster {
            source: Some(source),
            ..loaded
        })
    }
}

/// Reads a file as its source says, and may add notes that start with a verb.
type Read<'a> = dyn FnMut(&Path, &RasterSource, &mut Vec<String>) -> Result<Raster> + 'a;

/// Refuses a key that this kind of file has no use for, or one that is out of range.
fn check_keys(
    RasterSource {
        origin,
        path,
        reading,
        ..
    }: &RasterSource,
    meaning: Meaning,
) -> Result<()> {
    let is_image = *origin == Origin::Image;
    let is_mesh = matches!(origin, Origin::Mesh | Origin::MeshTop | Origin::MeshCut(_));
    let given = toml::Table::try_from(reading).map_err(|error| Error::input("", error))?;
    for key in given.keys() {
        let (applies, owner) = match key.as_str() {
            _ if *origin == Origin::Terrain => (false, "a height_map of this table's own"),
            "range" => (is_image && meaning != Meaning::Mask, "a height_map"),
            "size" | "bits" | "byte_order" => (
                is_image && is_raw(path),
                "a .raw, .r8, .r16 or .r32 file, which has no header",
            ),
            "nodes" | "exclude" | "scale" | "up" => (is_mesh, "a mesh"),
            "fill" => (
                is_image || *origin == Origin::MeshTop,
                "an image, or the terrain's mesh",
            ),
            _ => (is_image, "an image"),
        };
        check::that(applies, key, format_args!("is for {owner}"))?;
    }
    if let Some(Fill::Value(value)) = reading.fill {
        check::coordinates("fill", &[value])?;
    }
    if let Origin::MeshCut(level) = origin {
        check::coordinates("water_level", &[*level])?;
    }
    check::coordinates("range", reading.range.as_slice().as_flattened())?;
    check::within("scale", reading.scale.unwrap_or(1.0), 1e-9..=1e9)
}

/// A mesh's heights, seen from above.
fn top(
    parts: &[Part],
    reading: &Reading,
    grid: &Grid,
    notes: &mut Vec<String>,
) -> Result<Raster, String> {
    let mut heights = rasterize::top(parts, grid);
    let gaps = heights
        .texels
        .iter()
        .filter(|height| height.is_nan())
        .count();
    if gaps == heights.texels.len() {
        return Err(format!("has no triangle over the grid: {}", placing(parts)));
    }
    let lowest = heights.range()[0];
    if gaps > 0 && reading.fill.is_none() {
        let percent = 100.0 * gaps as f64 / heights.texels.len() as f64;
        notes.push(format!(
            "leaves {percent:.2}% of the grid with no data, which takes its lowest height; write fill = \"nearest\" or a height for another. As it is, {}",
            placing(parts)
        ));
    }
    let fill = reading.fill.unwrap_or(Fill::Value(lowest.into()));
    no_data::fill_gaps(&mut heights, fill).map_err(|cause| cause.to_string())?;
    Ok(Raster::from(heights.into_field()).on_corners())
}

/// A mask of a mesh's cut at the water's `level`.
fn cut(parts: &[Part], level: f64, grid: &Grid, notes: &mut Vec<String>) -> Result<Raster, String> {
    let mask = rasterize::cut(parts, grid, level);
    let [least, most] = mask.range();
    if least > 0.0 {
        return Err(format!(
            "leaves no water at a water_level of {level}: {}",
            placing(parts)
        ));
    }
    if most == 0.0 {
        notes.push(format!(
            "has no solid over the grid at a water_level of {level}: {}",
            placing(parts)
        ));
    }
    Ok(mask.into_field().into())
}

/// Where a mesh lies, in the words of a `[grid]`.
fn placing(parts: &[Part]) -> String {
    let [low, high] = rasterize::bounds(parts).map(|corner| corner.as_vec3());
    let extent = high - low;
    format!(
        "it covers origin = [{}, {}] and extent = [{}, {}], at heights from {} to {}",
        low.x, low.z, extent.x, extent.z, low.y, high.y
    )
}
