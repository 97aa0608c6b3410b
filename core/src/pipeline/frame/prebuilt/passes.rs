//! The passes that are pieces, and the styles that call for them.

use super::{Kind, Piece};
use crate::math::Fx;
use crate::pipeline::frame::choice::Program;
use crate::pipeline::frame::memory::ObjectBuffers;
use crate::pipeline::frame::{
    Plan, Workspace, background, compose, level, object, order, shadow, sprites, transparency, wireframe,
};
use crate::pipeline::geometry::orthographic;
use crate::pipeline::geometry::view::View;
use crate::pipeline::post::{double, fog, outline};
use crate::pipeline::raster::Rasterizer;
use crate::pipeline::shade::fog::FogCurve;
use crate::pipeline::sky::gradient;
use crate::pipeline::target::Target;
use crate::pipeline::{Extent, Rect};
use crate::scene::{Camera, Outline, Sky};
use crate::styles::{linked, set_of};
use crate::{Error, Precision, Styles};

/// Whether a pass runs the loop over meshlets, which it must then share with the frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Walks {
    Meshlets,
    Nothing,
}

/// Each pass has a name, the styles that call for it, what it walks, a signature and a function.
macro_rules! passes {
    ($($name:ident($($($style:ident)|+),+), $walks:ident: $signature:ty = $function:expr;)*) => {
        #[expect(non_camel_case_types, reason = "one name serves the variant, the constructor and the symbol")]
        pub(in crate::pipeline::frame) enum Pass<P: Precision> {
            $($name($signature),)*
        }

        impl<P: Precision> Piece<P> {
            $(
                /// The pass of this name.
                pub const fn $name<const LINKED: u64>() -> Self {
                    Self(Kind::Pass(Pass::$name($function)))
                }
            )*
        }

        pub(super) const NEEDS: &[(&str, Styles, Walks)] =
            &[$($((stringify!($name), set_of!($($style)|+), Walks::$walks),)+)*];
        /// The styles that the calls of these passes are compiled under.
        pub(super) const STYLES: Styles = Styles::NONE$($(.with(set_of!($($style)|+)))+)*;
    };
}

type DrawPass<P, R> = fn(&Plan<'_, P>, &mut ObjectBuffers<P>, &mut Rasterizer<'_, P>) -> R;

passes! {
    parallel_view(ORTHOGRAPHIC), Nothing: fn(&mut View, &Camera, Fx, [u16; 2], u8) = orthographic::apply::<P>;
    furthest(ORTHOGRAPHIC), Nothing: fn(&Plan<'_, P>) -> Fx = |plan| plan.furthest();
    cull_level(LEVELS), Meshlets: fn(&mut Plan<'_, P>, usize, &mut Extent) -> Result<(), Error> =
        level::cull::<P, LINKED>;
    rank_layers(TRANSLUCENT), Nothing: fn(&Plan<'_, P>, &mut [Extent]) = order::rank;
    cull_sprites(SPRITES), Nothing: fn(&Plan<'_, P>, &mut [Extent]) = sprites::cull;
    cull_shadows(SHADOWS), Meshlets: fn(&mut Plan<'_, P>, &mut [Extent]) -> Option<()> = shadow::cull::<P, LINKED>;

    antialias(ANTIALIAS), Meshlets: fn(&Plan<'_, P>, &Rect, &mut Workspace<P>, &mut [u16], &mut [P::Depth]) =
        compose::draw_antialiased::<P, LINKED>;
    panorama(PANORAMA), Nothing: fn(&Plan<'_, P>, &mut Target<'_, P>) -> bool = background::draw_panorama;
    sky(SKY), Nothing: fn(&Sky, &View, [u16; 2], &mut Target<'_, P>) = gradient::draw;
    lines(LINES), Meshlets: DrawPass<P, ()> = wireframe::draw::<P, LINKED>;
    depth_only(LINES), Nothing: fn() -> Option<Program<P>> = Program::depth_only;
    level(LEVELS, LEVELS | FACE_COLORS), Meshlets:
        fn(&Plan<'_, P>, usize, object::Pass<'_>, &mut ObjectBuffers<P>, &mut Rasterizer<'_, P>) -> Option<()> =
        level::draw::<P, LINKED>;
    shadows(SHADOWS), Meshlets: DrawPass<P, Option<()>> = shadow::draw::<P, LINKED>;
    fog(FOG), Nothing: fn(&FogCurve, &Rect, &mut Target<'_, P>) = fog::apply;
    layers(TRANSLUCENT, TRANSLUCENT | SOFT_ALPHA), Meshlets:
        fn(&Plan<'_, P>, Option<&FogCurve>, &mut ObjectBuffers<P>, &mut Rasterizer<'_, P>) =
        transparency::draw::<P, LINKED>;
    sprites(SPRITES), Nothing: fn(&Plan<'_, P>, &mut Target<'_, P>) = sprites::draw;
    outline(OUTLINE, OUTLINE | CREASES), Nothing: fn(&View, &Outline, [&Rect; 2], &mut Target<'_, P>) =
        if linked!(CREASES) { outline::ink::<P, true> } else { outline::ink::<P, false> };
    double(HALF_RESOLUTION), Nothing: fn(&mut [u16], &Rect, bool) = double::expand;
}
