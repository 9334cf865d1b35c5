//! A river on the GPU, for calls that wait for it.

use std::sync::OnceLock;

use bytemuck::Zeroable;

use super::Resident;
use super::layout::{self, Control};
use crate::gpu::{Gpu, failure};
use crate::river::changes::Change;
use crate::river::clock::Clock;
use crate::river::domain::Domain;
use crate::river::padded::State;
use crate::{Field, Result};

pub(in crate::river) struct Waiting {
    /// A clone that the GPU could not make holds the cause.
    resident: Result<Box<Resident>, String>,
    /// The field, once it has been read back.
    shown: OnceLock<Field>,
    pub is_software: bool,
}

impl Waiting {
    pub(in crate::river) fn new(
        gpu: &Gpu,
        domain: &Domain,
        state: &State<f32>,
        clock: Clock,
    ) -> Result<Self> {
        Ok(Self {
            resident: Ok(Box::new(Resident::new(gpu, domain, [state; 2], clock)?)),
            shown: OnceLock::new(),
            is_software: gpu.is_software(),
        })
    }

    fn resident(&self) -> Result<&Resident> {
        self.resident.as_deref().map_err(failure)
    }

    fn control(&self) -> Result<Control> {
        let resident = self.resident()?;
        let mut control = [Control::zeroed()];
        resident.gpu().read(&resident.control, &mut control)?;
        Ok(control[0])
    }

    /// It waits once, after all the steps.
    pub(in crate::river) fn run(
        &mut self,
        domain: &Domain,
        clock: &mut Clock,
        until: u64,
        max_steps: usize,
    ) -> Result<()> {
        self.shown.take();
        if clock.now >= until {
            return Ok(());
        }
        let resident = self.resident()?;
        let expected = clock.steps_until(until, domain.min_rate);
        let steps = ((1.05 * expected + 2.0) as usize).min(max_steps);
        resident
            .gpu()
            .start(&resident.steps(domain, until, steps)?)?;
        *clock = self.control()?.clock();
        Ok(())
    }

    pub(in crate::river) fn change(&mut self, change: &Change) -> Result<()> {
        self.shown.take();
        let resident = self.resident.as_deref_mut().map_err(failure)?;
        let dispatch = resident.change(change)?;
        resident.gpu().start(&[dispatch])
    }

    /// The water at the tick `shown`, which the clock has reached.
    pub(in crate::river) fn field(&self, domain: &Domain, shown: u64) -> Result<&Field> {
        if let Some(field) = self.shown.get() {
            return Ok(field);
        }
        let resident = self.resident()?;
        let mut dispatches = resident.steps(domain, shown, 1)?;
        dispatches.push(resident.show(domain)?);
        resident.gpu().start(&dispatches)?;
        let field = resident.field.read()?;
        Ok(self.shown.get_or_init(|| field))
    }

    /// The state before the latest, and the latest.
    pub(in crate::river) fn states(&self, domain: &Domain) -> Result<[State<f32>; 2]> {
        let resident = self.resident()?;
        let mut cells = vec![0.0; resident.cells.size() as usize / 4];
        let mut faces = vec![[0.0; 2]; resident.faces.size() as usize / 8];
        resident.gpu().read(&resident.cells, &mut cells)?;
        resident.gpu().read(&resident.faces, &mut faces)?;
        let latest = self.control()?.latest();
        Ok([1 - latest, latest].map(|index| layout::state(domain.size, &cells, &faces, index)))
    }
}

impl Clone for Waiting {
    fn clone(&self) -> Self {
        let resident = self.resident.as_ref().map_err(String::clone);
        Self {
            resident: resident.and_then(|it| it.gpu().copied(|encoder| it.duplicate(encoder))),
            shown: OnceLock::new(),
            is_software: self.is_software,
        }
    }
}
