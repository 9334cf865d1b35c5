//! The cells that a front is about to reach, soonest first: a calendar queue (Brown, 1988).
//!
//! Entries wait unsorted in a ring of buckets. Only the soonest bucket is ordered, and by then many
//! of its guesses have been bettered and can be dropped.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

type Cell = (usize, usize);

const BUCKETS: usize = u128::BITS as usize;

pub(super) struct Front {
    buckets: [Vec<Entry>; BUCKETS],
    /// A bit for each bucket that holds anything.
    occupied: u128,
    buckets_a_second: f64,
    /// The soonest bucket's number, which counts on round the ring.
    now: u64,
    /// The soonest bucket's entries, soonest last.
    sorted: Vec<Entry>,
    /// The entries that have joined that bucket since it was sorted.
    late: BinaryHeap<Reverse<Entry>>,
}

/// A time, then a cell. Times are not negative, so their bits order as they do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u128);

impl Entry {
    fn time(self) -> f64 {
        f64::from_bits((self.0 >> 64) as u64)
    }

    fn cell(self) -> Cell {
        ((self.0 >> 32) as u32 as usize, self.0 as u32 as usize)
    }
}

impl Front {
    /// It is fastest if few entries are more than `longest_step` after the soonest.
    pub(super) fn new(longest_step: f64) -> Self {
        Self {
            buckets: [const { Vec::new() }; BUCKETS],
            occupied: 0,
            buckets_a_second: 2.0 * BUCKETS as f64 / longest_step,
            now: 0,
            sorted: Vec::new(),
            late: BinaryHeap::new(),
        }
    }

    #[inline]
    pub(super) fn push(&mut self, time: f64, (x, y): Cell) {
        let entry = Entry(u128::from(time.to_bits()) << 64 | (x as u128) << 32 | y as u128);
        let number = (time * self.buckets_a_second) as u64;
        if number <= self.now {
            self.late.push(Reverse(entry));
        } else {
            self.buckets[number as usize % BUCKETS].push(entry);
            self.occupied |= 1 << (number as usize % BUCKETS);
        }
    }

    /// The soonest entry that `is_current` accepts. One that it has refused must stay refused.
    #[inline]
    pub(super) fn pop(&mut self, is_current: impl Fn(f64, Cell) -> bool) -> Option<(f64, Cell)> {
        loop {
            let entry = match (self.sorted.last(), self.late.peek()) {
                (None, None) if self.occupied == 0 => return None,
                (None, None) => {
                    self.open_next_bucket(&is_current);
                    continue;
                }
                (Some(sorted), late) if late.is_none_or(|late| *sorted < late.0) => {
                    self.sorted.pop()?
                }
                _ => self.late.pop()?.0,
            };
            if is_current(entry.time(), entry.cell()) {
                return Some((entry.time(), entry.cell()));
            }
        }
    }

    fn open_next_bucket(&mut self, is_current: impl Fn(f64, Cell) -> bool) {
        let after = ((self.now + 1) % BUCKETS as u64) as u32;
        self.now += 1 + u64::from(self.occupied.rotate_right(after).trailing_zeros());
        let index = self.now as usize % BUCKETS;
        // The rest are due on a later turn of the ring.
        self.buckets[index].retain(|&entry| {
            let is_due = (entry.time() * self.buckets_a_second) as u64 <= self.now;
            if is_due && is_current(entry.time(), entry.cell()) {
                self.sorted.push(entry);
            }
            !is_due
        });
        self.occupied ^= u128::from(self.buckets[index].is_empty()) << index;
        self.sorted.sort_unstable_by(|a, b| b.cmp(a));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::hash::{Key, Stream};

    #[test]
    fn entries_leave_in_order_however_far_ahead_they_came() {
        let mut front = Front::new(1.0);
        let mut expected = BinaryHeap::new();
        let mut now = 0.0;
        for turn in 0..5000 {
            for entry in 0..if turn < 2000 { 2 } else { 0 } {
                let time = now + 5.0 * Key::new(turn, Stream::Noise).with(entry).unit().powi(4);
                let cell = (turn as usize, entry as usize);
                front.push(time, cell);
                expected.extend((turn % 7 != 0).then_some(Reverse((f64::to_bits(time), cell))));
            }
            let soonest = expected
                .pop()
                .map(|Reverse((bits, cell))| (f64::from_bits(bits), cell));
            assert_eq!(front.pop(|_, (turn, _)| turn % 7 != 0), soonest);
            now = soonest.map_or(now, |(time, _)| time);
        }
    }
}
