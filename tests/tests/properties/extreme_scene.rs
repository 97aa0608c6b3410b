//! Random scenes for the core, in which any value may be the most extreme that its type can hold.

use fixel::asset::{Mesh, MeshBuilder, Shape, TexelFormat, Texture, Vertex};
use fixel::math::{Angle, Fx, Rotation, Vec3, fx};
use fixel::pixel::Color;
use fixel::scene::{
    Camera, Cull, Filter, Fog, Form, Light, Look, Material, Object, Outline, Scene, Shading, Shadow, Sky,
    Toon, Wireframe, Wrap,
};
use fixel::shader::{Fragment, FragmentShader, Shader};
use fixel::{Error, Fast, Fine};
use fixel_host::render::HeapScene;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;

use crate::canvas::Mode;
use crate::random_scene::{SHADINGS, tonemap};
use crate::runner::magnitude;
use crate::shaders::Runaway;

/// Integers of every bit length, and the ends of the range.
pub fn bits() -> impl Strategy<Value = i32> + Clone {
    prop_oneof![
        4 => (any::<i32>(), 0..32).prop_map(|(bits, dropped)| bits >> dropped),
        1 => select(&[0, 1, -1, 1 << 16, 1 << 30, -(1 << 30), i32::MAX, i32::MIN][..]),
    ]
}

/// Mostly ordinary, so that the other values of a case still reach the screen.
fn number(ordinary: std::ops::Range<f64>) -> BoxedStrategy<Fx> {
    prop_oneof![4 => ordinary.prop_map(Fx::from_num), 1 => bits().prop_map(Fx::from_bits)].boxed()
}

fn vector(ordinary: std::ops::Range<f64>) -> BoxedStrategy<Vec3> {
    let usual = prop::array::uniform3(ordinary.clone()).prop_map(|[x, y, z]| Vec3::of(x, y, z));
    let mixed = prop::array::uniform3(number(ordinary)).prop_map(|[x, y, z]| Vec3::new(x, y, z));
    let even = bits().prop_map(|bits| Vec3::from_bits([bits; 3]));
    prop_oneof![16 => usual, 2 => mixed, 1 => even, 1 => prop::array::uniform3(bits()).prop_map(Vec3::from_bits)].boxed()
}

fn color() -> BoxedStrategy<Color> {
    let colored = vector(0.0..1.0).prop_map(|Vec3 { x, y, z }| Color::new(x, y, z));
    prop_oneof![colored, number(0.0..1.0).prop_map(Color::gray)].boxed()
}

fn rotation() -> BoxedStrategy<Rotation> {
    prop_oneof![
        8 => Just(Rotation::IDENTITY),
        2 => prop::array::uniform4(bits()).prop_map(Rotation::from_quaternion_bits),
        1 => (vector(-1.0..1.0), vector(-1.0..1.0)).prop_map(|(forward, up)| Rotation::looking(forward, up)),
        1 => prop::array::uniform3(prop::array::uniform3(bits())).prop_map(Rotation::from_axis_bits),
    ]
    .boxed()
}

fn vertex() -> impl Strategy<Value = Vertex> {
    let uv = prop::array::uniform2(
        number(-2.0..2.0).prop_map(|uv| uv.clamp(Fx::from_num(-4095), Fx::from_num(4095))),
    );
    (vector(-2.0..2.0), vector(-1.0..1.0), uv, prop::option::weighted(0.05, any::<[u8; 3]>())).prop_map(
        |(position, normal, uv, color)| Vertex {
            normal,
            uv,
            color: color.unwrap_or([255; 3]),
            ..Vertex::at(position)
        },
    )
}

fn camera() -> impl Strategy<Value = Camera> {
    let fov = prop_oneof![4 => 20.0..120.0, 1 => magnitude(0.0101..179.9), 1 => select(&[0.01, 179.99][..])];
    let eye = vector(-0.5..0.5).prop_map(|at| Vec3 { z: at.z.saturating_add(fx(3.0)), ..at });
    let height = number(0.5..8.0).prop_map(|height| height.saturating_abs().max(Fx::DELTA));
    (eye, rotation(), fov, weighted(0.3, height), number(0.01..1.0), number(4.0..100.0)).prop_map(
        |(position, rotation, fov, orthographic, a, b)| {
            let near = a.min(b).clamp(Fx::DELTA, Fx::MAX - Fx::DELTA);
            let far = a.max(b).max(near + Fx::DELTA);
            Camera { position, rotation, fov: Angle::degrees(fov), orthographic, near, far }
        },
    )
}

