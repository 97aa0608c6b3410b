//! What a program says about one model's pose.

use super::stored::{ActorRecord, Attachment, ClipRecord, MAX_NODES, NONE, Rig};
use super::tracks::Mixer;
use crate::Error;
use crate::asset::{after, take};
use crate::error::{Missing, Value};
use crate::math::{Fx, Rotation, Vec3};
use crate::scene::Handle;

/// The name of a clip. It serves every model of its pack that has a clip of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clip(u16);

/// The name of a part: a bone, a glTF node or an OBJ `o`. It serves every model of its pack that has such a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part(u16);

impl Clip {
    /// For generated constants.
    #[doc(hidden)]
    pub const fn numbered(number: u16) -> Self {
        Self(number)
    }
}

impl Part {
    /// For generated constants.
    #[doc(hidden)]
    pub const fn numbered(number: u16) -> Self {
        Self(number)
    }
}

/// What a program adds to a part's pose, on top of the clip. Its children follow.
///
/// It is given in the model's own axes, as they lie in the rest pose. So a turn about y shakes any upright head,
/// whichever way its bone points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PartPose {
    /// About the part's origin.
    pub rotation: Rotation,
    /// A move, in the scene's units.
    pub position: Vec3,
    /// From 0 to 2.
    pub scale: Vec3,
}

impl PartPose {
    /// Changes nothing.
    pub const REST: Self = Self { rotation: Rotation::IDENTITY, position: Vec3::ZERO, scale: Vec3::ONE };

    /// Turns a part that faces `forward` in the rest pose to face `direction` instead, and keeps it upright. Both are in
    /// the model's axes, at any length. The clip's own turn of the part comes on top.
    pub fn aim(&mut self, forward: Vec3, direction: Vec3) {
        self.rotation = Rotation::looking(direction, Vec3::Y) * Rotation::looking(forward, Vec3::Y).inverse();
    }
}

/// A clip of the actor's rig, and how far it has played.
#[derive(Clone, Copy, Debug)]
struct Playback<'a> {
    clip: Option<&'a ClipRecord>,
    /// From 0 to the clip's duration.
    time: Fx,
    looping: bool,
}

impl Playback<'_> {
    const REST: Self = Self { clip: None, time: Fx::ZERO, looping: true };

    fn duration(&self) -> Fx {
        self.clip.map_or(Fx::ZERO, |clip| clip.duration.max(Fx::ZERO))
    }

    #[inline(never)]
    fn seek(&mut self, time: Fx) {
        self.time = match self.looping {
            true => time.checked_rem_euclid(self.duration()).unwrap_or_default(),
            false => time.min(self.duration()).max(Fx::ZERO),
        };
    }
}

/// The pose of one object's model: the clip that it plays, and what the program has done to its parts.
///
/// It comes from [`Pack::actor`](crate::pack::Pack::actor), and takes about 750 bytes. Instances of one model each have their own.
#[derive(Clone, Debug)]
pub struct Actor<'a> {
    /// Multiplies the time that [`Actor::advance`] adds. Below 0 it plays backwards.
    pub speed: Fx,
    pub(super) section: &'a [u32],
    pub(super) record: &'a ActorRecord,
    pub(super) object: u32,
    /// The spawned copy that it is for, if any.
    pub(crate) copy: Option<Handle>,
    /// The clip, and the one that is blended in.
    playing: [Playback<'a>; 2],
    /// That of the second clip, from 0 to 1.
    share: Fx,
    /// What the share loses in a second.
    fade_rate: Fx,
    /// A bit for each node.
    hidden: [u32; MAX_NODES / 32],
    /// By node.
    pub(super) parts: heapless::Vec<(u16, PartPose), { Actor::MAX_PARTS }>,
    /// By the number of the weight.
    pub(super) morphs: heapless::Vec<(u16, Fx), { Actor::MAX_MORPHS }>,
    attached: heapless::Vec<Attachment, { Actor::MAX_ATTACHED }>,
}

