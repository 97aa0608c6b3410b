//! What a scene says about things that move: parents, and the clips to play and to keep.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use glam::{DAffine3, DVec3};

use super::names::Name;
use super::parts::{Cut, cut};
use super::{Object, ObjectEntry, World};
use crate::model::{Model, Part, Rig};

/// What carries an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent {
    /// An earlier object.
    pub object: usize,
    /// A node of that object's rig.
    pub node: Option<usize>,
}

/// What a scene says about a model's rig.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Motion {
    /// The clip that it plays.
    pub animation: Option<usize>,
    /// The clips to keep besides that one. `None` keeps all.
    pub clips: Option<Vec<usize>>,
    /// The furthest that dropping keys may move a vertex, as a share of the model's size. `None` is 1/500.
    pub clip_error: Option<f64>,
    /// Whether the pack keeps no parts or clips of it. `None` keeps them if they are small and fit.
    pub merge: Option<bool>,
}

impl Motion {
    /// Whether the scene says that the model will leave its rest pose.
    pub fn moves(&self) -> bool {
        self.animation.is_some()
            || self.clips.as_ref().is_some_and(|clips| !clips.is_empty())
            || self.merge == Some(false)
    }
}

/// For a bare model, what a scene file's keys of the same names would say. A clip or a part is given by its name, which
/// may have `*` for any text, or by its index.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MotionOptions {
    /// The clip to play.
    pub animation: Option<String>,
    /// The clips to keep besides that one.
    pub clips: Option<Vec<String>>,
    /// As [`Motion::clip_error`].
    pub clip_error: Option<f64>,
    /// The parts to leave out.
    pub hide: Vec<String>,
    /// The parts to make objects of.
    pub separate: Vec<String>,
    /// As [`Motion::merge`].
    pub merge: Option<bool>,
}

impl MotionOptions {
    pub(super) fn apply(&self, entry: &mut ObjectEntry) {
        let names = |texts: &Vec<String>| Vec::from_iter(texts.iter().cloned().map(Name::Text));
        entry.animation = self.animation.clone().map(Name::Text);
        entry.clips = self.clips.as_ref().map(names);
        [entry.hide, entry.separate] =
            [&self.hide, &self.separate].map(|all| (!all.is_empty()).then(|| names(all)));
        (entry.clip_error, entry.merge) = (self.clip_error, self.merge);
    }
}

impl World {
    /// The length in seconds of the longest clip that an object plays. `None` if no object has one.
    pub fn duration(&self) -> Option<f64> {
        let duration =
            |object: &Object| Some(object.model.rig.as_ref()?.clips[object.motion.animation?].duration());
        self.objects.iter().filter(|object| !object.in_library).filter_map(duration).reduce(f64::max)
    }
}