fn light() -> impl Strategy<Value = Light> {
    let source = || (vector(-3.0..3.0), color(), number(0.5..2.0));
    let angle = || prop_oneof![4 => (0.0..90.0).prop_map(Angle::degrees), 1 => bits().prop_map(|bits| Angle::from_bits(bits as u32))];
    let spot = (source(), vector(-1.0..1.0), angle(), angle()).prop_map(
        |((position, color, distance), direction, inner, outer)| Light::Spot {
            position,
            direction,
            color,
            distance,
            inner,
            outer,
        },
    );
    prop_oneof![
        3 => color().prop_map(|color| Light::Ambient { color }),
        4 => (vector(-1.0..1.0), color()).prop_map(|(direction, color)| Light::Directional { direction, color }),
        1 => source().prop_map(|(position, color, distance)| Light::Point { position, color, distance }),
        2 => spot,
    ]
}

/// With no texture or shader yet.
fn material() -> impl Strategy<Value = Material<'static>> {
    let rare_color = || weighted(0.3, color()).prop_map(Option::unwrap_or_default);
    let toon =
        (prop_oneof![0..6u8, any::<u8>()], rare_color()).prop_map(|(steps, shadow)| Toon { steps, shadow });
    let sampler = (
        select(&[Filter::Nearest, Filter::Bilinear][..]),
        prop_oneof![6 => Just(Wrap::Repeat), 1 => Just(Wrap::Clamp), 1 => Just(Wrap::Mirror)],
        weighted(0.15, select(&[Wrap::Repeat, Wrap::Clamp, Wrap::Mirror][..])),
        prop::bool::weighted(0.2),
        prop::bool::weighted(0.2),
    );
    let faces = (
        prop_oneof![1 => Just(Cull::Back), 2 => Just(Cull::None)],
        weighted(0.15, select(&[Wireframe::All, Wireframe::Visible][..])).prop_map(Option::unwrap_or_default),
        prop_oneof![4 => Just(Fx::ONE), 1 => number(0.0..1.0)],
    );
    let effects = (
        weighted(0.5, select(&[Shadow::Open, Shadow::Closed][..])).prop_map(Option::unwrap_or_default),
        prop_oneof![Just(1), 0..6u8, any::<u8>()],
    );
    let shading =
        prop_oneof![5 => select(&SHADINGS[..]), 2 => select(&[Shading::FlatToon, Shading::GouraudToon][..])];
    let lighting = (shading, rare_color(), number(1.0..100.0), rare_color(), toon);
    (color(), lighting, sampler, faces, effects).prop_map(|(color, lighting, sampler, faces, effects)| {
        let mut material = Material::colored(color);
        (material.shading, material.specular, material.shininess, material.emissive, material.toon) =
            lighting;
        (material.filter, material.wrap, material.wrap_v, material.cutout, material.soft_alpha) = sampler;
        (material.cull, material.wireframe, material.opacity) = faces;
        (material.shadow, material.line_width) = effects;
        material
    })
}

/// With no mesh yet.
fn object() -> impl Strategy<Value = Object<'static>> {
    let scale = prop_oneof![Just(Vec3::ONE), vector(-2.0..2.0)];
    (material(), vector(-1.0..1.0), rotation(), scale, vector(-0.2..0.2)).prop_map(
        |(material, position, rotation, scale, pivot)| Object {
            position,
            rotation,
            scale,
            pivot,
            ..Object::new(Mesh::EMPTY, material)
        },
    )
}

/// A sprite or a panorama.
fn picture() -> impl Strategy<Value = Object<'static>> {
    let count = || prop_oneof![0..4u8, any::<u8>()];
    let sprite = ([count(), count()], count(), any::<bool>())
        .prop_map(|(grid, frame, additive)| Form::Sprite { grid, frame, additive });
    (object(), prop_oneof![3 => sprite, 1 => Just(Form::Sky)])
        .prop_map(|(object, form)| Object { material: Material { form, ..object.material }, ..object })
}

