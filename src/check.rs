//! Range checks for parameters. Each names its key, and refuses NaN.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use crate::{Error, Result};

/// No coordinate lies farther from zero, in metres: the GPU holds positions as 32.32 fixed point.
pub(crate) const MAX_COORDINATE: f64 = 1e9;
/// No length is shorter, in metres, so that it spans a good many fixed-point steps.
pub(crate) const MIN_LENGTH: f64 = 1e-4;
/// No speed is higher, in metres a second, so that its square stays well inside `f32`.
const MAX_SPEED: f64 = 1e6;
/// No time lies farther from zero, in seconds: `f64` still resolves 0.1 µs there.
const MAX_TIME: f64 = 1e9;

/// No list of layers, obstacles, emitters or points is longer.
const MAX_LIST_LEN: usize = 100_000;

pub(crate) fn within<T: PartialOrd + Debug>(
    key: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    let low = range.start();
    let high = range.end();
    that(
        range.contains(&value),
        key,
        format_args!("must be from {low:?} to {high:?}, not {value:?}"),
    )
}

pub(crate) fn that(holds: bool, key: &str, problem: impl ToString) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::input(key, problem))
    }
}

pub(crate) fn length(key: &str, metres: f64) -> Result<()> {
    within(key, metres, MIN_LENGTH..=MAX_COORDINATE)
}

pub(crate) fn coordinates(key: &str, metres: &[f64]) -> Result<()> {
    metres
        .iter()
        .try_for_each(|&value| within(key, value, -MAX_COORDINATE..=MAX_COORDINATE))
}

pub(crate) fn speed(key: &str, value: f64) -> Result<()> {
    within(key, value, -MAX_SPEED..=MAX_SPEED)
}

pub(crate) fn angle(key: &str, value: f64) -> Result<()> {
    within(key, value, -1e6..=1e6)
}

pub(crate) fn time(seconds: f64) -> Result<()> {
    within("time", seconds, -MAX_TIME..=MAX_TIME)
}

pub(crate) fn list<T>(key: &str, items: &[T]) -> Result<()> {
    that(
        items.len() <= MAX_LIST_LEN,
        key,
        format_args!("has {} entries; the most is {MAX_LIST_LEN}", items.len()),
    )
}

/// Refuses at once what would abort later: `count` things, of this many `bytes` each, for which the
/// system has no memory.
pub(crate) fn memory(count: usize, bytes: usize, things: &str) -> Result<()> {
    /// Less than this is not worth asking for.
    const MIN_ASKED: usize = 1 << 26;
    let total = count.saturating_mul(bytes);
    let mut trial = Vec::<u8>::new();
    if total < MIN_ASKED || trial.try_reserve_exact(total).is_ok() {
        std::hint::black_box(&trial);
        return Ok(());
    }
    Err(Error::Resources(format!(
        "{count} {things} need {:.1} GB of memory, and the system refuses that",
        total as f64 / 1e9
    )))
}

/// Maps a list of layers, and names the one that fails as `key[index]`.
pub(crate) fn each<'a, T, U>(
    key: &str,
    items: &'a [T],
    mut map: impl FnMut(&'a T) -> Result<U>,
) -> Result<Vec<U>> {
    list(key, items)?;
    let named =
        |(index, item)| map(item).map_err(|error| error.under(format_args!("{key}[{index}]")));
    items.iter().enumerate().map(named).collect()
}
