//! Hints that keep the compiler from making a Cortex-M's inner loops worse. None changes a result.
#![cfg_attr(
    target_arch = "arm",
    expect(unsafe_code, reason = "empty assembly; frames take a third longer without")
)]

/// `value`, in a register, with the compiler knowing nothing about it.
///
/// Left alone, it splits a stepped word into several and rebuilds constants in every turn of a loop,
/// and then runs out of registers.
#[inline(always)]
pub(crate) fn opaque(value: u32) -> u32 {
    #[cfg(target_arch = "arm")]
    let mut value = value;
    #[cfg(target_arch = "arm")]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!("/* {0} */", inout(reg) value, options(pure, nomem, nostack, preserves_flags));
    }
    value
}

/// [`opaque`], and worked out before any later `settled` value is. A long calculation then goes one
/// part at a time, and fits in the registers.
#[inline(always)]
pub(crate) fn settled(value: i32) -> i32 {
    #[cfg(target_arch = "arm")]
    let mut value = value;
    #[cfg(target_arch = "arm")]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!("/* {0} */", inout(reg) value, options(nostack, preserves_flags));
    }
    value
}

/// [`opaque`] where there are registers to spare for it: not on Cortex-M0.
#[inline(always)]
pub(crate) fn pinned(value: u32) -> u32 {
    if super::wide::NARROW { value } else { opaque(value) }
}

/// Keeps the loop around it from being unrolled, and what it reads from being copied to the stack.
/// That would cost flash, and for a loop of a few turns time as well.
#[inline(always)]
pub(crate) fn keep_rolled() {
    #[cfg(target_arch = "arm")]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!("", options(nostack, preserves_flags));
    }
}

/// `0..count`, for a loop that stays rolled even though `count` is a small constant.
#[inline(always)]
pub(crate) fn rolled(count: usize) -> impl Iterator<Item = usize> {
    let mut next = 0;
    core::iter::from_fn(move || {
        let index = Some(next).filter(|&next| next < count)?;
        next = if count == 1 { 1 } else { opaque(index as u32 + 1) as usize };
        Some(index)
    })
}

/// Keeps the block around it behind its branch. Left alone, the compiler works out both sides of a
/// choice in every turn of a loop, and then picks one.
#[inline(always)]
pub(crate) fn keep_branch() {
    keep_rolled();
}

/// Keeps a desktop compiler from vectorising the loop around it. Plain loads beat its gathers.
#[inline(always)]
pub(crate) fn keep_scalar() {
    if cfg!(target_pointer_width = "64") {
        core::hint::black_box(());
    }
}

/// Compiles a function for each vector width, and picks the CPU's best at run time.
macro_rules! vectorized {
    ($function:item) => {
        #[cfg_attr(
            feature = "simd",
            multiversion::multiversion(targets(
                "x86_64+avx512f+avx512bw+avx512cd+avx512dq+avx512vl+bmi1+bmi2+lzcnt",
                "x86_64+avx2+bmi1+bmi2+lzcnt",
                "x86_64+sse4.2",
            ))
        )]
        #[inline(never)]
        $function
    };
}
pub(crate) use vectorized;
