//! Wakes and splashes: sums of rings, which follow from a hull's track and the time alone.
//!
//! They only raise and lower the water, so the search for the water above a point can leave them out.

pub(super) mod cpu;
#[cfg(feature = "any-wgpu")]
pub(crate) mod gpu;
pub(super) mod reference;
pub(crate) mod ring;
mod spec;
mod track;

use std::f64::consts::TAU;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::DVec2;
use ring::{Churn, Impact, Ring, Trail};
pub use spec::{Hull, Wake};
use track::Track;

use super::spectrum::GRAVITY;
use super::waves::check_height;
use super::{Ocean, OceanSpec};
use crate::{Error, Result, check};

/// In a loop, a hull sets out on every lap. No more than this many may show at once.
const MAX_LAPS: f64 = 32.0;

/// All that disturbs a sea.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wakes {
    /// `None` where one has been removed.
    tracks: Vec<Option<Arc<Track>>>,
    splashes: Vec<(Impact, Churn)>,
    period: Option<f64>,
}

/// The wakes at one time.
#[derive(Clone, Default)]
pub(crate) struct Disturbances {
    pub rings: Vec<Ring>,
    pub trails: Vec<Trail>,
}

/// One run of a hull along its track, as far as it shows between two times.
#[derive(Clone, Copy)]
pub(crate) struct Voyage<'a> {
    track: &'a Track,
    /// What its lap of the loop adds to the track's times.
    delay: f64,
    /// On the track's own clock.
    times: [f64; 2],
}

impl Voyage<'_> {
    pub(crate) fn impacts(self) -> impl Iterator<Item = Impact> {
        let delayed = move |it: Impact| Impact {
            time: it.time + self.delay,
            ..it
        };
        self.track
            .impacts(self.times[0]..=self.times[1])
            .map(delayed)
    }

    pub(crate) fn churns(self) -> impl Iterator<Item = Churn> {
        let delayed = move |it: Churn| Churn {
            times: it.times.map(|time| time + self.delay),
            ..it
        };
        self.track
            .churns(self.times[0]..=self.times[1])
            .map(delayed)
    }
}

impl Disturbances {
    pub(super) fn is_empty(&self) -> bool {
        self.rings.is_empty() && self.trails.is_empty()
    }
}

impl Wakes {
    pub(super) fn new(spec: &OceanSpec) -> Result<Self> {
        let track = |wake| {
            let track = Track::new(wake)?;
            let lasting = track.times().end() - track.times().start() + track.memory();
            let shortest = lasting / MAX_LAPS;
            check::that(
                spec.loop_period.is_none_or(|period| period >= shortest),
                "",
                format_args!(
                    "shows for {lasting:.0} s, and a hull sets out on every lap of ocean.loop; \
                     make the loop {:.0} s or longer",
                    shortest.ceil()
                ),
            )?;
            Ok(Some(Arc::new(track)))
        };
        Ok(Self {
            tracks: check::each("wake", &spec.wake, track)?,
            splashes: Vec::new(),
            period: spec.loop_period,
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tracks().next().is_none() && self.splashes.is_empty()
    }

    fn tracks(&self) -> impl Iterator<Item = &Track> {
        self.tracks.iter().flatten().map(|track| &**track)
    }

    /// What to add to a track's times for each lap of it that shows at any of `times`.
    fn laps(
        &self,
        track: &Track,
        times: &RangeInclusive<f64>,
    ) -> impl Iterator<Item = f64> + use<> {
        let laps = self.period.map_or(0..=0, |period| {
            let first = (times.start() - track.times().end() - track.memory()) / period;
            let last = (times.end() - track.times().start()) / period;
            first.ceil() as i64..=last.floor() as i64
        });
        let period = self.period.unwrap_or(0.0);
        laps.map(move |lap| lap as f64 * period)
    }

    /// Those that may show at any of `times`.
    pub(crate) fn voyages(&self, times: RangeInclusive<f64>) -> impl Iterator<Item = Voyage<'_>> {
        self.tracks().flat_map(move |track| {
            let (early, late) = times.clone().into_inner();
            self.laps(track, &times).map(move |delay| Voyage {
                track,
                delay,
                times: [early - delay, late - delay],
            })
        })
    }

    /// None yet, with room for those of any time.
    pub(super) fn room(&self) -> Disturbances {
        let laps = if self.period.is_some() {
            MAX_LAPS as usize + 1
        } else {
            1
        };
        let most = |kind: usize| {
            let of_hulls: usize = self.tracks().map(|track| track.most_at_once()[kind]).sum();
            laps * of_hulls + self.splashes.len()
        };
        Disturbances {
            rings: Vec::with_capacity(most(0)),
            trails: Vec::with_capacity(most(1)),
        }
    }

    /// No crest or trough is farther from the still water, in metres. A hull that turns can cross its
    /// own waves, and focus them.
    pub(super) fn greatest_amplitude(&self) -> f64 {
        let of_hulls: f64 = self.tracks().map(Track::greatest_height).sum();
        let of_splashes = self.splashes.iter().map(|(it, _)| it.strength / it.core);
        2.0 * of_hulls + of_splashes.sum::<f64>()
    }
}

impl Ocean {
    /// Overwrites `now` with the wakes at a time within the loop.
    pub(super) fn disturb(&self, time: f64, now: &mut Disturbances) {
        let voyages = || self.wakes.voyages(time..=time);
        let splashes = self.wakes.splashes.iter();
        let impacts = voyages()
            .flat_map(Voyage::impacts)
            .chain(splashes.clone().map(|it| it.0));
        now.rings.clear();
        now.rings.extend(
            impacts
                .filter(|it| self.keeps_rings_of(it))
                .filter_map(|it| it.ring(time)),
        );
        let churns = voyages()
            .flat_map(Voyage::churns)
            .chain(splashes.map(|it| it.1));
        now.trails.clear();
        now.trails.extend(churns.filter_map(|it| it.trail(time)));
    }

