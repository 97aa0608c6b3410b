//! Puts posed meshes in place of a scene's own.

use super::Actor;
use super::skeleton::{Frame, Skeleton, change_from_rest};
use super::skin::skin;
use super::stored::{Attachment, MATRIX_BITS, MeshRecord, Node, POINT_SHIFT, Rig, fingerprint};
use crate::asset::posed::Vertices;
use crate::asset::{after, take_mut};
use crate::error::Buffer;
use crate::math::scaled::saturating_shift;
use crate::math::{Fx, Ints, Rotation, Vec3};
use crate::scene::{Light, Object, Scene, SceneOf};
use crate::{Changes, Error, Plan, Precision, Rect};

impl<'a, const OBJECTS: usize, const LIGHTS: usize> SceneOf<'a, OBJECTS, LIGHTS> {
    /// A copy of the scene for one frame, in which the model of each of `actors` is posed. Its meshes lie in `words`.
    ///
    /// # Errors
    /// As for [`pose`].
    pub fn posed<'w, 'b, 'c: 'b>(
        &self,
        actors: impl IntoIterator<Item = &'b Actor<'c>, IntoIter: Clone>,
        words: &'w mut [u32],
    ) -> Result<SceneOf<'w, OBJECTS, LIGHTS>, Error>
    where
        'a: 'w,
    {
        let mut posed: SceneOf<'w, OBJECTS, LIGHTS> = self.clone();
        pose(&mut posed.objects, actors, words)?;
        Ok(posed)
    }
}

impl<'a, const OBJECTS: usize, const LIGHTS: usize> Changes<'a, OBJECTS, LIGHTS> {
    /// [`Changes::update`], where `plan` draws `scene.posed(actors, ..)`.
    ///
    /// # Errors
    /// As there.
    pub fn update_posed<'b, 'c: 'b, P: Precision>(
        &mut self,
        scene: &Scene<impl AsRef<[Object<'a>]>, impl AsRef<[Light]>>,
        actors: impl IntoIterator<Item = &'b Actor<'c>>,
        plan: &Plan<'_, P>,
    ) -> Result<Rect, Error> {
        // Posed meshes last for one frame, and cannot be remembered. A stamp of the pose goes into the pivot instead.
        let too_many = Error::TooSmall { buffer: Buffer::Objects, needed: scene.objects.as_ref().len() };
        let objects =
            heapless::Vec::<_, OBJECTS>::from_slice(scene.objects.as_ref()).map_err(|_| too_many)?;
        let mut stamped =
            Scene { camera: scene.camera, objects, lights: scene.lights.as_ref(), look: scene.look };
        for actor in actors {
            let [x, y] = actor.stamp();
            let carried = actor.attachments().map(|(attachment, _)| attachment.object);
            for index in carried.chain([actor.object]) {
                let Some(object) = stamped.objects.get_mut(index as usize) else { continue };
                let pivot = object.pivot.to_bits();
                object.pivot = Vec3::from_bits([pivot[0] ^ x, pivot[1] ^ y, pivot[2]]);
                if index != actor.object {
                    object.parent = Some(actor.object);
                }
            }
        }
        self.update(&stamped, plan)
    }
}

/// Poses the model of each of `actors` among `objects`, which are a copy of a scene's for one frame.
///
/// # Errors
/// `words` is too short, and the error has the length needed. Or an actor's object is not its model, or has been posed
/// already; it carries an object that does not exist; or the pack is damaged.
pub fn pose<'w, 'b, 'c: 'b>(
    objects: &mut [Object<'w>],
    actors: impl IntoIterator<Item = &'b Actor<'c>, IntoIter: Clone>,
    mut words: &'w mut [u32],
) -> Result<(), Error> {
    let mut actors = actors.into_iter();
    let needed = words_needed(actors.clone(), objects);
    if words.len() < needed {
        return Err(Error::TooSmall { buffer: Buffer::Poses, needed });
    }
    actors.try_for_each(|actor| pose_one(actor, objects, &mut words))
}

/// All their meshes, and the largest scratch.
pub(super) fn words_needed<'b, 'c: 'b>(
    actors: impl IntoIterator<Item = &'b Actor<'c>>,
    objects: &[Object<'_>],
) -> usize {
    let (meshes, scratch) = actors.into_iter().fold((0usize, 0), |(all, most), actor| {
        let (meshes, scratch) = own_words(actor, objects).unwrap_or_default();
        (all.saturating_add(meshes), scratch.max(most))
    });
    meshes.saturating_add(scratch)
}

#[inline(never)]
fn own_words(actor: &Actor<'_>, objects: &[Object<'_>]) -> Option<(usize, usize)> {
    let rig = actor.rig().ok()?;
    let (mut finder, mut words) = (Finder { root: actor.object(), meshes: rig.meshes }, 0usize);
    for (index, object) in objects.iter().enumerate().skip(finder.root) {
        words = words.saturating_add(finder.find(index, object).map_or(0, |_| object.mesh.posed_words()));
    }
    Some((words, rig.header.scratch_words(objects.get(finder.root)?.mesh.is_fine())))
}

