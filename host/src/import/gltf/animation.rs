//! Reads a file's animations as clips.

use foldhash::HashSet;

use super::accessor::{Accessor, Accessors};
use super::document::{Animation, AnimationSampler};
use crate::import::dropped::Dropped;
use crate::import::{MAX_CLIP_SECONDS, MAX_CLIP_VALUES};
use crate::model::{Channel, Clip, Interpolation, Node, Property, make_unique};
use crate::{Error, Result};

/// `places` gives each of the file's nodes its place among `nodes`. A broken animation spoils only its own clip.
pub fn read(
    accessors: &Accessors<'_>,
    places: &[Option<usize>],
    nodes: &[Node],
    dropped: &mut Dropped,
) -> Vec<Clip> {
    let mut reader = Reader { accessors, places, nodes, allowance: MAX_CLIP_VALUES };
    let clip = |animation: &Animation| {
        let name = animation.name.as_str().unwrap_or_default().to_owned();
        match reader.channels(animation, dropped) {
            Ok(channels) => Clip { name, channels, fault: None },
            Err(error) => Clip { name, channels: Vec::new(), fault: Some(error.to_string()) },
        }
    };
    let mut clips = Vec::from_iter(accessors.buffers.document.animations.iter().map(clip));
    make_unique(clips.iter_mut().map(|clip| &mut clip.name), |index| index.to_string());
    for Clip { name, fault, .. } in &clips {
        fault.iter().for_each(|fault| dropped.add(format!("animation {name:?} ({fault})")));
    }
    clips
}

struct Reader<'a, 'file> {
    accessors: &'a Accessors<'file>,
    places: &'a [Option<usize>],
    nodes: &'a [Node],
    /// The numbers that may still be read. Many channels can share one long accessor.
    allowance: usize,
}

impl Reader<'_, '_> {
    fn channels(&mut self, animation: &Animation, dropped: &mut Dropped) -> Result<Vec<Channel>> {
        let (mut channels, mut seen) = (Vec::new(), HashSet::default());
        for channel in &animation.channels {
            let property = match channel.target.path.as_str() {
                "translation" => Property::Translation,
                "rotation" => Property::Rotation,
                "scale" => Property::Scale,
                "weights" => Property::Weights,
                _ => {
                    dropped.add("animations of materials, lights and cameras");
                    continue;
                }
            };
            let Some(node) = channel.target.node else { continue };
            let Some(node) = *node.item_of(self.places, "node")? else { continue };
            let sampler = channel.sampler.item_of(&animation.samplers, "animation sampler")?;
            if seen.insert((node, property)) {
                channels.extend(self.channel(node, property, sampler)?);
            }
        }
        Ok(channels)
    }

    /// `None` if it has no key that can be used.
    fn channel(
        &mut self,
        node: usize,
        property: Property,
        sampler: &AnimationSampler,
    ) -> Result<Option<Channel>> {
        let (interpolation, values_per_key) = match sampler.interpolation.as_deref() {
            Some("STEP") => (Interpolation::Step, 1),
            Some("CUBICSPLINE") => (Interpolation::Cubic, 3),
            _ => (Interpolation::Linear, 1),
        };
        let width = values_per_key
            * match property {
                Property::Translation | Property::Scale => 3,
                Property::Rotation => 4,
                Property::Weights => self.nodes[node].targets.len(),
            };
        if width == 0 {
            return Ok(None);
        }
        let output = self.accessors.get(sampler.output)?;
        let (times, values) = (self.numbers(self.accessors.get(sampler.input)?)?, self.numbers(output)?);
        if values.len() < times.len() * width {
            return Err(output.fault("has fewer values than its animation has keys"));
        }
        let mut keys = Vec::from_iter(times.into_iter().zip(values.chunks(width)));
        keys.retain(|(time, values)| time.is_finite() && values.iter().all(|value| value.is_finite()));
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        if keys.last().is_some_and(|last| last.0 > MAX_CLIP_SECONDS) {
            return Err(Error::new(format!("it is too long: the limit is {MAX_CLIP_SECONDS} seconds")));
        }
        let (times, values): (Vec<f64>, Vec<&[f64]>) = keys.into_iter().unzip();
        Ok((!times.is_empty()).then(|| Channel {
            node,
            property,
            interpolation,
            times,
            values: values.concat(),
        }))
    }

    /// Every component of every element.
    fn numbers(&mut self, accessor: &Accessor<'_>) -> Result<Vec<f64>> {
        fn all<const N: usize>(accessor: &Accessor<'_>) -> Result<Vec<f64>> {
            Ok((0..accessor.count as u32).flat_map(accessor.floats::<N>()?).map(f64::from).collect())
        }
        let too_many = || Error::new(format!("the file's animations hold over {MAX_CLIP_VALUES} numbers"));
        let count = accessor.count.saturating_mul(accessor.layout.components);
        self.allowance = self.allowance.checked_sub(count).ok_or_else(too_many)?;
        match accessor.layout.components {
            1 => all::<1>(accessor),
            3 => all::<3>(accessor),
            4 => all::<4>(accessor),
            _ => Err(accessor.fault("has the wrong type for an animation")),
        }
    }
}