fn look() -> impl Strategy<Value = Look> {
    let outline = (color(), prop_oneof![Just(1), 0..=Outline::MAX_WIDTH], prop::bool::weighted(0.7))
        .prop_map(|(color, width, creases)| Outline { color, width, creases });
    let fog = (color(), number(0.0..3.0), number(2.0..8.0)).prop_map(|(color, start, end)| Fog {
        color,
        start,
        end,
    });
    (
        color(),
        tonemap(),
        any::<bool>(),
        weighted(0.4, outline),
        prop::bool::weighted(0.15),
        weighted(0.2, fog),
        weighted(
            0.1,
            any::<[[u8; 3]; 3]>().prop_map(|[zenith, horizon, nadir]| Sky { zenith, horizon, nadir }),
        ),
        number(-2.0..0.0),
        prop::bool::weighted(0.1),
    )
        .prop_map(
            |(background, tonemap, dither, outline, antialias, fog, sky, ground, half_resolution)| Look {
                background,
                tonemap,
                dither,
                outline,
                antialias,
                fog,
                sky,
                ground,
                half_resolution,
            },
        )
}

/// The format and size of a texture. One texel in five is black, which is a hole in a cut-out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExtremeTexture {
    format: TexelFormat,
    size: [u16; 2],
    pub mipmaps: bool,
}

impl ExtremeTexture {
    fn any() -> impl Strategy<Value = Self> {
        use TexelFormat::{Indexed4, Indexed8, Rgb565, Rgba8888};
        let format = prop_oneof![Just(Rgb565), select(&[Rgba8888, Indexed4, Indexed8][..])];
        let size = prop_oneof![
            16 => [1..20u16, 1..20u16],
            8 => [0..6, 0..6].prop_map(|powers| powers.map(|power| 1u16 << power)),
            3 => select(&[[1024, 3], [2, 1023], [Texture::MAX_SIDE, 1]][..]),
        ];
        (format, size, prop::bool::weighted(0.25)).prop_map(|(format, size, mipmaps)| Self {
            format,
            size,
            mipmaps,
        })
    }

    fn build(self, cutout: bool, storage: &mut Vec<u32>) -> Result<Texture<'_>, Error> {
        let Self { format, size, mipmaps } = self;
        storage.resize(Texture::words_needed_with_mipmaps(format, size[0], size[1]), 0);
        let levels = (0u32..).map(|at| if at % 5 == 1 { 0 } else { (at * 97 + 3) as u8 });
        let color = |level: u8| if level == 0 { [0; 3] } else { [level, 255, !level] };
        let palette: Vec<_> = (0..200u8).map(|index| color(index.wrapping_mul(53))).collect();
        match format {
            TexelFormat::Rgba8888 => {
                let texels = levels.map(|level| {
                    if level == 0 { [0; 4] } else { [level, 255, !level, level.saturating_mul(2)] }
                });
                Texture::build_deep(size, texels, storage)
            }
            TexelFormat::Indexed4 => Texture::build_indexed(size, &palette[..16], levels, storage),
            TexelFormat::Indexed8 => Texture::build_indexed(size, &palette, levels, storage),
            _ => Texture::build(size, levels.map(color), storage),
        }?;
        if mipmaps {
            Texture::add_mipmaps(storage, cutout)?;
        }
        if cutout { Texture::new(storage) } else { Texture::bleed_colors(storage) }
    }
}

/// Reads every input, and feeds extreme values back into texture lookups and lighting.
struct EveryInput;

impl FragmentShader for EveryInput {
    fn color<P: fixel::Precision>(fragment: &Fragment<'_, P>) -> Color {
        let position = fragment.position();
        let (texel, elsewhere) = (fragment.texel(), fragment.sample([position.x, fragment.uv()[1]]));
        let lit = fragment.lit(Color::new(position.z, elsewhere.g, fragment.vertex_color().b));
        Color::new(lit.r.max(texel.r), lit.g.max(fragment.normal().y), lit.b.max(fragment.view_normal().z))
    }
}

