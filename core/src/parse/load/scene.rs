//! From the keys of a scene file to a [`Scene`], in the file's own units.

use crate::asset::{Mesh, Texture};
use crate::math::{Angle, Fx, Rotation, Vec3, each, fx, scaled};
use crate::parse::scene::{
    Alpha, Axis, BoundedScene, CameraEntry, Fault, FogEntry, LightEntry, LightKind, ObjectEntry,
    OutlineEntry, SceneStyle, Section, Triple,
};
use crate::pixel::Color;
use crate::scene::{
    Camera, Fog, Form, Light, Look, Material, Object, Outline, Scene, SceneOf, Shadow, Sky, Toon,
};

type Vector = [f64; 3];

impl<const OBJECTS: usize, const LIGHTS: usize, const PATH: usize> BoundedScene<OBJECTS, LIGHTS, PATH> {
    /// As [`load`](Self::load), for meshes and textures that you have made yourself. `mesh` and `texture`
    /// look up the paths that the file names. It cannot give shapes or lines.
    ///
    /// ```
    /// use fixel::parse::{load::Storage, scene};
    ///
    /// let file = scene::parse::<1, 2, 16>(
    ///     br#"{"camera": {"position": [0, 0, 5]}, "object": [{"path": "sail.obj", "scale": 2}]}"#,
    /// )?;
    /// let mut words = [0; 256];
    /// let sail = Storage::new(&mut words).mesh::<fixel::Fast>(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")?;
    /// let scene = file.to_scene(|path| (path == "sail.obj").then_some(sail), |_| None)?;
    /// assert_eq!(scene.objects[0].scale.x, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// A path is not found, the camera is missing, or a number does not fit an [`Fx`]. Only a bake
    /// frames a scene or rescales it.
    #[inline(never)]
    pub fn to_scene<'a>(
        &self,
        mut mesh: impl FnMut(&str) -> Option<Mesh<'a>>,
        mut texture: impl FnMut(&str) -> Option<Texture<'a>>,
    ) -> Result<SceneOf<'a, OBJECTS, LIGHTS>, Fault> {
        let (style, mut scene) = (self.render.unwrap_or_default(), self.empty_scene()?);
        for (index, entry) in self.object.iter().enumerate() {
            let at = Section::Object(index);
            if entry.shape.is_some() || entry.lines == Some(true) {
                return Err(at.fault(if entry.shape.is_some() { "shape" } else { "lines" }, "needs `load`"));
            }
            let mesh = if entry.form() == Form::Mesh { mesh(&entry.path) } else { Some(Mesh::EMPTY) };
            let mesh = mesh.ok_or(at.fault("path", NOT_FOUND))?;
            let texture =
                entry.texture.as_ref().map(|path| texture(path).ok_or(at.fault("texture", NOT_FOUND)));
            // Both lists have the same capacity.
            _ = scene.objects.push(object(at, entry, &style, mesh, texture.transpose()?)?);
        }
        self.add_camera_and_lights(&mut scene)?;
        Ok(scene)
    }

    #[inline(always)]
    pub(super) fn empty_scene<'a>(&self) -> Result<SceneOf<'a, OBJECTS, LIGHTS>, Fault> {
        let look = look(&self.render.unwrap_or_default())?;
        Ok(Scene { camera: Camera::DEFAULT, objects: Default::default(), lights: Default::default(), look })
    }

    #[inline(always)]
    pub(super) fn add_camera_and_lights(
        &self,
        scene: &mut SceneOf<'_, OBJECTS, LIGHTS>,
    ) -> Result<(), Fault> {
        let missing = Section::Top.fault("camera", "is needed on a device; `fixel init` writes one");
        scene.camera = camera(self.camera.as_ref().ok_or(missing)?)?;

        let unit = |axis| scaled::Vector::new(axis, 0).direction().unwrap_or_default();
        let [right, up, back] =
            axes_of(Rotation::from_axis_bits(scene.camera.rotation.to_axis_bits().map(unit)));
        let defaults = LightEntry::defaults(LightEntry::default_travel(right, up, back.map(|part| -part)));
        for (index, entry) in self.light.as_deref().unwrap_or(&defaults).iter().enumerate() {
            let no_room =
                Section::Top.fault("light", "is missing, and there is no room for the two default lights");
            scene.lights.push(light(Section::Light(index), entry)?).map_err(|_| no_room)?;
        }
        Ok(())
    }
}

pub(super) const NOT_FOUND: &str = "names a file that was not found";
/// A [`Rotation`]'s 1.
const AXIS_UNIT: f64 = (1 << 30) as f64;

// Entries are taken apart with no `..`, so that a new key cannot be forgotten here.

