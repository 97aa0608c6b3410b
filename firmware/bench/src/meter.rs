//! The meter's mailbox and memory, as `tools/meter/README.md` describes them.

use core::hint::black_box;
use core::mem::MaybeUninit;
use core::{ptr, slice};

const MAILBOX: *mut u32 = 0x4000_0000 as _;
const INPUT: *const u32 = 0x3000_0000 as _;
/// The top quarter of a mebibyte is left for the stack.
const RAM: core::ops::Range<usize> = 0x2000_0000..0x203C_0000;

const START: usize = 0;
const STOP: usize = 1;
const EMIT_FROM: usize = 2;
const EMIT_LENGTH: usize = 3;
const EXIT: usize = 4;
const INPUT_LENGTH: usize = 5;
const ARGUMENTS: usize = 8;

/// Counting switches at the next basic block, so this is a call of its own.
#[inline(never)]
fn write(register: usize, value: u32) {
    // SAFETY: the meter maps these registers.
    unsafe { MAILBOX.add(register).write_volatile(value) }
}

fn read(register: usize) -> u32 {
    // SAFETY: as for `write`.
    unsafe { MAILBOX.add(register).read_volatile() }
}

pub fn start() {
    write(START, 1);
}

pub fn finish_frame() {
    write(STOP, 1);
}

/// Appends `bytes` to the output. This is not counted.
#[inline(always)]
pub fn emit(bytes: &[u8]) {
    write(STOP, 0);
    write(EMIT_FROM, bytes.as_ptr().expose_provenance() as u32);
    write(EMIT_LENGTH, bytes.len() as u32);
    start();
}

pub fn exit(status: u32) -> ! {
    loop {
        write(EXIT, status);
    }
}

pub fn argument(number: usize) -> u32 {
    read(ARGUMENTS + number)
}

pub fn input() -> &'static [u32] {
    // SAFETY: the meter maps the input there, read-only.
    unsafe { slice::from_raw_parts(INPUT, read(INPUT_LENGTH) as usize / 4) }
}

pub fn input_bytes() -> &'static [u8] {
    // SAFETY: as for `input`.
    unsafe { slice::from_raw_parts(INPUT.cast(), read(INPUT_LENGTH) as usize) }
}

/// Hands out RAM that nothing has written, so that the meter sees only what a run really uses.
pub struct Ram {
    next: usize,
}

impl Ram {
    /// # Safety
    /// There must be only one.
    pub unsafe fn new() -> Self {
        Self { next: RAM.start }
    }

    #[inline(always)]
    fn take<T>(&mut self, len: usize) -> &'static mut [MaybeUninit<T>] {
        let start = self.next.next_multiple_of(8);
        self.next = start + len.min(const { RAM.end / size_of::<T>() }) * size_of::<T>();
        if self.next > RAM.end {
            exit(2);
        }
        // SAFETY: this part of RAM is aligned, and is handed out once.
        unsafe { slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut(start), len) }
    }

    /// A buffer that holds whatever was in RAM.
    ///
    /// # Safety
    /// Every pattern of bits must be a valid `T`.
    pub unsafe fn buffer<T>(&mut self, len: usize) -> &'static mut [T] {
        // SAFETY: the meter fills RAM before the run, and the caller vouches for `T`.
        unsafe { self.take(len).assume_init_mut() }
    }

    /// A `T` that is set word by word, as start-up code sets a static.
    ///
    /// # Safety
    /// The words must make a valid `T`.
    #[inline(always)]
    unsafe fn set<T>(&mut self, word: impl Fn(usize) -> MaybeUninit<u32>) -> &'static mut T {
        const { assert!(align_of::<T>() >= 4) };
        let place = self.take::<T>(1).as_mut_ptr();
        // SAFETY: it is room for one `T`, which is whole words, and the caller vouches for them.
        unsafe {
            for at in 0..size_of::<T>() / 4 {
                place.cast::<MaybeUninit<u32>>().add(at).write_volatile(word(at));
                // Keeps the loop from being unrolled.
                core::arch::asm!("");
            }
            (*place).assume_init_mut()
        }
    }

    /// A zeroed `T`.
    ///
    /// # Safety
    /// Zeros must be a valid `T`.
    #[inline(always)]
    pub unsafe fn zeroed<T>(&mut self) -> &'static mut T {
        // SAFETY: the caller vouches for zeros.
        unsafe { self.set(|_| MaybeUninit::new(0)) }
    }

    /// A copy of a constant's bits.
    ///
    /// # Safety
    /// The copy must be a valid `T` too.
    #[inline(always)]
    pub unsafe fn copied<T>(&mut self, constant: &T) -> &'static mut T {
        // SAFETY: the words are those of the constant, and the caller vouches for the copy.
        unsafe { self.set(|at| ptr::from_ref(constant).cast::<MaybeUninit<u32>>().add(at).read()) }
    }

    /// A list of the first `len` items.
    pub fn list<T, E>(
        &mut self,
        len: usize,
        items: impl Iterator<Item = Result<T, E>>,
    ) -> Result<&'static mut [T], E> {
        let (slots, mut filled) = (self.take(len), 0);
        for item in items {
            let Some(slot) = slots.get_mut(filled) else { break };
            slot.write(item?);
            // Keeps the loop from being unrolled.
            filled = black_box(filled + 1);
        }
        // SAFETY: that many were written.
        Ok(unsafe { slots.get_unchecked_mut(..filled).assume_init_mut() })
    }
}
