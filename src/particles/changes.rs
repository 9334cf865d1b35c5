//! A game's changes to particles that are running, checked.

use std::ops::Range;

use super::bursts::QueuedBurst;
use super::events::Event;
use super::system::{System, flow_over, river_surface, safe_distance, skin, with_top};
use super::{Burst, Vector};
use crate::{Error, Flow, Ocean, Result, check};

impl System {
    pub(super) fn kick(&self, rows: Range<usize>, velocity: Vector) -> Result<Event> {
        check::that(self.is_inertial, "impulse", "needs inertial motion")?;
        check::that(
            rows.end <= self.rows(),
            "rows",
            format_args!("must end by {}", self.rows()),
        )?;
        Ok(Event::Kick(
            rows,
            self.space.rate("velocity", Some(velocity))?,
        ))
    }

    /// The same particles in another flow, and what must then be done to them.
    pub(super) fn in_flow(&self, flow: &Flow) -> Result<(Self, Option<Event>)> {
        let dimensions = self.flow.grid().dimensions();
        check::that(
            flow.grid().dimensions() == dimensions,
            "flow",
            format_args!("must be {dimensions}D, as the last one was"),
        )?;
        let riverbed = flow.channel().filter(|_| self.is_on_riverbed);
        let terrain = riverbed.map(|it| &it.ground).or(self.terrain.as_ref());
        let flow = &flow_over(terrain, flow)?;
        let river = self.river.as_ref().map(|_| river_surface(flow));
        let mut next = Self {
            flow: flow.clone(),
            terrain: terrain.cloned(),
            river: river
                .transpose()
                .map_err(|error| error.under("particles"))?,
            skin: skin(flow, terrain, self.space, self.is_inertial),
            safe_distance: safe_distance(flow),
            ..self.clone()
        };
        if flow.has_obstacles_of(&self.flow) {
            return Ok((next, None));
        }
        for spawn_region in next
            .sources
            .iter_mut()
            .filter_map(|source| source.spawn.spawn_region.as_mut())
        {
            spawn_region.find_open_cells(flow);
        }
        Ok((next, flow.has_obstacles().then_some(Event::Depenetrate)))
    }

    pub(super) fn on_ocean(&self, ocean: &Ocean) -> Result<Self> {
        check::that(
            self.ocean.is_some(),
            "ocean",
            "does nothing to these particles, which neither meet it nor spray",
        )?;
        Ok(Self {
            ocean: Some(with_top(ocean)),
            ..self.clone()
        })
    }

    pub(super) fn move_emitter(&mut self, emitter: usize, position: Vector) -> Result<()> {
        self.check_emitter(emitter)?;
        let origin = self.space.place("position", position)?;
        let source = &mut self.sources[emitter];
        check::that(
            source.schedule.bursts.is_none(),
            "emitter",
            "is on demand, so each burst has its own position",
        )?;
        let spawn_region =
            source.spawn.spawn_region.as_mut().ok_or_else(|| {
                Error::input("emitter", "starts at given points, and cannot move")
            })?;
        *spawn_region = spawn_region.moved_to(origin);
        Ok(())
    }

    /// Queues `burst`. If it is due at step `now`, which has been taken, this gives the event to
    /// run at once.
    pub(super) fn emit(
        &mut self,
        emitter: usize,
        burst: &Burst,
        now: i64,
    ) -> Result<Option<Event>> {
        self.check_emitter(emitter)?;
        let source = &self.sources[emitter];
        check::that(
            source.schedule.bursts.is_some(),
            "emitter",
            "has a schedule of its own; make one with Emitter::on_demand",
        )?;
        check::within("count", burst.count, 0..=source.schedule.rows.into())?;
        let is_thrown = self.is_inertial && source.way.is_none();
        check::that(
            is_thrown || burst.velocity.is_none(),
            "velocity",
            "does nothing to a tracer, or to a particle on a route",
        )?;
        burst.time.map_or(Ok(()), check::time)?;
        let step = burst
            .time
            .map_or(now, |time| (time / self.step).round() as i64);
        check::that(
            step >= now,
            "time",
            format_args!(
                "is past: the particles have reached {} s",
                now as f64 * self.step
            ),
        )?;
        let burst = QueuedBurst {
            step,
            first: 0,
            count: burst.count as u32,
            position: self.space.place("position", burst.position)?,
            velocity: burst
                .velocity
                .map(|velocity| self.space.rate("velocity", Some(velocity)))
                .transpose()?,
        };
        if burst.count == 0 {
            return Ok(None);
        }
        let burst = self.sources[emitter].schedule.queue(burst, now);
        Ok((step == now).then_some(Event::Burst(emitter, burst)))
    }

    fn check_emitter(&self, emitter: usize) -> Result<()> {
        let count = self.sources.len();
        check::that(
            emitter < count,
            "emitter",
            format_args!("is {emitter}, and there are only {count}"),
        )
    }
}