/// A key of an object, and the end of a sentence that says what is wrong with it.
pub(super) type Problem = (&'static str, String);

/// The core takes 16, and a model's further materials are children too.
const MAX_ANCESTORS: usize = 15;
/// Framing looks at a clip at this many times.
const SWEPT_POSES: u32 = 24;

/// A model, and its hidden and its separate nodes.
type CutKey = (*const Model, [Vec<usize>; 2]);

/// Places a scene's objects one by one, with their names, parents, parts and clips.
#[derive(Default)]
pub(super) struct Stage {
    objects: Vec<Object>,
    by_name: HashMap<String, usize>,
    /// Objects that cut a model alike share the result. Each entry keeps its model alive.
    cuts: HashMap<CutKey, (Arc<Model>, Cut)>,
    /// The objects for separate parts, which come after all others. With each: whether its parent is among these.
    pieces: Vec<(Object, bool)>,
}

impl Stage {
    /// `place` puts a model where `entry` says, as if it had no parent.
    pub fn add(
        &mut self,
        model: Arc<Model>,
        entry: &ObjectEntry,
        place: impl Fn(Arc<Model>) -> Object,
    ) -> Result<(), Problem> {
        let rig = model.rig.as_deref();
        let (index, motion, parent) = (self.objects.len(), motion(entry, rig)?, self.parent(entry)?);
        let name = match &entry.name {
            Some(Name::Text(name)) if self.by_name.insert(name.clone(), index).is_none() => {
                Some(name.clone())
            }
            Some(Name::Text(name)) => {
                return Err(("name", format!("{name:?} is taken by an earlier object")));
            }
            Some(Name::Index(_)) => return Err(("name", "must be in quotes".into())),
            None => None,
        };
        let nodes = [
            find_each("hide", &entry.hide, |name| name.parts(rig))?,
            find_each("separate", &entry.separate, |name| name.parts(rig))?,
        ];
        let cut = rig.filter(|_| nodes.iter().any(|nodes| !nodes.is_empty())).map(|rig| {
            let known = self.cuts.entry((Arc::as_ptr(&model), nodes));
            &known
                .or_insert_with_key(|(_, [hidden, separate])| {
                    (model.clone(), cut(&model, rig, hidden, separate))
                })
                .1
        });
        if motion.moves() && cut.is_some_and(|cut| cut.body.bounds()[0] == cut.body.bounds()[1]) {
            return Err((
                if entry.hide.is_some() { "hide" } else { "separate" },
                "leaves nothing to pose".into(),
            ));
        }
        let mut object =
            Object { name, parent, motion, ..place(cut.map_or(&model, |cut| &cut.body).clone()) };
        if let Some(parent) = parent {
            let carrier = &self.objects[parent.object];
            object.in_library = carrier.in_library;
            let origin = carrier
                .model
                .rig
                .as_ref()
                .zip(parent.node)
                .map(|(rig, node)| rig.rest_pose()[node].translation);
            let to_world = carrier.to_world(0.0) * DAffine3::from_translation(origin.unwrap_or_default());
            (object.position, object.axes) =
                (to_world.transform_point3(object.position), to_world.matrix3 * object.axes);
        }
        let first_piece = self.pieces.len();
        for piece in cut.iter().flat_map(|cut| &cut.pieces) {
            let parent = Parent { object: piece.parent.map_or(index, |own| first_piece + own), node: None };
            let owner = object.name.as_ref().map_or(String::new(), |name| format!("{name}/"));
            let new = Object {
                position: object.to_world(0.0).transform_point3(piece.origin),
                axes: object.axes,
                pivot: DVec3::ZERO,
                name: Some(format!("{owner}{}", piece.name)),
                parent: Some(parent),
                in_library: object.in_library,
                ..place(piece.model.clone())
            };
            self.pieces.push((new, piece.parent.is_some()));
        }
        self.objects.push(object);
        Ok(())
    }

    pub fn finish(mut self) -> Vec<Object> {
        let first_piece = self.objects.len();
        for (mut piece, follows_piece) in self.pieces {
            piece.parent.iter_mut().filter(|_| follows_piece).for_each(|parent| parent.object += first_piece);
            self.objects.push(piece);
        }
        self.objects
    }

    fn parent(&self, entry: &ObjectEntry) -> Result<Option<Parent>, Problem> {
        let Some(name) = &entry.parent else { return Ok(None) };
        let (object, part) = match name {
            Name::Index(index) => (Some(*index).filter(|&index| index < self.objects.len()), None),
            Name::Text(text) => match text.split_once('/').filter(|_| !self.by_name.contains_key(text)) {
                Some((object, part)) => (self.by_name.get(object).copied(), Some(Name::Text(part.into()))),
                None => (self.by_name.get(text).copied(), None),
            },
        };
        let object = object.ok_or_else(|| {
            ("parent", format!("{name} is not the `name` or the index of an earlier object"))
        })?;
        let ancestors = std::iter::successors(Some(object), |&at| Some(self.objects[at].parent?.object));
        if ancestors.count() > MAX_ANCESTORS {
            return Err(("parent", format!("nests too deeply: the limit is {MAX_ANCESTORS} ancestors")));
        }
        let node = part.map(|part| part.parts(self.objects[object].model.rig.as_deref())).transpose();
        Ok(Some(Parent { object, node: node.map_err(|problem| ("parent", problem))?.map(|nodes| nodes[0]) }))
    }
}

fn motion(entry: &ObjectEntry, rig: Option<&Rig>) -> Result<Motion, Problem> {
    let animation = entry.animation.as_ref().map(|name| name.clips(rig)).transpose();
    let motion = Motion {
        animation: animation.map_err(|problem| ("animation", problem))?.map(|clips| clips[0]),
        clips: entry
            .clips
            .as_ref()
            .map(|_| find_each("clips", &entry.clips, |name| name.clips(rig)))
            .transpose()?,
        clip_error: entry.clip_error,
        merge: entry.merge,
    };
    let has_clips = Motion { merge: None, ..motion.clone() }.moves();
    match entry.clip_error {
        Some(error) if !(0.0..=0.1).contains(&error) => Err(("clip_error", "must be from 0 to 0.1".into())),
        _ if has_clips && entry.merge == Some(true) => {
            Err(("merge", "leaves no parts for a clip to move".into()))
        }
        _ if has_clips && entry.separate.is_some() => {
            Err(("separate", "cannot be combined with clips".into()))
        }
        _ => Ok(motion),
    }
}

/// All that the `names` under `key` stand for.
fn find_each(
    key: &'static str,
    names: &Option<Vec<Name>>,
    find: impl Fn(&Name) -> Result<Vec<usize>, String>,
) -> Result<Vec<usize>, Problem> {
    let found = names.iter().flatten().map(find).collect::<Result<Vec<_>, _>>();
    Ok(found.map_err(|problem| (key, problem))?.concat())
}

/// Stand-ins for `objects`, for framing: they have no parents, and their points fill the room that clips sweep.
pub(super) fn swept(objects: &[Object]) -> Cow<'_, [Object]> {
    let plays = objects.iter().any(|object| object.motion.animation.is_some());
    if !plays && objects.iter().all(|object| object.parent.is_none()) {
        return Cow::Borrowed(objects);
    }
    let mut all = Vec::new();
    for step in 0..if plays { SWEPT_POSES } else { 1 } {
        // The last pose is just short of the end, where the clip starts again.
        let share = f64::from(step) / (f64::from(SWEPT_POSES) - 0.999);
        let posed = crate::reference::posed_objects(objects, |clip| share * clip.duration());
        for (object, original) in posed.iter().zip(objects) {
            if step > 0 && original.motion.animation.is_none() && original.parent.is_none() {
                continue;
            }
            let top = std::iter::successors(Some(object), |own| Some(&posed[own.parent?.object]))
                .last()
                .unwrap_or(object);
            let to_top = top.to_world(0.0).inverse() * object.to_world(0.0);
            let positions =
                object.model.positions().map(|position| to_top.transform_point3(position)).collect();
            all.push(Object {
                model: Arc::new(Model::new(vec![Part { positions, ..Part::default() }])),
                ..top.clone()
            });
        }
    }
    Cow::Owned(all)
}
