//! Edits that add one look to a random scene, with random settings. The table in `looks.rs` combines them.
//!
//! They get the scene before it is rescaled: its objects are about 2 across, and within 2 of the origin.

use std::sync::Arc;

use fixel::scene::{Filter, Shading, ToneMap, Wireframe, Wrap};
use fixel_host::model::{Image, Part};
use fixel_host::world::{Alpha, Fog, Light, Outline, Surface, World};
use glam::{DVec3, Vec3};

use crate::runner::Noise;
use crate::shapes::{image, paint_vertices, plain_object, rounded_cube, wave_image, widened};

pub type Edit = fn(&mut World, &mut Noise);

pub fn surfaces(world: &mut World) -> impl Iterator<Item = &mut Surface> {
    world.objects.iter_mut().flat_map(|object| &mut object.surfaces)
}

pub fn parts(world: &mut World) -> impl Iterator<Item = &mut Part> {
    world.objects.iter_mut().flat_map(|object| &mut Arc::make_mut(&mut object.model).parts)
}

fn direction(noise: &mut Noise) -> DVec3 {
    noise.vector(-1.0..1.0).normalize_or(DVec3::Z)
}

/// A direction from the origin to the camera's side of the scene, so that a light there shows.
fn towards_camera(world: &World, noise: &mut Noise) -> DVec3 {
    (direction(noise) * 0.9 - world.camera.forward).normalize()
}

// The whole picture.

pub fn outline(world: &mut World, _: &mut Noise) {
    world.outline = Some(Outline { color: DVec3::X, width: 1, creases: false });
}

pub fn creases(world: &mut World, _: &mut Noise) {
    world.outline.as_mut().unwrap().creases = true;
}

/// Makes the first object a cube, which has creases.
pub fn cube(world: &mut World, _: &mut Noise) {
    *parts(world).next().unwrap() = rounded_cube(2, 0.0);
}

pub fn wide_outline(world: &mut World, noise: &mut Noise) {
    world.outline.as_mut().unwrap().width = noise.pick(&[2, 3]);
}

pub fn antialiasing(world: &mut World, _: &mut Noise) {
    world.antialias = true;
}

pub fn orthographic(world: &mut World, noise: &mut Noise) {
    let camera = &mut world.camera;
    let distance = camera.position.distance(world.objects[0].position);
    camera.orthographic = Some(noise.within(0.2..2.0) * distance);
    camera.far = camera.far.min(4.0 * distance).max(2.0 * camera.near);
}

pub fn fog(world: &mut World, noise: &mut Noise) {
    let end = noise.within(-1.0..2.0).exp2() * world.camera.position.length();
    world.fog = Some(Fog { color: noise.vector(0.0..1.0), start: noise.within(0.0..0.7) * end, end });
}

pub fn aces(world: &mut World, _: &mut Noise) {
    world.tonemap = ToneMap::Aces;
}

pub fn dither(world: &mut World, _: &mut Noise) {
    world.dither = Some(true);
}

pub fn half_resolution(world: &mut World, _: &mut Noise) {
    world.half_resolution = true;
}

// Lines.

pub fn wireframe(world: &mut World, _: &mut Noise) {
    world.objects[0].surfaces[0].wireframe = Wireframe::All;
    // Edges that meet have the same depth there, so either may show. One colour makes that harmless.
    parts(world).next().unwrap().colors.fill(Vec3::new(1.0, 0.6, 0.2));
}

pub fn hidden_lines(world: &mut World, _: &mut Noise) {
    world.objects[0].surfaces[0].wireframe = Wireframe::Visible;
}

/// Adds an object of `count` random lines or points, as the last one.
fn scatter(world: &mut World, noise: &mut Noise, count: u32, vertices_each: u32) {
    let positions: Vec<_> = (0..count * vertices_each).map(|_| noise.vector(-2.0..2.0)).collect();
    let ends = (0..count).map(|number| [number * vertices_each, (number + 1) * vertices_each - 1]);
    let mut part = Part {
        normals: vec![Vec3::Y; positions.len()],
        positions,
        triangles: ends.map(|[first, last]| [first, last, last]).collect(),
        is_lines: true,
        ..Part::default()
    };
    if vertices_each > 1 {
        paint_vertices(&mut part, noise);
    }
    world.objects.push(plain_object(vec![part]));
}

