//! A user's fragment shader, in place of the stages that sample and light.

use core::marker::PhantomData;

use bytemuck::Pod;

use super::sample::Sampler;
use super::{BATCH, Batch, Setup, Shaded, Stages, attribute, texels};
use crate::Precision;
use crate::Styles;
use crate::asset::Mesh;
use crate::math::scaled::saturating_shift;
use crate::math::wide::mul_short;
use crate::math::{Fx, Ints, Vec3, each};
use crate::pipeline::shade::filter::ONE;
use crate::pipeline::shade::lighting::{Vectors, pick, tinted};
use crate::pixel::Color;
use crate::pixel::tone::LIGHT_BITS;
use crate::scene::shader::LiveValue;
use crate::scene::{Material, Wrap};

/// From 12 fraction bits to those of an [`Fx`].
const TO_FX: u32 = 16 - LIGHT_BITS;

/// Colours the pixels of a surface.
pub trait FragmentShader: 'static {
    /// The light that leaves a pixel. Tone map, fog, opacity and dither follow as usual.
    fn color<P: Precision>(fragment: &Fragment<'_, P>) -> Color;
}

/// One pixel of a surface, as a [`FragmentShader`] sees it. A chip works out only what is asked for.
pub struct Fragment<'a, P: Precision> {
    setup: &'a Setup<'a>,
    batch: &'a Batch,
    normals: &'a Vectors<BATCH>,
    index: usize,
    precision: PhantomData<P>,
}

impl<P: Precision> Fragment<'_, P> {
    /// The shader's [`params`](crate::shader::Shader::params).
    #[inline(always)]
    pub fn params(&self) -> [Fx; 4] {
        self.setup.state.material.shader.as_ref().map_or([Fx::ZERO; 4], |shader| shader.params)
    }

    /// The material's [`ShaderData::of`](crate::shader::ShaderData::of), as the type that it was given in.
    #[inline(always)]
    pub fn data<T: Pod>(&self) -> &[T] {
        self.setup.state.material.shader_data.fixed()
    }

    /// The material's [`ShaderData::Live`](crate::shader::ShaderData::Live), or an empty slice.
    #[inline(always)]
    pub fn values(&self) -> &[LiveValue] {
        self.setup.state.material.shader_data.live()
    }

    /// Its column and row in the picture.
    #[inline(always)]
    pub fn pixel(&self) -> [u16; 2] {
        let (pixel, area) = (self.batch.pixels[self.index], &self.setup.area);
        [area.left.wrapping_add(pixel as u16), area.top.wrapping_add((pixel >> 16) as u16)]
    }

    /// Where it is in the world.
    #[inline(always)]
    pub fn position(&self) -> Vec3 {
        let (state, from_eye) = (self.setup.state, self.vector(attribute::SECOND));
        let bits = each!(|axis| saturating_shift(
            from_eye[axis].wrapping_sub(state.camera.1[axis]),
            state.lighting.exponent() + 16
        ));
        state.camera.0.position + Vec3::from_bits(bits)
    }

    /// The unit normal in the world. On a back face it is reversed.
    #[inline(always)]
    pub fn normal(&self) -> Vec3 {
        Vec3::from_bits(each!(|axis| self.normals[axis][self.index] << 2))
    }

    /// The normal along the camera's axes: x is right, y is up and z is towards the viewer.
    #[inline(always)]
    pub fn view_normal(&self) -> Vec3 {
        let (axes, normal) =
            (self.setup.state.camera.0.rotation.to_axis_bits(), pick(self.normals, self.index));
        Vec3::from_bits(each!(|axis| {
            let [x, y, z] = each!(|i| mul_short(axes[axis][i], normal[i]) >> 2);
            (x + y + z) >> 10
        }))
    }

    /// Its texture coordinates.
    #[inline(always)]
    pub fn uv(&self) -> [Fx; 2] {
        coordinates(
            self.setup.state.mesh,
            each!(|axis in 0, 1| self.batch.attributes[attribute::UV + axis][self.index]),
        )
    }

    /// The blend of its vertices' colours, or white if the mesh has none.
    #[inline(always)]
    pub fn vertex_color(&self) -> Color {
        if self.setup.colors {
            color(each!(|c| self.batch.vertex_color(c, self.index) as i32))
        } else {
            Color::WHITE
        }
    }

    /// The material's texture at this pixel, through any mipmaps, or white if it has none.
    #[inline(always)]
    pub fn texel(&self) -> Color {
        let [u, v, level] = each!(|i| self.batch.attributes
            [[attribute::UV, attribute::UV + 1, attribute::MIP_LEVEL][i]][self.index]);
        read::<P>(self.setup.sampler.as_ref(), Styles::ALL, [u, v], level)
    }

    /// The material's texture at `uv`, without mipmaps, or white if it has none.
    #[inline(always)]
    pub fn sample(&self, uv: [Fx; 2]) -> Color {
        read::<P>(
            self.setup.sampler.as_ref(),
            Styles::CUTOUT,
            stored(self.setup.state.material, self.setup.state.mesh, uv),
            0,
        )
    }

    /// The material under the scene's lights, with `albedo`, from 0 to 1, in place of its texture.
    #[inline(always)]
    pub fn lit(&self, albedo: Color) -> Color {
        let (normal, position, albedo) =
            (pick(self.normals, self.index), self.vector(attribute::SECOND), albedo.bits());
        let sums = self.setup.state.lighting.at::<P, 1, 3, true>(
            &each!(|i| [normal[i]]),
            &each!(|i| [position[i]]),
            true,
        );
        color(each!(|c| tinted(sums.diffuse[c][0], albedo[c].min(1 << 16) as u32 >> TO_FX)
            .wrapping_add(sums.added[c][0])))
    }

    #[inline(always)]
    fn vector(&self, first: usize) -> Ints {
        each!(|axis| self.batch.attributes[first + axis][self.index])
    }
}

