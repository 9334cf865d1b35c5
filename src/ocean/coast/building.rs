//! From an ocean's layers and its `[ocean.coast]` to a solved coast.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DVec2, Vec3Swizzles};

use super::band::Band;
use super::bed::Bed;
use super::breaking::Exposure;
use super::lattice::{Lattice, MARGIN, MIN_CELLS_PER_WAVE, rounded};
use super::shore::Shore;
use super::solve::{Group, Problem};
use super::{Coast, Layout, Nearshore, SolvedCoast, SolvedWave, Step};
use crate::math::hash::{Key, Stream};
use crate::ocean::Ocean;
use crate::ocean::forecast::Transition;
use crate::ocean::spectrum::{Dispersion, SeaState};
use crate::ocean::waves::{Wave, cycles_in};
use crate::progress::Progress;
use crate::{Result, check};

/// Waves times nodes. They take 4 bytes each, and every frame reads them all.
const MAX_AMPLITUDES: usize = 64 << 20;

impl Ocean {
    /// `seas` has the spectrum at each step of the forecast. `known` is an earlier ocean's solution.
    pub(in crate::ocean) fn add_coast(
        &mut self,
        spec: &Coast,
        seas: &[SeaState],
        known: Option<&SolvedCoast>,
        progress: Progress,
    ) -> Result<()> {
        let dispersion = Dispersion::of(&self.spec);
        let lattice = self
            .lattice_for(spec, seas)
            .map_err(|error| error.under("ocean.coast"))?;
        let band = Band::new(seas, dispersion.frequency(TAU / lattice.shortest_wave()));
        let (mut groups, mut waves) = self.solve_layers(&lattice);
        let regular = waves.len();
        if let Some(band) = &band {
            self.split_spectrum(band);
            groups.extend_from_slice(&band.groups);
            waves.extend(self.waves_of(band, &lattice));
        }
        check_size(&lattice, waves.len(), seas.len())?;

        let bed = Bed::new(spec, &self.grid, &lattice, dispersion.depth)?;
        let shore = Shore::new(&lattice, &bed);
        let problem = Problem {
            lattice: &lattice,
            bed: &bed,
            shore: &shore,
            groups: &groups,
        };
        let fingerprint = problem.fingerprint();
        let fits = |solved: &&SolvedCoast| solved.fits(fingerprint, lattice.len(), waves.len());
        let given = spec.solved.as_ref().filter(fits);
        if spec.solved.is_some() && given.is_none() {
            self.notes.push(
                "ocean.coast.solved is of another terrain, other obstacles or other waves, so the \
                 coast was solved again; save it again to start at once"
                    .to_owned(),
            );
        }
        let solved = match given.or(known.filter(fits)) {
            Some(solved) => solved.clone(),
            None => problem.solve(progress)?,
        };

        self.notes.extend_from_slice(bed.notes());
        self.notes
            .extend(self.notes_on_unsolved_waves(&lattice, seas));
        let layout = Layout {
            lattice,
            bed,
            shore,
            solved,
            waves,
            regular,
            band,
        };
        let mut coast = Nearshore {
            layout: Arc::new(layout),
            steps: Vec::new(),
        };
        for step in 0..seas.len().max(1) {
            coast.add_step(self, seas.get(step));
        }
        self.notes.extend(coast.note_on_calm());
        self.coast = Some(Arc::new(coast));
        Ok(())
    }

    fn lattice_for(&self, spec: &Coast, seas: &[SeaState]) -> Result<Lattice> {
        self.check_no_tile("")?;
        spec.check()?;
        let of_layers = self
            .gerstner
            .iter()
            .map(|wave| wave.wavenumber.length_recip());
        let wavelengths: Vec<_> = of_layers
            .chain(seas.iter().map(SeaState::peak_wavelength))
            .collect();
        Lattice::new(&self.grid, &wavelengths, spec.cell)
    }

