//! Writes the sections that name and move things. [`fixel::animation::stored`] has their records.

mod curves;
mod groups;
mod keys;
mod names;
mod rig;

use std::collections::BTreeSet;
use std::sync::Arc;

use bytemuck::Pod;
use fixel::animation::stored::{self, ActorRecord, Attachment, Header};
use fixel::math::{Fx, fx};
use fixel::pack::{Named, Pack, Section};
use fixel::scene;
use foldhash::HashMap;
pub(super) use groups::BoundVertex;
use names::Names;

use super::assets::Assets;
use super::hierarchy::{lineage, to_parent};
use super::placement::vector;
use crate::model::{Model, Rig};
use crate::world::{Object, Parent, World};
use crate::{Error, Result};

/// A model that the scene does not say will move keeps its rig up to this size. No chip has the RAM to pose more.
const MOST_UNASKED_VERTICES: usize = 16_384;
/// The furthest that dropping keys moves a vertex by default, as a share of the model's size.
const CLIP_ERROR: f64 = 1.0 / 500.0;

/// The rig that the pack keeps for `object`, if any.
pub(super) fn kept_rig(object: &Object) -> Option<&Rig> {
    let (model, rig) = (&object.model, object.model.rig.as_deref()?);
    let is_worth_keeping = || {
        (rig.joints.len() > 1 || !rig.clips.is_empty() || !rig.weights.is_empty())
            && rig.nodes.len() <= stored::MAX_NODES
            && model.positions().nth(MOST_UNASKED_VERTICES).is_none()
    };
    (object.motion.moves() || object.motion.merge.is_none() && is_worth_keeping()).then_some(rig)
}

/// The flash that a pack's names, rigs and clips take.
pub(super) fn bytes(pack: &Pack<'_>) -> usize {
    [Section::Names, Section::Animation].map(|kind| pack.section(kind).map_or(0, size_of_val)).iter().sum()
}

/// Gives up the next kind of thing that `world` keeps though nobody asked for it, and says what that was.
pub(super) fn drop_unasked(world: &mut World) -> Option<&'static str> {
    let is_idle = |object: &Object| !object.motion.moves() && kept_rig(object).is_some();
    let keeps_all = |object: &Object| {
        object.motion.clips.is_none() && kept_rig(object).is_some_and(|rig| rig.clips.len() > 1)
    };
    if world.objects.iter().any(is_idle) {
        world
            .objects
            .iter_mut()
            .filter(|object| is_idle(object))
            .for_each(|object| object.motion.merge = Some(true));
        Some(
            "to fit the flash, models that nothing moves lost their parts and clips; `clips` or `\"merge\": false` keeps them",
        )
    } else if world.objects.iter().any(keeps_all) {
        world.objects.iter_mut().filter(|object| keeps_all(object)).for_each(|object| {
            (object.motion.clips, object.motion.merge) = (Some(Vec::new()), Some(false));
        });
        Some("to fit the flash, only the clips that the scene plays were kept; `clips` names others to keep")
    } else {
        None
    }
}

