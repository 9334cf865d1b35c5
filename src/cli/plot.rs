//! The plot that `eddyline bench` draws: each kernel's rate on each back end, as dots on a logarithmic scale.

use std::fmt::Write;

use crate::proof::bench::Row;

const LEFT: f64 = 250.0;
const DECADE: f64 = 100.0;
/// The powers of ten at the scale's ends, in millions a second.
const POWERS: [i32; 2] = [-1, 6];

/// `rows` has each kernel's name and its largest size. `adapter` says what kind of adapter ran.
pub(super) fn svg(rows: &[(&str, &Row)], cpu: &str, adapter: &str) -> Result<String, std::fmt::Error> {
    let place = |millions: f64| {
        LEFT + DECADE * (millions.log10() - f64::from(POWERS[0])).clamp(0.0, f64::from(POWERS[1] - POWERS[0]))
    };
    let (width, bottom) = (place(f64::MAX) + 40.0, 70.0 + 19.0 * rows.len() as f64);
    let mut svg = String::new();
    writeln!(
        svg,
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {}' font-family='sans-serif' font-size='12'>",
        bottom + 44.0
    )?;
    writeln!(svg, "<rect width='100%' height='100%' fill='white'/>")?;
    writeln!(
        svg,
        "<text x='{LEFT}' y='20' font-size='14'>Millions of samples or particle-steps a second ({cpu})</text>"
    )?;
    for power in POWERS[0]..=POWERS[1] {
        let (x, label) = (place(10f64.powi(power)), 10f64.powi(power));
        writeln!(
            svg,
            "<path d='M{x} 58V{bottom}' stroke='#ddd'/><text x='{x}' y='{}' text-anchor='middle'>{label}</text>",
            bottom + 18.0
        )?;
    }
    let series = [
        ("f64 reference", "#999999"),
        ("SIMD, one thread", "#56b4e9"),
        ("SIMD, all threads", "#0055a0"),
        (adapter, "#e69f00"),
    ];
    for ((name, color), x) in series.iter().zip([0.0, 110.0, 245.0, 380.0].map(|offset| LEFT + offset)) {
        writeln!(
            svg,
            "<circle cx='{}' cy='40' r='5' fill='{color}'/><text x='{}' y='44'>{name}</text>",
            x + 5.0,
            x + 14.0
        )?;
    }
    for ((name, row), y) in rows.iter().zip((0..).map(|index| 72.0 + 19.0 * f64::from(index))) {
        writeln!(
            svg,
            "<text x='{}' y='{}' text-anchor='end'>{name}</text><path d='M{LEFT} {y}H{}' stroke='#f0f0f0'/>",
            LEFT - 12.0,
            y + 4.0,
            width - 40.0
        )?;
        let times =
            [row.reference_ms, Some(row.one_thread_ms), Some(row.all_threads_ms), row.adapter.map(|it| it.kernel_ms)];
        for (ms, (_, color)) in times.into_iter().zip(series) {
            let Some(ms) = ms else { continue };
            writeln!(
                svg,
                "<circle cx='{:.1}' cy='{y}' r='5' fill='{color}'/>",
                place(row.per_second / 1e6 * row.all_threads_ms / ms)
            )?;
        }
    }
    Ok(svg + "</svg>\n")
}
