//! Picks the code that draws an object, from the [`Styles`] that it uses.
//!
//! The choice depends on those styles alone. Each branch is compiled only if the renderer's `LINKED` styles can lead
//! to it, so firmware links what its scene needs, and draws the same bytes as a renderer that has everything.

use super::Plan;
use super::object::Pass;
use super::prebuilt::{is_in_pieces, pass};
use crate::math::DESKTOP;
use crate::pipeline::raster::Triangle;
use crate::pipeline::raster::span::visible_runs;
use crate::pipeline::shade::batch::{self, Standard};
use crate::pipeline::shade::kernel::any_texture::{ReadTexture, read};
use crate::pipeline::shade::kernel::toon::{self, ToonColors, ToonLights, ToonShiny, ToonWeights};
use crate::pipeline::shade::kernel::{
    self, AlphaTest, AnyTexture, Blend, Bright, Colored, DepthOnly, Gray, Light, NearestMipmap, Opaque,
    Output, PerPixel, Repeat, Smooth, Unlit, Untextured,
};
use crate::pipeline::shade::lighting::{Lighting, PrepareLighting, VaryingScale, prepare};
use crate::pipeline::shade::vertices::{self, VertexShader};
use crate::pipeline::shade::{DrawFaces, FaceShader, facets};
use crate::scene::Object;
use crate::styles::{linked, set_of};
use crate::{Precision, Styles};

/// The code that draws one object.
#[derive(Clone, Copy)]
pub(crate) struct Program<P: Precision> {
    pub prepare: PrepareLighting,
    pub scale: &'static VaryingScale,
    pub vertex_shader: Option<VertexShader<P>>,
    pub draw: DrawFaces<P>,
    /// Whether vertices need texture coordinates, and whether with [`kernel::uv_offset`].
    pub reads_uv: bool,
    pub offsets_uv: bool,
    /// These go into the `DrawState` and the `MeshletContext`.
    pub per_pixel: bool,
    pub read_texture: Option<ReadTexture>,
    pub face_shader: Option<FaceShader<P>>,
    pub draw_large: Option<DrawFaces<P>>,
    /// What stands in for the vertex shader and `draw` on a toon meshlet whose triangles are small.
    pub dense_toon: Option<(VertexShader<P>, DrawFaces<P>)>,
}

/// The value of the first arm whose styles are used: `(A | B)` for both, `(any A | B)` for either. It is `None` if that
/// arm's styles are not linked, and its code is then not compiled.
macro_rules! choose {
    ($used:expr; $(($($styles:tt)+) => $arm:expr,)* $(_ => $otherwise:expr,)?) => {
        $(if choose!(@has $used, $($styles)+) {
            if linked!($($styles)+) { $arm } else { None }
        } else)* {
            choose!(@otherwise $($otherwise)?)
        }
    };
    (@otherwise) => { None };
    (@otherwise $arm:expr) => { $arm };
    (@has $used:expr, any $($style:ident)|+) => { $used.intersects(set_of!($($style)|+)) };
    (@has $used:expr, $($style:ident)|+) => { $used.contains(set_of!($($style)|+)) };
}

/// The program for the kernel with these stages.
macro_rules! kernel {
    ($used:expr, $sample:ty, $light:ty, $output:ty) => {
        Self::new::<LINKED, { if <$light>::VARYINGS == 1 { 1 } else { 3 } }>(
            $used,
            <$light>::SCALE,
            |context, vertices, faces, rasterizer| {
                kernel::draw::<P, $sample, $light, $output>(context, vertices, faces, rasterizer)
            },
        )
    };
}

/// The same with light per pixel. Under point lights, large triangles go to the batch shader: a kernel's
/// linear steps would not keep their positions exact enough.
macro_rules! per_pixel {
    ($used:expr, $sample:ty, $output:ty) => {
        choose!($used;
            (any POINT_LIGHTS | HIGHLIGHTS) => {
                let program = kernel!($used, $sample, PerPixel<true>, $output)?;
                choose!($used;
                    (POINT_LIGHTS) => Some(Self { draw_large: Some(Self::batch::<LINKED>($used)?.draw), ..program }),
                    _ => Some(program),
                )
            },
            _ => kernel!($used, $sample, PerPixel<false>, $output),
        )
    };
}

