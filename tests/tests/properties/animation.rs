//! Posed vertices and pictures against the reference, which poses by its own code from the file's own keys.

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use fixel::Rect;
use fixel::animation::{Actor, pose};
use fixel::math::{Angle, Fx, Rotation, Vec3, fx};
use fixel::pack::{Pack, Section};
use fixel::scene::Shading;
use fixel_host::bake::Baked;
use fixel_host::import::Importer;
use fixel_host::model::{Channel, Clip, Interpolation, Model, Part, Property};
use fixel_host::render::{HeapScene, scene_of};
use fixel_host::world::{Camera, LoadOptions, Motion, Object, World};
use fixel_host::{reduce, reference};
use glam::{DQuat, DVec3};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestCaseResult;

use crate::canvas::{Mode, unpack};
use crate::random_rig::{self, KEY_STEP, rigged, vertices};
use crate::runner::{Bound, Noise, check, direction};
use crate::whole_scenes::Comparison;

/// The pup with its hat, alone and without lines or steps in its light.
fn pup() -> World {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/pup.json");
    let options =
        LoadOptions { size: Some((96, 72)), shading: Some(Shading::Gouraud), ..LoadOptions::default() };
    let mut world = World::load(&path, &mut Importer::default(), options).unwrap();
    world.objects.truncate(2);
    world
        .objects
        .iter_mut()
        .flat_map(|object| &mut object.surfaces)
        .for_each(|surface| surface.shadow = false);
    World { outline: None, dither: Some(false), ..world }
}

fn playing(setting: &World, model: &Arc<Model>, clip: usize, clip_error: Option<f64>) -> World {
    let motion = Motion { animation: Some(clip), clip_error, ..Motion::default() };
    World { objects: vec![Object { motion, ..Object::new(model.clone()) }], ..setting.clone() }
}

fn posed<'a>(
    pack: &Pack<'a>,
    actor: &Actor<'_>,
    words: &'a mut Vec<u32>,
) -> Result<HeapScene<'a>, fixel::Error> {
    let mut scene = scene_of(pack).map_err(|_| fixel::Error::Damaged)?;
    // What the words held before must not matter.
    *words = vec![0xA5A5_A5A5; pack.pose_words().min(1 << 16)];
    pose(&mut scene.objects, [actor], words)?;
    Ok(scene)
}

/// Limits on how far the core's vertices are from the reference's.
struct Bounds {
    /// As a share of the model's size.
    position: Bound,
    /// By precision: the length of the difference between the normals, which is about their angle in radians.
    normals: [Bound; 2],
}

impl Bounds {
    fn new(name: &str, position: f64, [fast, fine]: [f64; 2]) -> Self {
        let normals = [("Fast", fast), ("Fine", fine)];
        Self {
            position: Bound::new(format!("{name}: position"), position),
            normals: normals
                .map(|(precision, limit)| Bound::new(format!("{name}: {precision} normal"), limit)),
        }
    }

    /// Once `direct` has had its actor, the first object of `world` has the vertices of the first of `expected`.
    fn hold(
        &self,
        world: &World,
        direct: impl Fn(&Pack<'_>, &mut Actor<'_>),
        expected: &World,
    ) -> TestCaseResult {
        let [rest, expected] = [world, expected].map(|world| &world.objects[0].model.parts[0]);
        let [low, high] = world.objects[0].model.bounds();
        for (mode, normals) in [Mode::FAST, Mode::FINE].into_iter().zip(&self.normals) {
            let (baked, mut words) = (mode.bake(world), Vec::new());
            let (pack, mut actor) = (baked.pack(), baked.pack().actor(0)?);
            direct(&pack, &mut actor);
            let scenes = [scene_of(&pack).unwrap(), posed(&pack, &actor, &mut words)?];
            let [before, after] = scenes.map(|scene| vertices(&scene.objects[0], pack.units()));
            prop_assert_eq!([before.len(), after.len()], [rest.positions.len(); 2]);
            for ([before, _], [position, normal]) in before.into_iter().zip(after) {
                let at = nearest(&rest.positions, before);
                self.position
                    .holds(position.distance(expected.positions[at]) / (high - low).max_element(), at)?;
                normals.holds(normal.distance(expected.normals[at].into()), at)?;
            }
        }
        Ok(())
    }
}

