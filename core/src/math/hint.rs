//! Hints that keep the compiler from making a Cortex-M's code worse. None changes a result.
#![expect(unsafe_code, reason = "empty assembly and pointers; frames take half as long again without")]

use core::mem::MaybeUninit;

use super::each;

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

/// `array::from_fn`, as a loop that stays rolled.
#[inline(always)]
pub(crate) fn rolled_array<T: Copy, const N: usize>(mut item: impl FnMut(usize) -> T) -> [T; N] {
    let mut items = MaybeUninit::<[T; N]>::uninit();
    // SAFETY: the loop sets each of them.
    unsafe {
        for index in rolled(N) {
            items.as_mut_ptr().cast::<T>().add(index).write(item(index));
        }
        items.assume_init()
    }
}

/// What `make` gives, once `finish` has changed it. If a function that is never inlined returns that, both
/// work in its caller's place for it. A large value then takes its stack only once, and links no `memcpy`.
#[inline(always)]
pub(crate) fn in_place<T>(make: impl FnOnce() -> T, finish: impl FnOnce(&mut T)) -> T {
    #[inline(never)]
    fn fill<T>(room: &mut MaybeUninit<T>, make: impl FnOnce() -> T, finish: impl FnOnce(&mut T)) {
        finish(room.write(make()));
    }
    let mut room = MaybeUninit::uninit();
    fill(&mut room, make, finish);
    // SAFETY: `fill` has written it.
    unsafe { room.assume_init() }
}

/// Zero, for filling a structure: the compiler stores it word by word, and links no `memclr`.
#[inline(always)]
pub(crate) fn zero() -> i32 {
    opaque(0) as i32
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

/// Stores `value` now, so that it takes no register until [`parked`] fetches it.
#[inline(always)]
pub(crate) fn park<T: Copy>(place: &mut T, value: T) {
    #[cfg(target_arch = "arm")]
    // SAFETY: a reference is valid to write to.
    unsafe {
        core::ptr::write_volatile(place, value);
    }
    #[cfg(not(target_arch = "arm"))]
    {
        *place = value;
    }
}

/// Loads a value here, and no earlier. On Cortex-M4 a load that follows another takes half as long.
#[inline(always)]
pub(crate) fn parked<T: Copy>(place: &T) -> T {
    #[cfg(target_arch = "arm")]
    // SAFETY: a reference is valid to read.
    return unsafe { core::ptr::read_volatile(place) };
    #[cfg(not(target_arch = "arm"))]
    *place
}

/// Does `work` while `values` wait in memory, if it is `crowded`: if it needs every register.
#[inline(always)]
pub(crate) fn meanwhile<T: Copy, R>(crowded: bool, values: [T; 3], work: impl FnOnce() -> R) -> ([T; 3], R) {
    if !crowded {
        return (values, work());
    }
    let mut kept = [MaybeUninit::uninit(); 3];
    each!(|i| park(&mut kept[i], MaybeUninit::new(values[i])));
    let result = work();
    keep_branch();
    // SAFETY: they were set above.
    (each!(|i| unsafe { parked(&kept[i]).assume_init() }), result)
}

/// [`settled`] for several values at once: all are worked out before any is used. That keeps loads together.
macro_rules! together {
    (@slot $value:expr) => { "{} " };
    ($($value:expr),+) => {
        #[cfg(all(target_arch = "arm", target_has_atomic = "32"))]
        #[allow(unsafe_code, unused_unsafe, reason = "empty assembly")]
        // SAFETY: there is no instruction.
        unsafe {
            core::arch::asm!(concat!("/* ", $($crate::math::hint::together!(@slot $value),)+ "*/"), $(inout(reg) $value,)+ options(nostack, preserves_flags));
        }
        $(let _ = &mut $value;)+
    };
}
pub(crate) use together;

/// Puts a loop's four running values in named registers. The compiler then leaves them there, where it
/// would otherwise move one to the stack though a register is free.
#[inline(always)]
pub(crate) fn set_aside(values: [i32; 4]) -> [i32; 4] {
    #[cfg(all(target_arch = "arm", target_has_atomic = "32"))]
    let mut values = values;
    #[cfg(all(target_arch = "arm", target_has_atomic = "32"))]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!(
            "",
            inout("r10") values[0], inout("r4") values[1], inout("r8") values[2], inout("lr") values[3],
            options(nostack, preserves_flags)
        );
    }
    values
}

/// [`opaque`] for an address, which is then worked out once and in the plainest way.
#[inline(always)]
pub(crate) fn opaque_address<T>(address: *const T) -> *mut T {
    #[cfg(target_arch = "arm")]
    let mut address = address;
    #[cfg(target_arch = "arm")]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!("/* {0} */", inout(reg) address, options(nostack, preserves_flags));
    }
    address.cast_mut()
}

/// [`opaque_address`] for a reference.
#[inline(always)]
pub(crate) fn opaque_ref<T>(place: &T) -> &T {
    // SAFETY: the address is unchanged.
    unsafe { &*opaque_address(place) }
}

/// [`opaque_address`] for a slice.
#[inline(always)]
pub(crate) fn opaque_slice<T>(place: &mut [T]) -> &mut [T] {
    // SAFETY: the address is unchanged.
    unsafe { core::slice::from_raw_parts_mut(opaque_address(place.as_mut_ptr()), place.len()) }
}

/// `zip` and `for_each`, with two registers for the loop in place of the compiler's three or four.
#[inline(always)]
pub(crate) fn pairwise<A, B>(from: &[A], to: &mut [B], mut visit: impl FnMut(&A, &mut B)) {
    let (count, mut from, mut to) = (from.len().min(to.len()), from.as_ptr(), to.as_mut_ptr());
    let end = to.wrapping_add(count);
    if count == 0 {
        return;
    }
    while {
        // SAFETY: both slices have `count` items.
        unsafe { visit(&*from, &mut *to) };
        (from, to) = (opaque_address(from.wrapping_add(1)), opaque_address(to.wrapping_add(1)));
        to != parked(&end)
    } {}
}

/// `iter_mut` and `for_each`, with no register for a count.
#[inline(always)]
pub(crate) fn for_each_mut<T>(items: &mut [T], mut visit: impl FnMut(&mut T)) {
    let core::ops::Range { start: mut at, end } = items.as_mut_ptr_range();
    while at != end {
        // SAFETY: it is one of the items.
        visit(unsafe { &mut *at });
        at = opaque_address(at.wrapping_add(1));
    }
}

/// The same for `iter`, and with the end in memory.
#[inline(always)]
pub(crate) fn for_each<T>(items: &[T], mut visit: impl FnMut(&T)) {
    let core::ops::Range { start: mut at, end } = items.as_ptr_range();
    if at == end {
        return;
    }
    while {
        // SAFETY: it is one of the items.
        visit(unsafe { &*at });
        at = opaque_address(at.wrapping_add(1));
        at != parked(&end)
    } {}
}