/// Adds a light for `Program::dense_toon` to a program with light per pixel.
macro_rules! with_toon {
    ($used:expr, $program:expr, $sample:ty, $light:ty) => {
        choose!($used;
            (TOON) => {
                let draw: DrawFaces<P> = |context, vertices, faces, rasterizer| {
                    kernel::draw::<P, $sample, $light, Opaque<true>>(context, vertices, faces, rasterizer)
                };
                Some(Self { dense_toon: Some((toon::pass_cosines as VertexShader<P>, draw)), ..$program? })
            },
            _ => $program,
        )
    };
}

/// Whether no kernel draws an object with these styles.
pub(super) const fn needs_batch(used: Styles) -> bool {
    used.intersects(set_of!(TRUE_COLOR | LARGE_TEXTURES))
        || used.contains(set_of!(PER_PIXEL | VERTEX_COLORS))
        || used.contains(set_of!(SOFT_ALPHA | VERTEX_ALPHA))
        || used.contains(set_of!(TRANSLUCENT | FOG))
}

impl<P: Precision> Program<P> {
    /// `None` if the code is not linked.
    #[inline(never)]
    pub(super) fn of<const LINKED: u64>(
        plan: &Plan<'_, P>,
        object: &Object<'_>,
        pass: Pass<'_>,
    ) -> Option<Self> {
        if matches!(pass, Pass::Depth) {
            return if linked!(LINES) { pass!(plan, depth_only, Self::depth_only()) } else { None };
        } else if linked!(SHADERS)
            && let Some(program) = super::shaders::program(object)
        {
            return Some(program);
        }
        let used = Styles::of_faces(object, &plan.totals, plan.look, plan.renderer.format);
        let used = if matches!(pass, Pass::Opaque) { used.without(Styles::TRANSLUCENT) } else { used };
        if const { is_in_pieces(LINKED) } {
            plan.program_from_pieces(used)
        } else if linked!(FACETS) && used.contains(Styles::FACETS) {
            Self::cells::<LINKED>(used)
        } else {
            Self::choose::<LINKED>(used)
        }
    }

    /// The program for flat faces, but with each cell's own normal and colour.
    #[inline(never)]
    fn cells<const LINKED: u64>(used: Styles) -> Option<Self> {
        let program = Self::choose::<LINKED>(used)?;
        let face_shader = match linked!(any POINT_LIGHTS | HIGHLIGHTS | TOON) {
            true if used.intersects(Styles::FULL_LIGHTING) => facets::light_face::<P, true>,
            _ => facets::light_face::<P, false>,
        };
        let is_solid = !P::FINE && !needs_batch(used) && !used.contains(Styles::TRANSLUCENT);
        let draw = choose!(used;
            (UNTEXTURED | DITHERED) => Some(facets::draw::<P, Opaque<true>> as DrawFaces<P>),
            (UNTEXTURED | UNDITHERED) => Some(facets::draw::<P, Opaque<false>> as DrawFaces<P>),
        );
        let draw = draw.filter(|_| is_solid).unwrap_or(program.draw);
        Some(Self { vertex_shader: None, face_shader: Some(face_shader), draw, ..program })
    }

    pub(super) fn choose<const LINKED: u64>(used: Styles) -> Option<Self> {
        if const { P::FINE } {
            Self::batch::<LINKED>(used)
        } else if needs_batch(used) {
            if const { needs_batch(Styles::from_bits(LINKED)) } { Self::batch::<LINKED>(used) } else { None }
        } else {
            choose!(used;
                (VERTEX_TOON) => Self::vertex_toon::<LINKED>(used),
                (UNTEXTURED) => Self::untextured::<LINKED>(used),
                (any INDEXED | RGBA | CLAMP | CUTOUT | TRANSLUCENT | SOFT_ALPHA) => Self::any_texture::<LINKED>(used),
                (MIPMAPS) => Self::mipmapped::<LINKED>(used),
                (NEAREST) => Self::repeating::<LINKED, false>(used),
                (BILINEAR) => Self::repeating::<LINKED, true>(used),
            )
        }
    }

