//! The code that draws an object with given [`Styles`]. Only the pieces that a renderer names are linked.

use super::Plan;
use super::geometry::project::{ProjectAll, Screen};
use super::geometry::view::Pose;
use super::shade::fused::kernels::{self, Colored, Smooth, SmoothToned, Solid, Toned, White};
use super::shade::fused::lit::{Lit, describe_and_map};
use super::shade::lighting::{LaneScale, LightRoom, Lighting, Surroundings, prepare};
use super::shade::vertices::{self, LightCorners, LightFace};
use super::shade::{DrawFaces, fused, staged};
use crate::math::compact::COMPACT;
use crate::scene::{Material, Object};
use crate::styles::linked;
use crate::{Precision, Styles};

type PrepareLighting =
    for<'a> fn(&Surroundings<'_>, &Material<'_>, &Pose, &'static LaneScale, LightRoom<'a>) -> Lighting<'a>;

/// The code that draws one object.
pub(crate) struct Program<P: Precision> {
    pub scale: &'static LaneScale,
    pub prepare: PrepareLighting,
    pub corners: Option<LightCorners<P>>,
    pub face: Option<LightFace<P>>,
    pub draw: DrawFaces<P>,
}

/// The first `$code` whose pieces are all `$needed`. Code is only compiled if its pieces are linked.
macro_rules! first_linked {
    ($needed:expr; $($($piece:ident)|+ => $code:expr,)*) => {
        $(if linked!($($piece)|+)
            && $needed.contains(Styles::NONE$(.with(Styles::$piece))+)
        {
            Some($code)
        } else)* {
            None
        }
    };
}

/// Whether these styles make only one program: they have at most one of each kind of piece.
const fn leaves_no_choice(linked: u32) -> bool {
    macro_rules! count {
        ($($piece:ident)|+) => { (linked & ($(Styles::$piece.bits())|+)).count_ones() };
    }
    count!(PER_PIXEL | LIT | FULL_LIGHTING | STAGED) == 0
        && count!(GOURAUD | FLAT) <= 1
        && count!(SOLID | WHITE | COLORED | TONED | GLOSSY) <= 1
        && count!(UNTEXTURED | NEAREST | BILINEAR) <= 1
        && count!(DIRECT | INDEXED) <= 1
        && count!(DITHERED | UNDITHERED) <= 1
}

/// What projects vertices for a plan's camera.
#[inline(always)]
pub(super) fn projection<P: Precision, const LINKED: u32>(plan: &Plan<'_, P>) -> ProjectAll<P> {
    if linked!(ORTHOGRAPHIC) && plan.view.orthographic.is_some() {
        Screen::project_all::<P, true>
    } else {
        Screen::project_all::<P, false>
    }
}

impl<P: Precision> Program<P> {
    /// An object's styles, and the code that draws them.
    #[inline]
    pub(super) fn of<const LINKED: u32>(plan: &Plan<'_, P>, object: &Object<'_>) -> Option<(Styles, Self)> {
        // The plan has found that the object needs nothing but what is linked.
        let styles = if const { leaves_no_choice(LINKED) } {
            Styles::from_bits(LINKED)
        } else {
            Styles::of_object::<P>(object, &plan.totals, plan.look, plan.renderer.format)
        };
        Some((styles, Self::link::<LINKED>(styles)?))
    }

