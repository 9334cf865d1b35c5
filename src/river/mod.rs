//! Rivers: the shallow-water equations over a terrain, with wetting and drying.

mod border;
mod carve;
mod changes;
mod clock;
mod cpu;
mod domain;
#[cfg(feature = "any-wgpu")]
pub(crate) mod gpu;
mod ground;
mod map;
mod mesh;
mod padded;
mod patch;
#[cfg(feature = "files")]
pub(crate) mod playback;
mod reference;
mod sample;
mod scheme;
mod settle;
mod spec;
mod start;
mod store;
mod surface;
mod totals;

use std::sync::Arc;

use changes::Change;
use clock::Clock;
use domain::{Domain, Setting};
use glam::DVec2;
#[cfg(feature = "any-wgpu")]
pub use gpu::frames::GpuRiver;
pub use map::RiverMap;
use padded::State;
use sample::Cells;
pub use sample::RiverSample;
pub use spec::{
    Carve, RiverEdge, RiverEdges, RiverFoam, RiverSource, RiverSpec, SourceArea, SourceRate,
};
use store::Store;
use totals::Totals;

use crate::progress::Progress;
use crate::{Backend, Field, Grid, Obstacle, Raster, Result, Shape, check};

/// Running water. It chooses its own steps, and on the GPU back end it stays there between them.
///
/// On one back end, the water at a time is the same bit for bit, whatever frames led to it and however
/// many threads there are. Eddies are chaotic, so two back ends agree for a while, and then only in
/// their means.
///
/// A clone goes on exactly as the original does, for rollback. If a GPU cannot make one, its calls
/// give that error.
///
/// ```
/// use eddyline::{Backend, Grid, River, RiverEdge, RiverEdges, RiverSpec, Shape};
///
/// let edges = RiverEdges::all(RiverEdge::Wall)
///     .with_left(RiverEdge::Discharge(12.0))
///     .with_right(RiverEdge::Level(1.5));
/// let pier = Shape::circle([10.0, 4.0], 1.0).into();
/// let grid = Grid::new([128, 32], [0.0, 0.0], [32.0, 8.0])?;
/// let mut canal = River::new(&RiverSpec::default().with_edges(edges), &[pier], &grid, &Backend::cpu())?;
///
/// canal.update(1.0 / 60.0)?;
/// let beside_the_pier = canal.water_at([10.0, 6.0])?;
/// assert!(beside_the_pier.velocity.x > 1.2 && beside_the_pier.depth > 1.3);
/// # Ok::<(), eddyline::Error>(())
/// ```
#[derive(Clone)]
pub struct River {
    domain: Arc<Domain>,
    store: Store,
    clock: Clock,
    /// The tick of time zero.
    zero: u64,
    /// In seconds. The clock has reached it, or passed it by less than a step.
    time: f64,
    notes: Vec<String>,
}

impl River {
    /// Checks the scene, and runs it on `backend` until it has settled. That is time zero.
    ///
    /// # Errors
    /// If a key is out of range, there is no water, a source is outside the grid or in an obstacle, it
    /// never settles, it would take longer than [`RiverSpec::max_hours`], or the GPU fails.
    pub fn new(
        spec: &RiverSpec,
        obstacles: &[Obstacle],
        grid: &Grid,
        backend: &Backend,
    ) -> Result<Self> {
        Self::with_progress(spec, obstacles, grid, backend, &mut |_| Ok(()))
    }

    pub(crate) fn with_progress(
        spec: &RiverSpec,
        obstacles: &[Obstacle],
        grid: &Grid,
        backend: &Backend,
        progress: Progress,
    ) -> Result<Self> {
        let domain = Domain::new(Setting::new(spec, obstacles, grid)?)?;
        let mut notes = domain.setting.walls.notes().to_vec();
        notes.extend(spec.note_on_terraces());
        let mut river = settle::settled(Arc::new(domain), backend, progress)?;
        river.notes.extend(notes);
        river.count_from_now();
        Ok(river)
    }

    /// Makes this time zero.
    pub(crate) fn count_from_now(&mut self) {
        self.zero = self.tick();
        self.time = 0.0;
    }

    /// From a state and the steps a second that it needs.
    fn starting(
        domain: &Arc<Domain>,
        (state, rate): (State<f32>, f64),
        backend: &Backend,
    ) -> Result<Self> {
        let clock = Clock::new(rate);
        Ok(Self {
            store: Store::new(backend, domain, state, clock)?,
            domain: domain.clone(),
            clock,
            zero: 0,
            time: 0.0,
            notes: Vec::new(),
        })
    }

    /// The grid that it was made on.
    pub fn grid(&self) -> &Grid {
        self.domain.grid()
    }

    /// The sources that it has now.
    pub fn sources(&self) -> &[RiverSource] {
        &self.domain.setting.spec.source
    }

