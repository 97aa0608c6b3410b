//! What differs in a build that is optimised for size. None of it changes a result.

use super::hint::{for_each_mut, opaque_ref};

/// Whether this is such a build. It leaves out each shortcut that only gives the same pixels sooner, and
/// keeps one copy of code that it would inline.
pub(crate) const COMPACT: bool = cfg!(compact);

/// [`each`](super::each), with indices from 0 on. It is a loop in a compact build.
macro_rules! looped {
    (|$i:ident| $value:expr) => {
        $crate::math::compact::looped!(|$i in 0, 1, 2| $value)
    };
    (|$i:ident in $($index:literal),+| $value:expr) => {
        if $crate::math::compact::COMPACT {
            $crate::math::hint::rolled_array(#[inline(always)] |$i| $value)
        } else {
            $crate::math::each!(|$i in $($index),+| $value)
        }
    };
}
pub(crate) use looped;

/// `0..count`, for a loop that is [`rolled`](super::hint::rolled) only in a compact build.
#[inline(always)]
pub(crate) fn unrolled(count: usize) -> impl Iterator<Item = usize> {
    #[cfg(compact)]
    return super::hint::rolled(count);
    #[cfg(not(compact))]
    return 0..count;
}

/// [`for_each_mut`] for a few items: a loop only in a compact build.
#[inline(always)]
pub(crate) fn for_few_mut<T>(items: &mut [T], visit: impl FnMut(&mut T)) {
    if COMPACT { for_each_mut(items, visit) } else { items.iter_mut().for_each(visit) }
}

/// [`opaque_ref`] in a compact build. In a loop, it keeps fields from being copied to the stack beforehand.
#[inline(always)]
pub(crate) fn afresh<T>(place: &T) -> &T {
    if COMPACT { opaque_ref(place) } else { place }
}
