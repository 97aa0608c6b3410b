//! Wider vectors on a desktop, chosen at run time.

/// Compiles a function for each vector width, and picks the CPU's best when it is called.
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
