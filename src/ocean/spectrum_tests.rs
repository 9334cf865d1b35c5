//! The expected values are wavespectra 4.9's, from `scripts/spectrum_values.py`, or published ones.

use super::*;

const DEEP: Dispersion = Dispersion {
    depth: f64::INFINITY,
};

#[track_caller]
fn assert_within(got: f64, expected: f64, share: f64) {
    assert!(
        (got / expected - 1.0).abs() < share,
        "{got} is not within {share} of {expected}"
    );
}

#[test]
fn densities_match_wavespectra() {
    let ratios = [0.7, 0.8, 0.9, 1.0, 1.1, 1.5, 2.0, 4.0];
    let pierson_moskowitz = [
        0.0519184, 0.229619, 0.401043, 0.455987, 0.420795, 0.163731, 0.0459982, 0.00154668,
    ];
    let jonswap = [
        0.0340502, 0.153641, 0.40442, 0.986758, 0.525419, 0.107368, 0.0301638, 0.00101425,
    ];
    let tma = [
        0.0123796, 0.072806, 0.241873, 0.725688, 0.46477, 0.16564, 0.0655744, 0.002401,
    ];
    // For TMA, wavespectra takes the wavenumber from a fit that is good to a few parts in a
    // thousand.
    for (model, depth, expected, share) in [
        (
            SpectrumModel::PiersonMoskowitz,
            f64::INFINITY,
            pierson_moskowitz,
            1e-4,
        ),
        (SpectrumModel::Jonswap, f64::INFINITY, jonswap, 1e-4),
        (SpectrumModel::Tma, 10.0, tma, 5e-3),
    ] {
        let sea = SeaState::new(
            &Spectrum {
                model,
                ..Spectrum::from_height(2.0, 8.0)
            },
            Dispersion { depth },
        )
        .unwrap();
        ratios.iter().zip(expected).for_each(|(ratio, density)| {
            assert_within(sea.density(ratio * sea.peak), density, share)
        });
    }
}

#[test]
fn spreading_matches_wavespectra_and_sums_to_one() {
    let sea = SeaState::new(
        &Spectrum {
            spreading: Some(10.0),
            ..Spectrum::default()
        },
        DEEP,
    )
    .unwrap();
    for (degrees, expected) in [
        (0.0, 0.903278),
        (20.0, 0.665044),
        (45.0, 0.185408),
        (90.0, 0.000882108),
    ] {
        assert_within(
            sea.spreading(sea.peak, f64::to_radians(degrees)),
            expected,
            1e-5,
        );
    }
    let swell = SeaState::new(
        &Spectrum {
            swell: 1.0,
            ..Spectrum::default()
        },
        DEEP,
    )
    .unwrap();
    for ratio in [0.6, 1.0, 3.0] {
        let angles = (0..3600).map(|step| (f64::from(step) + 0.5) * TAU / 3600.0 - PI);
        assert_within(
            angles
                .map(|angle| swell.spreading(ratio * swell.peak, angle) * TAU / 3600.0)
                .sum(),
            1.0,
            1e-6,
        );
    }
}

#[test]
fn wind_raises_the_published_seas() {
    let height = |spec: &Spectrum| 4.0 * SeaState::new(spec, DEEP).unwrap().variance().sqrt();
    let fetch_limited = Spectrum::from_wind(10.0, 100_000.0);
    assert_within(
        TAU / SeaState::new(&fetch_limited, DEEP).unwrap().peak,
        6.2322,
        1e-4,
    );
    assert_within(height(&fetch_limited), 2.1386, 1e-3);
    assert_within(
        height(&Spectrum {
            model: SpectrumModel::PiersonMoskowitz,
            wind: Some(15.0),
            ..Spectrum::default()
        }),
        4.7993,
        1e-4,
    );
    assert!(
        height(&Spectrum::from_wind(3.0, 1e6)) < 0.3,
        "a light breeze raises no big sea, however far it blows"
    );
}

#[test]
fn shallow_water_scales_jonswap_by_kitaigorodskiis_factor() {
    let depth = 20.0;
    let wind = Spectrum::from_wind(10.0, 100_000.0);
    let [shallow, deep] = [SpectrumModel::Tma, SpectrumModel::Jonswap].map(|model| {
        SeaState::new(
            &Spectrum {
                model,
                ..wind.clone()
            },
            Dispersion { depth },
        )
        .unwrap()
    });
    for (scaled, factor) in [(0.5, 0.12480), (1.0, 0.48277), (1.5, 0.87853)] {
        let omega = scaled * (GRAVITY / depth).sqrt();
        assert_within(shallow.density(omega) / deep.density(omega), factor, 1e-4);
    }
}
