//! Fixel's C API. cbindgen makes `include/fixel.h` from this crate, and `docs/c.md` is the manual.
//!
//! Every function is safe to call with null or misaligned pointers and with any numbers. Other pointers must point at
//! what their types and lengths say, and one scene must not be changed from two threads at once.
#![cfg_attr(target_os = "none", no_std)]
#![expect(non_camel_case_types, reason = "the types have their C names")]
#![allow(unsafe_op_in_unsafe_fn, reason = "nearly every line of an entry point relies on that contract")]

// The header has the modules in this order. Blank lines keep rustfmt from sorting them.
mod status;

mod math;

mod code;

mod scene;

mod frame;

mod names;

mod objects;

mod view;

mod query;

mod animation;

mod library;

mod live;

mod drawer;
mod memory;
#[cfg(test)]
mod tests;

// Tag_ABI_VFP_args: no function takes or returns a float, so the library links with soft, softfp and hard programs.
#[cfg(all(target_arch = "arm", target_os = "none"))]
core::arch::global_asm!(".eabi_attribute 28, 3");

/// The core cannot panic, and neither can this crate: `package` fails if any code that panics is left.
#[cfg(target_os = "none")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