    fn untextured<const LINKED: u64>(used: Styles) -> Option<Self> {
        if used.contains(Styles::FLAT)
            && used.intersects(set_of!(TOON | VERTEX_COLORS))
            && !used.intersects(set_of!(PER_PIXEL | TRANSLUCENT))
        {
            return choose!(used;
                (FLAT | TOON) => Self::faceted::<LINKED>(used),
                (FLAT | VERTEX_COLORS) => Self::faceted::<LINKED>(used),
            );
        } else if used.intersects(set_of!(FLAT | UNLIT))
            && !used.intersects(set_of!(PER_PIXEL | VERTEX_COLORS))
        {
            let draw: DrawFaces<P> = choose!(used;
                (any FLAT | UNLIT) => choose!(used;
                    (TRANSLUCENT) => Some(kernel::draw_solid::<P, Blend> as DrawFaces<P>),
                    (DITHERED) => Some(kernel::draw_solid::<P, Opaque<true>> as DrawFaces<P>),
                    (UNDITHERED) => Some(kernel::draw_solid::<P, Opaque<false>> as DrawFaces<P>),
                ),
            )?;
            return Self::new::<LINKED, 3>(used, kernel::SOLID_SCALE, draw);
        }
        choose!(used;
            (PER_PIXEL) => choose!(used;
                (TRANSLUCENT) => per_pixel!(used, Untextured, Blend),
                _ => with_toon!(used, per_pixel!(used, Untextured, Opaque<true>), Untextured, ToonColors),
            ),
            (any GOURAUD | FLAT | UNLIT) => choose!(used;
                (TRANSLUCENT) => kernel!(used, Untextured, Bright<false>, Blend),
                (BRIGHT_LIGHT) => kernel!(used, Untextured, Bright<false>, Opaque<true>),
                (COLORED_LIGHT) => choose!(used;
                    (DITHERED) => kernel!(used, Untextured, Smooth, Opaque<true>),
                    (UNDITHERED) => kernel!(used, Untextured, Smooth, Opaque<false>),
                ),
            ),
        )
    }

    /// Toon steps from cosines at the vertices, for all of a mesh.
    fn vertex_toon<const LINKED: u64>(used: Styles) -> Option<Self> {
        macro_rules! toon {
            ($sample:ty, $matt:expr) => {
                choose!(used; (HIGHLIGHTS) => toon!(@with $sample, ToonShiny), _ => $matt,)
            };
            ($sample:ty) => {
                toon!($sample, choose!(used;
                    (WHITE_LIGHT) => toon!(@with $sample, ToonWeights),
                    (any COLORED_LIGHT | BRIGHT_LIGHT) => toon!(@with $sample, ToonLights),
                ))
            };
            (@with $sample:ty, $light:ty) => {
                Some::<DrawFaces<P>>(|context, vertices, faces, rasterizer| {
                    kernel::draw::<P, $sample, $light, Opaque<true>>(context, vertices, faces, rasterizer)
                })
            };
        }
        let draw = choose!(used;
            (UNTEXTURED) => toon!(Untextured, toon!(@with Untextured, ToonColors)),
            (NEAREST) => toon!(Repeat<false>),
            (BILINEAR) => toon!(Repeat<true>),
        )?;
        let vertex_shader = choose!(used;
            (HIGHLIGHTS) => Some(toon::pass_cosines_and_highlights as VertexShader<P>),
            _ => Some(toon::pass_cosines as VertexShader<P>),
        );
        let is_textured = !used.contains(Styles::UNTEXTURED);
        Some(Self {
            prepare: prepare::<P, true>,
            vertex_shader,
            reads_uv: is_textured,
            offsets_uv: is_textured,
            ..Self::drawing(draw)
        })
    }

    /// Flat shading with vertex colours or toon steps.
    fn faceted<const LINKED: u64>(used: Styles) -> Option<Self> {
        macro_rules! faceted {
            ($light:ty, $output:ty) => {
                Self::new::<LINKED, 3>(used, <$light>::SCALE, |context, vertices, faces, rasterizer| {
                    kernel::draw_faceted::<P, $light, $output>(context, vertices, faces, rasterizer)
                })
            };
        }
        choose!(used;
            (BRIGHT_LIGHT) => faceted!(Bright<false>, Opaque<true>),
            (COLORED_LIGHT) => choose!(used;
                (DITHERED) => faceted!(Smooth, Opaque<true>),
                (UNDITHERED) => faceted!(Smooth, Opaque<false>),
            ),
        )
    }

