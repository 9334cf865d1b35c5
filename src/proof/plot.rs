//! The plot that `eddyline bench` draws: each kernel's rate on each back end, as dots on a
//! logarithmic scale.

use std::fmt::Write;

use super::bench::Row;
use super::results::Kernel;

const LEFT: f64 = 250.0;
const SCALE_WIDTH: f64 = 700.0;

/// Millions a second, for each back end in the legend's order, at the largest size that it ran.
fn rates(kernel: &Kernel) -> [Option<f64>; 4] {
    let times: [fn(&Row) -> Option<f64>; 4] = [
        |row| row.reference_ms,
        |row| Some(row.one_thread_ms),
        |row| Some(row.all_threads_ms),
        |row| row.adapter.map(|it| it.kernel_ms),
    ];
    times.map(|time| {
        let timed = kernel.sizes.iter().filter(|row| time(row).is_some());
        let row = timed.max_by_key(|row| row.size)?;
        Some(row.per_second / 1e6 * row.all_threads_ms / time(row)?).filter(|rate| rate.is_normal())
    })
}

/// The powers of ten at the ends of a scale that holds 1 and all the `rates`.
fn powers(rates: impl Iterator<Item = f64>) -> [i32; 2] {
    let below = rates.map(|rate| rate.log10().floor() as i32);
    below.fold([0, 1], |[lowest, highest], power| {
        [lowest.min(power), highest.max(power + 1)]
    })
}

/// `adapter` says what kind of adapter ran, if one did.
pub(super) fn svg(
    kernels: &[Kernel],
    cpu: &str,
    adapter: Option<&str>,
) -> Result<String, std::fmt::Error> {
    let [lowest, highest] = powers(kernels.iter().flat_map(rates).flatten());
    let place =
        |power: f64| LEFT + SCALE_WIDTH * (power - f64::from(lowest)) / f64::from(highest - lowest);
    let width = LEFT + SCALE_WIDTH + 40.0;
    let bottom = 70.0 + 19.0 * kernels.len() as f64;
    let mut svg = String::new();
    writeln!(
        svg,
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {}' \
         font-family='sans-serif' font-size='12'>",
        bottom + 44.0
    )?;
    writeln!(svg, "<rect width='100%' height='100%' fill='white'/>")?;
    writeln!(
        svg,
        "<text x='{LEFT}' y='20' font-size='14'>Millions of samples or \
         particle-steps a second ({cpu})</text>"
    )?;
    for power in lowest..=highest {
        let x = place(power.into()).round();
        let label = 10f64.powi(power);
        writeln!(
            svg,
            "<path d='M{x} 58V{bottom}' stroke='#ddd'/><text x='{x}' y='{}' \
             text-anchor='middle'>{label}</text>",
            bottom + 18.0
        )?;
    }
    let series = [
        ("f64 reference", "#999999"),
        ("SIMD, one thread", "#56b4e9"),
        ("SIMD, all threads", "#0055a0"),
        (adapter.unwrap_or_default(), "#e69f00"),
    ];
    for ((name, color), x) in series
        .iter()
        .zip([0.0, 110.0, 245.0, 380.0].map(|offset| LEFT + offset))
        .filter(|((name, _), _)| !name.is_empty())
    {
        writeln!(
            svg,
            "<circle cx='{}' cy='40' r='5' fill='{color}'/><text x='{}' y='44'>{name}</text>",
            x + 5.0,
            x + 14.0
        )?;
    }
    for (kernel, y) in kernels
        .iter()
        .zip((0..).map(|index| 72.0 + 19.0 * f64::from(index)))
    {
        writeln!(
            svg,
            "<text x='{}' y='{}' text-anchor='end'>{}</text><path \
             d='M{LEFT} {y}H{}' stroke='#f0f0f0'/>",
            LEFT - 12.0,
            y + 4.0,
            kernel.kernel,
            width - 40.0
        )?;
        for (rate, (_, color)) in rates(kernel).into_iter().zip(series) {
            let Some(rate) = rate else { continue };
            writeln!(
                svg,
                "<circle cx='{:.1}' cy='{y}' r='5' fill='{color}'/>",
                place(rate.log10())
            )?;
        }
    }
    Ok(svg + "</svg>\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_scale_reaches_the_slowest_rate_and_the_fastest() {
        assert_eq!(super::powers([0.05, 359.0, 12.0].into_iter()), [-2, 3]);
        assert_eq!(super::powers([4.0, 2.5e6].into_iter()), [0, 7]);
    }
}
