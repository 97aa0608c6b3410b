//! The camera, lights and background for a scene that gives none. Numbers are rounded here, so that the
//! scene which `fixel init` writes is pleasant to edit and draws the very same picture.

use fixel::parse::scene::{CameraEntry, LightEntry, Triple};
use fixel::scene::Form;
use glam::{DVec3, Vec3};

use super::{Camera, Object, Surface};
use crate::model::Part;

/// A long lens distorts little, and keeps the model's size steady while it turns.
const FOV: f64 = 30.0;
/// From the model towards the eye: a three-quarter view from a little above.
const TOWARDS_EYE: DVec3 = DVec3::new(0.5, 0.36, 0.87);
/// The share of the picture's width or height that the turning model may reach.
const FILL: f64 = 0.94;
/// The mean albedo below which a model needs a light background.
const DARK: f64 = 0.3;

/// The nearest camera that keeps every object in view through a whole turntable.
pub(super) fn camera(objects: &[Object], [width, height]: [u32; 2]) -> CameraEntry {
    let objects = &*super::motion::swept(objects);
    let Camera { right, up, forward, .. } = Camera::looking_at(TOWARDS_EYE, DVec3::ZERO, DVec3::Y);
    let slope_y = FILL * (FOV / 2.0).to_radians().tan();
    let slope_x = slope_y * f64::from(width) / f64::from(height);
    // The eye's sideways offset and distance at which two opposite frustum planes both touch the objects.
    let touching = |across: DVec3, slope: f64| {
        let [a, b] = [across, -across].map(|side| reach(objects, side / slope - forward));
        (slope * (a - b) / 2.0, (a + b) / 2.0)
    };
    let ((x, back_x), (y, back_y)) = (touching(right, slope_x), touching(up, slope_y));
    let (front, rear) = (-reach(objects, -forward), reach(objects, forward));
    let back = back_x.max(back_y).max((rear - front) / 2.0 - front);
    let middle = (front + rear) / 2.0;
    let distance = if (back + middle).is_normal() { back + middle } else { 1.0 };
    let target = right * x + up * y + forward * middle;
    let tolerance = distance * slope_x.min(slope_y) / 100.0;
    CameraEntry {
        position: rounded(target - forward * distance, tolerance),
        look_at: Some(rounded(target, tolerance)),
        fov: Some(FOV),
        ..CameraEntry::default()
    }
}

/// The distances ahead of the eye between which the objects lie.
pub(super) fn extent(objects: &[Object], eye: DVec3, forward: DVec3) -> (f64, f64) {
    let objects = &*super::motion::swept(objects);
    (-reach(objects, -forward) - eye.dot(forward), reach(objects, forward) - eye.dot(forward))
}

/// The greatest `direction · point` over all vertices and all angles of the turntable.
fn reach(objects: &[Object], direction: DVec3) -> f64 {
    let of_object = |object: &Object| {
        let local = object.axes.transpose() * direction;
        let (sideways, start) = (local.x.hypot(local.z), direction.dot(object.position));
        let positions = object.model.parts.iter().flat_map(|part| &part.positions);
        let placed =
            positions.flat_map(|&own| object.placements().iter().map(move |one| one.transform_point3(own)));
        let offsets = placed.map(|position| (position - object.pivot) * object.scale);
        offsets.map(|p| start + local.y * p.y + sideways * (p.x * p.x + p.z * p.z).sqrt()).reduce(f64::max)
    };
    objects
        .iter()
        .filter(|object| object.form() != Form::Sky)
        .filter_map(of_object)
        .reduce(f64::max)
        .unwrap_or_default()
}

/// The default lights, for this camera.
pub(super) fn lights(camera: &Camera) -> Vec<LightEntry> {
    let [right, up, forward] = [camera.right, camera.up, camera.forward].map(|axis| axis.normalize().into());
    let travel = DVec3::from(LightEntry::default_travel(right, up, forward));
    LightEntry::defaults(rounded(travel.normalize(), 0.05)).into()
}

/// A background against which `object`, and its black outline if it `is_outlined`, stand out. It is pure
/// black or white for `monochrome` formats, where anything else would be a pattern of dots.
pub(super) fn background(object: &Object, is_outlined: bool, monochrome: bool) -> Triple {
    let parts = object.model.parts.iter().zip(&object.surfaces);
    let (light, area) = parts
        .flat_map(|(part, surface)| {
            part.triangles.iter().map(move |corners| brightness_and_area(part, surface, corners))
        })
        .fold((0.0, 0.0), |(light, total), (albedo, area)| (light + albedo * area, total + area));
    // The tints are exact in RGB565, so that they need no dither.
    Triple(match (is_outlined || light < DARK * area, monochrome) {
        (true, true) => [1.0; 3],
        (true, false) => [0.71, 0.778, 0.839],
        (false, true) => [0.0; 3],
        (false, false) => [0.097, 0.111, 0.161],
    })
}

/// The brightness of a triangle's albedo at its centre, and twice its area.
fn brightness_and_area(part: &Part, surface: &Surface, corners: &[u32; 3]) -> (f64, f64) {
    let corners = corners.map(|corner| corner as usize);
    let mut albedo = surface.color;
    if !part.colors.is_empty() {
        albedo *= corners.iter().map(|&corner| part.colors[corner]).sum::<Vec3>().as_dvec3() / 3.0;
    }
    if let Some(image) = &surface.texture {
        let uv = corners.iter().filter_map(|&corner| part.uvs.get(corner)).sum::<glam::Vec2>() / 3.0;
        let [red, green, blue, _] = image.texel_at(uv);
        albedo *= DVec3::new(red.into(), green.into(), blue.into()) / 255.0;
    }
    let [a, b, c] = corners.map(|corner| part.positions[corner]);
    ((albedo + surface.emissive).element_sum() / 3.0, (b - a).cross(c - a).length())
}

/// `vector` in the fewest decimals that keep it within `tolerance`.
pub(super) fn rounded(vector: DVec3, tolerance: f64) -> [f64; 3] {
    let decimals = (-tolerance.log10()).ceil().clamp(0.0, 300.0) as usize;
    // Through text, because scaling by a power of ten leaves stray digits. Adding 0 turns -0 into 0.
    vector.to_array().map(|value| format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0)
}
