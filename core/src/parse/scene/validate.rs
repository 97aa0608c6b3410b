//! The rules that a scene must keep beyond its shape. Every test is written so that NaN fails it.

use core::fmt;
use core::ops::{Deref, RangeInclusive};

use super::{CameraEntry, LightEntry, LightKind, Lod, ObjectEntry, SceneFile, ToonEntry, Triple, Whole};
use crate::scene::{Form, Material, Outline};

/// The most pixels along a side of a picture.
pub const MAX_SIDE: u32 = 8192;

/// Far above any real scene, and small enough that no product of these numbers overflows an `f64`.
const LARGEST: f64 = 1e18;
/// Squared sine of the angle below which two directions count as the same.
const PARALLEL: f64 = 1e-12;

/// A part of a scene file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    /// The outermost keys.
    Top,
    /// `camera`.
    Camera,
    /// An entry of `object`, from 0.
    Object(usize),
    /// An entry of `light`, from 0.
    Light(usize),
    /// `render`.
    Render,
}

/// A value that describes no picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Where the key is, or is missing.
    pub section: Section,
    /// The key at fault.
    pub key: &'static str,
    /// What is wrong, as words that follow the key.
    pub problem: &'static str,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.section {
            Section::Top => Ok(()),
            Section::Camera => f.write_str("camera."),
            Section::Object(index) => write!(f, "object[{index}]."),
            Section::Light(index) => write!(f, "light[{index}]."),
            Section::Render => f.write_str("render."),
        }?;
        write!(f, "{} {}", self.key, self.problem)
    }
}

impl core::error::Error for Fault {}

type Checked = Result<(), Fault>;
type Vector = [f64; 3];

impl<Path, Name, Names, Objects, Lights> SceneFile<Objects, Lights>
where
    Path: Deref<Target = str>,
    Objects: Deref<Target = [ObjectEntry<Path, Name, Names>]>,
    Lights: Deref<Target = [LightEntry]>,
{
    /// Finds the first number out of range, degenerate direction or pair of keys that conflict.
    pub fn validate(&self) -> Checked {
        let top = Section::Top;
        let known_version = matches!(self.version, None | Some(Whole(1)));
        top.require(known_version, "version", "must be 1, the only one that this Fixel reads")?;
        let [width, height] = self.size();
        let mut sides = [("width", width), ("height", height)];
        if self.width.is_none() {
            // Blame the side that was written before the one that follows from it.
            sides.reverse();
        }
        for (key, side) in sides {
            top.require((1..=MAX_SIDE).contains(&side), key, "must be from 1 to 8192 pixels")?;
        }
        self.camera.iter().try_for_each(camera)?;
        for (index, entry) in self.object.iter().enumerate() {
            object(Section::Object(index), entry)?;
        }
        for (index, entry) in self.light.as_deref().unwrap_or_default().iter().enumerate() {
            light(Section::Light(index), entry)?;
        }
        let style = self.render.unwrap_or_default();
        for (key, color) in [
            ("background", style.background),
            ("outline", style.outline.and_then(|o| o.color)),
            ("fog", style.fog.and_then(|fog| fog.color)),
            ("sky", style.sky.map(|sky| sky.zenith)),
            ("sky", style.sky.map(|sky| sky.horizon)),
            ("sky", style.sky.and_then(|sky| sky.nadir)),
        ] {
            let problem = "takes a colour from 0 to 1 (divide 8-bit values by 255)";
            Section::Render.require(within(color, 0.0..=1.0), key, problem)?;
        }
        Section::Render.vectors(&[("ground", style.ground.map(|y| [y; 3]))])?;
        toon(Section::Render, style.toon)?;
        lod(Section::Render, style.lod)?;
        if let Some(fog) = style.fog {
            let valid = (0.0..fog.end).contains(&fog.start.unwrap_or_default()) && fog.end <= LARGEST;
            Section::Render.require(
                valid,
                "fog",
                "takes a start of 0 or more, and an end beyond it (up to 1e18)",
            )?;
        }
        let width = style.outline.and_then(|outline| outline.width).map_or(1, |width| width.0);
        let valid = (1..=Outline::MAX_WIDTH.into()).contains(&width);
        Section::Render.require(valid, "outline", "takes a width from 1 to 8 pixels")
    }
}