/// Finds a model's meshes: the first is its root object's, and the others are those of children, in order.
struct Finder<'a> {
    root: usize,
    /// Those that may still come.
    meshes: &'a [MeshRecord],
}

impl<'a> Finder<'a> {
    #[inline(always)]
    fn find(&mut self, index: usize, object: &Object<'_>) -> Option<&'a MeshRecord> {
        let may_belong = index == self.root || object.parent == Some(self.root as u32);
        (may_belong && object.mesh.meshlet_count() > 0).then(|| self.take(object))?
    }

    #[inline(never)]
    fn take(&mut self, object: &Object<'_>) -> Option<&'a MeshRecord> {
        let own = fingerprint(&object.mesh);
        let at = self.meshes.iter().position(|mesh| mesh.fingerprint == own)?;
        self.meshes.split_off(..=at)?.last()
    }
}

/// Takes what the posed meshes need off the front of `words`, and works in its end.
#[inline(never)]
fn pose_one<'w>(
    actor: &Actor<'_>,
    objects: &mut [Object<'w>],
    words: &mut &'w mut [u32],
) -> Result<(), Error> {
    let (rig, root) = (actor.rig()?, actor.object());
    let is_model = |object: &&Object<'_>| {
        rig.meshes.first().is_some_and(|own| own.fingerprint == fingerprint(&object.mesh))
    };
    let mesh = objects.get(root).filter(is_model).ok_or(Error::NoRig { object: root })?.mesh;
    let (mesh_words, _) = own_words(actor, objects).ok_or(Error::Damaged)?;
    let mut storage = words.split_off_mut(..mesh_words).ok_or(Error::Damaged)?;
    let (mut skeleton, points, normals) = share_out(&rig, words, mesh.is_fine()).ok_or(Error::Damaged)?;
    let exponent = i32::from(mesh.exponent) + rig.header.exponent;
    let origin = skeleton.pose(actor, &rig, exponent).ok_or(Error::Damaged)?;
    skin(&rig, &skeleton, points, normals, mesh.is_fine()).ok_or(Error::Damaged)?;
    let vertices =
        Vertices::new(points, &origin, rig.header.exponent + POINT_SHIFT as i32, normals, mesh.is_fine());

    let mut finder = Finder { root, meshes: rig.meshes };
    for (index, object) in objects.iter_mut().enumerate().skip(root) {
        let Some(record) = finder.find(index, object) else { continue };
        if object.mesh.is_fine() != mesh.is_fine() {
            return Err(Error::WrongPrecision { object: index });
        }
        let indices = after(actor.section, record.indices as usize);
        object.mesh = object.mesh.posed(&vertices, indices, &mut storage)?;
    }
    for (attachment, keeps_size) in actor.attachments() {
        let (index, node) = (attachment.object as usize, attachment.node as usize);
        let object =
            objects.get_mut(index).filter(|_| index > root).ok_or(Error::BadParent { object: index })?;
        let part = rig.nodes.get(node).zip(skeleton.nodes.get(node)).ok_or(Error::Damaged)?;
        carry(object, attachment, part, if keeps_size { actor.record.unit } else { Fx::ONE }, exponent);
        object.parent = Some(actor.object);
    }
    Ok(())
}

/// Cuts `scratch` into a skeleton, points and normals.
fn share_out<'s>(
    rig: &Rig<'_>,
    mut scratch: &'s mut [u32],
    fine: bool,
) -> Option<(Skeleton<'s>, &'s mut [Ints], &'s mut [u32])> {
    let words = &mut scratch;
    let (nodes, joints) = (take_mut(words, rig.nodes.len())?, take_mut(words, rig.joints.len())?);
    let skeleton = Skeleton { nodes, joints, weights: take_mut(words, rig.weights.len())? };
    let normal_words = (rig.header.normals as usize).checked_mul(1 + usize::from(fine))?;
    Some((skeleton, take_mut(words, rig.header.points as usize)?, take_mut(words, normal_words)?))
}

/// Moves `object` with a part. Its lengths are multiplied by `unit`, and one of the rig's is 2^`exponent` of the model's.
#[inline(never)]
fn carry(
    object: &mut Object<'_>,
    attachment: &Attachment,
    (node, frame): (&Node, &Frame),
    unit: Fx,
    exponent: i32,
) {
    let axes = change_from_rest(node, &frame.transform.linear).transposed().0;
    let change = Rotation::from_axis_bits(axes.map(|axis| axis.map(|entry| entry << (30 - MATRIX_BITS))));
    let origin = Vec3::from_bits(frame.transform.offset.map(|part| saturating_shift(part, exponent + 16)));
    object.position = origin + change * (object.position * unit - attachment.origin);
    object.rotation = change * object.rotation;
    object.scale = object.scale * unit;
    object.visible &= frame.hidden == 0;
}