fn nearest(points: &[DVec3], to: DVec3) -> usize {
    (0..points.len()).min_by(|&a, &b| points[a].distance(to).total_cmp(&points[b].distance(to))).unwrap()
}

/// Random clips on skeletons of these `depths`, at any time in any of their first loops.
fn clips_follow_the_reference(
    cases: u32,
    depths: std::ops::Range<usize>,
    clip_error: Option<f64>,
    bounds: &Bounds,
) {
    let setting = pup();
    check(cases, (any::<u32>(), depths, 16..256u32, -64..96i32), |(seed, depth, duration, key)| {
        let (noise, duration) = (&mut Noise(seed), f64::from(duration) / 64.0);
        let (part, mut rig) = random_rig::model(noise, depth);
        rig.clips.push(random_rig::clip(noise, &rig, duration));
        let world = playing(&setting, &rigged(part, rig), 0, clip_error);
        // Not on a key, where a step may fall either way.
        let time = fx((f64::from(key) + noise.within(0.05..0.95)) * KEY_STEP * duration);
        bounds.hold(&world, |_, actor| actor.seek(time), &reference::posed(&world, time.to_num()))
    });
}

#[test]
fn with_every_key_kept_vertices_follow_the_reference() {
    clips_follow_the_reference(60, 2..12, Some(0.0), &Bounds::new("every key", 0.002, [0.015, 0.01]));
}

#[test]
fn dropping_keys_keeps_within_the_stated_error() {
    clips_follow_the_reference(60, 2..12, None, &Bounds::new("default error", 0.002, [0.015, 0.01]));
    clips_follow_the_reference(20, 2..12, Some(0.05), &Bounds::new("error of 0.05", 0.05, [0.1, 0.1]));
}

#[test]
fn a_deep_skeleton_adds_little_error() {
    clips_follow_the_reference(6, 60..65, Some(0.0), &Bounds::new("64 levels", 0.003, [0.015, 0.01]));
}

#[test]
fn halfway_through_a_fade_the_pose_is_halfway_between_the_clips() {
    let (setting, bounds) = (pup(), Bounds::new("fade", 0.002, [0.015, 0.01]));
    check(30, (any::<u32>(), 2..12usize, any::<bool>()), |(seed, depth, fades)| {
        let noise = &mut Noise(seed);
        let (part, mut rig) = random_rig::model(noise, depth);
        // Two clips hold a pose each, and a third goes from one to the other in two seconds.
        let mut clips = ["from", "to", "between"].map(|name| Clip { name: name.into(), ..Clip::default() });
        for (node, property) in random_rig::tracks(noise, &rig) {
            let [from, to] = [(); 2].map(|()| random_rig::value(noise, &rig.nodes[node], property));
            let keys =
                [(vec![1.0], from.clone()), (vec![3.0], to.clone()), (vec![0.0, 2.0], [from, to].concat())];
            for (clip, (times, values)) in clips.iter_mut().zip(keys) {
                clip.channels.push(Channel {
                    node,
                    property,
                    interpolation: Interpolation::Linear,
                    times,
                    values,
                });
            }
        }
        rig.clips = clips.into();
        let model = rigged(part, rig);
        let direct = |pack: &Pack<'_>, actor: &mut Actor<'_>| {
            let next = pack.find_clip("to").unwrap();
            if fades { actor.cross_fade(next, fx(0.5)) } else { actor.blend(next, fx(0.5)) }.unwrap();
            actor.advance(fx(0.25));
        };
        let expected = reference::posed(&playing(&setting, &model, 2, None), 1.0);
        bounds.hold(&playing(&setting, &model, 0, Some(0.0)), direct, &expected)
    });
}

