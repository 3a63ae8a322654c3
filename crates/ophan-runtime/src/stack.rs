//! Finds how far the native stack of this thread may grow.

/// Kept free for the host functions and the runtime code that the deepest script frame calls.
const RESERVE: usize = 96 << 10;
/// What is assumed to be left where the system does not tell.
const ASSUMED: usize = 192 << 10;

#[inline(always)]
pub(crate) fn position() -> usize {
    let marker = 0u8;
    (&raw const marker) as usize
}

/// The address below which no script function may start.
pub(crate) fn limit() -> usize {
    end().unwrap_or_else(|| position().saturating_sub(ASSUMED)) + RESERVE
}

#[cfg(any(target_os = "linux", target_os = "android"))]
fn end() -> Option<usize> {
    let mut attributes = std::mem::MaybeUninit::uninit();
    let (mut lowest, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only after the first call has initialised them.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        let status = libc::pthread_attr_getstack(attributes.as_ptr(), &raw mut lowest, &raw mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        (status == 0).then_some(lowest as usize)
    }
}

#[cfg(target_vendor = "apple")]
fn end() -> Option<usize> {
    // SAFETY: both only read the description of the running thread.
    unsafe {
        let thread = libc::pthread_self();
        (libc::pthread_get_stackaddr_np(thread) as usize).checked_sub(libc::pthread_get_stacksize_np(thread))
    }
}

#[cfg(windows)]
fn end() -> Option<usize> {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn GetCurrentThreadStackLimits(lowest: &mut usize, highest: &mut usize);
    }
    let (mut lowest, mut highest) = (0, 0);
    GetCurrentThreadStackLimits(&mut lowest, &mut highest);
    Some(lowest)
}

#[cfg(not(any(target_os = "linux", target_os = "android", target_vendor = "apple", windows)))]
fn end() -> Option<usize> {
    None
}