pub fn lines(world: &mut World, noise: &mut Noise) {
    scatter(world, noise, 12, 2);
}

pub fn points(world: &mut World, noise: &mut Noise) {
    scatter(world, noise, 400, 1);
}

pub fn wide_lines(world: &mut World, noise: &mut Noise) {
    surfaces(world).for_each(|surface| surface.line_width = noise.pick(&[2, 3, 6]));
    // Ends that the near plane cuts have the same depth, so either may show where they overlap.
    parts(world).filter(|part| part.is_lines).for_each(|part| part.colors.clear());
}

// Textures.

/// Gives every surface a texture that repeats, and coordinates well outside 0..1.
pub fn textures(world: &mut World, noise: &mut Noise) {
    for surface in surfaces(world) {
        surface.texture = Some(wave_image([(); 2].map(|()| noise.pick(&[2, 5, 8, 16, 27, 32]))));
        (surface.filter, surface.wrap) =
            (noise.pick(&[Filter::Nearest, Filter::Bilinear]), [Wrap::Repeat; 2]);
    }
    let repeats = noise.within(1.0..3.0) as f32;
    parts(world).flat_map(|part| &mut part.uvs).for_each(|uv| *uv = (*uv - 0.4) * repeats);
}

/// The bilinear filter, on a texture with so few texels that they are magnified.
pub fn bilinear(world: &mut World, _: &mut Noise) {
    let checks = image([2, 2], |x, y| widened([8 + 16 * x as u8, 16 + 32 * y as u8, 20]));
    for surface in surfaces(world) {
        (surface.texture, surface.filter) = (Some(checks.clone()), Filter::Bilinear);
    }
}

pub fn clamp(world: &mut World, _: &mut Noise) {
    surfaces(world).for_each(|surface| surface.wrap = [Wrap::Clamp; 2]);
}

pub fn mirror(world: &mut World, _: &mut Noise) {
    surfaces(world).for_each(|surface| surface.wrap = [Wrap::Mirror; 2]);
}

/// Different wrap modes along u and v.
pub fn mixed_wraps(world: &mut World, noise: &mut Noise) {
    let modes = [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror];
    for surface in surfaces(world) {
        let first = noise.pick(&[0, 1, 2]);
        surface.wrap = [first, (first + noise.pick(&[1, 2])) % 3].map(|mode| modes[mode]);
    }
}

/// Mipmaps, on textures with enough texels and contrast that the levels differ.
pub fn mipmaps(world: &mut World, noise: &mut Noise) {
    for surface in surfaces(world) {
        let size = [(); 2].map(|()| noise.pick(&[16, 27, 40, 64]));
        let stripes = |at: usize, width: usize| (at / width % 2) as u8;
        let texel =
            |x, y| widened([10 + 12 * stripes(x, 2), 20 + 24 * stripes(y, 4), 10 + 12 * stripes(x + y, 8)]);
        (surface.texture, surface.mipmaps) = (Some(image(size, texel)), true);
    }
}

/// Holes in a pattern of blocks. Their colour is magenta, which must not bleed out of them.
pub fn cutouts(world: &mut World, _: &mut Noise) {
    surfaces(world).for_each(|surface| surface.alpha = Alpha::Mask);
    for texture in surfaces(world).filter_map(|surface| surface.texture.as_mut()) {
        let Image { width, pixels, .. } = Arc::make_mut(texture);
        for (at, pixel) in pixels.iter_mut().enumerate() {
            if (at % *width / 3 + at / *width / 4) % 3 == 0 {
                *pixel = [255, 0, 255, 40];
            }
        }
    }
}

/// Makes the first object's texture opaque in some columns, clear in others, and partly clear between.
pub fn soft_alpha(world: &mut World, _: &mut Noise) {
    let surface = &mut world.objects[0].surfaces[0];
    let Image { width, pixels, .. } = Arc::make_mut(surface.texture.as_mut().unwrap());
    for (at, pixel) in pixels.iter_mut().enumerate() {
        let wave = (std::f64::consts::TAU * (at % *width) as f64 / *width as f64).cos();
        pixel[3] = (128.0 + 160.0 * wave) as u8;
    }
    surface.alpha = Alpha::Blend;
}

// Materials.

