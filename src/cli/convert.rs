//! `eddyline convert` and `eddyline calibrate`

use std::path::Path;

use glam::Vec3;

use super::args::{CalibrateArgs, ConvertArgs, EncodingArgs};
use super::bake::{note, wrote};
use super::claims::{Claims, FLOW_FORMATS};
use super::{advice, busy, tell};
use crate::flow::calibration::arrows;
use crate::formats::stored::StoredFlow;
use crate::formats::{extension, write_flow_map, write_npy};
use crate::{Error, Field, Grid, Result, check};

pub(super) fn convert(args: &ConvertArgs) -> Result<()> {
    let mut claims = Claims::default();
    claims.protect(&args.input);
    claims.claim(&args.output, FLOW_FORMATS)?;
    args.max_speed.map_or(Ok(()), |speed| check::within("--max-speed", speed, 1e-9..=1e9))?;
    let stored = busy("reading", || StoredFlow::read(&crate::formats::Disk, &args.input, &args.decoding.decoding()?))?;
    let speeds = || {
        stored
            .velocity
            .samples()
            .map(|vector| Vec3::from([0, 1, 2].map(|axis| vector.get(axis).copied().unwrap_or(0.0))).length())
    };
    let top_speed = f64::from(speeds().fold(0.0, f32::max));
    let own_scale = stored.max_speed.or((stored.biased.is_some() || top_speed < 1e-9).then_some(1.0));
    let max_speed = args.max_speed.or(own_scale).unwrap_or(top_speed);
    let clipped = speeds().filter(|&speed| f64::from(speed) > 1.01 * max_speed).count();
    note((clipped > 0).then(|| {
        format!("{clipped} cells are faster than {max_speed:.4} m/s, and are clipped unless the file is signed")
    }));
    note(stored.grid.is_none().then_some("the input gives no bounds, so its cells are taken to be a metre wide"));
    write(&args.output, &stored.velocity, &stored.grid_or_cells()?, max_speed, &args.encoding)
}

pub(super) fn calibrate(args: &CalibrateArgs) -> Result<()> {
    Claims::default().claim(&args.output, FLOW_FORMATS)?;
    let is_field = ["fga", "vf"].contains(&extension(&args.output).as_str());
    let grid = match *args.size.as_ref().map_or(if is_field { &[32; 3] } else { &[256][..] }, |size| &size.0) {
        [side] => Grid::new([side; 2], [-8.0; 2], [16.0; 2])?,
        [width, height] => Grid::new([width, height], [-8.0; 2], [16.0; 2])?,
        [width, height, depth] => Grid::volume([width, height, depth], [-8.0; 3], [16.0; 3])?,
        _ => return Err(Error::input("--size", "needs up to 3 numbers")),
    };
    check::that(grid.size().element_product() <= 1 << 24, "--size", "is more than a calibration needs")?;
    write(&args.output, &arrows(&grid), &grid, 1.0, &args.encoding)?;
    tell("In the engine, each arrow should flow toward its own tip, and all else should be still.");
    tell(
        "A pair that runs backward has the wrong sign: use --flip-x, --flip-y or --flip-z. A drift everywhere is sRGB.",
    );
    Ok(())
}

fn write(path: &Path, velocity: &Field, grid: &Grid, max_speed: f64, encoding: &EncodingArgs) -> Result<()> {
    let encoding = encoding.encoding();
    match extension(path).as_str() {
        "npy" => write_npy(path, velocity)?,
        _ => busy("writing", || write_flow_map(path, velocity, grid, max_speed, &encoding))?,
    }
    wrote(path);
    advice::on_import(&[path], &encoding, grid, Some(max_speed));
    Ok(())
}