impl<'a> Actor<'a> {
    /// The most parts that [`Actor::part`] can change at once.
    pub const MAX_PARTS: usize = 6;
    /// The most weights that [`Actor::set_morph`] can hold at once.
    pub const MAX_MORPHS: usize = 8;
    /// The most objects that [`Actor::attach`] can add to those of the scene file.
    pub const MAX_ATTACHED: usize = 4;

    #[inline(never)]
    pub(super) fn new(section: &'a [u32], record: &'a ActorRecord) -> Result<Self, Error> {
        let (share, fade_rate, hidden, parts, morphs, attached) = Default::default();
        let (speed, object, playing) = (Fx::ONE, record.object, [Playback::REST; 2]);
        let mut actor = Self {
            speed,
            section,
            record,
            object,
            copy: None,
            playing,
            share,
            fade_rate,
            hidden,
            parts,
            morphs,
            attached,
        };
        if record.clip != NONE {
            actor.play(Clip(record.clip)).map_err(|_| Error::Damaged)?;
        }
        Ok(actor)
    }

    /// The same for a copy of its object at index `object`. The objects for the model's further materials must be
    /// children of that copy, in their order.
    #[must_use]
    pub fn on(self, object: usize) -> Self {
        Self { object: object.try_into().unwrap_or(u32::MAX), ..self }
    }

    /// The index of its object.
    pub fn object(&self) -> usize {
        self.object as usize
    }

    /// Cuts to the start of `clip`, which loops.
    ///
    /// # Errors
    /// Here and below: the model has no such clip or part. Nothing has changed then.
    pub fn play(&mut self, clip: Clip) -> Result<(), Error> {
        self.cross_fade(clip, Fx::ZERO)
    }

    /// Starts `clip`, which loops, and fades the present pose out over `seconds`.
    ///
    /// During another fade, the weaker of its two clips is dropped.
    pub fn cross_fade(&mut self, clip: Clip, seconds: Fx) -> Result<(), Error> {
        let next = self.playback(clip)?;
        self.fade_to(next, seconds);
        Ok(())
    }

    /// Fades to the rest pose over `seconds`.
    pub fn stop(&mut self, seconds: Fx) {
        self.fade_to(Playback::REST, seconds);
    }

    /// Mixes a `share` of `clip` in, from 0 to 1, until the next fade. Call it again to change the share.
    pub fn blend(&mut self, clip: Clip, share: Fx) -> Result<(), Error> {
        if self.playing[1].clip.is_none_or(|own| own.name != u32::from(clip.0)) {
            self.playing[1] = self.playback(clip)?;
        }
        (self.share, self.fade_rate) = (share.max(Fx::ZERO).min(Fx::ONE), Fx::ZERO);
        Ok(())
    }

    /// Whether the present clip starts again at its end. If not, it holds its last pose.
    pub fn set_looping(&mut self, looping: bool) {
        self.playing[0].looping = looping;
    }

    /// Lets `seconds` pass.
    #[inline(never)]
    pub fn advance(&mut self, seconds: Fx) {
        let step = seconds.saturating_mul(self.speed);
        self.playing.iter_mut().for_each(|playback| playback.seek(playback.time.saturating_add(step)));
        let faded = self.fade_rate.saturating_mul(seconds.saturating_abs());
        self.share = self.share.saturating_sub(faded).max(Fx::ZERO);
    }

    /// Jumps to a time in the present clip, in seconds.
    pub fn seek(&mut self, seconds: Fx) {
        self.playing[0].seek(seconds);
    }

    /// The clip that it plays, or fades to.
    pub fn clip(&self) -> Option<Clip> {
        self.playing[0].clip.map(|clip| Clip(clip.name as u16))
    }

    /// How far that has played, in seconds.
    pub fn time(&self) -> Fx {
        self.playing[0].time
    }

    /// Its length, in seconds.
    pub fn duration(&self) -> Fx {
        self.playing[0].duration()
    }

