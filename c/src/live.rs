//! Height fields and point clouds, whose values change between frames.

use core::ffi::c_void;

use fixel_core::live::{ColorRamp, HeightField, PointCloud};
use fixel_core::math::Fx;
use fixel_core::scene::Object;
use fixel_core::{Fast, Fine};

use crate::math::{fixel_bounds, fixel_fx, fixel_vec3};
use crate::memory::{Arena, change, list, out};
use crate::scene::{fixel_scene, with_scene};
use crate::status::fixel_status::{self, FIXEL_OUT_OF_RANGE};
use crate::status::status_of;

/// A grid of values, shown as a coloured surface. It lies in the memory that it was lent.
pub struct fixel_height_field {
    field: HeightField<'static>,
    size: [u16; 2],
}

/// Coloured points. It lies in the memory that it was lent.
pub struct fixel_point_cloud {
    cloud: PointCloud<'static>,
    capacity: usize,
}

/// A point of a cloud.
#[repr(C)]
pub struct fixel_point {
    /// It is clamped to the cloud's range.
    position: fixel_vec3,
    /// Red, green and blue.
    color: [u8; 3],
}

/// Dark grey to white.
pub const FIXEL_RAMP_GRAY: u32 = 0;
/// A thermal camera's colours.
pub const FIXEL_RAMP_THERMAL: u32 = 1;
/// Blue through green to red.
pub const FIXEL_RAMP_RAINBOW: u32 = 2;
/// A map's colours, from water to snow.
pub const FIXEL_RAMP_TERRAIN: u32 = 3;
/// For values on both sides of a middle.
pub const FIXEL_RAMP_DIVERGING: u32 = 4;

/// `live` takes the place of object number `index`, where that stands.
fn replace(scene: &mut fixel_scene, index: u32, live: Object<'static>) -> Result<(), fixel_status> {
    let object = scene.edit_object(index)?;
    let Object { position, rotation, parent, visible, .. } = *object;
    *object = Object { position, rotation, parent, visible, ..live };
    Ok(())
}

/// Shows a height field in place of an object, at its position and rotation. It fills `space`.
///
/// It needs `FIXEL_HEIGHT_FIELD_BYTES` of memory, `FIXEL_HEIGHT_FIELD_MESHLETS` in the scene's room, and a pack that
/// was baked with `--styles height-field`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_open_height_field(
    scene: *mut fixel_scene,
    object: u32,
    columns: u16,
    rows: u16,
    space: fixel_bounds,
    memory: *mut c_void,
    bytes: usize,
    field: *mut *mut fixel_height_field,
) -> fixel_status {
    with_scene(scene, |scene| {
        let (opened, mut arena) = (out(field)?.write(core::ptr::null_mut()), Arena::new(memory, bytes)?);
        scene.object(object)?;
        let place = arena.room()?;
        let new = if scene.pack.is_fine() { HeightField::new::<Fine> } else { HeightField::new::<Fast> };
        let field = new(columns, rows, space.into(), arena.into_words())?;
        replace(scene, object, field.object())?;
        *opened = place.write(fixel_height_field { field, size: [columns, rows] });
        Ok(())
    })
}

/// Sets every height and colour, between frames. There are `count` values, row by row. `low` lies on the floor of the
/// field's space and `high` at its top, and they are the ends of `ramp`, such as `FIXEL_RAMP_THERMAL`.
///
/// The values, `low` and `high` may be on any one scale: a sensor's raw integers will do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_update_height_field(
    field: *mut fixel_height_field,
    values: *const fixel_fx,
    count: usize,
    low: fixel_fx,
    high: fixel_fx,
    ramp: u32,
) -> fixel_status {
    status_of(|| {
        let fixel_height_field { field, size } = change(field)?;
        let [columns, rows] = size.map(usize::from);
        let ramp = match ramp {
            _ if count != columns * rows => return Err(FIXEL_OUT_OF_RANGE),
            FIXEL_RAMP_GRAY => ColorRamp::GRAY,
            FIXEL_RAMP_THERMAL => ColorRamp::THERMAL,
            FIXEL_RAMP_RAINBOW => ColorRamp::RAINBOW,
            FIXEL_RAMP_TERRAIN => ColorRamp::TERRAIN,
            FIXEL_RAMP_DIVERGING => ColorRamp::DIVERGING,
            _ => return Err(FIXEL_OUT_OF_RANGE),
        };
        let values = list(values, count)?;
        field.update(&ramp.over(Fx::from_bits(low), Fx::from_bits(high)), |column, row| {
            Fx::from_bits(values.get(row * columns + column).copied().unwrap_or(low))
        });
        Ok(())
    })
}

/// Shows up to `capacity` points within `range` in place of an object, at its position and rotation.
///
/// It needs `FIXEL_POINT_CLOUD_BYTES` of memory, `FIXEL_POINT_CLOUD_MESHLETS` in the scene's room, and a pack that was
/// baked with `--styles point-cloud`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_open_point_cloud(
    scene: *mut fixel_scene,
    object: u32,
    capacity: usize,
    range: fixel_bounds,
    memory: *mut c_void,
    bytes: usize,
    cloud: *mut *mut fixel_point_cloud,
) -> fixel_status {
    with_scene(scene, |scene| {
        let (opened, mut arena) = (out(cloud)?.write(core::ptr::null_mut()), Arena::new(memory, bytes)?);
        scene.object(object)?;
        let place = arena.room()?;
        let new = if scene.pack.is_fine() { PointCloud::new::<Fine> } else { PointCloud::new::<Fast> };
        let cloud = new(capacity, range.into(), arena.into_words())?;
        replace(scene, object, cloud.object())?;
        *opened = place.write(fixel_point_cloud { cloud, capacity });
        Ok(())
    })
}

/// Replaces all the points, between frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_update_point_cloud(
    cloud: *mut fixel_point_cloud,
    points: *const fixel_point,
    count: usize,
) -> fixel_status {
    status_of(|| {
        let fixel_point_cloud { cloud, capacity } = change(cloud)?;
        if count > *capacity {
            return Err(FIXEL_OUT_OF_RANGE);
        }
        Ok(cloud.set(list(points, count)?.iter().map(|point| (point.position.into(), point.color)))?)
    })
}