fn look(style: &SceneStyle) -> Result<Look, Fault> {
    let SceneStyle {
        tonemap,
        background,
        dither,
        outline,
        antialias,
        fog,
        sky,
        ground,
        half_resolution,
        mipmaps: _,
        // Only the bake makes levels of detail. Full detail keeps any error.
        lod: _,
        toon: _,
        wireframe: _,
        shading: _,
        filter: _,
        cull: _,
        precision: _,
    } = *style;
    let (at, default) = (Section::Render, Look::DEFAULT);
    let to_outline = |OutlineEntry { color, width, creases }| {
        Ok(Outline {
            color: at.color("outline", color, Outline::DEFAULT.color)?,
            width: width.map_or(Outline::DEFAULT.width, |width| width.0 as u8),
            creases: creases.unwrap_or(Outline::DEFAULT.creases),
        })
    };
    let to_fog = |FogEntry { start, end, color }| {
        let Vec3 { x: start, y: end, .. } = at.vector("fog", [start.unwrap_or_default(), end, 0.0])?;
        Ok(Fog { color: at.color("fog", color.or(background), default.background)?, start, end })
    };
    Ok(Look {
        fog: fog.map(to_fog).transpose()?,
        sky: sky.map(|sky| {
            let [zenith, horizon, nadir] = sky.colors().map(|Triple([r, g, b])| Color::of(r, g, b));
            Sky::new(zenith, horizon, nadir)
        }),
        ground: at.vector("ground", [ground.unwrap_or_default(); 3])?.y,
        half_resolution: half_resolution.unwrap_or(default.half_resolution),
        background: at.color("background", background, default.background)?,
        tonemap: tonemap.unwrap_or(default.tonemap),
        dither: dither.unwrap_or(default.dither),
        outline: outline.map(to_outline).transpose()?,
        antialias: antialias.unwrap_or(default.antialias),
    })
}

pub(super) fn object<'a, Path>(
    at: Section,
    entry: &ObjectEntry<Path>,
    style: &SceneStyle,
    mesh: Mesh<'a>,
    image: Option<Texture<'a>>,
) -> Result<Object<'a>, Fault> {
    let ObjectEntry {
        up,
        position,
        rotation,
        u,
        v,
        n,
        pivot,
        scale,
        wrap,
        wrap_v,
        color,
        specular,
        shininess,
        emissive,
        opacity,
        alpha,
        cutout,
        shadow: casts,
        line_width,
        sprite: _,
        sky: _,
        parent,
        animation,
        hide,
        separate,
        name: _,
        clips: _,
        clip_error: _,
        merge: _,
        library,
        path: _,
        shape: _,
        segments: _,
        lines: _,
        texture: _,
        render: _,
    } = *entry;
    let (shading, filter, cull) = entry.style(style);
    let default = if image.is_some() || mesh.has_colors() || entry.sprite.is_some() {
        Material::colored(Color::WHITE)
    } else {
        Material::default()
    };
    for (key, value) in [("parent", parent), ("animation", animation), ("hide", hide), ("separate", separate)]
    {
        value.map_or(Ok(()), |_| Err(at.fault(key, "needs a bake")))?;
    }
    if library.unwrap_or_default() {
        return Err(at.fault("library", "needs a bake"));
    }
    if entry.alpha() == Some(Alpha::Mask) {
        return Err(at.fault(if cutout.is_some() { "cutout" } else { "alpha" }, "needs a bake"));
    }
    if entry.mipmaps(style) && image.is_some_and(|image| !image.has_mipmaps()) {
        return Err(at.fault("texture", "has no mipmaps; add them with Texture::add_mipmaps"));
    }
    let (steps, shadow) = entry.toon(style);
    let material = Material {
        opacity: opacity.map_or(default.opacity, fx),
        cutout: false,
        soft_alpha: alpha == Some(Alpha::Blend),
        wrap_v,
        shader: None,
        shader_data: default.shader_data,
        toon: Toon { steps, shadow: at.color("toon", Some(shadow), Color::BLACK)? },
        color: at.color("color", color, default.color)?,
        texture: image,
        specular: at.color("specular", specular, default.specular)?,
        shininess: shininess.map_or(default.shininess, fx),
        emissive: at.color("emissive", emissive, default.emissive)?,
        wrap: wrap.unwrap_or(default.wrap),
        shading,
        filter,
        cull,
        wireframe: entry.wireframe(style),
        line_width: line_width.map_or(default.line_width, |width| width.0 as u8),
        shadow: if casts == Some(true) { Shadow::Open } else { Shadow::None },
        form: entry.form(),
    };
    let [x, y, z] = rotation.unwrap_or_default().map(Angle::degrees);
    let turned = at.rotation([u, v, n])?.unwrap_or_else(|| Rotation::from_angles(x, y, z));
    // The file scales along the axes of the upright model.
    let [x, y, z] = scale.map_or([1.0; 3], |scale| scale.0);
    let up = up.unwrap_or_default();
    let scale = at.vector(
        "scale",
        match up {
            Axis::X => [y, x, z],
            Axis::Y => [x, y, z],
            Axis::Z => [x, z, y],
        },
    )?;
    if scale.to_bits().contains(&0) {
        return Err(at.fault("scale", "must be at least 1/65536 on a device"));
    }
    Ok(Object {
        position: at.vector("position", position.unwrap_or_default())?,
        rotation: turned * rotation_of(up.upright()),
        pivot: at.vector("pivot", pivot.unwrap_or_default())?,
        scale,
        ..Object::new(mesh, material)
    })
}

