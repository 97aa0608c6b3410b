//! A material's handle to a user's code. Its constructors are in [`crate::shader`].

use core::any::Any;
use core::fmt::{self, Debug};
use core::sync::atomic::AtomicI32;
use core::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;

use crate::math::Fx;

/// Your code for one [`Material`](crate::scene::Material), compiled for the precision that draws it.
#[derive(Clone, Copy)]
pub struct Shader {
    /// Anything that the code needs, such as the time.
    pub params: [Fx; 4],
    /// The most that a hook moves a vertex along each of the model's axes. Culling allows for this
    /// much, and a longer move is clamped.
    pub reach: Fx,
    /// The pipeline's `Route` for one precision.
    pub(crate) route: &'static (dyn Any + Sync),
    pub(crate) colors: bool,
    pub(crate) axes: [bool; 3],
}

impl Shader {
    /// The same code, with these [`Shader::params`].
    #[must_use]
    pub const fn with_params(self, params: [Fx; 4]) -> Self {
        Self { params, ..self }
    }

    /// The same hook, moving vertices only along those of x, y and z that are true. Fewer bands then draw each meshlet.
    #[must_use]
    pub const fn along(self, axes: [bool; 3]) -> Self {
        Self { axes, ..self }
    }
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        let Self { params, reach, route, colors: _, axes } = *self;
        (params, reach, axes) == (other.params, other.reach, other.axes)
            && core::ptr::addr_eq(route, other.route)
    }
}

impl Eq for Shader {}

impl Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shader")
            .field("params", &self.params)
            .field("reach", &self.reach)
            .finish_non_exhaustive()
    }
}

/// A slice of your own, for a material's [`Shader`] to read.
#[derive(Clone, Copy, Debug)]
pub enum ShaderData<'a> {
    /// Any plain data, which stays as it is while the scene has it. [`ShaderData::of`] makes this.
    Fixed(&'a [u8]),
    /// Values that the program sets between frames, while the scene keeps them.
    Live(&'a [LiveValue]),
}

impl<'a> ShaderData<'a> {
    /// An empty slice.
    pub const NONE: Self = Self::Fixed(&[]);

    /// Integers, [`Fx`], vectors, colours, or arrays of those. They may lie in flash.
    pub const fn of<T: Pod>(data: &'a [T]) -> Self {
        Self::Fixed(bytemuck::must_cast_slice(data))
    }

    #[inline(always)]
    pub(crate) fn fixed<T: Pod>(&self) -> &'a [T] {
        if let Self::Fixed(bytes) = self { bytemuck::try_cast_slice(bytes).unwrap_or_default() } else { &[] }
    }

    #[inline(always)]
    pub(crate) fn live(&self) -> &'a [LiveValue] {
        if let Self::Live(values) = self { values } else { &[] }
    }
}

/// Two are equal if they are the same slice, or both empty.
impl PartialEq for ShaderData<'_> {
    fn eq(&self, other: &Self) -> bool {
        fn same<T>(own: &[T], other: &[T]) -> bool {
            core::ptr::eq(own, other) || own.is_empty() && other.is_empty()
        }
        same::<u8>(self.fixed(), other.fixed()) && same(self.live(), other.live())
    }
}

impl Eq for ShaderData<'_> {}

/// A number that can be set while a scene borrows it.
///
/// Set it between frames. If it changes during one, bands may show different values.
#[derive(Debug, Default)]
pub struct LiveValue(AtomicI32);

impl LiveValue {
    /// For an array, write `[const { LiveValue::new(Fx::ZERO) }; COUNT]`.
    pub const fn new(value: Fx) -> Self {
        Self(AtomicI32::new(value.to_bits()))
    }

    /// What it was last set to.
    #[inline(always)]
    pub fn get(&self) -> Fx {
        Fx::from_bits(self.0.load(Relaxed))
    }

    /// Any value.
    #[inline(always)]
    pub fn set(&self, value: Fx) {
        self.0.store(value.to_bits(), Relaxed);
    }
}
