//! Particles.

use eddyline::{Burst, Particles, Vector};

use crate::pointers::{answer, exclusive, free, make, output, shared};
use crate::status::{guard, set_notes};
use crate::{EddylineFlow, EddylineRecipe, EddylineSea, EddylineStatus, cpu};

/// A recipe's `[particles]`, in its flow and on its sea.
#[derive(Clone)]
pub struct EddylineParticles(Particles);

/// One row of particles, on the world's axes. One with no height of its own has a y of 0. An empty row is all
/// zeros.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EddylineParticle {
    /// In metres.
    pub position: [f32; 3],
    /// Its diameter, in metres.
    pub size: f32,
    /// In m/s.
    pub velocity: [f32; 3],
    /// 0 if the row is empty, 1 rising, 2 falling, 3 on the ground, and 4 afloat.
    pub state: u32,
    /// Red, green and blue in sRGB, and the opacity.
    pub color: [f32; 4],
}

impl EddylineParticles {
    fn place(&self, [x, y, z]: [f64; 3]) -> Vector {
        if self.0.dimensions() == 2 {
            [x, z].into()
        } else {
            [x, y, z].into()
        }
    }

    fn in_world(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        if self.0.dimensions() == 2 {
            [x, 0.0, y]
        } else {
            [x, y, z]
        }
    }
}

/// Makes the recipe's particles, at time zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_particles_new(
    recipe: *const EddylineRecipe,
    made: *mut *mut EddylineParticles,
) -> EddylineStatus {
    unsafe {
        make(made, || {
            let recipe = &shared("recipe", recipe)?.recipe;
            let particles = recipe.build_particles(&cpu())?;
            set_notes(&eddyline::bake::notes_on(
                recipe,
                eddyline::bake::Subject::Particles,
            ));
            Ok(EddylineParticles(particles))
        })
    }
}

/// Makes a copy that goes on exactly as these do, for a rollback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_particles_clone(
    particles: *const EddylineParticles,
    made: *mut *mut EddylineParticles,
) -> EddylineStatus {
    unsafe { make(made, || shared("particles", particles).cloned()) }
}

/// Adds a frame of any length, and takes the whole steps that have built up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_particles_update(
    particles: *mut EddylineParticles,
    seconds: f64,
) -> EddylineStatus {
    guard(|| unsafe {
        Ok(exclusive("particles", particles)?
            .0
            .update(seconds)
            .map(drop)?)
    })
}

/// The time that their steps have reached.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_particles_time(
    particles: *const EddylineParticles,
    time: *mut f64,
) -> EddylineStatus {
    unsafe {
        answer("time", time, || {
            Ok(shared("particles", particles)?.0.time())
        })
    }
}

/// How many rows the emitters have in all. It never changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_particles_rows(
    particles: *const EddylineParticles,
    rows: *mut usize,
) -> EddylineStatus {
    unsafe {
        answer("rows", rows, || {
            Ok(shared("particles", particles)?.0.rows())
        })
    }
}

/// Every row. A particle keeps its row for life.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_particles_read(
    particles: *const EddylineParticles,
    out: *mut EddylineParticle,
    out_len: usize,
) -> EddylineStatus {
    guard(|| unsafe {
        let particles = shared("particles", particles)?;
        let out = output(out, out_len, particles.0.rows())?;
        out.fill(EddylineParticle::default());
        for particle in particles.0.living()? {
            out[particle.row] = EddylineParticle {
                position: particles.in_world(particle.position.into()),
                size: particle.size,
                velocity: particles.in_world(particle.velocity.into()),
                state: particle.state as u32,
                color: particle.color.into(),
            };
        }
        Ok(())
    })
}

/// Emits `count` particles at a place, from the emitter with this index, which must have a `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_particles_emit(
    particles: *mut EddylineParticles,
    emitter: usize,
    count: u64,
    x: f64,
    y: f64,
    z: f64,
) -> EddylineStatus {
    guard(|| unsafe {
        let particles = exclusive("particles", particles)?;
        let burst = Burst::new(count, particles.place([x, y, z]));
        Ok(particles.0.emit(emitter, &burst)?)
    })
}

/// Moves the emitter with this index, for all later births.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_particles_move_emitter(
    particles: *mut EddylineParticles,
    emitter: usize,
    x: f64,
    y: f64,
    z: f64,
) -> EddylineStatus {
    guard(|| unsafe {
        let particles = exclusive("particles", particles)?;
        let place = particles.place([x, y, z]);
        Ok(particles.0.move_emitter(emitter, place)?)
    })
}

/// Has them ride `flow`, as it is now, from here on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_particles_set_flow(
    particles: *mut EddylineParticles,
    flow: *const EddylineFlow,
) -> EddylineStatus {
    guard(|| unsafe {
        Ok(exclusive("particles", particles)?
            .0
            .set_flow(&shared("flow", flow)?.flow)?)
    })
}

/// Has them meet `sea`, as it is now, from here on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_particles_set_sea(
    particles: *mut EddylineParticles,
    sea: *const EddylineSea,
) -> EddylineStatus {
    guard(|| unsafe {
        Ok(exclusive("particles", particles)?
            .0
            .set_ocean(&shared("sea", sea)?.ocean)?)
    })
}

/// Frees particles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_particles_free(particles: *mut EddylineParticles) {
    unsafe { free(particles) }
}