    /// The program for an object's styles, out of those that are `LINKED`.
    #[inline(always)]
    fn link<const LINKED: u32>(needed: Styles) -> Option<Self> {
        let (scale, draw) = if P::FINE || needed.contains(Styles::STAGED) {
            // A desktop has room for a second, quicker copy without the extras.
            first_linked!(needed;
                STAGED => if const { !staged::DESKTOP } || needed.bits() & Styles::EXTRAS.bits() != 0 {
                    (&LaneScale::LIGHT, staged::draw::<P, staged::Standard<LINKED>> as DrawFaces<P>)
                } else {
                    (&LaneScale::LIGHT, staged::draw::<P, staged::Standard<0>> as DrawFaces<P>)
                },
            )
        } else {
            Self::kernel::<LINKED>(needed)
        }?;
        // The three-channel code is only linked if a kernel other than `White` is.
        const COLOR: Styles =
            Styles::SOLID.with(Styles::COLORED).with(Styles::TONED).with(Styles::GLOSSY).with(Styles::STAGED);
        let corners: Option<LightCorners<P>> = first_linked!(needed;
            LIT => describe_and_map,
            PER_PIXEL => vertices::describe_corners,
            GOURAUD | FULL_LIGHTING => vertices::light_corners::<P, 3, true>,
            GOURAUD | WHITE => vertices::light_corners::<P, 1, false>,
            GOURAUD => if const { LINKED & COLOR.bits() != 0 } { vertices::light_corners::<P, 3, false> } else { return None },
        );
        let face: Option<LightFace<P>> = first_linked!(needed;
            FLAT | PER_PIXEL => vertices::describe_face,
            FLAT | FULL_LIGHTING => vertices::light_face::<P, true>,
            FLAT => vertices::light_face::<P, false>,
        );
        let prepare: PrepareLighting = if linked!(FULL_LIGHTING) {
            prepare::<P, true, true>
        } else if const { !COMPACT } || linked!(FLAT) || linked!(PER_PIXEL) {
            prepare::<P, false, true>
        } else {
            prepare::<P, false, false>
        };
        Some(Self { scale, prepare, corners, face, draw })
    }

    fn kernel<const LINKED: u32>(needed: Styles) -> Option<(&'static LaneScale, DrawFaces<P>)> {
        first_linked!(needed;
            LIT | FULL_LIGHTING => (&LaneScale::LIGHT, fused::lit::draw::<P, LINKED> as DrawFaces<P>),
            LIT => kernel!(LaneScale::LIGHT, Lit<false, 0>),
            SOLID | UNDITHERED => kernel!(kernels::SOLID_LANES, Solid<false>),
            SOLID | DITHERED => kernel!(kernels::SOLID_LANES, Solid<true>),
            UNTEXTURED | COLORED | UNDITHERED => kernel!(kernels::CHANNEL_LANES, Smooth<false>),
            UNTEXTURED | COLORED | DITHERED => kernel!(kernels::CHANNEL_LANES, Smooth<true>),
            UNTEXTURED | TONED => kernel!(kernels::TONED_LANES, SmoothToned),
            NEAREST | DIRECT => Self::textured::<LINKED, false, false>(needed)?,
            BILINEAR | DIRECT => Self::textured::<LINKED, true, false>(needed)?,
            NEAREST | INDEXED => Self::textured::<LINKED, false, true>(needed)?,
            BILINEAR | INDEXED => Self::textured::<LINKED, true, true>(needed)?,
        )
    }

    fn textured<const LINKED: u32, const BILINEAR: bool, const INDEXED: bool>(
        needed: Styles,
    ) -> Option<(&'static LaneScale, DrawFaces<P>)> {
        first_linked!(needed;
            WHITE | UNDITHERED => kernel!(kernels::FACTOR_LANES, White<BILINEAR, INDEXED, false>),
            WHITE | DITHERED => kernel!(kernels::FACTOR_LANES, White<BILINEAR, INDEXED, true>),
            COLORED => kernel!(kernels::COLORED_LANES, Colored<BILINEAR, INDEXED>),
            TONED => kernel!(kernels::TONED_LANES, Toned<BILINEAR, INDEXED, false>),
            GLOSSY => kernel!(kernels::TONED_LANES, Toned<BILINEAR, INDEXED, true>),
        )
    }
}

/// A kernel's lane scale, and the function that draws with it.
macro_rules! kernel {
    ($scale:expr, $kernel:ty) => {
        (
            &$scale,
            (|patch, corners, faces, target| fused::draw::<P, $kernel>(patch, corners, faces, target))
                as DrawFaces<P>,
        )
    };
}
use kernel;
