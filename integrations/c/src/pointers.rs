//! C's pointers as Rust's references, with every check that can be made.
//!
//! The caller of each unsafe function promises what cannot be checked: that a pointer which is not null is to
//! as many live values as it says, and that no other thread breaks the header's rules for them.

use std::ffi::{CStr, c_char};

use eddyline::Samples;

use crate::EddylineStatus;
use crate::status::{Failure, Result, guard};

fn require(
    holds: bool,
    status: EddylineStatus,
    name: &str,
    problem: std::fmt::Arguments,
) -> Result {
    if holds {
        return Ok(());
    }
    let message = format!("{name}: {problem}");
    Err(Failure { status, message })
}

fn check<T>(name: &str, start: *const T, len: usize) -> Result {
    use EddylineStatus::{BadLength, BadPointer};
    require(!start.is_null(), BadPointer, name, format_args!("is null"))?;
    require(
        start.is_aligned(),
        BadPointer,
        name,
        format_args!("is misaligned"),
    )?;
    let bytes = len
        .checked_mul(size_of::<T>())
        .filter(|&bytes| bytes <= isize::MAX as usize);
    let fits = bytes.is_some_and(|bytes| start.addr().checked_add(bytes).is_some());
    require(
        fits,
        BadLength,
        name,
        format_args!("cannot have {len} items"),
    )
}

pub(crate) unsafe fn shared<'a, T>(name: &str, pointer: *const T) -> Result<&'a T> {
    check(name, pointer, 1).map(|()| unsafe { &*pointer })
}

pub(crate) unsafe fn exclusive<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut T> {
    check(name, pointer, 1).map(|()| unsafe { &mut *pointer })
}

pub(crate) unsafe fn items<'a, T>(name: &str, start: *const T, len: usize) -> Result<&'a [T]> {
    check(name, start, len).map(|()| unsafe { std::slice::from_raw_parts(start, len) })
}

/// An output, which must have `wanted` items.
pub(crate) unsafe fn output<'a, T>(
    start: *mut T,
    len: usize,
    wanted: usize,
) -> Result<&'a mut [T]> {
    check("out", start, len)?;
    require(
        len == wanted,
        EddylineStatus::BadLength,
        "out",
        format_args!("has {len} items, and needs {wanted}"),
    )?;
    Ok(unsafe { std::slice::from_raw_parts_mut(start, len) })
}

pub(crate) unsafe fn text<'a>(name: &str, start: *const c_char) -> Result<&'a str> {
    check(name, start, 1)?;
    let text = unsafe { CStr::from_ptr(start) }.to_str();
    text.map_err(|cause| Failure::input(format!("{name}: {cause}")))
}

/// Points, and an output with `per_point` items for each.
pub(crate) struct Batch<'a, T> {
    pub coordinates: &'a [f64],
    dimensions: usize,
    pub out: &'a mut [T],
}

impl<'a, T> Batch<'a, T> {
    pub(crate) unsafe fn new(
        (points, points_len): (*const f64, usize),
        dimensions: usize,
        (out, out_len): (*mut T, usize),
        per_point: usize,
    ) -> Result<Self> {
        check("points", points, points_len)?;
        check("out", out, out_len)?;
        require(
            points_len.is_multiple_of(dimensions),
            EddylineStatus::BadLength,
            "points",
            format_args!("has {points_len} numbers, and each point has {dimensions}"),
        )?;
        let wanted = points_len / dimensions * per_point;
        let is_apart = out.addr() + out_len * size_of::<T>() <= points.addr()
            || points.addr() + points_len * size_of::<f64>() <= out.addr();
        // A wrong length is the likelier cause, and is reported below.
        require(
            is_apart || out_len != wanted,
            EddylineStatus::BadPointer,
            "out",
            format_args!("overlaps points"),
        )?;
        let out = unsafe { output(out, out_len, wanted)? };
        Ok(Self {
            coordinates: unsafe { items("points", points, points_len)? },
            dimensions,
            out,
        })
    }

    pub(crate) fn samples(&self) -> Samples<'a> {
        match self.dimensions {
            2 => self.coordinates.as_chunks::<2>().0.into(),
            _ => self.coordinates.as_chunks::<3>().0.into(),
        }
    }
}

/// Gives C what `work` finds, once `place` is known to be usable.
pub(crate) unsafe fn answer<T>(
    name: &str,
    place: *mut T,
    work: impl FnOnce() -> Result<T>,
) -> EddylineStatus {
    guard(|| {
        check(name, place, 1)?;
        work().map(|value| unsafe { place.write(value) })
    })
}

/// Gives C a new object, or null.
pub(crate) unsafe fn make<T>(
    made: *mut *mut T,
    build: impl FnOnce() -> Result<T>,
) -> EddylineStatus {
    unsafe {
        answer("made", made, || {
            made.write(std::ptr::null_mut());
            Ok(Box::into_raw(Box::new(build()?)))
        })
    }
}

pub(crate) unsafe fn free<T>(object: *mut T) {
    if !object.is_null() {
        guard(|| {
            drop(unsafe { Box::from_raw(object) });
            Ok(())
        });
    }
}