fn camera(entry: &CameraEntry) -> Result<Camera, Fault> {
    let (at, CameraEntry { position, look_at, up, u, v, n, fov, orthographic, near, far }) =
        (Section::Camera, *entry);
    let rotation = at.rotation([u, v, n.map(|forward| forward.map(|part| -part))])?.unwrap_or_else(|| {
        let forward = each!(|i| look_at.unwrap_or_default()[i] - position[i]);
        Rotation::looking(direction(forward), direction(up.unwrap_or(CameraEntry::DEFAULT_UP)))
    });
    let near = near
        .map(|near| at.vector("near", [near; 3]))
        .transpose()?
        .map_or(Fx::ZERO, |near| near.x.max(Fx::DELTA));
    Ok(Camera {
        position: at.vector("position", position)?,
        rotation,
        fov: Angle::degrees(fov.unwrap_or(CameraEntry::DEFAULT_FOV)),
        orthographic: orthographic
            .map(|height| at.vector("orthographic", [height; 3]))
            .transpose()?
            .map(|height| height.x.max(Fx::DELTA)),
        near,
        far: far.map_or(Fx::MAX, fx).max(near.saturating_add(Fx::DELTA)),
    })
}

fn light(at: Section, entry: &LightEntry) -> Result<Light, Fault> {
    let LightEntry { kind, direction: travel, position, color, angle: _, inner_angle: _ } = *entry;
    let color = at.color("color", color, Color::WHITE)?;
    Ok(match kind {
        LightKind::Ambient => Light::Ambient { color },
        LightKind::Directional => {
            Light::Directional { direction: direction(travel.unwrap_or_default()), color }
        }
        LightKind::Point => Light::Point {
            position: at.vector("position", position.unwrap_or_default())?,
            color,
            distance: Fx::ONE,
        },
        LightKind::Spot => Light::Spot {
            position: at.vector("position", position.unwrap_or_default())?,
            direction: direction(travel.unwrap_or_default()),
            color,
            distance: Fx::ONE,
            inner: Angle::degrees(entry.cone()[0]),
            outer: Angle::degrees(entry.cone()[1]),
        },
    })
}

impl Section {
    pub(super) fn fault(self, key: &'static str, problem: &'static str) -> Fault {
        Fault { section: self, key, problem }
    }

    #[inline(never)]
    fn vector(self, key: &'static str, vector @ [x, y, z]: Vector) -> Result<Vec3, Fault> {
        let fits = largest(vector) <= 32_767.0;
        fits.then(|| Vec3::of(x, y, z)).ok_or(self.fault(key, "takes numbers within ±32767 on a device"))
    }

    fn color(self, key: &'static str, color: Option<Triple>, default: Color) -> Result<Color, Fault> {
        color.map_or(Ok(default), |color| {
            self.vector(key, color.0).map(|Vec3 { x, y, z }| Color::new(x, y, z))
        })
    }

    fn rotation(self, axes: [Option<Vector>; 3]) -> Result<Option<Rotation>, Fault> {
        let [Some(u), Some(v), Some(n)] = axes else { return Ok(None) };
        for (key, axis) in [("u", u), ("v", v), ("n", n)] {
            if !(1.0 / 1024.0..2.0).contains(&largest(axis)) {
                return Err(self.fault(key, "must have a largest number from 1/1024 to below 2 on a device"));
            }
        }
        Ok(Some(rotation_of([u, v, n])))
    }
}

fn largest(vector: Vector) -> f64 {
    vector.into_iter().fold(0.0, |most, part| part.abs().max(most))
}

/// The same direction, at the length that keeps the most bits.
#[inline(never)]
fn direction(vector: Vector) -> Vec3 {
    let [x, y, z] = vector.map(|part| part / largest(vector) * 16_384.0);
    Vec3::of(x, y, z)
}

fn rotation_of(axes: [Vector; 3]) -> Rotation {
    Rotation::from_axis_bits(axes.map(|axis| axis.map(|part| (part * AXIS_UNIT) as i32)))
}

fn axes_of(rotation: Rotation) -> [Vector; 3] {
    rotation.to_axis_bits().map(|axis| axis.map(|bits| f64::from(bits) / AXIS_UNIT))
}
