//! Points the compiler's helper functions at the RP2040's hardware divider and boot ROM.
//!
//! rp2040-hal does the same, and adds the ROM's float routines, unless its `disable-intrinsics` feature is on. In a
//! program of your own, leave that feature off and this file out.
#![expect(unsafe_code, reason = "these replace functions of the compiler's run-time library")]

use rp2040_hal::rom_data;

// The HAL's routines save the divider's state if they interrupt a division. A jump keeps both results in place.
core::arch::global_asm!(
    ".macro divider name, routine",
    ".section .text.\\name, \"ax\"",
    ".global \\name, \\name\\()mod",
    ".thumb_func",
    "\\name:",
    ".thumb_func",
    "\\name\\()mod:",
    "ldr r2, =\\routine",
    "bx r2",
    ".ltorg",
    ".endm",
    "divider __aeabi_uidiv, _rphal_unsigned_divmod",
    "divider __aeabi_idiv, _rphal_signed_divmod",
);

#[unsafe(no_mangle)]
unsafe extern "aapcs" fn __aeabi_memcpy(to: *mut u8, from: *const u8, bytes: u32) {
    // SAFETY: the ROM's routines have the contracts of the functions that they replace.
    unsafe { rom_data::memcpy(to, from, bytes) };
}

#[unsafe(no_mangle)]
unsafe extern "aapcs" fn __aeabi_memcpy4(to: *mut u32, from: *const u32, bytes: u32) {
    // SAFETY: as above.
    unsafe { rom_data::memcpy44(to, from, bytes) };
}

#[unsafe(no_mangle)]
unsafe extern "aapcs" fn __aeabi_memclr(to: *mut u8, bytes: u32) {
    // SAFETY: as above.
    unsafe { rom_data::memset(to, 0, bytes) };
}

#[unsafe(no_mangle)]
unsafe extern "aapcs" fn __aeabi_memclr4(to: *mut u32, bytes: u32) {
    // SAFETY: as above.
    unsafe { rom_data::memset4(to, 0, bytes) };
}
