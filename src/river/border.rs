//! What each face on the grid's border does.

use glam::{IVec2, Vec3Swizzles};

use super::ground::MAX_HEIGHT;
use super::padded::{BED, Land};
use super::scheme::{GRAVITY, WALL};
use super::{RiverEdge, RiverEdges};
use crate::{Grid, Result, check};

/// No source or edge gives more, in m³/s. It is five times the Amazon.
pub(super) const MAX_DISCHARGE: f64 = 1e6;
/// Ground that is flatter than this is taken to fall this much past the border.
const MIN_SLOPE: f64 = 1e-3;
/// A valley's slope is measured over this share of the grid.
const SLOPE_REACH: f64 = 1.0 / 16.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Border {
    Wall,
    /// Water leaves at Manning's speed, which is this times its depth to the power ⅔, or falls freely
    /// if that is slower.
    Outfall {
        conveyance: f32,
    },
    /// Water enters at `discharge` m²/s, and no faster than it would at the critical depth.
    Inflow {
        discharge: f32,
        critical_depth: f32,
    },
    /// Outside, the water stands this many metres above the cell's bed.
    Level {
        depth: f32,
    },
}

impl Border {
    /// Whether water can enter a dry cell by it.
    pub(super) fn feeds(self) -> bool {
        match self {
            Self::Wall | Self::Outfall { .. } => false,
            Self::Inflow { .. } => true,
            Self::Level { depth } => depth > 0.0,
        }
    }

    /// Whether water can leave by it.
    pub(super) fn drains(self) -> bool {
        matches!(self, Self::Outfall { .. } | Self::Level { .. })
    }
}

/// One of the grid's four sides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    Left,
    Right,
    Top,
    Bottom,
}

impl Side {
    pub(super) const ALL: [Self; 4] = [Self::Left, Self::Right, Self::Top, Self::Bottom];

    pub(super) fn name(self) -> &'static str {
        ["left", "right", "top", "bottom"][self as usize]
    }

    /// The axis that crosses it.
    pub(super) fn axis(self) -> usize {
        self as usize / 2
    }

    /// The step that leaves the grid.
    pub(super) fn outward(self) -> IVec2 {
        [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y][self as usize]
    }

    /// 1 if a positive velocity leaves the grid, and otherwise −1.
    pub(super) fn sign(self) -> f64 {
        self.outward().element_sum().into()
    }

    /// How many cells lie along it.
    pub(super) fn len(self, size: IVec2) -> usize {
        size[1 - self.axis()] as usize
    }

    /// The cell just inside it, by its place along it.
    pub(super) fn cell(self, size: IVec2, index: usize) -> IVec2 {
        let along = index as i32 * IVec2::AXES[1 - self.axis()];
        along + self.outward().max(IVec2::ZERO) * (size - 1)
    }

    /// The cell that holds the velocity of the face on this side of `cell`.
    pub(super) fn face(self, cell: IVec2) -> IVec2 {
        cell + self.outward().min(IVec2::ZERO)
    }

    pub(super) fn edge(self, edges: &RiverEdges) -> RiverEdge {
        [edges.left, edges.right, edges.top, edges.bottom][self as usize]
    }
}

