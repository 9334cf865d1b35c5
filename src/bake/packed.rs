//! Several maps in the channels of one texture. Each comes in its own bands, and in its own time.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::job::Job;
use super::request::Map;
use super::stream::Output;
use super::timeline::Timeline;
use crate::formats::packing::{Packing, Scale};
use crate::{Error, Field, Result, check};

const KEY: &str = "request.maps";

pub(super) struct PackedFile {
    path: PathBuf,
    channels: Vec<Channel>,
    /// It opens once every channel has.
    output: Option<Output>,
    /// Texels in a row.
    width: usize,
}

struct Channel {
    map: Map,
    /// How it would be stored alone.
    alone: Option<(Packing, Timeline)>,
    /// Its values that the other channels have not yet caught up with.
    waiting: VecDeque<f32>,
    is_finished: bool,
}

impl PackedFile {
    pub(super) fn new(maps: &[Map], path: &Path) -> Result<Self> {
        let count = maps.len();
        check::that(
            (2..=4).contains(&count),
            KEY,
            format_args!("packs two to four maps, not {count}"),
        )?;
        for (index, map) in maps.iter().enumerate() {
            let name = map.name();
            let problem = format_args!("{name} has three channels, and needs a file of its own");
            check::that(!map.is_vector(), KEY, problem)?;
            check::that(
                !maps[..index].contains(map),
                KEY,
                format_args!("packs {name} twice"),
            )?;
        }
        let channel = |&map: &Map| Channel {
            map,
            alone: None,
            waiting: VecDeque::new(),
            is_finished: false,
        };
        Ok(Self {
            path: path.to_owned(),
            channels: maps.iter().map(channel).collect(),
            output: None,
            width: 0,
        })
    }

    /// Opens the channel that `packing` is for, and gives its index.
    pub(super) fn open(
        &mut self,
        job: &Job,
        packing: &Packing,
        timeline: Timeline,
        shape: &[usize],
    ) -> Result<usize> {
        let index = self
            .channels
            .iter()
            .position(|channel| channel.map.name() == packing.kind);
        let index =
            index.ok_or_else(|| Error::input(KEY, format_args!("cannot pack {}", packing.kind)))?;
        self.channels[index].alone = Some((packing.clone(), timeline));
        self.width = shape[shape.len() - 1];
        let all: Option<Vec<_>> = self
            .channels
            .iter()
            .map(|channel| channel.alone.as_ref())
            .collect();
        let Some(all) = all else { return Ok(index) };
        let are_in_step = all.iter().all(|(_, own)| own.frames == timeline.frames);
        check::that(
            are_in_step,
            KEY,
            "the bed has no frames, so it cannot be packed in a sequence",
        )?;
        let ranges = all.iter().filter_map(|(own, _)| match &own.scale {
            Scale::Ranges(ranges) => ranges.first().copied(),
            Scale::Flow(_) => None,
        });
        let mut whole = all[0].0.clone();
        whole.kind = "packed";
        whole.scale = Scale::Ranges(ranges.collect());
        whole.is_deep = all.iter().any(|(own, _)| own.is_deep);
        whole.details["channels"] = json!(all.iter().map(|(own, _)| own.kind).collect::<Vec<_>>());
        self.output = Some(Output::new(job, &self.path, &whole, timeline, shape)?);
        Ok(index)
    }

    /// Takes the next rows of one channel, and passes on those that all now have.
    pub(super) fn push(&mut self, index: usize, band: &Field) -> Result<()> {
        let len = band.samples().len();
        self.channels[index]
            .waiting
            .extend(band.samples().map(|sample| sample[0]));
        let ready = self
            .channels
            .iter()
            .fold(len, |least, channel| least.min(channel.waiting.len()));
        let Some(output) = self.output.as_mut().filter(|_| ready > 0) else {
            return Ok(());
        };
        let count = self.channels.len();
        let mut values = vec![0.0; ready * count];
        for (index, channel) in self.channels.iter_mut().enumerate() {
            let texels = values.chunks_exact_mut(count);
            texels
                .zip(channel.waiting.drain(..ready))
                .for_each(|(texel, value)| texel[index] = value);
        }
        output.push(Field::of_values(vec![ready / self.width, self.width], count, values).into())
    }

    /// The last channel to finish waits for the files.
    pub(super) fn finish(&mut self, job: &Job, index: usize) -> Result<()> {
        self.channels[index].is_finished = true;
        let is_whole = self.channels.iter().all(|channel| channel.is_finished);
        self.output
            .take_if(|_| is_whole)
            .map_or(Ok(()), |output| output.finish(job))
    }
}
