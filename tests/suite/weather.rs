//! Seas that change with time.

use eddyline::glam::{DVec2, dvec2};
use eddyline::{Backend, Ocean, OceanSpec, Spectrum, Weather};

use crate::coasts::{area, built, heights};
use crate::common::*;

fn spectra() -> [Spectrum; 2] {
    let spectrum = Spectrum::from_height(1.0, 5.0)
        .with_spreading(30.0)
        .with_resolution(64);
    [spectrum.clone(), spectrum.with_waves(48)]
}

fn sea(spectrum: &Spectrum, weather: &[Weather]) -> Ocean {
    let spec = OceanSpec::default().with_spectrum(spectrum.clone());
    built(
        &weather.iter().cloned().fold(spec, OceanSpec::with_weather),
        &area([1.0; 2]),
    )
}

fn far_out() -> Vec<DVec2> {
    Random(1).ground(20_000, 5000.0, 9000.0)
}

fn surface(ocean: &Ocean, time: f64) -> Vec<f64> {
    heights(ocean, &far_out(), [time].into_iter()).concat()
}

fn significant(heights: &[f64]) -> f64 {
    4.0 * covariance(heights, heights).sqrt()
}

#[test]
fn each_entry_is_reached_at_its_time_and_keeps_what_it_leaves_out() {
    // Out of order, as they may be typed.
    let weather = [
        Weather::at(200.0).with_direction(90.0),
        Weather::at(100.0).with_height(3.0).with_period(7.0),
        Weather::at(20.0),
    ];
    for spectrum in spectra() {
        let ocean = sea(&spectrum, &weather);
        for (time, height, direction) in [
            (-5.0, 1.0, 0.0),
            (20.0, 1.0, 0.0),
            (60.0, 5f64.sqrt(), 0.0),
            (100.0, 3.0, 0.0),
            (150.0, 3.0, 45.0),
            (900.0, 3.0, 90.0),
        ] {
            below(
                (significant(&surface(&ocean, time)) / height - 1.0).abs(),
                0.03,
                time,
            );
            // Water at a crest moves the way that the waves go.
            let waters = ocean.query(&Backend::cpu(), &far_out(), time).unwrap();
            let drift: DVec2 = waters
                .iter()
                .map(|it| f64::from(it.height) * dvec2(it.velocity.x.into(), it.velocity.z.into()))
                .sum();
            below((drift.to_angle().to_degrees() - direction).abs(), 8.0, time);
        }
    }
}

#[test]
fn a_wind_raises_pierson_and_moskowitzs_sea() {
    let spectrum =
        Spectrum::from_height(1.0, 5.0).with_model(eddyline::SpectrumModel::PiersonMoskowitz);
    let ocean = sea(&spectrum, &[Weather::at(60.0).with_wind(20.0)]);
    below(
        (significant(&surface(&ocean, 60.0)) / (0.21 * 400.0 / 9.81) - 1.0).abs(),
        0.03,
        "20 m/s",
    );
}

#[test]
fn nothing_pops_or_slides_five_kilometres_out() {
    for spectrum in spectra() {
        let spectrum = spectrum.with_patch(500.0);
        let ocean = sea(
            &spectrum,
            &[
                Weather::at(10.0),
                Weather::at(40.0).with_wind(11.0).with_direction(70.0),
            ],
        );
        // A sea that slid would change faster than its waves' own motion explains.
        for time in [9.99, 10.0, 12.0, 25.0, 39.99] {
            let [now, next] = [time, time + 0.02].map(|time| surface(&ocean, time));
            assert!(correlation(&now, &next) > 0.999, "{time}");
            below(
                (significant(&next) / significant(&now) - 1.0).abs(),
                0.005,
                time,
            );
        }
    }
}

#[test]
fn a_game_can_turn_the_weather_again_and_again_with_no_pop() {
    let points = Random(2).ground(300, 5000.0, 5200.0);
    for spectrum in spectra() {
        let mut ocean = sea(&spectrum, &[]);
        for (now, height) in [(5.0, 2.0), (12.0, 0.5), (14.0, 1.7)] {
            let before = ocean.sample(&Backend::cpu(), &points, now).unwrap();
            ocean
                .set_weather(
                    now,
                    &Weather::at(now + 20.0)
                        .with_height(height)
                        .with_direction(9.0 * now),
                )
                .unwrap();
            below(
                difference(
                    &ocean.sample(&Backend::cpu(), &points, now).unwrap(),
                    &before,
                ),
                1e-5,
                now,
            );
        }
        below(
            (significant(&surface(&ocean, 34.0)) / 1.7 - 1.0).abs(),
            0.03,
            "the last",
        );
        let exact = ocean.query(&Backend::Reference, &points, 22.0).unwrap();
        for backend in &backends()[1..] {
            for (got, exact) in ocean
                .query(backend, &points, 22.0)
                .unwrap()
                .iter()
                .zip(&exact)
            {
                below(
                    got.velocity
                        .distance(exact.velocity)
                        .max((got.height - exact.height).abs())
                        .into(),
                    1e-4,
                    backend,
                );
            }
        }
    }
}

#[test]
fn bad_weather_is_refused_by_name() {
    let cases = [
        (
            "weather = [{ time = 5 }, { time = 5 }]",
            "weather[1].time: another entry",
        ),
        ("weather = [{ time = -1 }]", "weather[0].time"),
        (
            "weather = [{ time = 5, wind = 9, height = 2 }]",
            "weather[0].wind: give wind",
        ),
        (
            "weather = [{ time = 5, fetch = 900 }]",
            "weather[0].fetch: needs wind",
        ),
        ("loop = 5\nweather = [{ time = 5 }]", "before ocean.loop"),
    ];
    for (keys, cause) in cases {
        let refusal = recipe(&format!("[ocean]\nspectrum = {{}}\n{keys}"))
            .build_ocean()
            .unwrap_err();
        mentions(&refusal.to_string(), &[cause]);
    }
    let refusal = sea(&spectra()[1], &[])
        .set_weather(9.0, &Weather::at(9.0))
        .unwrap_err();
    mentions(&refusal.to_string(), &["weather.time", "after"]);
}
