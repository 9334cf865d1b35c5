//! An ocean at fixed samples, frame after frame.

use super::foam::Tick;
use super::{Layer, Ocean, cpu, reference};
use crate::backend::fill_reference;
use crate::clock::{Clock, ONE_BATCH};
use crate::{Backend, Cpu, Field, Result, Samples, check};

/// An [`Ocean`] at fixed samples. It keeps its buffers and its foam between frames, which saves
/// time and changes nothing: a frame is what [`Ocean::sample`] gives.
///
/// A clone goes on exactly as the original does, for rollback. If a GPU cannot make one, its calls
/// give that error.
#[derive(Clone)]
pub struct Sea {
    state: State,
    frame: Field,
}

enum State {
    Host(Box<OnHost>),
    #[cfg(feature = "any-wgpu")]
    Gpu(Box<super::GpuSea>),
    /// A clone that the GPU could not make, and why.
    #[cfg(feature = "any-wgpu")]
    Failed(String),
}

impl Clone for State {
    fn clone(&self) -> Self {
        match self {
            Self::Host(host) => Self::Host(host.clone()),
            #[cfg(feature = "any-wgpu")]
            Self::Gpu(sea) => sea
                .field()
                .gpu()
                .copied(|encoder| sea.try_clone(encoder))
                .map_or_else(Self::Failed, Self::Gpu),
            #[cfg(feature = "any-wgpu")]
            Self::Failed(cause) => Self::Failed(cause.clone()),
        }
    }
}

#[derive(Clone)]
struct OnHost {
    ocean: Ocean,
    samples: Samples<'static>,
    /// `None` for the reference.
    cpu: Option<(Cpu, cpu::Transforms)>,
    clock: Clock,
    /// The foam at the last tick, and room for the next.
    foam: [Field; 2],
}

impl Sea {
    /// Prepares `ocean` at `samples`, which are where the water rests.
    ///
    /// # Errors
    /// If the samples are not 2D or lie too far out, or the GPU fails.
    pub fn new<'a>(
        ocean: &Ocean,
        backend: &Backend,
        samples: impl Into<Samples<'a>>,
    ) -> Result<Self> {
        let samples = samples.into();
        samples.span().check(2, ocean.reach())?;
        let cpu = match backend {
            Backend::Reference => None,
            Backend::Cpu(cpu) => Some((cpu.clone(), cpu::Transforms::default())),
            #[cfg(feature = "any-wgpu")]
            Backend::Gpu(gpu) => {
                return Ok(Self {
                    state: State::Gpu(Box::new(super::GpuSea::new(gpu, ocean, samples)?)),
                    frame: Field::default(),
                });
            }
        };
        let host = OnHost {
            ocean: ocean.clone(),
            samples: samples.into_owned(),
            cpu,
            clock: Clock::new(ocean.tick_interval()),
            foam: Default::default(),
        };
        Ok(Self {
            state: State::Host(Box::new(host)),
            frame: Field::default(),
        })
    }

    /// The surface at `time`, with [`Ocean::CHANNELS`] channels. Times may come in any order, but
    /// rising ones are fastest.
    ///
    /// # Errors
    /// If the time is past 10⁹ s, or the GPU fails.
    pub fn frame(&mut self, time: f64) -> Result<&Field> {
        check::time(time)?;
        match &mut self.state {
            State::Host(host) => host.frame(time, &mut self.frame)?,
            #[cfg(feature = "any-wgpu")]
            State::Gpu(sea) => sea.start_frame(time)?.wait_into(&mut self.frame)?,
            #[cfg(feature = "any-wgpu")]
            State::Failed(cause) => return Err(crate::gpu::failure(cause)),
        }
        Ok(&self.frame)
    }

    /// Gives `each` the frame at each of `times`, in order. A GPU works on the next while one is
    /// read back and used.
    ///
    /// # Errors
    /// As for [`Sea::frame`], or the first that `each` gives.
    pub fn frames(
        &mut self,
        times: impl IntoIterator<Item = f64>,
        mut each: impl FnMut(&Field) -> Result<()>,
    ) -> Result<()> {
        #[cfg(feature = "any-wgpu")]
        if let State::Gpu(sea) = &mut self.state {
            let mut started = times
                .into_iter()
                .map(|time| sea.start_frame(time))
                .peekable();
            while let Some(read_back) = started.next() {
                started.peek();
                read_back?.wait_into(&mut self.frame)?;
                each(&self.frame)?;
            }
            return Ok(());
        }
        times
            .into_iter()
            .try_for_each(|time| each(self.frame(time)?))
    }

    pub(super) fn into_frame(mut self, time: f64) -> Result<Field> {
        self.frame(time)?;
        Ok(self.frame)
    }

    /// As [`Ocean::set_amplitude`], from the next frame on. Foam already made goes on fading.
    ///
    /// # Errors
    /// As for [`Ocean::set_amplitude`].
    pub fn set_amplitude(&mut self, layer: Layer, amplitude: f64) -> Result<()> {
        match &mut self.state {
            State::Host(host) => host.ocean.set_amplitude(layer, amplitude),
            #[cfg(feature = "any-wgpu")]
            State::Gpu(sea) => sea.set_amplitude(layer, amplitude),
            #[cfg(feature = "any-wgpu")]
            State::Failed(cause) => Err(crate::gpu::failure(cause)),
        }
    }

    /// Shows `ocean` from the next frame on. Foam already made goes on fading.
    ///
    /// # Errors
    /// If the samples lie too far out for its waves, or the GPU fails.
    pub fn set_ocean(&mut self, ocean: &Ocean) -> Result<()> {
        match &mut self.state {
            State::Host(host) => host.set_ocean(ocean),
            #[cfg(feature = "any-wgpu")]
            State::Gpu(sea) => sea.set_ocean(ocean),
            #[cfg(feature = "any-wgpu")]
            State::Failed(cause) => Err(crate::gpu::failure(cause)),
        }
    }
}

