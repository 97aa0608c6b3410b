//! Numbers, vectors and rotations.

use fixel_core::math::{Angle, Bounds, Fx, Rotation, Vec3};
use fixel_core::pixel::Color;

/// A number with 16 fraction bits: 65536 is 1. Write constants as `FIXEL_FX(1.5)`.
pub type fixel_fx = i32;

/// An angle, in which 2^32 is a whole turn. It wraps. Write constants as `FIXEL_DEGREES(90)`.
pub type fixel_angle = u32;

/// A point or a direction. In a scene file's usual camera, x is right, y is up and z is towards the eye.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct fixel_vec3 {
    x: fixel_fx,
    y: fixel_fx,
    z: fixel_fx,
}

/// A colour or an amount of light. 1 is the display's brightest, and light may exceed it.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct fixel_color {
    r: fixel_fx,
    g: fixel_fx,
    b: fixel_fx,
}

/// An orientation: where the x, y and z axes point, with 30 fraction bits.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct fixel_rotation {
    axes: [[i32; 3]; 3],
}

/// A box along the axes, by its lowest and highest corner.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct fixel_bounds {
    min: fixel_vec3,
    max: fixel_vec3,
}

/// Turns about x, y and z, as a scene file's `rotation` does.
#[unsafe(no_mangle)]
pub extern "C" fn fixel_rotation_from_angles(
    x: fixel_angle,
    y: fixel_angle,
    z: fixel_angle,
) -> fixel_rotation {
    Rotation::from_angles(Angle::from_bits(x), Angle::from_bits(y), Angle::from_bits(z)).into()
}

/// From a quaternion at any scale, such as a sensor's raw integers. Zero gives no rotation.
#[unsafe(no_mangle)]
pub extern "C" fn fixel_rotation_from_quaternion(w: i32, x: i32, y: i32, z: i32) -> fixel_rotation {
    Rotation::from_quaternion_bits([w, x, y, z]).into()
}

/// Rotates by `first`, and then by `second`.
#[unsafe(no_mangle)]
pub extern "C" fn fixel_rotation_then(first: fixel_rotation, second: fixel_rotation) -> fixel_rotation {
    (Rotation::from(second) * Rotation::from(first)).into()
}

/// Where `rotation` takes `vector`.
#[unsafe(no_mangle)]
pub extern "C" fn fixel_rotate(rotation: fixel_rotation, vector: fixel_vec3) -> fixel_vec3 {
    (Rotation::from(rotation) * Vec3::from(vector)).into()
}

/// The sine. For the cosine, add `FIXEL_DEGREES(90)`.
#[unsafe(no_mangle)]
pub extern "C" fn fixel_sin(angle: fixel_angle) -> fixel_fx {
    Angle::from_bits(angle).sin_cos().0.to_bits()
}

/// `step` of `steps` equal parts of a turn.
#[unsafe(no_mangle)]
pub extern "C" fn fixel_angle_of_turn(step: u32, steps: u32) -> fixel_angle {
    Angle::of_turn(step, steps).to_bits()
}

impl From<fixel_vec3> for Vec3 {
    fn from(fixel_vec3 { x, y, z }: fixel_vec3) -> Self {
        Self::from_bits([x, y, z])
    }
}

impl From<Vec3> for fixel_vec3 {
    fn from(vector: Vec3) -> Self {
        let [x, y, z] = vector.to_bits();
        Self { x, y, z }
    }
}

impl From<fixel_color> for Color {
    fn from(fixel_color { r, g, b }: fixel_color) -> Self {
        Self::new(Fx::from_bits(r), Fx::from_bits(g), Fx::from_bits(b))
    }
}

impl From<Color> for fixel_color {
    fn from(Color { r, g, b }: Color) -> Self {
        Self { r: r.to_bits(), g: g.to_bits(), b: b.to_bits() }
    }
}

impl From<fixel_rotation> for Rotation {
    fn from(rotation: fixel_rotation) -> Self {
        Self::from_axis_bits(rotation.axes)
    }
}

impl From<Rotation> for fixel_rotation {
    fn from(rotation: Rotation) -> Self {
        Self { axes: rotation.to_axis_bits() }
    }
}

impl From<fixel_bounds> for Bounds {
    fn from(fixel_bounds { min, max }: fixel_bounds) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

impl From<Bounds> for fixel_bounds {
    fn from(Bounds { min, max }: Bounds) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}