fn camera(camera: &CameraEntry) -> Checked {
    let at = Section::Camera;
    at.vectors(&[("position", Some(camera.position)), ("look_at", camera.look_at), ("up", camera.up)])?;
    if at.axes([camera.u, camera.v, camera.n])? {
        at.require(camera.look_at.is_none(), "look_at", BESIDE_AXES)?;
        at.require(camera.up.is_none(), "up", BESIDE_AXES)?;
    } else {
        let ([x, y, z], [eye_x, eye_y, eye_z]) = (camera.look_at.unwrap_or_default(), camera.position);
        let (forward, up) = ([x - eye_x, y - eye_y, z - eye_z], camera.up.unwrap_or(CameraEntry::DEFAULT_UP));
        at.require(has_length(forward), "look_at", "must differ from position")?;
        let side = cross(forward, up);
        let apart = dot(side, side) > PARALLEL * dot(forward, forward) * dot(up, up);
        at.require(
            apart,
            "up",
            "must point across the line of sight; to look straight down, use [0, 0, -1]",
        )?;
    }
    let fov = camera.fov.unwrap_or(CameraEntry::DEFAULT_FOV);
    at.require((0.01..=179.0).contains(&fov), "fov", "must be from 0.01 to 179 degrees")?;
    at.require(camera.fov.and(camera.orthographic).is_none(), "fov", "cannot be combined with orthographic")?;
    for (key, distance) in [("near", camera.near), ("orthographic", camera.orthographic), ("far", camera.far)]
    {
        let valid = distance.is_none_or(|distance| (1.0 / LARGEST..=LARGEST).contains(&distance));
        at.require(valid, key, "must be above 0 (from 1e-18 to 1e18)")?;
    }
    at.require(camera.near.zip(camera.far).is_none_or(|(near, far)| near < far), "far", "must be beyond near")
}

fn object<Path: Deref<Target = str>, Name, Names>(
    at: Section,
    object: &ObjectEntry<Path, Name, Names>,
) -> Checked {
    let is_spawnable = object.name.is_some() && object.parent.is_none();
    at.require(
        is_spawnable || object.library != Some(true),
        "library",
        "needs a `name`, and takes no `parent`",
    )?;
    let valid =
        object.line_width.is_none_or(|width| (1..=Material::MAX_LINE_WIDTH.into()).contains(&width.0));
    at.require(valid, "line_width", "must be from 1 to 32 pixels")?;
    if object.form() != Form::Mesh {
        picture(at, object)?;
    } else if let Some(shape) = object.shape {
        at.require(object.path.is_empty(), "shape", "cannot be combined with path")?;
        let valid = object.segments.is_none_or(|segments| shape.divided(segments.0).is_ok());
        at.require(valid, "segments", "must be from 1 to 256, and at least 3 for a sphere or a cylinder")?;
        at.require(object.lines.is_none(), "lines", "is only for a path")?;
    } else {
        at.require(!object.path.is_empty(), "path", "is missing or empty; give a model file or a shape")?;
        at.require(object.segments.is_none(), "segments", "is only for a shape")?;
    }
    at.require(object.texture.as_deref() != Some(""), "texture", "is empty")?;
    let scale = object.scale.map(|scale| scale.0);
    at.vectors(&[("position", object.position), ("rotation", object.rotation)])?;
    at.vectors(&[("pivot", object.pivot), ("scale", scale)])?;
    if at.axes([object.u, object.v, object.n])? {
        at.require(object.rotation.is_none(), "rotation", BESIDE_AXES)?;
    }
    at.require(scale.iter().flatten().all(|factor| factor.abs() >= 1.0 / LARGEST), "scale", "must not be 0")?;
    for (key, color) in
        [("color", object.color), ("specular", object.specular), ("emissive", object.emissive)]
    {
        let problem = "must be from 0 to 16, where 1 is full (divide 8-bit values by 255)";
        at.require(within(color, 0.0..=16.0), key, problem)?;
    }
    let valid = object.opacity.is_none_or(|opacity| (0.0..=1.0).contains(&opacity));
    at.require(valid, "opacity", "must be from 0 to 1")?;
    at.require(
        object.alpha.is_none() || object.cutout.is_none(),
        "cutout",
        "cannot be given beside `alpha`",
    )?;
    toon(at, object.render.and_then(|style| style.toon))?;
    let own = object.render.unwrap_or_default();
    lod(at, own.lod)?;
    at.require(own.max_triangles != Some(Whole(0)), "max_triangles", "must be at least 1")?;
    let valid = object.shininess.is_none_or(|exponent| (0.0..=10_000.0).contains(&exponent));
    at.require(valid, "shininess", "must be from 0 to 10000")
}

fn lod(at: Section, lod: Option<Lod>) -> Checked {
    let valid = lod.and_then(Lod::pixels).is_none_or(|pixels| (0.1..=64.0).contains(&pixels));
    at.require(valid, "lod", "must be true, false, or from 0.1 to 64 pixels")
}

