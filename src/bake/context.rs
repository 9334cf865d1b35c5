//! One call's link to its caller: files in and out, messages, progress and cancellation.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use super::report::{Event, Level, Message, Output, Report};
use crate::formats::Resolver;
use crate::formats::sink::Sink;
use crate::{Error, Result};

/// What the caller has lent to a baker.
pub(super) struct Hooks<'a> {
    pub resolver: &'a dyn Resolver,
    pub on_event: Box<dyn Fn(&Event) + 'a>,
    pub cancel: Option<&'a AtomicBool>,
}

pub(super) struct Context<'a> {
    pub sink: Sink,
    hooks: &'a Hooks<'a>,
    messages: RefCell<Vec<Message>>,
}

impl<'a> Context<'a> {
    pub(super) fn new(hooks: &'a Hooks<'a>, sink: Sink) -> Self {
        Self {
            sink,
            hooks,
            messages: RefCell::default(),
        }
    }

    pub(super) fn resolver(&self) -> &dyn Resolver {
        self.hooks.resolver
    }

    pub(super) fn info(&self, text: impl Display) {
        self.say(Level::Info, text.to_string());
    }

    pub(super) fn note(&self, text: impl Display) {
        self.say(Level::Note, text.to_string());
    }

    pub(super) fn warn(&self, text: impl Display) {
        self.say(Level::Warning, text.to_string());
    }

    fn say(&self, level: Level, text: String) {
        let message = Message { level, text };
        self.messages.borrow_mut().push(message.clone());
        (self.hooks.on_event)(&Event::Message(message));
    }

    pub(super) fn wrote(&self, path: &Path) {
        self.wrote_sequence(path, path);
    }

    pub(super) fn wrote_sequence(&self, first: &Path, last: &Path) {
        (self.hooks.on_event)(&Event::Wrote {
            first: first.to_owned(),
            last: last.to_owned(),
        });
    }

    pub(super) fn check_cancelled(&self) -> Result<()> {
        let is_cancelled = self
            .hooks
            .cancel
            .is_some_and(|flag| flag.load(Ordering::Relaxed));
        if is_cancelled {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }

    /// Starts a stage of `total` parts.
    pub(super) fn progress(&self, stage: &'static str, total: usize) -> Result<Progress<'_>> {
        let progress = Progress {
            context: self,
            stage,
            done: Cell::new(0),
            total: total as u64,
        };
        progress.reach(0)?;
        Ok(progress)
    }

    /// Runs `work` as a stage that reports the share of it that is done.
    pub(super) fn long_stage<T>(
        &self,
        stage: &'static str,
        work: impl FnOnce(&mut dyn FnMut(f64) -> Result<()>) -> Result<T>,
    ) -> Result<T> {
        const PARTS: u64 = 1000;
        let progress = self.progress(stage, PARTS as usize)?;
        let value = work(&mut |share| {
            let done = (share * PARTS as f64) as u64;
            progress.reach(done.clamp(progress.done.get(), PARTS - 1))
        })?;
        progress.reach(PARTS).map(|()| value)
    }

    /// Runs `work` as a stage whose parts cannot be counted.
    pub(super) fn stage<T>(
        &self,
        stage: &'static str,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let progress = self.progress(stage, 1)?;
        let value = work()?;
        progress.advance(1)?;
        Ok(value)
    }

    pub(super) fn into_report(self) -> Report {
        let outputs = self
            .sink
            .take_finished()
            .into_iter()
            .map(|(path, bytes)| Output { path, bytes });
        Report {
            outputs: outputs.collect(),
            messages: self.messages.into_inner(),
        }
    }
}

/// A stage that is under way. Each report of it fails if the bake has been cancelled.
pub(super) struct Progress<'a> {
    context: &'a Context<'a>,
    stage: &'static str,
    done: Cell<u64>,
    total: u64,
}

impl Progress<'_> {
    pub(super) fn advance(&self, parts: usize) -> Result<()> {
        self.reach(self.done.get() + parts as u64)
    }

    pub(super) fn reach(&self, done: u64) -> Result<()> {
        let Self {
            context,
            stage,
            total,
            ..
        } = *self;
        self.done.set(done);
        (context.hooks.on_event)(&Event::Progress {
            stage,
            done: done.min(total),
            total,
        });
        context.check_cancelled()
    }
}
