//! From the keys of a valid scene file to a [`World`].

use std::sync::Arc;

use fixel::parse::scene::{
    Alpha, Axis, CameraEntry, LightEntry, LightKind, OutlineEntry, SceneStyle, Triple,
};
use fixel::scene::{Form, Shading, Wireframe};
use glam::{DAffine3, DMat3, DVec3, EulerRot};

use super::{
    Camera, Fog, Light, Object, ObjectEntry, Outline, SceneFile, Sky, Surface, World, alpha, framing,
};
use crate::model::{AlphaMode, Image, Lighting, Model};

/// `objects` are those of `file`, placed.
pub(super) fn world(file: &SceneFile, objects: Vec<Object>) -> World {
    let [width, height] = file.size();
    let camera = camera(&file.camera.unwrap_or_else(|| framing::camera(&objects, file.size())), &objects);
    let lights = file.light.clone().unwrap_or_else(|| framing::lights(&camera));
    let style = file.render.unwrap_or_default();
    World {
        width: width as usize,
        height: height as usize,
        camera,
        lights: lights.iter().map(light).collect(),
        objects,
        background: triple(style.background).unwrap_or_default(),
        tonemap: style.tonemap.unwrap_or_default(),
        dither: style.dither,
        outline: style.outline.map(outline),
        fog: style.fog.map(|fog| Fog {
            color: triple(fog.color.or(style.background)).unwrap_or_default(),
            start: fog.start.unwrap_or_default(),
            end: fog.end,
        }),
        sky: style.sky.map(|sky| {
            let [zenith, horizon, nadir] = sky.colors().map(|color| color.0.into());
            Sky { zenith, horizon, nadir }
        }),
        ground: style.ground.unwrap_or_default(),
        half_resolution: style.half_resolution.unwrap_or_default(),
        antialias: style.antialias.unwrap_or_default(),
        precision: style.precision.unwrap_or_default(),
    }
}

pub(super) fn outline(entry: OutlineEntry) -> Outline {
    Outline {
        color: triple(entry.color).unwrap_or_default(),
        width: entry.width.map_or(1, |width| width.0 as u8),
        creases: entry.creases.unwrap_or_default(),
    }
}

pub(super) fn camera(entry: &CameraEntry, objects: &[Object]) -> Camera {
    let position = DVec3::from(entry.position);
    let [right, up, forward] = axes([entry.u, entry.v, entry.n]).unwrap_or_else(|| {
        let up = entry.up.unwrap_or(CameraEntry::DEFAULT_UP).into();
        let aimed = Camera::looking_at(position, vector(entry.look_at), up);
        [aimed.right, aimed.up, aimed.forward]
    });
    let (near, far) = entry.near.zip(entry.far).unwrap_or_else(|| {
        let (front, rear) = framing::extent(objects, position, forward);
        let fitted = if rear > 0.0 { 2.0 * rear } else { 1.0 };
        let far = entry.far.unwrap_or(fitted.max(2.0 * entry.near.unwrap_or_default()));
        (entry.near.unwrap_or((front / 2.0).max(fitted / 10_000.0).min(far / 2.0)), far)
    });
    Camera {
        position,
        right,
        up,
        forward,
        fov: entry.fov.unwrap_or(CameraEntry::DEFAULT_FOV),
        orthographic: entry.orthographic,
        near,
        far,
        cuts: [entry.near.is_some(), entry.far.is_some()],
    }
}

fn light(entry: &LightEntry) -> Light {
    let color = triple(entry.color).unwrap_or(DVec3::ONE);
    match entry.kind {
        LightKind::Ambient => Light::Ambient { color },
        LightKind::Directional => {
            Light::Directional { direction: vector(entry.direction).normalize(), color }
        }
        LightKind::Point => Light::Point { position: vector(entry.position), color },
        LightKind::Spot => Light::Spot {
            position: vector(entry.position),
            color,
            direction: vector(entry.direction).normalize(),
            cone: entry.cone(),
        },
    }
}

/// `model`, ready to be placed. The mesh itself is stood upright, so that the turntable's axis is its real
/// vertical.
pub(super) fn prepared(model: Arc<Model>, up: Option<Axis>, alpha: Option<Alpha>) -> Arc<Model> {
    let mut model = alpha::with_masks_applied(model, alpha);
    if let Some(turn) = turn_upright(up) {
        let Model { parts, rig } = Arc::make_mut(&mut model);
        rig.iter_mut().for_each(|rig| Arc::make_mut(rig).transform(DAffine3::from_mat3(turn)));
        for part in parts {
            part.positions.iter_mut().for_each(|position| *position = turn * *position);
            part.normals.iter_mut().for_each(|normal| *normal = turn.as_mat3() * *normal);
            let [there, back] = [turn, turn.transpose()].map(glam::DAffine3::from_mat3);
            part.placements
                .iter_mut()
                .for_each(|all| *all = all.iter().map(|&one| there * one * back).collect());
        }
    }
    model
}