/// An object that is a sprite or a sky.
fn picture<Path: Deref<Target = str>, Name, Names>(
    at: Section,
    object: &ObjectEntry<Path, Name, Names>,
) -> Checked {
    let key = if object.sprite.is_some() { "sprite" } else { "sky" };
    let is_alone = object.path.is_empty() && object.shape.is_none();
    at.require(is_alone, key, "cannot be combined with path or shape; its image is `texture`")?;
    at.require(object.shadow != Some(true), "shadow", "is only for a path or a shape")?;
    let Some(sprite) = object.sprite else {
        at.require(
            object.texture.is_some(),
            "sky",
            "needs a texture; a gradient is `sky` in the scene's `render`",
        )?;
        return at.require(object.scale.is_none(), "scale", "is not for a sky");
    };
    at.require(object.sky != Some(true), "sky", "cannot be combined with sprite")?;
    let [columns, rows] = sprite.sheet.map_or([1; 2], |sheet| sheet.map(|count| count.0));
    let valid = (1..=255).contains(&columns) && (1..=255).contains(&rows);
    at.require(valid, "sprite", "takes a sheet of 1 to 255 columns and rows")?;
    let valid = sprite.frame.is_none_or(|frame| frame.0 < (columns * rows).min(256));
    at.require(valid, "sprite", "takes a frame of its sheet, counted from 0 and at most 255")
}

fn toon(at: Section, toon: Option<ToonEntry>) -> Checked {
    let ToonEntry { steps, shadow } = toon.unwrap_or_default();
    at.require(steps.is_none_or(|steps| (1..=16).contains(&steps.0)), "toon", "takes from 1 to 16 steps")?;
    at.require(within(shadow, 0.0..=1.0), "toon", "takes a shadow from 0 to 1 (divide 8-bit values by 255)")
}

fn light(at: Section, light: &LightEntry) -> Checked {
    at.vectors(&[("direction", light.direction), ("position", light.position)])?;
    at.require(within(light.color, 0.0..=LARGEST), "color", "must be from 0 to 1e18")?;
    let spot = light.kind == LightKind::Spot;
    let (aimed, placed) =
        (spot || light.kind == LightKind::Directional, spot || light.kind == LightKind::Point);
    at.require(aimed || light.direction.is_none(), "direction", "is only for a DirectLight or a SpotLight")?;
    at.require(placed || light.position.is_none(), "position", "is only for a PointLight or a SpotLight")?;
    at.require(
        !aimed || light.direction.is_some(),
        "direction",
        "is needed by a DirectLight or a SpotLight",
    )?;
    at.require(!placed || light.position.is_some(), "position", "is needed by a PointLight or a SpotLight")?;
    for (key, angle) in [("angle", light.angle), ("inner_angle", light.inner_angle)] {
        at.require(spot || angle.is_none(), key, "is only for a SpotLight")?;
    }
    let [inner, outer] = light.cone();
    at.require((1.0..=90.0).contains(&outer), "angle", "must be from 1 to 90 degrees")?;
    at.require(
        (0.0..=outer).contains(&inner),
        "inner_angle",
        "must be from 0 to angle, whose default is 30",
    )?;
    at.require(light.direction.is_none_or(has_length), "direction", "must not be [0, 0, 0]")
}

const BESIDE_AXES: &str = "cannot be combined with u, v and n";

impl Section {
    fn require(self, holds: bool, key: &'static str, problem: &'static str) -> Checked {
        if holds { Ok(()) } else { Err(Fault { section: self, key, problem }) }
    }

    fn vectors(self, vectors: &[(&'static str, Option<Vector>)]) -> Checked {
        vectors.iter().try_for_each(|&(key, vector)| {
            self.require(within(vector.map(Triple), -LARGEST..=LARGEST), key, "takes numbers within ±1e18")
        })
    }

    /// Checks `u`, `v` and `n`, and tells whether they are given.
    fn axes(self, [u, v, n]: [Option<Vector>; 3]) -> Result<bool, Fault> {
        let named = [("u", u), ("v", v), ("n", n)];
        self.vectors(&named)?;
        let given = u.or(v).or(n).is_some();
        for (key, axis) in named {
            self.require(axis.is_some() == given, key, "is missing: u, v and n go together")?;
        }
        if let (Some(u), Some(v), Some(n)) = (u, v, n) {
            let volume = dot(cross(u, v), n);
            let independent = volume * volume > PARALLEL * dot(u, u) * dot(v, v) * dot(n, n);
            self.require(independent, "n", "must not lie in one plane with u and v")?;
        }
        Ok(given)
    }
}

fn within(values: Option<Triple>, range: RangeInclusive<f64>) -> bool {
    values.is_none_or(|values| values.0.iter().all(|value| range.contains(value)))
}

fn has_length(vector: Vector) -> bool {
    dot(vector, vector).is_normal()
}

fn dot([a, b, c]: Vector, [x, y, z]: Vector) -> f64 {
    a * x + b * y + c * z
}

fn cross([a, b, c]: Vector, [x, y, z]: Vector) -> Vector {
    [b * z - c * y, c * x - a * z, a * y - b * x]
}