/// The parts of a scene. All its objects share one mesh and one texture.
#[derive(Clone, Debug, PartialEq)]
pub struct ExtremeScene {
    pub camera: Camera,
    pub objects: Vec<Object<'static>>,
    pub lights: Vec<Light>,
    pub look: Look,
    pub vertices: Vec<Vertex>,
    /// Of the first vertices. The others are opaque.
    pub alphas: Vec<u8>,
    /// Each index is taken modulo the number of vertices.
    triangles: Vec<[u32; 3]>,
    /// The mesh is scaled by 2 to this power.
    doublings: i32,
    pub texture: Option<ExtremeTexture>,
    /// Whether each object is the child of the one before.
    pub nested: bool,
    /// The reach of a vertex hook on the first object.
    pub vertex_hook: Option<Fx>,
    /// Whether the first object has a fragment shader.
    pub fragment_shader: bool,
    /// A sprite or a panorama, and whether it wrongly has the mesh too.
    pub picture: Option<(Object<'static>, bool)>,
    /// Whether a floor lies in the ground plane.
    floor: bool,
}

impl ExtremeScene {
    pub fn any() -> impl Strategy<Value = Self> {
        use prop::collection::vec;
        let mesh = (
            vec(vertex(), 3..8),
            prop_oneof![Just(Vec::new()), vec(any::<u8>(), 1..8)],
            vec(any::<[u32; 3]>(), 1..12),
            prop_oneof![6 => Just(0), 1 => -40..40, 1 => bits()],
        );
        let scene = (camera(), vec(object(), 1..3), vec(light(), 0..4), look());
        let shaders = (weighted(0.08, number(0.0..1.0)), prop::bool::weighted(0.08));
        let extras = (weighted(0.25, (picture(), prop::bool::weighted(0.1))), prop::bool::weighted(0.4));
        (scene, mesh, prop::option::of(ExtremeTexture::any()), any::<bool>(), shaders, extras).prop_map(
            |(
                (camera, objects, lights, look),
                (vertices, alphas, triangles, doublings),
                texture,
                nested,
                (vertex_hook, fragment_shader),
                (picture, floor),
            )| Self {
                camera,
                objects,
                lights,
                look,
                vertices,
                alphas,
                triangles,
                doublings,
                texture,
                nested,
                vertex_hook,
                fragment_shader,
                picture,
                floor,
            },
        )
    }

    /// Builds the scene, with its meshes and its texture in `storage`.
    pub fn build<'s>(
        &self,
        mode: Mode,
        [mesh_words, floor_words, texture_words]: &'s mut [Vec<u32>; 3],
    ) -> Result<HeapScene<'s>, Error> {
        let triangles: Vec<_> =
            self.triangles.iter().map(|corners| corners.map(|at| at % self.vertices.len() as u32)).collect();
        let builder = MeshBuilder::new(&self.vertices, &triangles).with_alphas(&self.alphas);
        mesh_words.resize(512, 0);
        let mesh =
            if mode.fine { builder.build::<Fine>(mesh_words) } else { builder.build::<Fast>(mesh_words) }?;
        let cutout = self.objects[0].material.cutout;
        let texture = self.texture.map(|texture| texture.build(cutout, texture_words)).transpose()?;

        let mut objects: Vec<Object<'s>> = self.objects.clone();
        for (index, object) in (0u32..).zip(&mut objects) {
            (object.mesh, object.material.texture) = (mesh.doubled(self.doublings), texture);
            object.parent = index.checked_sub(1).filter(|_| self.nested);
        }
        if let Some((picture, has_mesh)) = self.picture {
            let (mesh, material) =
                (if has_mesh { mesh } else { Mesh::EMPTY }, Material { texture, ..picture.material });
            objects.push(Object { mesh, material, ..picture });
        }
        if self.floor {
            floor_words.resize(64, 0);
            let build = mode.pick(Shape::build::<Fast> as fn(_, _, _) -> _, Shape::build::<Fine>);
            let floor = Object::new(build(Shape::Plane, 1, floor_words)?, Material::default());
            objects.push(Object {
                position: Vec3::Y * self.look.ground,
                scale: Vec3::ONE * fx(16.0),
                ..floor
            });
        }
        objects[0].material.shader = mode.pick(
            if mode.wide { self.shader::<fixel::Wide>() } else { self.shader::<Fast>() },
            self.shader::<Fine>(),
        );
        Ok(Scene { camera: self.camera, objects, lights: self.lights.clone(), look: self.look })
    }

    fn shader<P: fixel::Precision>(&self) -> Option<Shader> {
        match (self.vertex_hook, self.fragment_shader) {
            (Some(reach), true) => Some(Shader::both::<P, Runaway, EveryInput>(reach)),
            (Some(reach), false) => Some(Shader::vertex::<P, Runaway>(reach)),
            (None, true) => Some(Shader::fragment::<P, EveryInput>()),
            (None, false) => None,
        }
    }
}