#[test]
fn a_program_turns_a_part_about_the_models_axes() {
    let (setting, bounds) = (pup(), Bounds::new("turned part", 0.002, [0.015, 0.01]));
    check(30, (any::<u32>(), 3..12usize, direction(), -60.0..60.0f64), |(seed, depth, axis, degrees)| {
        let (part, mut rig) = random_rig::model(&mut Noise(seed), depth);
        // The same turn, as a key in the node's own axes. A mirrored node turns the other way.
        let axes = rig.rest_pose()[2].matrix3;
        let own_axis = (axes.inverse() * axis).normalize() * axes.determinant().signum();
        let values = (rig.nodes[2].rotation * DQuat::from_axis_angle(own_axis, degrees.to_radians()))
            .to_array()
            .into();
        let (property, interpolation) = (Property::Rotation, Interpolation::Step);
        let channels = vec![Channel { node: 2, property, interpolation, times: vec![1.0], values }];
        rig.clips.push(Clip { name: "turned".into(), channels, fault: None });
        let world = playing(&setting, &rigged(part, rig), 0, None);
        let direct = |pack: &Pack<'_>, actor: &mut Actor<'_>| {
            actor.stop(Fx::ZERO);
            actor.part(pack.find_part("bone2").unwrap()).unwrap().rotation =
                Rotation::from_axis_angle(Vec3::of(axis.x, axis.y, axis.z), Angle::degrees(degrees));
        };
        bounds.hold(&world, direct, &reference::posed(&world, 0.5))
    });
}

/// The camera is often so close that a limb leaves its place in the rest pose altogether.
#[test]
fn posed_pictures_match_the_reference_in_any_tile() {
    let (setting, comparison) = (pup(), Comparison::new("posed models", 1.0));
    check(20, (0..3usize, 0..110_000i32, direction(), 1.2..4.0f64), |(clip, ticks, side, distance)| {
        let (mut world, target, time) = (setting.clone(), DVec3::new(0.0, 0.45, 0.1), Fx::from_bits(ticks));
        world.camera = Camera::looking_at(target + side * distance, target, side.any_orthonormal_vector());
        world.objects[0].motion =
            Motion { animation: Some(clip), clip_error: Some(0.0), ..Motion::default() };
        comparison.accepts(&reference::posed(&world, time.to_num()), |mode| {
            let (baked, mut words) = (mode.bake(&world), Vec::new());
            let (canvas, mut actor) = (unpack(&baked).0, baked.pack().actor(0)?);
            actor.seek(time);
            let scene = posed(&baked.pack(), &actor, &mut words)?;
            let whole = canvas.draw(&scene, canvas.area())?;
            for (left, top, bottom) in [(0, 36, 37), (35, 16, 23), (5, 37, 72)] {
                let tile = canvas.draw(&scene, Rect { left, top, right: 93, bottom })?;
                prop_assert_eq!(tile.first_difference(&whole), None);
            }
            Ok(whole)
        })
    });
}

/// A flat strip could be two triangles, were it not for the bend in its middle and the bump that a morph target raises.
#[test]
fn simplifying_keeps_the_vertices_that_weights_and_morphs_need() {
    use fixel_host::model::{Binding, Joint, Node, Rig};
    let mut rig = Rig { weights: vec![0.0], ..Rig::default() };
    rig.nodes = vec![Node { targets: 0..1, ..Node::new("arm", None) }, Node::new("forearm", Some(0))];
    rig.joints = (0..2).map(|node| Joint { node, inverse_bind: glam::DAffine3::IDENTITY, skin: 0 }).collect();
    let mut part = Part::default();
    for (at, (column, row)) in (0..).zip((-20..=20).flat_map(|column| (0..5).map(move |row| (column, row)))) {
        part.positions.push(DVec3::new(f64::from(column) / 20.0, f64::from(row) / 20.0, 0.0));
        part.normals.push(glam::Vec3::Z);
        part.bindings.push(at);
        let bump = (column == -10).then_some((0, [glam::Vec3::Z * 0.2, glam::Vec3::ZERO]));
        let influences = vec![(usize::from(column > 0), 1.0)];
        rig.bindings.push(Binding {
            node: 0,
            influences,
            deltas: bump.into_iter().collect(),
            is_flat: false,
        });
        if column < 20 && row < 4 {
            part.triangles.extend([[at, at + 5, at + 6], [at, at + 6, at + 1]]);
        }
    }
    let key = |node, property, values| Channel {
        node,
        property,
        interpolation: Interpolation::Step,
        times: vec![1.0],
        values,
    };
    let bend = DQuat::from_rotation_y(1.5).to_array().into();
    let channels = vec![key(1, Property::Rotation, bend), key(0, Property::Weights, vec![1.0])];
    rig.clips.push(Clip { name: "bend".into(), channels, fault: None });
    let (full, setting) = (rigged(part, rig), pup());
    let simple = Arc::new(reduce::simplify(&full, 24));
    assert!(simple.triangle_count() <= 24);
    let [full, simple] =
        [full, simple].map(|model| reference::posed(&playing(&setting, &model, 0, None), 0.5));
    let [full, simple] = [&full, &simple].map(|world| &world.objects[0].model);
    // Cutting the corner would lose area, and dropping the bump would lose height.
    assert!((simple.area() / full.area() - 1.0).abs() < 0.01, "{} of {}", simple.area(), full.area());
    assert!(simple.bounds()[1].abs_diff_eq(full.bounds()[1], 1e-6), "{:?}", simple.bounds());
}