impl OnHost {
    fn set_ocean(&mut self, ocean: &Ocean) -> Result<()> {
        self.samples.span().check(2, ocean.reach())?;
        self.clock.set_interval(ocean.tick_interval());
        self.ocean = ocean.clone();
        Ok(())
    }

    fn frame(&mut self, time: f64, frame: &mut Field) -> Result<()> {
        let mut clock = self.clock;
        let (due, now) = self.ocean.ticks_due(&clock, time);
        clock.run(due, ONE_BATCH, |steps| {
            self.ocean
                .ticks(steps)
                .into_iter()
                .try_for_each(|tick| self.lay_foam(tick))
        })?;
        self.clock = clock;
        self.fill::<{ Ocean::CHANNELS }>(now, frame)
    }

    fn lay_foam(&mut self, tick: Tick) -> Result<()> {
        let mut next = std::mem::take(&mut self.foam[1]);
        self.fill::<1>(tick, &mut next)?;
        self.foam[1] = std::mem::replace(&mut self.foam[0], next);
        Ok(())
    }

    /// Fills `field` with the last `C` channels: all of them, or the foam alone.
    fn fill<const C: usize>(&mut self, tick: Tick, field: &mut Field) -> Result<()> {
        let moment = self.ocean.at(tick.time);
        let history = self.foam[0].values();
        let values = field.reshape(self.samples.shape(), C)?;
        match &mut self.cpu {
            Some((cpu, transforms)) => {
                transforms.update(cpu, &moment, false);
                cpu.fill::<C>(
                    &cpu::SurfaceKernel::new(&moment, transforms, history, tick.fade),
                    &self.samples,
                    values,
                );
            }
            None => {
                let surface = reference::Surface::new(&moment, false);
                fill_reference(&self.samples, C, values, |index, point, out| {
                    let lingering = history
                        .get(index)
                        .map_or(0.0, |&old| f64::from(old) - f64::from(tick.fade));
                    out.copy_from_slice(
                        &surface.sample(point.truncate(), lingering)[Ocean::CHANNELS - C..],
                    );
                });
            }
        }
        Ok(())
    }
}

impl std::fmt::Debug for Sea {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Sea")
            .field("frame", &self.frame)
            .finish_non_exhaustive()
    }
}