    /// The most common textures get a sampler that is compiled into the loop.
    fn repeating<const LINKED: u64, const BILINEAR: bool>(used: Styles) -> Option<Self> {
        let program = choose!(used;
            (PER_PIXEL) => {
                let program = per_pixel!(used, Repeat<BILINEAR>, Opaque<true>);
                choose!(used;
                    (TOON | EMISSION) => program,
                    (TOON | WHITE_LIGHT) => with_toon!(used, program, Repeat<BILINEAR>, ToonWeights),
                    _ => with_toon!(used, program, Repeat<BILINEAR>, ToonLights),
                )
            },
            (any GOURAUD | FLAT | UNLIT) => choose!(used;
                (EMISSION) => kernel!(used, Repeat<BILINEAR>, Bright<true>, Opaque<true>),
                (HIGHLIGHTS) => Self::new::<LINKED, 3>(used, Bright::<true>::SCALE, |context, vertices, faces, rasterizer| {
                    kernel::draw_with_highlights::<P, Repeat<BILINEAR>, Opaque<true>>(context, vertices, faces, rasterizer)
                }),
                (BRIGHT_LIGHT) => kernel!(used, Repeat<BILINEAR>, Bright<false>, Opaque<true>),
                (COLORED_LIGHT) => kernel!(used, Repeat<BILINEAR>, Colored, Opaque<true>),
                (WHITE_LIGHT | DITHERED) => kernel!(used, Repeat<BILINEAR>, Gray, Opaque<true>),
                (WHITE_LIGHT | UNDITHERED) => kernel!(used, Repeat<BILINEAR>, Gray, Opaque<false>),
            ),
        );
        Some(Self { offsets_uv: true, ..program? })
    }

    fn mipmapped<const LINKED: u64>(used: Styles) -> Option<Self> {
        if used.intersects(set_of!(BILINEAR | PER_PIXEL | HIGHLIGHTS | EMISSION | BRIGHT_LIGHT)) {
            // The C library's pieces for `AnyTexture` name no filter.
            return if const {
                linked!(any BILINEAR | PER_PIXEL | HIGHLIGHTS | EMISSION | BRIGHT_LIGHT) || !linked!(NEAREST)
            } {
                Self::any_texture::<LINKED>(used)
            } else {
                None
            };
        }
        choose!(used;
            (NEAREST | COLORED_LIGHT) => kernel!(used, NearestMipmap, Colored, Opaque<true>),
            (NEAREST | WHITE_LIGHT) => kernel!(used, NearestMipmap, Gray, Opaque<true>),
        )
    }

    fn any_texture<const LINKED: u64>(used: Styles) -> Option<Self> {
        let program = choose!(used;
            (TRANSLUCENT) => Self::any_texture_to::<LINKED, Blend>(used),
            (any CUTOUT | SOFT_ALPHA) => Self::any_texture_to::<LINKED, AlphaTest>(used),
            _ => Self::any_texture_to::<LINKED, Opaque<true>>(used),
        );
        let read_texture = choose!(used;
            (RGBA) => texture_reader::<LINKED, 32>(used),
            (INDEXED) => texture_reader::<LINKED, 8>(used),
            (DIRECT) => texture_reader::<LINKED, 16>(used),
        );
        Some(Self { read_texture: Some(read_texture?), ..program? })
    }

    fn any_texture_to<const LINKED: u64, O: Output>(used: Styles) -> Option<Self> {
        choose!(used;
            (PER_PIXEL) => per_pixel!(used, AnyTexture, O),
            (any GOURAUD | FLAT | UNLIT) => choose!(used;
                (any HIGHLIGHTS | EMISSION) => kernel!(used, AnyTexture, Bright<true>, O),
                (any BRIGHT_LIGHT | COLORED_LIGHT) => kernel!(used, AnyTexture, Bright<false>, O),
                (WHITE_LIGHT) => kernel!(used, AnyTexture, Gray, O),
            ),
        )
    }