    /// What the scene's author should know, such as a terraced height map.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The time that it has reached, in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    fn tick(&self) -> u64 {
        self.zero + clock::ticks(self.time)
    }

    /// Goes on by a frame of any length.
    ///
    /// # Errors
    /// If `seconds` is negative, or as for [`River::advance_to`].
    pub fn update(&mut self, seconds: f64) -> Result<()> {
        check::within("seconds", seconds, 0.0..=1e9)?;
        self.advance_to(self.time + seconds)
    }

    /// Goes on to `time` seconds.
    ///
    /// # Errors
    /// If that is past, it would take longer than [`RiverSpec::max_hours`], or the GPU fails.
    pub fn advance_to(&mut self, time: f64) -> Result<()> {
        self.run_to(time, &mut |_| Ok(()))
    }

    pub(crate) fn run_to(&mut self, time: f64, progress: Progress) -> Result<()> {
        /// About how long it runs between two reports, in seconds.
        const STRETCH: f64 = 0.1;
        check::time(time)?;
        check::that(
            time >= 0.0 && clock::ticks(time) >= clock::ticks(self.time),
            "time",
            format_args!("a river cannot go back from {} s to {time} s", self.time),
        )?;
        let start = self.time;
        let until = self.zero + clock::ticks(time);
        loop {
            self.check_duration(time - self.time)?;
            let max_steps = (STRETCH / self.store.seconds_per_step(&self.domain)).ceil();
            self.store
                .run(&self.domain, &mut self.clock, until, max_steps as usize)?;
            if self.clock.now >= until {
                self.time = time;
                return progress(1.0);
            }
            self.time = clock::seconds(self.clock.now - self.zero);
            progress((self.time - start) / (time - start))?;
        }
    }

    /// Takes this many steps, however long they are.
    pub(crate) fn step(&mut self, steps: usize) -> Result<()> {
        self.store
            .run(&self.domain, &mut self.clock, u64::MAX, steps)?;
        self.time = clock::seconds(self.clock.now - self.zero);
        Ok(())
    }

    /// The steps a second that it takes now.
    fn rate(&self) -> f64 {
        self.clock.rate.max(self.domain.min_rate)
    }

    /// Refuses to run for this many seconds more, if that would take too long.
    pub(crate) fn check_duration(&self, seconds: f64) -> Result<()> {
        let steps = seconds * self.rate();
        let work = steps * self.store.seconds_per_step(&self.domain);
        self.domain.check_work(steps, work)
    }

    fn cells(&self) -> Result<Cells<'_>> {
        Ok(Cells {
            domain: &self.domain,
            values: self.store.values(&self.domain, &self.clock, self.tick())?,
        })
    }

    fn totals(&self) -> Result<Totals> {
        self.cells().map(Totals::of)
    }

    /// The water at a point of the ground, now. Outside the grid and in obstacles it is dry.
    ///
    /// It allocates nothing. On the GPU back end, the first call after a change reads the river back.
    ///
    /// # Errors
    /// If the point is not finite, or the GPU fails.
    pub fn water_at(&self, point: impl Into<DVec2>) -> Result<RiverSample> {
        self.cells()?.water_at(point.into())
    }

    /// All the water, now.
    ///
    /// # Errors
    /// If the GPU fails.
    pub fn snapshot(&self) -> Result<RiverMap> {
        let mut water = Field::default();
        self.cells()?
            .update(&mut water, |values, sample| *values = sample.to_array())?;
        Ok(RiverMap::new(self.domain.clone(), water))
    }

    /// Runs on for [`RiverSpec::average`] seconds, and gives the mean over that time.
    ///
    /// # Errors
    /// As for [`River::advance_to`].
    pub fn mean(&mut self) -> Result<RiverMap> {
        self.mean_with_progress(&mut |_| Ok(()))
    }

    pub(crate) fn mean_with_progress(&mut self, progress: Progress) -> Result<RiverMap> {
        settle::mean(self, progress)
    }

    /// Replaces the sources, from the next step on. One that an obstacle covers gives nothing.
    ///
    /// # Errors
    /// If a key is out of range, a source is outside the grid, or the GPU fails. The river is then as it
    /// was, as after each of these changes.
    pub fn set_sources(&mut self, sources: &[RiverSource]) -> Result<()> {
        self.apply(self.domain.with_sources(sources)?)
    }

    /// Replaces what the grid's sides do.
    ///
    /// # Errors
    /// If a key is out of range, or the GPU fails.
    pub fn set_edges(&mut self, edges: RiverEdges) -> Result<()> {
        self.apply(self.domain.with_edges(edges)?)
    }

    /// Adds, moves or removes obstacles, by replacing them all. The water that they newly cover is
    /// pushed aside, so a rock that moves makes a wave.
    ///
    /// # Errors
    /// If an obstacle is unusable, or the GPU fails.
    pub fn set_obstacles(&mut self, obstacles: &[Obstacle]) -> Result<()> {
        self.apply(self.domain.with_obstacles(obstacles)?)
    }

    /// Replaces the terrain, and all that has been dug. Each cell keeps its depth, so no water is lost.
    ///
    /// # Errors
    /// If the height map is unusable, or the GPU fails.
    pub fn set_terrain(&mut self, height_map: &Raster) -> Result<()> {
        self.apply(self.domain.with_terrain(height_map)?)
    }

    /// Lowers the ground inside `shape` by `depth` metres. A negative depth builds a dam.
    ///
    /// # Errors
    /// If a number is out of range, or the GPU fails.
    pub fn dig(&mut self, shape: &Shape, depth: f64) -> Result<()> {
        self.apply(self.domain.dug(shape, depth)?)
    }

    fn apply(&mut self, change: Change) -> Result<()> {
        self.store.change(&change)?;
        self.clock.rate *= change.rate_factor();
        self.domain = change.domain;
        Ok(())
    }
}

impl std::fmt::Debug for River {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("River")
            .field("grid", self.grid())
            .field("time", &self.time)
            .finish_non_exhaustive()
    }
}