    /// Marks the Gerstner waves that the lattice can solve, and gives them by frequency.
    fn solve_layers(&mut self, lattice: &Lattice) -> (Vec<Group>, Vec<SolvedWave>) {
        let wavelength = |layer: usize| self.spec.gerstner[layer].wavelength;
        let mut layers: Vec<_> = (0..self.gerstner.len()).collect();
        let solvable = lattice.shortest_wave()..=lattice.longest_wave();
        layers.retain(|&layer| solvable.contains(&wavelength(layer)));
        layers.sort_by(|&a, &b| wavelength(b).total_cmp(&wavelength(a)));
        let mut groups = Vec::new();
        let mut waves = Vec::new();
        for alike in layers.chunk_by(|&a, &b| wavelength(a) == wavelength(b)) {
            let wavenumber = TAU / wavelength(alike[0]);
            let omega = Dispersion::of(&self.spec).frequency(wavenumber);
            let direction = |&layer: &usize| self.gerstner[layer].wavenumber.normalize();
            groups.push(Group {
                omega,
                directions: alike.iter().map(direction).collect(),
            });
            waves.extend(alike.iter().map(|&layer| {
                let wave = self.gerstner[layer];
                let corner = self.grid.origin().xy();
                SolvedWave {
                    layer: Some(layer),
                    omega,
                    wavenumber,
                    frequency: wave.frequency,
                    phase: (wave.phase + wave.wavenumber.dot(corner)).rem_euclid(1.0),
                    potential: potential(wave.chop, TAU * wave.wavenumber, lattice),
                }
            }));
        }
        for layer in layers {
            self.gerstner[layer].is_solved = true;
        }
        (groups, waves)
    }

    /// Of the shortest waves in `band`, in turns a metre of the open sea.
    fn top_wavenumber(&self, band: &Band) -> f64 {
        Dispersion::of(&self.spec).wavenumber(band.top) / TAU
    }

    /// Marks the part of the spectrum that `band` stands for inside the coast.
    fn split_spectrum(&mut self, band: &Band) {
        let top = self.top_wavenumber(band);
        self.cascades = self.cascades.iter().flat_map(|it| it.split(top)).collect();
        self.mark_drawn(band);
    }

    fn mark_drawn(&mut self, band: &Band) {
        let top = self.top_wavenumber(band);
        let marked = |&wave: &Wave| Wave {
            is_solved: wave.wavenumber.length() < top,
            ..wave
        };
        self.drawn = self
            .drawn
            .iter()
            .map(|waves| waves.iter().map(marked).collect())
            .collect();
    }

    fn waves_of(&self, band: &Band, lattice: &Lattice) -> Vec<SolvedWave> {
        let key = Key::new(self.seed, Stream::Coast);
        let wave = |((group, direction, own), index): ((&Group, DVec2, f64), u64)| {
            let wavenumber = Dispersion::of(&self.spec).wavenumber(group.omega);
            SolvedWave {
                layer: None,
                omega: group.omega,
                wavenumber,
                frequency: self
                    .period
                    .map_or(own / TAU, |period| cycles_in(period, own / TAU) / period),
                phase: key.with(1).with(index).unit(),
                potential: potential(self.spectrum_chop, wavenumber * direction, lattice),
            }
        };
        band.waves(key.with(0)).zip(0..).map(wave).collect()
    }

    fn notes_on_unsolved_waves(&self, lattice: &Lattice, seas: &[SeaState]) -> Vec<String> {
        let note = |subject: String, wavelength: f64| {
            format!(
                "{subject} too short for the coast's {} m cells: such waves are sheltered and limited \
                 by depth, but do not turn or reflect. An ocean.coast.cell of {} or less solves them, \
                 on a grid that is small enough",
                rounded(lattice.cell.max_element()),
                rounded(0.99 * wavelength / MIN_CELLS_PER_WAVE)
            )
        };
        let mut notes = Vec::new();
        let layers = || {
            self.spec
                .gerstner
                .iter()
                .map(|wave| wave.wavelength)
                .enumerate()
        };
        if let Some((layer, wavelength)) = layers().find(|it| it.1 < lattice.shortest_wave()) {
            notes.push(note(format!("ocean.gerstner[{layer}] is"), wavelength));
        }
        if let Some((layer, _)) = layers().find(|it| it.1 > lattice.longest_wave()) {
            notes.push(format!(
                "ocean.gerstner[{layer}] is too long for the coast's cells: it is sheltered and \
                 limited by depth, but does not turn. For a tide, change ocean.coast.level"
            ));
        }
        let shortest_peak = seas.iter().map(SeaState::peak_wavelength).reduce(f64::min);
        // Most of a sea's energy is in waves longer than two thirds of its peak's.
        let needed = shortest_peak.map(|wavelength| wavelength / 1.5);
        if let Some(needed) = needed.filter(|&needed| needed < lattice.shortest_wave()) {
            notes.push(note("much of the spectrum is".to_owned(), needed));
        }
        if !self.crests.is_empty() {
            notes.push(
                "ocean.crest layers are sheltered by the coast and limited by depth, but do not turn \
                 or reflect; ocean.gerstner layers do"
                    .to_owned(),
            );
        }
        notes
    }