    pub(super) fn batch<const LINKED: u64>(used: Styles) -> Option<Self> {
        if used.without(Styles::from_bits(LINKED)).intersects(batch::EXTRAS.with(Styles::FOG)) {
            return None;
        }
        // A desktop has room for a second, quicker copy of the shader, without the code for `batch::EXTRAS`.
        let draw: DrawFaces<P> = if const { DESKTOP } && !used.intersects(batch::EXTRAS) {
            batch::draw::<P, Standard<{ Styles::PER_PIXEL.bits() }>>
        } else {
            batch::draw::<P, Standard<LINKED>>
        };
        Self::new::<LINKED, 3>(used, &VaryingScale::LIGHT, draw)
    }

    /// Adds the vertex stage to `draw`, which reads `CHANNELS` of light.
    #[inline(never)]
    fn new<const LINKED: u64, const CHANNELS: usize>(
        used: Styles,
        scale: &'static VaryingScale,
        draw: DrawFaces<P>,
    ) -> Option<Self> {
        let full = used.intersects(Styles::FULL_LIGHTING);
        if full && !linked!(any POINT_LIGHTS | HIGHLIGHTS | TOON) {
            return None;
        }
        let (vertex_shader, face_shader): (Option<VertexShader<P>>, Option<FaceShader<P>>) = choose!(used;
            (PER_PIXEL | FLAT) => Some((Some(vertices::pass_normals as VertexShader<P>), Some(vertices::pass_face_normal as FaceShader<P>))),
            (PER_PIXEL) => Some((Some(vertices::pass_normals as VertexShader<P>), None)),
            (FLAT) => Some((None, Some(if linked!(any POINT_LIGHTS | HIGHLIGHTS | TOON) && full { vertices::light_face::<P, true> as FaceShader<P> } else { vertices::light_face::<P, false> }))),
            (any GOURAUD | UNLIT) => Some((Some(if linked!(any POINT_LIGHTS | HIGHLIGHTS | TOON) && full { vertices::light_vertices::<P, 3, true> as VertexShader<P> } else { vertices::light_vertices::<P, CHANNELS, false> }), None)),
        )?;
        Some(Self {
            prepare: if linked!(any POINT_LIGHTS | HIGHLIGHTS | TOON) {
                prepare::<P, true>
            } else {
                prepare::<P, false>
            },
            scale,
            vertex_shader,
            face_shader,
            reads_uv: !used.contains(Styles::UNTEXTURED),
            per_pixel: used.contains(Styles::PER_PIXEL),
            ..Self::drawing(draw)
        })
    }

    pub(super) fn depth_only() -> Option<Self> {
        Some(Self::drawing(if const { P::FINE } {
            |_, vertices, faces, rasterizer| {
                faces.iter().for_each(|&face| {
                    visible_runs(&Triangle::new(vertices, face), true, rasterizer, &mut |_, _| ())
                });
            }
        } else {
            |context, vertices, faces, rasterizer| {
                kernel::draw::<P, Untextured, Unlit, DepthOnly>(context, vertices, faces, rasterizer)
            }
        }))
    }

    /// With no light and no vertex stage.
    pub(super) const fn drawing(draw: DrawFaces<P>) -> Self {
        Self {
            prepare: |_, _, _, scale, _| Lighting::dark(scale),
            scale: &VaryingScale::LIGHT,
            vertex_shader: None,
            draw,
            reads_uv: false,
            offsets_uv: false,
            per_pixel: false,
            read_texture: None,
            face_shader: None,
            draw_large: None,
            dense_toon: None,
        }
    }
}

fn texture_reader<const LINKED: u64, const BITS: usize>(used: Styles) -> Option<ReadTexture> {
    let [nearest, bilinear]: [ReadTexture; 2] = choose!(used;
        (any CUTOUT | SOFT_ALPHA) => Some([read::<BITS, false, true> as ReadTexture, read::<BITS, true, true>]),
        _ => Some([read::<BITS, false, false> as ReadTexture, read::<BITS, true, false>]),
    )?;
    Some(if used.contains(Styles::BILINEAR) { bilinear } else { nearest })
}