fn turn_upright(up: Option<Axis>) -> Option<DMat3> {
    up.filter(|&up| up != Axis::Y).map(|up| DMat3::from_cols_array_2d(&up.upright()))
}

/// `model`, which is [`prepared`] already, and `texture` are the files that `entry` names. The texture comes with what
/// its alpha is for.
pub(super) fn place(
    model: Arc<Model>,
    entry: &ObjectEntry,
    texture: Option<(Arc<Image>, AlphaMode)>,
    scene_style: &SceneStyle,
) -> Object {
    let (own_style, (shading, ..)) = (entry.render.unwrap_or_default(), entry.style(scene_style));
    let filter = own_style.filter.or(scene_style.filter);
    let cull = own_style.cull.or(scene_style.cull);
    let (toon_steps, toon_shadow) = entry.toon(scene_style);
    let (texture, texture_mode) = texture.unzip();
    let surfaces = model.parts.iter().map(|part| {
        let material = &part.material;
        let wireframe = if part.is_lines { Wireframe::All } else { entry.wireframe(scene_style) };
        let (form, has_faces) = (entry.form(), wireframe == Wireframe::None);
        let is_solid = has_faces || form != Form::Mesh;
        let texture = texture.clone().or_else(|| material.texture.clone()).filter(|_| is_solid);
        let plain = if texture.is_some() || !part.colors.is_empty() { 1.0 } else { 0.9 };
        let shading = match material.lighting {
            Lighting::Lit => shading,
            Lighting::Unlit => own_style.shading.unwrap_or(Shading::Unlit),
            Lighting::Emissive => Shading::Unlit,
        };
        let has_soft_vertices = material.alpha_mode == AlphaMode::Blend && !part.alphas.is_empty();
        let alpha = match texture_mode.filter(|_| !has_soft_vertices).unwrap_or(material.alpha_mode) {
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask { .. } => Alpha::Mask,
            AlphaMode::Blend => Alpha::Blend,
        };
        let [wrap_u, wrap_v] = entry.wrap.map_or(material.wrap, |wrap| [wrap; 2]);
        Surface {
            color: triple(entry.color).or(material.color).unwrap_or(DVec3::splat(plain)),
            specular: triple(entry.specular).unwrap_or(material.specular),
            shininess: entry.shininess.unwrap_or(material.shininess),
            emissive: triple(entry.emissive).unwrap_or(material.emissive),
            texture,
            wrap: [wrap_u, entry.wrap_v.unwrap_or(wrap_v)],
            opacity: if is_solid { entry.opacity.unwrap_or(material.opacity) } else { 1.0 },
            alpha: if is_solid && form != Form::Sky { entry.alpha().unwrap_or(alpha) } else { Alpha::Opaque },
            mipmaps: form == Form::Mesh && entry.mipmaps(scene_style),
            toon_steps,
            toon_shadow: toon_shadow.0.into(),
            wireframe,
            line_width: entry.line_width.map_or(1, |width| width.0 as u8),
            shadow: entry.shadow.unwrap_or_default(),
            form,
            shading: if has_faces { shading } else { Shading::Unlit },
            filter: filter.unwrap_or(material.filter),
            cull: cull.or(material.cull).unwrap_or_default(),
        }
    });
    let surfaces = surfaces.collect();
    let pivot = turn_upright(entry.up).unwrap_or(DMat3::IDENTITY) * vector(entry.pivot);
    let axes =
        axes([entry.u, entry.v, entry.n]).map(|[u, v, n]| DMat3::from_cols(u, v, n)).unwrap_or_else(|| {
            let [x, y, z] = entry.rotation.unwrap_or_default().map(f64::to_radians);
            DMat3::from_euler(EulerRot::ZYX, z, y, x)
        });
    let scale = triple(entry.scale).unwrap_or(DVec3::ONE);
    let (name, parent, motion) = Default::default();
    let detail = super::Detail::of(entry, scene_style);
    Object {
        detail,
        in_library: entry.library.unwrap_or_default(),
        model,
        position: vector(entry.position),
        axes,
        scale,
        pivot,
        surfaces,
        name,
        parent,
        motion,
    }
}

fn axes([u, v, n]: [Option<[f64; 3]>; 3]) -> Option<[DVec3; 3]> {
    Some([u?.into(), v?.into(), n?.into()])
}

fn vector(value: Option<[f64; 3]>) -> DVec3 {
    value.unwrap_or_default().into()
}

fn triple(value: Option<Triple>) -> Option<DVec3> {
    value.map(|value| value.0.into())
}
