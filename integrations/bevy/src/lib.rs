//! eddyline's flows, rivers, seas and particles in Bevy 0.19.
//!
//! A recipe is an asset. Its kernels run on Bevy's own device, and write into the textures and the
//! buffers that its materials read, so nothing is baked or copied.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_eddyline::{EddylinePlugin, Floating, RecipeRoot};
//!
//! fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
//!     commands.spawn((
//!         RecipeRoot(assets.load("bay.toml")),
//!         children![(Floating::default(), Transform::from_xyz(40.0, 0.0, 25.0))],
//!     ));
//! }
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, EddylinePlugin))
//!     .add_systems(Startup, spawn)
//!     .run();
//! ```
//!
//! With Bevy's `file_watcher` feature, the scene is rebuilt whenever the recipe or a file that it names is
//! saved. A recipe with a mistake is logged, and the last good scene stays.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod asset;
mod floating;
mod images;
mod kernels;
mod meshes;
mod particles;
mod spawning;
mod water;

use bevy::prelude::*;
use bevy::transform::TransformSystems;
pub use eddyline;

pub use asset::{RecipeAsset, RecipeLoader, RecipeSettings};
pub use floating::Floating;
pub use spawning::{RecipePart, RecipeRoot};
pub use water::WaterMaterial;

/// Add it after `DefaultPlugins`.
#[derive(Clone, Copy, Debug, Default)]
pub struct EddylinePlugin;

/// The time that all water is drawn at.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct WaterClock {
    /// In seconds. Set it to your server's, and both have the same waves.
    pub time: f64,
    /// How many of its seconds pass in one of the game's.
    pub speed: f64,
}

impl Default for WaterClock {
    fn default() -> Self {
        Self {
            time: 0.0,
            speed: 1.0,
        }
    }
}

impl Plugin for EddylinePlugin {
    fn build(&self, app: &mut App) {
        let frame = (spawning::rebuild, water::set_clocks, floating::float);
        app.init_asset::<RecipeAsset>()
            .register_asset_loader(RecipeLoader)
            .init_resource::<WaterClock>()
            .add_plugins((water::plugin, particles::plugin, kernels::plugin))
            .add_systems(PreUpdate, advance_clock)
            .add_systems(
                PostUpdate,
                frame.chain().before(TransformSystems::Propagate),
            );
    }
}

fn advance_clock(mut clock: ResMut<WaterClock>, time: Res<Time>) {
    clock.time += clock.speed * time.delta_secs_f64();
}
