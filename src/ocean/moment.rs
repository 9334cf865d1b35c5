//! An ocean at one time.

use super::Ocean;
use super::forecast::Transition;
use super::wake::Disturbances;
use super::waves::Wave;

/// An ocean at one time, which is folded into its waves' phases.
pub(crate) struct Moment<'a> {
    pub ocean: &'a Ocean,
    pub time: f64,
    pub transition: Transition,
    pub crests: Vec<Wave>,
    pub gerstner: Vec<Wave>,
    pub wakes: Disturbances,
}

impl Moment<'_> {
    /// How many of its Gerstner waves a coast solves.
    pub(crate) fn long_waves(&self) -> usize {
        self.gerstner.partition_point(|wave| wave.is_solved)
    }
}

impl Ocean {
    /// How many of its cascades a coast solves.
    pub(super) fn long_cascades(&self) -> usize {
        self.cascades.partition_point(|cascade| cascade.is_solved)
    }

    pub(crate) fn at(&self, time: f64) -> Moment<'_> {
        let time = self.wrap_time(time);
        let transition = self.transition(time);
        let mut wakes = Disturbances::default();
        self.disturb(time, &mut wakes);
        Moment {
            wakes,
            ocean: self,
            time,
            transition,
            crests: self.crest_layers().map(|wave| wave.at(time)).collect(),
            gerstner: self
                .gerstner_in(transition)
                .map(|wave| wave.at(time))
                .collect(),
        }
    }

    pub(super) fn wrap_time(&self, time: f64) -> f64 {
        self.period.map_or(time, |period| time.rem_euclid(period))
    }

    /// Where the weather stands at a time within the loop.
    pub(super) fn transition(&self, time: f64) -> Transition {
        let forecast = self.forecast.as_ref();
        forecast.map_or_else(Transition::default, |forecast| forecast.at(time))
    }

    /// The crest layers that are not too short, at time zero.
    pub(crate) fn crest_layers(&self) -> impl Iterator<Item = Wave> {
        // There are two crests to a turn.
        let is_kept = |wave: &Wave| self.keeps(2.0 * wave.wavenumber.length());
        self.crests.iter().copied().filter(is_kept)
    }

    /// The Gerstner waves that are not too short, and then those of the spectrum, at time zero. Those
    /// that a coast solves come first.
    pub(super) fn gerstner_in(&self, transition: Transition) -> impl Iterator<Item = Wave> {
        [true, false].into_iter().flat_map(move |is_solved| {
            let waves = self
                .gerstner_layers()
                .chain(self.spectrum_waves(transition));
            waves.filter(move |wave| wave.is_solved == is_solved)
        })
    }

    /// The Gerstner waves that were given and are not too short, at time zero.
    pub(crate) fn gerstner_layers(&self) -> impl Iterator<Item = Wave> {
        self.gerstner
            .iter()
            .copied()
            .filter(|wave| self.keeps(wave.wavenumber.length()))
    }

    /// Those that were drawn from the spectrum.
    pub(crate) fn spectrum_waves(&self, transition: Transition) -> impl Iterator<Item = Wave> {
        let drawn = self
            .drawn_in(transition)
            .map(|wave| wave.scaled(self.spectrum_gain));
        drawn.filter(|wave| self.keeps(wave.wavenumber.length()))
    }

    /// The time of each step of the weather. There is always one.
    pub(crate) fn steps(&self) -> &[f64] {
        self.forecast
            .as_ref()
            .map_or(&[0.0], |forecast| forecast.times())
    }

    /// The waves of both steps, each with its share of their variance.
    pub(super) fn drawn_in(&self, transition: Transition) -> impl Iterator<Item = Wave> {
        transition.parts().flat_map(|(step, share)| {
            let waves = self.drawn.get(step).into_iter().flatten();
            waves.map(move |wave| wave.scaled(share.sqrt()))
        })
    }

    /// Whether it has waves of this many turns a metre.
    pub(super) fn keeps(&self, wavenumber: f64) -> bool {
        wavenumber * self.shortest <= 1.0
    }
}
