//! Checks the caller's pointers, and shares out the memory that it lends.

use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::slice;

use crate::status::fixel_status::{self, *};

/// What lent memory is aligned to: a `fixel_word`.
pub(crate) const ALIGNMENT: usize = 8;

fn check<T>(pointer: *const T) -> Result<(), fixel_status> {
    if pointer.is_null() {
        Err(FIXEL_NULL_POINTER)
    } else if pointer.is_aligned() {
        Ok(())
    } else {
        Err(FIXEL_MISALIGNED)
    }
}

pub(crate) unsafe fn read<'a, T>(pointer: *const T) -> Result<&'a T, fixel_status> {
    check(pointer).map(|()| &*pointer)
}

pub(crate) unsafe fn change<'a, T>(pointer: *mut T) -> Result<&'a mut T, fixel_status> {
    check(pointer).map(|()| &mut *pointer)
}

/// A place for a result, which may hold anything so far.
pub(crate) unsafe fn out<'a, T>(pointer: *mut T) -> Result<&'a mut MaybeUninit<T>, fixel_status> {
    change(pointer.cast())
}

/// An empty list may be null.
pub(crate) unsafe fn list<'a, T>(first: *const T, len: usize) -> Result<&'a [T], fixel_status> {
    if len == 0 {
        Ok(&[])
    } else if len > isize::MAX as usize / size_of::<T>() {
        Err(FIXEL_OUT_OF_RANGE)
    } else {
        check(first).map(|()| slice::from_raw_parts(first, len))
    }
}

/// As many integers as fit in `bytes`.
pub(crate) unsafe fn buffer<'a, T>(start: *mut c_void, bytes: usize) -> Result<&'a mut [T], fixel_status> {
    let len = bytes.min(isize::MAX as usize) / size_of::<T>();
    check(start.cast::<T>()).map(|()| slice::from_raw_parts_mut(start.cast(), len))
}

/// Hands out lent memory from its start. The caller keeps it for as long as it uses what lies there.
pub(crate) struct Arena(&'static mut [MaybeUninit<u8>]);

impl Arena {
    pub unsafe fn new(start: *mut c_void, bytes: usize) -> Result<Self, fixel_status> {
        let memory = buffer(start, bytes)?;
        if start.addr().is_multiple_of(ALIGNMENT) { Ok(Self(memory)) } else { Err(FIXEL_MISALIGNED) }
    }

    #[inline(never)]
    fn take_bytes(&mut self, len: usize, each: usize) -> Result<*mut u8, fixel_status> {
        let bytes = len.checked_mul(each).and_then(|bytes| bytes.checked_next_multiple_of(ALIGNMENT));
        let taken = bytes.and_then(|bytes| self.0.split_off_mut(..bytes));
        Ok(taken.ok_or(FIXEL_MEMORY_TOO_SMALL)?.as_mut_ptr().cast())
    }

    /// Room for one `T`.
    pub fn room<T>(&mut self) -> Result<&'static mut MaybeUninit<T>, fixel_status> {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        // SAFETY: the bytes are aligned, and are handed out once.
        Ok(unsafe { &mut *self.take_bytes(1, size_of::<T>())?.cast() })
    }

    #[inline(always)]
    pub fn put<T>(&mut self, value: T) -> Result<&'static mut T, fixel_status> {
        Ok(self.room()?.write(value))
    }

    /// `len` copies of `value`.
    pub fn repeat<T: Copy>(&mut self, len: usize, value: &T) -> Result<&'static mut [T], fixel_status> {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        let first = self.take_bytes(len, size_of::<T>())?.cast::<T>();
        // SAFETY: as in `room`. Each entry is written before the slice is made.
        unsafe {
            // `black_box` keeps the loop from being unrolled.
            (0..len).for_each(|index| core::hint::black_box(first.add(index)).write(*value));
            Ok(slice::from_raw_parts_mut(first, len))
        }
    }

    /// All that is left, as words that hold anything.
    pub fn into_words(self) -> &'static mut [u32] {
        // SAFETY: it is aligned, and the C side's memory counts as initialised.
        unsafe { slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), self.0.len() / 4) }
    }
}