    /// Whether a clip that does not loop has reached its end.
    pub fn is_finished(&self) -> bool {
        let end = if self.speed < 0 { Fx::ZERO } else { self.duration() };
        !self.playing[0].looping && self.time() == end
    }

    /// The names of the model's clips.
    pub fn clips(&self) -> impl Iterator<Item = Clip> + Clone + use<'a> {
        self.rig().map_or(&[][..], |rig| rig.clips).iter().map(|clip| Clip(clip.name as u16))
    }

    /// The names of the model's parts. Each comes after its parent.
    pub fn parts(&self) -> impl Iterator<Item = Part> + Clone + use<'a> {
        self.rig().map_or(&[][..], |rig| rig.nodes).iter().map(|node| Part(node.name))
    }

    /// What is added to the pose of `part`, to change. Setting it to [`PartPose::REST`] frees its place.
    ///
    /// # Errors
    /// [`Actor::MAX_PARTS`] others are changed already.
    pub fn part(&mut self, part: Part) -> Result<&mut PartPose, Error> {
        let node = self.node(part)?;
        let reusable = |(_, pose): &(u16, PartPose)| *pose == PartPose::REST;
        let slot = slot(&mut self.parts, |(own, _)| *own == node, reusable, (node, PartPose::REST))?;
        slot.0 = node;
        Ok(&mut slot.1)
    }

    /// Shows or hides `part`, with its children and what they carry.
    pub fn set_visible(&mut self, part: Part, visible: bool) -> Result<(), Error> {
        let node = usize::from(self.node(part)?) % MAX_NODES;
        self.hidden[node / 32] =
            self.hidden[node / 32] & !(1 << (node % 32)) | u32::from(!visible) << (node % 32);
        Ok(())
    }

    /// Sets the weight of morph target number `target` of `part`, within ±8. `None` leaves it to the clip again.
    ///
    /// # Errors
    /// The part has no such target, or [`Actor::MAX_MORPHS`] others are set already.
    pub fn set_morph(&mut self, part: Part, target: usize, weight: Option<Fx>) -> Result<(), Error> {
        let [first, count] =
            self.rig()?.nodes.get(usize::from(self.node(part)?)).ok_or(Error::Damaged)?.targets;
        if target >= usize::from(count) {
            return Err(Error::Missing(Missing::MorphTarget));
        }
        let number = first.wrapping_add(target as u16);
        remove(&mut self.morphs, |(own, _)| *own == number);
        weight.map_or(Ok(()), |weight| self.morphs.push((number, weight)).map_err(|_| TOO_MANY))
    }

    /// Makes `part` carry object number `object`, which must come after the actor's own.
    ///
    /// The object keeps its size. Its position and rotation then count from the part's origin, in the model's axes as
    /// they lie in the rest pose.
    ///
    /// # Errors
    /// [`Actor::MAX_ATTACHED`] others are attached already.
    pub fn attach(&mut self, object: usize, part: Part) -> Result<(), Error> {
        let node = self.node(part)?.into();
        self.detach(object);
        let object = object.try_into().unwrap_or(u32::MAX);
        self.attached.push(Attachment { object, node, origin: Vec3::ZERO }).map_err(|_| TOO_MANY)
    }

    /// Undoes [`Actor::attach`].
    pub fn detach(&mut self, object: usize) {
        remove(&mut self.attached, |attachment| attachment.object as usize == object);
    }

    /// The words that [`pose`](super::pose) needs for this actor alone, in a scene with these `objects`. The sum for
    /// several is enough for them together.
    pub fn pose_words(&self, objects: &[crate::scene::Object<'_>]) -> usize {
        super::pose::words_needed([self], objects)
    }

    pub(super) fn rig(&self) -> Result<Rig<'a>, Error> {
        Rig::new(self.section, self.record.rig).ok_or(Error::Damaged)
    }

    pub(super) fn mixer(&self) -> Option<Mixer<'a>> {
        Mixer::new(
            self.section,
            self.playing.map(|playback| Some((playback.clip?, playback.time))),
            self.share,
        )
    }

    pub(super) fn is_hidden(&self, node: usize) -> bool {
        self.hidden[node % MAX_NODES / 32] >> (node % 32) & 1 != 0
    }

    /// What its parts carry, and whether the program attached each. A copy lacks what the scene file attached.
    pub(super) fn attachments(&self) -> impl Iterator<Item = (&Attachment, bool)> {
        let ActorRecord { object, attachments, first_attachment, .. } = *self.record;
        let baked =
            take::<Attachment>(&mut after(self.section, first_attachment as usize), attachments.into());
        let baked = baked.filter(|_| object == self.object).unwrap_or_default().iter();
        let baked = baked.filter(|baked| self.attached.iter().all(|own| own.object != baked.object));
        baked.map(|baked| (baked, false)).chain(self.attached.iter().map(|own| (own, true)))
    }

    /// Two words that change, in all likelihood, whenever its pose does.
    pub(super) fn stamp(&self) -> [i32; 2] {
        let mut state = 1u64;
        let mut add = |words: &[i32]| {
            for &word in words {
                state = (state.rotate_left(23) ^ u64::from(word as u32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            }
        };
        for Playback { clip, time, .. } in self.playing.iter().take(1 + usize::from(self.share > 0)) {
            add(&[clip.map_or(-1, |clip| clip.name as i32), time.to_bits(), self.share.to_bits()]);
        }
        add(bytemuck::must_cast_slice(&self.hidden));
        for (node, PartPose { rotation, position, scale }) in &self.parts {
            add(&[(*node).into()]);
            add(rotation.to_axis_bits().as_flattened());
            add([position.to_bits(), scale.to_bits()].as_flattened());
        }
        self.morphs.iter().for_each(|(number, weight)| add(&[(*number).into(), weight.to_bits()]));
        add(bytemuck::must_cast_slice(&self.attached));
        bytemuck::must_cast(state)
    }

    fn playback(&self, clip: Clip) -> Result<Playback<'a>, Error> {
        let found = self.rig()?.clips.iter().find(|own| own.name == u32::from(clip.0));
        Ok(Playback { clip: Some(found.ok_or(Error::Missing(Missing::Clip))?), ..Playback::REST })
    }

    fn fade_to(&mut self, next: Playback<'a>, seconds: Fx) {
        self.playing = [next, self.playing[usize::from(self.share > Fx::ONE >> 1u32)]];
        let rate = Fx::ONE.checked_div(seconds).filter(|rate| *rate > 0);
        (self.share, self.fade_rate) = rate.map_or((Fx::ZERO, Fx::ZERO), |rate| (Fx::ONE, rate));
    }

    #[inline(never)]
    fn node(&self, part: Part) -> Result<u16, Error> {
        let found = self.rig()?.nodes.iter().position(|node| node.name == part.0);
        found.map(|index| index as u16).ok_or(Error::Missing(Missing::Part))
    }
}

const TOO_MANY: Error = Error::OutOfRange(Value::PartCount);

/// The entry that `is_own`, or else one that `is_free`, or else a `new` one.
fn slot<T, const N: usize>(
    list: &mut heapless::Vec<T, N>,
    is_own: impl Fn(&T) -> bool,
    is_free: impl Fn(&T) -> bool,
    new: T,
) -> Result<&mut T, Error> {
    let found = list.iter().position(is_own).or_else(|| list.iter().position(is_free));
    let index = found.unwrap_or(list.len());
    if found.is_none() {
        list.push(new).map_err(|_| TOO_MANY)?;
    }
    list.get_mut(index).ok_or(TOO_MANY)
}

/// Removes the first entry that `is_it`, and may reorder the others.
fn remove<T: Copy, const N: usize>(list: &mut heapless::Vec<T, N>, is_it: impl Fn(&T) -> bool) {
    if let Some(index) = list.iter().position(is_it)
        && let Some(last) = list.pop()
        && let Some(entry) = list.get_mut(index)
    {
        *entry = last;
    }
}
