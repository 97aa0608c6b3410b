//! Compiler hints for inner loops. None changes a result.
//!
//! A Cortex-M4 has 13 registers to give and a Cortex-M0 has 7. Left alone, the compiler starts all parts of a
//! calculation at once, runs out of registers, and spills the wrong values. These hints say what goes first and what
//! waits in memory. Always write them as `hint::name(..)`. `docs/architecture.md` has the rules for adding one.
#![expect(
    unsafe_code,
    reason = "empty assembly and volatile accesses; frames take half as long again without"
)]

pub(crate) use core::hint::cold_path;

/// A value that fits in one register of a Cortex-M.
pub(crate) trait Register: Copy {
    fn opaque(self) -> Self;
    fn barrier(self) -> Self;
}

/// Passes `$value` through assembly that has no instruction.
macro_rules! through_assembly {
    ($value:expr, $($option:ident),+) => {{
        #[cfg(target_arch = "arm")]
        // SAFETY: there is no instruction.
        unsafe {
            let mut value = $value;
            core::arch::asm!("/* {0} */", inout(reg) value, options($($option),+));
            value
        }
        #[cfg(not(target_arch = "arm"))]
        $value
    }};
}

macro_rules! registers {
    ($($(<$item:ident>)? for $type:ty),+) => {$(
        impl$(<$item>)? Register for $type {
            #[inline(always)]
            #[allow(clippy::pointers_in_nomem_asm_block, reason = "nothing is read through them")]
            fn opaque(self) -> Self {
                through_assembly!(self, pure, nomem, nostack, preserves_flags)
            }

            #[inline(always)]
            fn barrier(self) -> Self {
                through_assembly!(self, nostack, preserves_flags)
            }
        }
    )+};
}
registers!(for u32, for i32, for usize, for isize, <T> for *const T, <T> for *mut T);

/// `value`, in a register, with the compiler knowing nothing about it. It then cannot rebuild a constant in every
/// turn of a loop, or split a stepped word into several.
#[inline(always)]
pub(crate) fn opaque<T: Register>(value: T) -> T {
    value.opaque()
}

/// [`opaque`] where there is a register to spare for it: not in Thumb-1.
#[inline(always)]
pub(crate) fn pin<T: Register>(value: T) -> T {
    if super::wide::THUMB1 { value } else { value.opaque() }
}

/// [`opaque`], and finished before any later barrier, [`spill`] or [`reload`]. A long calculation then goes one part
/// at a time.
#[inline(always)]
pub(crate) fn barrier<T: Register>(value: T) -> T {
    value.barrier()
}

/// [`barrier`] for a reference. What it points to is read afresh, from one base register.
#[inline(always)]
pub(crate) fn barrier_ref<T>(place: &T) -> &T {
    // SAFETY: the address is unchanged.
    unsafe { &*barrier(core::ptr::from_ref(place)) }
}

/// The same for a mutable reference.
#[inline(always)]
pub(crate) fn barrier_mut<T>(place: &mut T) -> &mut T {
    // SAFETY: the address is unchanged.
    unsafe { &mut *barrier(core::ptr::from_mut(place)) }
}

/// One [`barrier`] for several variables, which keeps their loads next to each other. On Cortex-M4 a load that
/// follows another takes one cycle, not two. It does nothing in Thumb-1, which has too few registers.
macro_rules! together {
    (@operand $value:expr) => { "{} " };
    ($($value:expr),+) => {
        #[cfg(all(target_arch = "arm", target_has_atomic = "32"))]
        #[allow(unsafe_code, unused_unsafe, reason = "empty assembly")]
        // SAFETY: there is no instruction.
        unsafe {
            core::arch::asm!(
                concat!("/* ", $($crate::math::hint::together!(@operand $value),)+ "*/"),
                $(inout(reg) $value,)+
                options(nostack, preserves_flags)
            );
        }
        $(let _ = &mut $value;)+
    };
}
pub(crate) use together;

/// Stores `value` now, so that it takes no register until it is reloaded.
#[inline(always)]
pub(crate) fn spill<T: Copy>(place: &mut T, value: T) {
    if cfg!(target_arch = "arm") {
        // SAFETY: a reference is valid to write to.
        unsafe { core::ptr::write_volatile(place, value) }
    } else {
        *place = value;
    }
}

/// Loads a value here, and no earlier.
#[inline(always)]
pub(crate) fn reload<T: Copy>(place: &T) -> T {
    // SAFETY: a reference is valid to read.
    if cfg!(target_arch = "arm") { unsafe { core::ptr::read_volatile(place) } } else { *place }
}

/// [`reload`] for each item in turn, with one plain load each.
#[inline(always)]
pub(crate) fn reload_each<T: Copy, const N: usize>(places: &[T; N]) -> [T; N] {
    core::array::from_fn(
        #[inline(always)]
        |i| reload(&places[i]),
    )
}

/// Keeps the loop around it from being unrolled. For a loop of a few turns, that costs both flash and time.
#[inline(always)]
pub(crate) fn keep_rolled() {
    #[cfg(target_arch = "arm")]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!("", options(nostack, preserves_flags));
    }
}

/// Keeps the block around it behind its branch. Left alone, the compiler works out both sides of a choice, and then
/// picks one.
#[inline(always)]
pub(crate) fn keep_branch() {
    keep_rolled();
}

/// Keeps a desktop compiler from vectorising the loop around it. Plain loads beat its gathers.
#[inline(always)]
pub(crate) fn keep_scalar() {
    if super::DESKTOP {
        core::hint::black_box(());
    }
}

/// `zip` and `for_each`, as a rolled loop that takes two registers in place of the compiler's three or four.
#[inline(always)]
pub(crate) fn zip_each<A, B>(from: &[A], to: &mut [B], mut visit: impl FnMut(&A, &mut B)) {
    let (count, mut from, mut to) = (from.len().min(to.len()), from.as_ptr(), to.as_mut_ptr());
    let end = to.wrapping_add(count);
    if count == 0 {
        return;
    }
    while {
        // SAFETY: both slices have `count` items.
        unsafe { visit(&*from, &mut *to) };
        (from, to) = (barrier(from.wrapping_add(1)), barrier(to.wrapping_add(1)));
        to != reload(&end)
    } {}
}

/// `iter_mut` and `for_each`, as a rolled loop with no register for a count.
#[inline(always)]
pub(crate) fn for_each_mut<T>(items: &mut [T], mut visit: impl FnMut(&mut T)) {
    let core::ops::Range { start: mut at, end } = items.as_mut_ptr_range();
    while at != end {
        // SAFETY: it is one of the items.
        visit(unsafe { &mut *at });
        at = barrier(at.wrapping_add(1));
    }
}

/// `iter` and `for_each`, as a rolled loop that takes one register.
#[inline(always)]
pub(crate) fn for_each<T>(items: &[T], mut visit: impl FnMut(&T)) {
    let core::ops::Range { start: mut at, end } = items.as_ptr_range();
    if at == end {
        return;
    }
    while {
        // SAFETY: it is one of the items.
        visit(unsafe { &*at });
        at = barrier(at.wrapping_add(1));
        at != reload(&end)
    } {}
}
