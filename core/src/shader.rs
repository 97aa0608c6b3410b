//! Your own shaders: a hook that moves vertices, and a shader that colours pixels.
//!
//! Each is a type without state, compiled into its own copy of the pipeline's loops. What changes
//! between frames goes in [`Shader::params`] or in [`ShaderData`], so every band agrees and
//! [`Changes`](crate::Changes) sees it. `docs/shaders.md` is the manual.
//!
//! ```
//! use fixel::math::{Vec3, fx};
//! use fixel::pixel::Color;
//! use fixel::scene::Material;
//! use fixel::shader::{Fragment, FragmentShader, Shader};
//! use fixel::{Fast, Precision};
//!
//! struct Normals;
//!
//! impl FragmentShader for Normals {
//!     fn color<P: Precision>(fragment: &Fragment<'_, P>) -> Color {
//!         let Vec3 { x, y, z } = (fragment.normal() + Vec3::ONE) * fx(0.5);
//!         Color::new(x, y, z)
//!     }
//! }
//!
//! let material = Material { shader: Some(Shader::fragment::<Fast, Normals>()), ..Material::default() };
//! ```

use crate::Precision;
use crate::math::Fx;
use crate::pipeline::frame::shaders::Route;
pub use crate::pipeline::frame::shaders::{Fragment, FragmentShader, Point, VertexHook};
pub use crate::scene::shader::{LiveValue, Shader, ShaderData};

impl Shader {
    /// Moves vertices by up to `reach`, and leaves shading to the material.
    pub const fn vertex<P: Precision, H: VertexHook>(reach: Fx) -> Self {
        Self::new(&const { Route::<P>::vertex::<H>() }, reach, false)
    }

    /// Colours pixels.
    pub const fn fragment<P: Precision, S: FragmentShader>() -> Self {
        Self::new(&const { Route::<P>::fragment::<S>() }, Fx::ZERO, true)
    }

    /// Moves vertices by up to `reach`, and colours pixels.
    pub const fn both<P: Precision, H: VertexHook, S: FragmentShader>(reach: Fx) -> Self {
        Self::new(&const { Route::<P>::both::<H, S>() }, reach, true)
    }

    const fn new<P: Precision>(route: &'static Route<P>, reach: Fx, colors: bool) -> Self {
        Self { params: [Fx::ZERO; 4], reach, route, colors, axes: [true; 3] }
    }
}