    /// Follows a change of forecast: from `transition` of the old one, toward `sea`.
    pub(in crate::ocean) fn revise_coast(&mut self, transition: Transition, sea: &SeaState) {
        let Some(old) = self.coast.clone() else {
            return;
        };
        if let Some(band) = &old.layout.band {
            self.mark_drawn(band);
        }
        let mut coast = Nearshore {
            layout: old.layout.clone(),
            steps: vec![old.frozen(transition)],
        };
        coast.add_step(self, Some(sea));
        self.coast = Some(Arc::new(coast));

        let is_far =
            |band: &Band| band.shares(sea).1 > 30f64.to_radians() || !band.holds_peak_of(sea);
        self.add_note(old.layout.band.as_ref().filter(|band| is_far(band)).map(|_| {
            "the coast was not solved for this weather's direction or period, and shows the nearest \
             that it has; give the ocean such an entry of weather before it is built"
                .to_owned()
        }));
    }
}

/// The chop over the wavenumber, as central differences on the lattice see that.
fn potential(chop: f64, wavenumber: DVec2, lattice: &Lattice) -> f64 {
    chop / ((wavenumber * lattice.cell).map(f64::sin) / lattice.cell).length()
}

fn check_size(lattice: &Lattice, waves: usize, steps: usize) -> Result<()> {
    let most = MAX_AMPLITUDES / lattice.len();
    check::that(
        waves <= most,
        "ocean.coast",
        format_args!(
            "is too large to solve: it has {waves} waves, and {most} would do on its {} by {} cells. \
             Use fewer Gerstner waves, or a larger cell",
            lattice.size[0] - 2 * MARGIN - 1,
            lattice.size[1] - 2 * MARGIN - 1
        ),
    )?;
    check::memory(
        steps * lattice.len(),
        size_of::<Exposure>(),
        "nodes of a coast's weather",
    )
}

impl Nearshore {
    /// Adds the next step of the forecast of `ocean`, whose spectrum is then `sea`.
    fn add_step(&mut self, ocean: &Ocean, sea: Option<&SeaState>) {
        let step = self.steps.len();
        let transition = Transition::holding(step);
        // The band has just the variance that it replaces, before any gain.
        let variance = ocean.spectrum_variance(transition, |is_solved| is_solved);
        let shares = self
            .layout
            .band
            .as_ref()
            .zip(sea)
            .map(|(band, sea)| band.shares(sea).0);
        self.steps.push(Step {
            variances: shares
                .iter()
                .flatten()
                .map(|share| share * variance)
                .collect(),
            height_squared: ocean
                .variances(transition, |_| true)
                .breaking_height_squared(),
            exposures: Vec::new(),
            focusing: DVec2::ONE,
        });
        let offshore = self.offshore(ocean, transition);
        let unbroken = self.layout.unbroken(&offshore);
        self.steps[step].exposures = self.layout.exposures(&offshore, &unbroken);
        self.steps[step].focusing = self.layout.focusing(&offshore, &unbroken);
    }

    /// The step that is the same as `transition`.
    fn frozen(&self, transition: Transition) -> Step {
        let variance = |wave| transition.mix(|step| self.steps[step].variances[wave]);
        let exposure = |node| self.exposure(transition, node);
        Step {
            variances: (0..self.steps[0].variances.len()).map(variance).collect(),
            height_squared: transition.mix(|step| self.steps[step].height_squared),
            exposures: (0..self.lattice().len()).map(exposure).collect(),
            focusing: self.steps[transition.from]
                .focusing
                .max(self.steps[transition.to].focusing),
        }
    }

    #[inline(always)]
    pub(super) fn exposure(&self, transition: Transition, node: usize) -> Exposure {
        let [from, to] = [transition.from, transition.to]
            .map(|step| glam::Vec4::from_array(bytemuck::cast(self.steps[step].exposures[node])));
        let shares = transition.shares();
        bytemuck::cast((from * shares[0] + to * shares[1]).to_array())
    }

    /// Says so if hardly a wave gets in, which is seldom meant.
    fn note_on_calm(&self) -> Option<String> {
        let inside = |exposures: &[Exposure]| -> Vec<f32> {
            let nodes = self.sites().iter().zip(exposures);
            let wet = nodes.filter(|(site, _)| site.openness == 0.0 && site.wetness == 1.0);
            wet.map(|(_, exposure)| exposure.shelter).collect()
        };
        let is_calm = |exposures| crate::math::percentile(&mut inside(exposures), 0.8) < 0.15;
        (!self.layout.waves.is_empty() && self.exposures().all(is_calm)).then(|| {
            "the coast is almost calm, since land or obstacles stand between it and the waves; a \
             direction is where they travel to, so 90 runs down the picture"
                .to_owned()
        })
    }
}