/// The border of each cell along `side`.
pub(super) fn borders(
    side: Side,
    edge: RiverEdge,
    land: &Land,
    grid: &Grid,
    roughness: f64,
) -> Result<Vec<Border>> {
    let size = grid.size().xy().as_ivec2();
    let bed = |index: usize| f64::from(land[(BED, side.cell(size, index))]);
    let beds: Vec<_> = (0..side.len(size)).map(bed).collect();
    let conveyance = |slope: f64| (slope.max(MIN_SLOPE).sqrt() / roughness).min(1e9);
    let open_borders: Vec<_> = match edge {
        RiverEdge::Wall => vec![Border::Wall; beds.len()],
        RiverEdge::Open => slopes_toward(side, land, grid)
            .map(|slope| Border::Outfall {
                conveyance: conveyance(slope) as f32,
            })
            .collect(),
        RiverEdge::Level(level) => {
            check::within("level", level, -MAX_HEIGHT..=MAX_HEIGHT)?;
            let border = |bed: &f64| Border::Level {
                depth: (level - bed).max(0.0) as f32,
            };
            beds.iter().map(border).collect()
        }
        RiverEdge::Discharge(discharge) => {
            let problem = "is what enters, so it cannot be negative; a source with a negative \
                           rate takes water out";
            check::that(discharge.is_nan() || discharge >= 0.0, "discharge", problem)?;
            check::within("discharge", discharge, 0.0..=MAX_DISCHARGE)?;
            let conveyances: Vec<_> = slopes_toward(side, land, grid)
                .map(|slope| conveyance(-slope))
                .collect();
            let width = grid.cell()[1 - side.axis()];
            inflows(discharge / width, &beds, &conveyances)
        }
    };
    let unless_solid = |(border, bed): (Border, &f64)| match *bed as f32 {
        WALL => Border::Wall,
        _ => border,
    };
    Ok(open_borders
        .into_iter()
        .zip(&beds)
        .map(unless_solid)
        .collect())
}

/// How steeply the valley falls toward each cell of `side`. It is measured between the lowest ground
/// near that cell and the lowest some way in, so that a boulder or a bend does not count.
fn slopes_toward(side: Side, land: &Land, grid: &Grid) -> impl Iterator<Item = f64> {
    let size = grid.size().xy().as_ivec2();
    let axis = side.axis();
    let inset = ((f64::from(size[axis]) * SLOPE_REACH).ceil() as i32).min(size[axis] - 1);
    let distance = f64::from(inset.max(1)) * grid.cell()[axis];
    let reach = (distance / grid.cell()[1 - axis]).min(1024.0) as usize;
    (0..side.len(size)).map(move |index| {
        let near = index.saturating_sub(reach)..side.len(size).min(index + reach + 1);
        let lowest = |inset: i32| {
            let cells = near.clone().map(|index| side.cell(size, index));
            let beds = cells.map(|cell| land[(BED, cell - inset * side.outward())]);
            beds.fold(WALL, f32::min)
        };
        f64::from(lowest(inset) - lowest(0)) / distance
    })
}

/// Shares `total` m²/s among the cells of a side, as a level surface at Manning's speed would.
fn inflows(total: f64, beds: &[f64], conveyances: &[f64]) -> Vec<Border> {
    let lowest = beds.iter().copied().fold(WALL.into(), f64::min);
    let shares = |deepest: f64| {
        beds.iter()
            .zip(conveyances)
            .map(move |(bed, conveyance)| match deepest - (bed - lowest) {
                depth if depth > 0.0 => depth * outfall_speed(*conveyance, depth),
                _ => 0.0,
            })
    };
    // Bisection on the logarithm, since the depth may be of any scale.
    let mut low: f64 = 1e-9;
    let mut high = MAX_HEIGHT;
    for _ in 0..20 {
        let middle = (low * high).sqrt();
        if shares(middle).sum::<f64>() < total {
            low = middle;
        } else {
            high = middle;
        }
    }
    let scale = total / shares(high).sum::<f64>();
    let border = |share: f64| match scale * share {
        discharge if discharge as f32 > 1e-18 => Border::Inflow {
            discharge: discharge as f32,
            critical_depth: (discharge * discharge / GRAVITY).cbrt() as f32,
        },
        _ => Border::Wall,
    };
    shares(high).map(border).collect()
}

/// The lesser of Manning's speed and the critical one, in m/s.
pub(super) fn outfall_speed(conveyance: f64, depth: f64) -> f64 {
    (conveyance * (depth * depth).cbrt()).min((GRAVITY * depth).sqrt())
}