    pub(crate) fn keeps_rings_of(&self, impact: &Impact) -> bool {
        self.keeps(impact.wavelength().recip())
    }

    pub(crate) fn wakes(&self) -> &Wakes {
        &self.wakes
    }

    /// Says so if a wake's waves would feel the bed, since they are drawn as in deep water.
    pub(super) fn note_on_shallow_wakes(&self) -> Option<String> {
        let depth = self.spec.depth?;
        let is_long = |wake: &Wake| wake.wavelength() > 3.0 * depth;
        let index = self.spec.wake.iter().position(is_long)?;
        Some(format!(
            "ocean.wake[{index}] is drawn as in deep water; at this speed in {depth} m, a real \
             wake would be longer and wider"
        ))
    }

    /// The hulls that are under way at `time`.
    pub fn hulls(&self, time: f64) -> Vec<Hull> {
        let time = self.wrap_time(time);
        let mut hulls = Vec::new();
        for (wake, track) in self.wakes.tracks.iter().enumerate() {
            let Some(track) = track else { continue };
            let laps = self.wakes.laps(track, &(time..=time));
            for time in laps
                .map(|delay| time - delay)
                .filter(|time| track.times().contains(time))
            {
                let (position, heading) = track.hull(time);
                hulls.push(Hull {
                    wake,
                    position,
                    heading,
                    length: track.length,
                });
            }
        }
        hulls
    }

    /// Puts a hull of `length` metres at `position` and `time`, and gives the index of its wake for
    /// [`Ocean::extend_wake`]. Those of [`OceanSpec::wake`] have the first indices.
    ///
    /// As for [`Ocean::set_layers`], clones keep the old sea.
    ///
    /// # Errors
    /// If a number is out of range, or the sea loops or tiles.
    pub fn start_wake(
        &mut self,
        position: impl Into<DVec2>,
        time: f64,
        length: f64,
    ) -> Result<usize> {
        self.check_no_loop("wake")?;
        self.check_no_tile("wake")?;
        let track = Track::starting(position.into(), time, length)?;
        let tracks = &mut self.wakes.tracks;
        let index = tracks
            .iter()
            .position(Option::is_none)
            .unwrap_or(tracks.len());
        tracks.resize(tracks.len().max(index + 1), None);
        tracks[index] = Some(Arc::new(track));
        Ok(index)
    }

    /// Runs a wake's hull straight on to `position`, where it is at `time`. Call it as often as you
    /// like. The part of the track whose waves have died is dropped, so the cost does not grow.
    ///
    /// # Errors
    /// If there is no such wake, the sea loops, `time` is not after the track's end, or the hull would
    /// pass 200 m/s.
    pub fn extend_wake(
        &mut self,
        wake: usize,
        position: impl Into<DVec2>,
        time: f64,
    ) -> Result<()> {
        self.check_no_loop("wake")?;
        let track = self.wakes.tracks.get_mut(wake).and_then(Option::as_mut);
        let track = Arc::make_mut(track.ok_or_else(|| no_such_wake(wake))?);
        let reached = *track.times().end();
        track.extend(position.into(), time)?;
        // Frames may still be asked for from where the hull was, and they replay their foam.
        track.forget_before(reached - self.foam.lifetime);
        Ok(())
    }

    /// Takes a wake away, with its waves. The next one to start may get its index.
    ///
    /// # Errors
    /// If there is no such wake.
    pub fn remove_wake(&mut self, wake: usize) -> Result<()> {
        let track = self.wakes.tracks.get_mut(wake).and_then(Option::take);
        track.map(drop).ok_or_else(|| no_such_wake(wake))
    }

    /// Drops something of `radius` metres into the water at `position` and `time`. It leaves foam, and
    /// rings whose first wave is about `height` metres high. Splashes that have died by then are dropped.
    ///
    /// # Errors
    /// If a number is out of range, or the sea loops or tiles.
    pub fn add_splash(
        &mut self,
        position: impl Into<DVec2>,
        time: f64,
        radius: f64,
        height: f64,
    ) -> Result<()> {
        self.check_no_loop("splash")?;
        self.check_no_tile("splash")?;
        let center = position.into();
        check::coordinates("position", &center.to_array())?;
        check::time(time)?;
        check::within("radius", radius, 0.01..=1e4)?;
        check_height(height)?;
        // The middle of the band is then about as long as the splash is wide.
        let wavelength = 5.0 * radius;
        let impact = Impact {
            center,
            time,
            frequency: (TAU * GRAVITY / wavelength).sqrt(),
            core: radius,
            strength: height * radius / 2.0,
        };
        let churn = Churn {
            ends: [center; 2],
            times: [time; 2],
            strength: 1.0,
            radius,
            lifetime: impact.lifetime() / 6.0,
        };
        let oldest = time - self.foam.lifetime;
        let splashes = &mut self.wakes.splashes;
        splashes.retain(|(impact, _)| impact.time + impact.lifetime() > oldest);
        splashes.push((impact, churn));
        Ok(())
    }
}

fn no_such_wake(index: usize) -> Error {
    Error::input("wake", format!("this ocean has none at index {index}"))
}