/// The words of each section. `placed` are the pack's objects, which start with those of `world`.
pub(super) fn sections(
    world: &World,
    assets: &Assets,
    placed: &[scene::Object<'_>],
) -> Result<[(Section, Vec<u32>); 2]> {
    let mut names = Names::default();
    for (object, index) in world.objects.iter().zip(0..) {
        let kind = if object.in_library { Named::Model } else { Named::Object };
        object.name.iter().for_each(|name| names.add(kind, name, index));
    }
    let has_rig =
        |&index: &usize| kept_rig(&world.objects[index]).is_some() && placed[index].mesh.meshlet_count() > 0;
    let mut rigged = Vec::from_iter((0..world.objects.len()).filter(has_rig));
    rigged.sort_by_key(|&index| {
        world.objects[index].motion.animation.is_none() || world.objects[index].in_library
    });
    let words =
        if rigged.is_empty() { Vec::new() } else { animation(world, assets, placed, &rigged, &mut names)? };
    Ok([(Section::Names, names.into_words()), (Section::Animation, words)])
}

fn animation(
    world: &World,
    assets: &Assets,
    placed: &[scene::Object<'_>],
    rigged: &[usize],
    names: &mut Names,
) -> Result<Vec<u32>> {
    let mut words = vec![0; (size_of::<Header>() + rigged.len() * size_of::<ActorRecord>()) / 4];
    let (mut instances, mut carried) =
        (HashMap::<*const Model, Vec<usize>>::default(), HashMap::<_, Vec<_>>::default());
    rigged.iter().for_each(|&index| {
        instances.entry(Arc::as_ptr(&world.objects[index].model)).or_default().push(index)
    });
    for (object, index) in world.objects.iter().zip(0..) {
        if let Some(Parent { object, node: Some(node) }) = object.parent {
            carried.entry(object).or_default().push((index, node));
        }
    }
    let any_moves = rigged.iter().any(|&index| world.objects[index].motion.moves());
    let mut header = Header { duration: Fx::ZERO, pose_words: 0, playing: 0, actors: rigged.len() as u32 };
    let (mut rigs, mut records, mut scratch_words) = (HashMap::default(), Vec::new(), 0);
    for &index in rigged {
        let object = &world.objects[index];
        let (key, Some(rig)) = (Arc::as_ptr(&object.model), &object.model.rig) else { continue };
        if let Some(instances) = instances.remove(&key) {
            let wishes = Wishes::of(instances.iter().map(|&index| &world.objects[index]), rig);
            match rig::encode(&object.model, rig, assets, &wishes, names, &mut words) {
                Ok(encoded) => _ = rigs.insert(key, encoded),
                Err(error) if wishes.moves => return Err(Error::new(format!("object[{index}] {error}"))),
                // Nobody has asked it to move.
                Err(_) => {}
            }
        }
        let Some(encoded) = rigs.get(&key) else { continue };
        let attachments =
            Vec::from_iter(carried.remove(&index).into_iter().flatten().map(|(object, node)| {
                let (node, origin) = encoded.nodes[node];
                let doublings =
                    placed[index].mesh.doublings() + assets.model(&world.objects[index].model).doublings;
                Attachment { object, node, origin: vector(origin * 2f64.powi(doublings)) }
            }));
        let clip = object.motion.animation.map(|clip| &rig.clips[clip]);
        records.push(ActorRecord {
            object: index as u32,
            rig: encoded.start,
            unit: fx(1.0 / world_scale(placed, index)),
            clip: clip.map_or(Ok(stored::NONE), |clip| names.number(Named::Clip, &clip.name))?,
            attachments: narrow(attachments.len(), "objects on the parts of one model")?,
            first_attachment: append(&mut words, &attachments),
        });
        let clip = clip.filter(|_| !object.in_library);
        header.playing += u32::from(clip.is_some());
        header.duration = header.duration.max(clip.map_or(Fx::ZERO, |clip| fx(clip.duration())));
        if object.motion.moves() || !any_moves {
            header.pose_words = header.pose_words.saturating_add(encoded.mesh_words as u32);
            scratch_words = encoded.scratch_words.max(scratch_words);
        }
    }
    header.pose_words = header.pose_words.saturating_add(scratch_words as u32);
    header.actors = records.len() as u32;
    let mut start = Vec::new();
    append(&mut start, &[header]);
    append(&mut start, &records);
    words[..start.len()].copy_from_slice(&start);
    Ok(words)
}

/// How long a unit of an object's model space is in the world, on average.
fn world_scale(placed: &[scene::Object<'_>], index: usize) -> f64 {
    lineage(placed, index).map(|at| to_parent(&placed[at]).matrix3.determinant().abs().cbrt()).product()
}

/// What the objects that share a model ask of its rig.
struct Wishes {
    clips: BTreeSet<usize>,
    /// As a share of the model's size.
    error: f64,
    moves: bool,
}

impl Wishes {
    fn of<'a>(objects: impl Iterator<Item = &'a Object>, rig: &Rig) -> Self {
        let mut wishes = Self { clips: BTreeSet::new(), error: f64::INFINITY, moves: false };
        let mut wants_all = false;
        for Object { motion, .. } in objects {
            wishes.clips.extend(motion.clips.iter().flatten().chain(&motion.animation));
            wishes.error = wishes.error.min(motion.clip_error.unwrap_or(CLIP_ERROR));
            wishes.moves |= motion.moves();
            wants_all |= motion.clips.is_none();
        }
        if wants_all {
            wishes.clips.extend((0..rig.clips.len()).filter(|&clip| rig.clips[clip].fault.is_none()));
        }
        wishes
    }
}

/// Appends `records` to `words`, and returns where they start.
fn append<T: Pod>(words: &mut Vec<u32>, records: &[T]) -> u32 {
    let start = words.len();
    words.extend(bytemuck::pod_collect_to_vec::<T, u32>(records));
    start as u32
}

/// A `count` of `what`, for a 16-bit field.
fn narrow(count: usize, what: &str) -> Result<u16> {
    let fitting = u16::try_from(count).ok().filter(|&count| count != stored::NONE);
    fitting.ok_or_else(|| Error::new(format!("has too many {what}: the limit is {}", stored::NONE - 1)))
}

/// `value` with `bits` fraction bits, in 16 bits.
fn short(value: f64, bits: u32) -> i16 {
    (value * f64::from(1 << bits)).round() as i16
}