#[inline(always)]
fn color(light: Ints) -> Color {
    let [r, g, b] = each!(|c| Fx::from_bits(light[c].min(i32::MAX >> TO_FX) << TO_FX));
    Color::new(r, g, b)
}

/// Texture coordinates, from the form that the mesh has them in.
#[inline(always)]
pub(crate) fn coordinates(mesh: &Mesh<'_>, uv: [i32; 2]) -> [Fx; 2] {
    each!(|axis in 0, 1| Fx::from_bits(saturating_shift(uv[axis], 16 - mesh.uv_bits() as i32)))
}

/// The other way. Where the texture tiles, whole pairs of repeats are dropped, as they may not fit.
#[inline(always)]
fn stored(material: &Material<'_>, mesh: &Mesh<'_>, uv: [Fx; 2]) -> [i32; 2] {
    let kept = material.wraps().map(|wrap| if wrap == Wrap::Clamp { -1 } else { 0x1_FFFF });
    each!(|axis in 0, 1| saturating_shift(uv[axis].to_bits() & kept[axis], mesh.uv_bits() as i32 - 16))
}

/// A material's texture, ready to be read at many vertices.
pub(crate) struct VertexSampler<'a>(Option<Sampler<'a>>);

impl<'a> VertexSampler<'a> {
    #[inline(always)]
    pub fn of(material: &Material<'a>, mesh: &Mesh<'_>) -> Self {
        Self(Sampler::of(material, mesh, Styles::CUTOUT))
    }

    #[inline(never)]
    pub fn at<P: Precision>(&self, material: &Material<'_>, mesh: &Mesh<'_>, uv: [Fx; 2]) -> Color {
        read::<P>(self.0.as_ref(), Styles::CUTOUT, stored(material, mesh, uv), 0)
    }
}

#[inline(always)]
fn read<P: Precision>(texture: Option<&Sampler<'_>>, styles: Styles, [u, v]: [i32; 2], level: i32) -> Color {
    let Some(texture) = texture else { return Color::WHITE };
    let texels = texture.read::<P, 1>(styles, [&[u], &[v]], &[level]);
    color(each!(|c| texels[c][0] as i32))
}

/// The stages for the shader `S`.
pub(crate) struct Custom<S>(PhantomData<S>);

impl<S: FragmentShader> Stages for Custom<S> {
    const STYLES: Styles = Styles::ALL;
    const ALWAYS_UV: bool = true;

    #[inline(always)]
    fn light<P: Precision>(setup: &Setup<'_>, batch: &Batch) -> Shaded {
        let texels = if setup.late_depth { texels::<P>(Self::STYLES, setup, batch) } else { None };
        let (mut light, alpha) = ([[0; BATCH]; 3], texels.map_or([ONE; BATCH], |texels| texels[3]));
        let normals = &batch.normals::<P>();
        for index in 0..batch.len.min(BATCH) {
            let color = S::color(&Fragment::<P> { setup, batch, normals, index, precision: PhantomData });
            each!(|c| light[c][index] = [color.r, color.g, color.b][c].to_bits() >> TO_FX);
        }
        (light, alpha)
    }
}
