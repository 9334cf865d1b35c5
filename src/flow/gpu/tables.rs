//! A scene's numbers, laid out as `shaders/kernels/flow_bindings.wgsl` reads them. Nothing here needs a
//! device.

use bytemuck::cast_slice;
use glam::{DVec2, DVec3, UVec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::grid::TexelMap;
use super::layers::LayerTables;
use crate::flow::current::HEADING_STEPS;
use crate::flow::walls::Walls;
use crate::flow::{Flow, Moment, Scene};
use crate::gpu::{Domain, Fixed, Scale, shader_struct};
use crate::noise::gpu::{Octave, PerlinDrift};

/// The override for turbulence that changes with time.
pub(super) const EVOLVES: &str = "EVOLVES";

shader_struct!(Vortex {
    center: Fixed,
    per_radius: f32,
    speed: f32,
    _pad: [u32; 2]
});
shader_struct!(Edge {
    start: Fixed,
    end: Fixed,
    tangent: [f32; 2],
    span: f32,
    inflation: f32,
    bound: f32,
    count: u32,
    hollow: u32,
    _pad: u32,
});
shader_struct!(Anchor {
    point: Fixed,
    frame: [f32; 4]
});
shader_struct!(Solid {
    center: Fixed,
    half: [f32; 3],
    radius: f32,
    gauge: [[f32; 4]; 3],
    bias: [f32; 3],
    per_steady_band: f32
});
shader_struct!(Map {
    scale: Scale,
    size: [u32; 4],
    rate: [f32; 2],
    _pad: [u32; 2]
});
shader_struct!(FlowParameters {
    domain: Domain,
    mask: Map,
    current: Map,
    paint: Map,
    starts: [u32; 4],
    layer_starts: [u32; 4],
    drift: [f32; 3],
    floor: f32,
    vortices: u32,
    edges: u32,
    solids: u32,
    band: f32,
    reach: f32,
    glide: f32,
    blobs: u32,
    paint_start: u32,
});

/// A scene's numbers, as the shader has them.
pub(crate) struct Tables {
    pub parameters: FlowParameters,
    pub scenery: Vec<u32>,
    pub octaves: Vec<Octave>,
    /// How many of [`drifts`] one moment has.
    pub(super) drifts: usize,
    pub constants: Vec<(&'static str, u32)>,
}

impl Tables {
    pub(crate) fn new(flow: &Flow) -> Self {
        Self::of_scene(&flow.scene)
    }

    pub(super) fn of_scene(scene: &Scene) -> Self {
        let walls = scene.walls.as_ref();
        let current = scene.current.as_ref();
        let bodies = scene.solids.as_ref();
        let mask = walls.and_then(|walls| walls.mask.as_ref());
        let is_volume = scene.grid.dimensions() == 3;
        let vortex = |vortex: &crate::flow::Vortex| {
            let center = vortex.center.extend(0.0);
            let center = Fixed::new(if is_volume { center.xzy() } else { center });
            Vortex {
                center,
                per_radius: vortex.radius.recip() as f32,
                speed: vortex.speed as f32,
                _pad: [0; 2],
            }
        };
        let solid = |solid: &crate::flow::solids::Solid| Solid {
            center: Fixed::new(solid.center),
            half: solid.form.half.as_vec3().into(),
            radius: solid.form.radius as f32,
            gauge: [0, 1, 2].map(|axis| solid.gauge.col(axis).as_vec3().extend(0.0).into()),
            bias: solid.bias.as_vec3().into(),
            per_steady_band: solid.steady_band.recip() as f32,
        };
        let edges = walls.map(edges).unwrap_or_default();
        let solids: Vec<_> = bodies
            .iter()
            .flat_map(|bodies| &bodies.list)
            .map(solid)
            .collect();
        let vortices: Vec<_> = scene.vortices.iter().map(vortex).collect();
        // Layers with no speed need no solve. One cell of zeros stands in, so that speeding them up
        // needs no new kernel.
        let has_idle_current = current.is_none() && walls.is_some() && scene.has_drift_layers();
        let shore = mask.map_or(&[][..], |mask| &mask.plane.texels);
        let anchors = anchors(scene);
        let solids_and_anchors = [cast_slice(&solids), cast_slice(&anchors)].concat();
        // Where the voxels will lie changes no record's length.
        let lengths = LayerTables::new(scene, 0).lists().map(<[u32]>::len);
        let room = vec![0; lengths.iter().sum()];
        let parts: [&[u32]; 5] = [
            cast_slice(&vortices),
            cast_slice(&edges),
            &solids_and_anchors,
            &room,
            cast_slice(shore),
        ];
        let start_of = |part: usize| parts[..part].iter().map(|part| part.len()).sum::<usize>();
        let mut scenery = parts.concat();
        if let Some(current) = current {
            append_cells(&mut scenery, &current.cells.texels, |cell| {
                bytemuck::cast((cell.zw() * HEADING_STEPS).round().as_i16vec2())
            });
        } else if let Some(volume) = &scene.volume {
            append_cells(&mut scenery, &volume.values, |cell| cell.z.to_bits());
        } else if has_idle_current {
            scenery.extend([0; 3]);
        }
        let paint_start = scenery.len() as u32;
        let paint = scene.paint.as_ref();
        scenery.extend_from_slice(paint.map_or(&[], |paint| cast_slice(&paint.values)));
        let layers = LayerTables::new(scene, scenery.len() as u32);
        scenery[start_of(3)..start_of(4)].copy_from_slice(&layers.lists().concat());
        layers
            .values()
            .for_each(|values| scenery.extend_from_slice(values));
        let mask_size = mask.map_or(UVec3::ZERO, |it| {
            UVec3::new(it.plane.width as u32, it.plane.height as u32, 1)
        });
        let current_grid = scene
            .volume
            .as_ref()
            .map_or(&scene.grid, |volume| &volume.grid);
        let current_size = if has_idle_current {
            UVec3::ONE
        } else {
            current_grid.size()
        };
        let parameters = FlowParameters {
            domain: Domain::new(&scene.grid),
            mask: TexelMap::of_mask(scene).of_size(mask_size),
            current: TexelMap::of_current(scene).of_size(current_size),
            paint: paint.map_or_else(Map::default, |it| {
                TexelMap::of_cells(&it.grid).of_size(it.grid.size())
            }),
            starts: [1, 2, 4, 5].map(|part| start_of(part) as u32),
            layer_starts: [0, 1, 2, 3]
                .map(|list| (start_of(3) + lengths[..list].iter().sum::<usize>()) as u32),
            drift: scene.uniform.as_vec3().into(),
            floor: scene.floor as f32,
            vortices: scene.vortices.len() as u32,
            edges: edges.len() as u32,
            solids: solids.len() as u32,
            band: walls
                .map(|walls| walls.band)
                .or(bodies.map(|bodies| bodies.band))
                .unwrap_or(1.0) as f32,
            reach: walls.map_or(1.0, |walls| walls.reach as f32),
            glide: if has_idle_current {
                1e-12
            } else {
                scene.glide() as f32
            },
            blobs: layers.blob_count(),
            paint_start,
        };
        let switches = [
            ("VOLUME", is_volume),
            ("TILED", scene.grid.is_tiled()),
            ("VORTICES", !scene.vortices.is_empty() && !has_idle_current),
            ("EDGES", !edges.is_empty()),
            ("ANCHORED", !anchors.is_empty()),
            ("LOOPS", scene.loops()),
            ("PAINT", paint.is_some()),
            ("MASK", mask.is_some()),
            ("SOLIDS", bodies.is_some()),
            ("DEFLECTS", bodies.is_some() && scene.has_drift_layers()),
            (
                EVOLVES,
                scene.octaves.iter().any(|octave| octave.evolve > 0.0),
            ),
            (
                "CURRENT",
                current.is_some() || scene.volume.is_some() || has_idle_current,
            ),
        ];
        let switches = switches
            .into_iter()
            .chain(layers.switches())
            .map(|(name, is_on)| (name, is_on.into()));
        Self {
            parameters,
            scenery,
            octaves: scene
                .octaves
                .iter()
                .map(|octave| Octave::new(&octave.lattice))
                .collect(),
            drifts: scene.octaves.len() * scene.potentials() * (1 + usize::from(scene.loops())),
            constants: switches
                .chain([("OCTAVES", scene.octaves.len() as u32)])
                .collect(),
        }
    }
}

/// Each octave's potentials. In a loop, each is followed by its third draw.
pub(super) fn drifts(moment: &Moment) -> Vec<PerlinDrift> {
    let scene = moment.scene;
    let drifts = moment
        .drifts
        .iter()
        .flat_map(|drifts| &drifts[..scene.potentials()]);
    let firsts = &[0, 2][..1 + usize::from(scene.loops())];
    drifts
        .flat_map(|drift| firsts.iter().map(|&first| PerlinDrift::new(drift, first)))
        .collect()
}

impl Map {
    /// `position * rate + shift` is in texels from the first one's centre.
    pub(crate) fn new(rate: DVec3, shift: DVec3, size: UVec3) -> Self {
        Self {
            scale: Scale::new(rate, shift),
            size: size.extend(0).into(),
            rate: rate.xy().as_vec2().into(),
            _pad: [0; 2],
        }
    }
}

/// Three words a cell: x, y, and what `third` makes of the rest.
fn append_cells(scenery: &mut Vec<u32>, cells: &[Vec4], third: impl Fn(Vec4) -> u32 + Sync) {
    let start = scenery.len();
    scenery.resize(start + 3 * cells.len(), 0);
    let words = scenery[start..].as_chunks_mut().0.par_iter_mut();
    words
        .zip(cells)
        .for_each(|(words, &cell)| *words = [cell.x.to_bits(), cell.y.to_bits(), third(cell)]);
}

fn edges(walls: &Walls) -> Vec<Edge> {
    let outlines = walls.outlines.iter().flat_map(|outline| {
        let first = outline.vertices[0];
        let bound = (outline.bounds.1 - first)
            .max(first - outline.bounds.0)
            .max_element()
            .min(1e18) as f32;
        outline.edges().map(move |(start, end)| Edge {
            start: Fixed::new(start.extend(0.0)),
            end: Fixed::new(end.extend(0.0)),
            tangent: (end - start).normalize_or(DVec2::X).as_vec2().into(),
            span: start.distance(end) as f32,
            inflation: outline.inflation as f32,
            bound,
            count: outline.vertices.len() as u32,
            hollow: outline.hollow.into(),
            _pad: 0,
        })
    });
    outlines.collect()
}

/// One for each edge or solid, if any of them is large.
fn anchors(scene: &Scene) -> Vec<Anchor> {
    let mut anchors = Vec::new();
    if let Some(walls) = scene.walls.as_ref().filter(|walls| walls.focus.is_some()) {
        for outline in &walls.outlines {
            anchors.extend(outline.edges().map(|(start, end)| {
                let anchor = walls.anchor(outline, start, end);
                Anchor {
                    point: Fixed::new(anchor.point.extend(0.0)),
                    frame: bytemuck::cast([anchor.axis.to_array(), anchor.ends]),
                }
            }));
        }
    }
    if let Some((solids, focus)) = scene
        .solids
        .as_ref()
        .and_then(|solids| Some((solids, solids.focus?)))
    {
        anchors.extend(solids.list.iter().map(|solid| {
            let lever = solid.lever(focus);
            Anchor {
                point: Fixed::new(solid.center + lever),
                frame: lever.as_vec3().extend(0.0).into(),
            }
        }));
    }
    anchors
}