/// Does all that a program can to the first actor, with values of any size, and draws the result.
fn perform(baked: &Baked, [a, b, c]: [Fx; 3]) -> Option<Vec<[u8; 3]>> {
    let (pack, mut words) = (baked.pack(), Vec::new());
    let mut actor = pack.actors().next()?.ok()?;
    let pick = |count: usize, value: Fx| value.to_bits() as usize % count.max(1);
    actor.cross_fade(actor.clips().nth(pick(actor.clips().count(), a))?, b).ok()?;
    actor.speed = c;
    actor.advance(a);
    let [part, other] = [b, c].map(|value| actor.parts().nth(pick(actor.parts().count(), value)));
    let changed = actor.part(part?).ok()?;
    (changed.position, changed.scale) = (Vec3::new(a, b, c), Vec3::new(c, a, b));
    changed.rotation =
        Rotation::from_axis_bits([[a, b, c], [b, c, a], [c, a, b]].map(|axis| axis.map(Fx::to_bits)));
    actor.set_visible(other?, a > b).ok()?;
    actor.attach(1, part?).ok()?;
    actor.parts().for_each(|part| _ = actor.set_morph(part, 0, Some(c)));
    let (scene, canvas) = (posed(&pack, &actor, &mut words).ok()?, unpack(baked).0);
    Some(canvas.draw(&scene, canvas.window([48.0, 36.0], 24)).ok()?.colors())
}

#[test]
fn extreme_poses_and_damaged_rigs_give_an_error_or_a_picture() {
    let (world, refused, changed) = (pup(), Cell::new(0), Cell::new(0));
    let packs = [Mode::FAST, Mode::FINE].map(|mode| mode.bake(&world));
    let bits = || {
        prop_oneof![
            (any::<i32>(), 0..32).prop_map(|(bits, shift)| bits >> shift),
            Just(i32::MIN),
            Just(i32::MAX)
        ]
    };
    let damage = prop::collection::vec((any::<Index>(), bits(), any::<bool>()), 1..30);
    check(1000, (0..2usize, [bits(), bits(), bits()], damage), |(pack, values, damage)| {
        let (pack, values) = (&packs[pack], values.map(Fx::from_bits));
        let original = perform(pack, values);
        prop_assert!(original.is_some(), "no value that a program sets is refused");
        let (mut words, section) = (pack.pack().words().to_vec(), pack.pack().section(Section::Animation)?);
        let start = pack.pack().words().element_offset(&section[0]).unwrap();
        for (at, bits, flips) in damage {
            let word = &mut words[start + at.index(section.len())];
            *word = if flips { *word ^ 1 << (bits & 31) } else { bits as u32 };
        }
        match perform(&Baked::from_bytes(bytemuck::cast_slice(&words)).unwrap(), values) {
            None => refused.update(|count| count + 1),
            picture => changed.update(|count| count + u32::from(picture != original)),
        }
        Ok(())
    });
    assert!(refused.get() > 50 && changed.get() > 20, "{refused:?} refused, {changed:?} drawn differently");
}