pub fn vertex_alpha(world: &mut World, noise: &mut Noise) {
    let part = parts(world).next().unwrap();
    part.alphas = part.positions.iter().map(|_| noise.within(0.0..1.5).min(1.0) as f32).collect();
    world.objects[0].surfaces[0].alpha = Alpha::Blend;
}

pub fn translucency(world: &mut World, noise: &mut Noise) {
    world.objects[0].surfaces[0].opacity = noise.next();
}

pub fn vertex_colors(world: &mut World, noise: &mut Noise) {
    parts(world).for_each(|part| paint_vertices(part, noise));
}

pub fn highlights(world: &mut World, noise: &mut Noise) {
    for surface in surfaces(world) {
        (surface.specular, surface.shininess) = (noise.vector(0.0..1.0), noise.within(0.0..7.0).exp2());
    }
}

pub fn emission(world: &mut World, noise: &mut Noise) {
    surfaces(world).for_each(|surface| surface.emissive = noise.vector(0.0..0.5));
}

pub fn gouraud(world: &mut World, _: &mut Noise) {
    surfaces(world).for_each(|surface| surface.shading = Shading::Gouraud);
}

pub fn phong(world: &mut World, _: &mut Noise) {
    surfaces(world).for_each(|surface| surface.shading = Shading::Phong);
}

pub fn toon(world: &mut World, _: &mut Noise) {
    surfaces(world).for_each(|surface| surface.shading = Shading::Toon);
}

pub fn flat_toon(world: &mut World, _: &mut Noise) {
    surfaces(world).for_each(|surface| surface.shading = Shading::FlatToon);
}

pub fn toon_steps(world: &mut World, noise: &mut Noise) {
    surfaces(world).for_each(|surface| surface.toon_steps = noise.within(1.0..17.0) as u8);
}

pub fn toon_tint(world: &mut World, noise: &mut Noise) {
    surfaces(world).for_each(|surface| surface.toon_shadow = noise.vector(0.0..0.5));
}

// Lights. Each new one is the last.

pub fn sun(world: &mut World, noise: &mut Noise) {
    let direction = -towards_camera(world, noise);
    world.lights.push(Light::Directional { direction, color: noise.vector(0.4..1.0) });
}

pub fn point_light(world: &mut World, noise: &mut Noise) {
    let position = towards_camera(world, noise) * noise.within(4.0..8.0);
    world.lights.push(Light::Point { position, color: noise.vector(0.0..20.0) });
}

pub fn spot_light(world: &mut World, noise: &mut Noise) {
    let (side, outer) = (towards_camera(world, noise), 5.0 * 18f64.powf(noise.next()));
    world.lights.push(Light::Spot {
        position: side * noise.within(4.0..8.0),
        color: noise.vector(0.0..20.0),
        direction: (noise.vector(-0.3..0.3) - side).normalize(),
        cone: [noise.within(0.0..0.9) * outer, outer],
    });
}

/// What the docs advise for a panel, and what the cheapest kernels draw: matt surfaces with no tone map, under
/// light that adds up to 1. In half of the scenes the surfaces and the light are white.
pub fn panel_lighting(world: &mut World, noise: &mut Noise) {
    let (direction, is_white) = (-towards_camera(world, noise), noise.chance(0.5));
    let color = if is_white { DVec3::ONE } else { noise.vector(0.5..1.0) };
    world.lights =
        vec![Light::Ambient { color: 0.3 * color }, Light::Directional { direction, color: 0.7 * color }];
    world.tonemap = ToneMap::None;
    for surface in surfaces(world) {
        surface.shading = noise.pick(&[Shading::Unlit, Shading::Flat, Shading::Gouraud, Shading::Gouraud]);
        (surface.specular, surface.emissive) = (DVec3::ZERO, DVec3::ZERO);
        surface.color = if is_white { DVec3::ONE } else { surface.color };
    }
}

// Combinations.

/// An outline, anti-aliasing and a wireframe, each with a chance of a half.
pub fn any_effects(world: &mut World, noise: &mut Noise) {
    let chains: [&[Edit]; 3] = [&[outline, creases], &[antialiasing], &[wireframe, hidden_lines]];
    for chain in chains {
        for edit in chain {
            if noise.chance(0.5) {
                break;
            }
            edit(world, noise);
        }
    }
}
