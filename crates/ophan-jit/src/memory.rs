//! Memory for machine code, which is never writable and executable at once.

use region::{Allocation, Protection};

const CHUNK: usize = 64 << 10;
const ALIGNMENT: usize = 32;

#[derive(Default)]
pub(crate) struct CodeMemory {
    chunks: Vec<Allocation>,
    /// How much of the last chunk is taken.
    used: usize,
}

impl CodeMemory {
    /// Gives the address of each piece. Most of the cost is in changing protections, which they share.
    pub fn add(&mut self, pieces: &[&[u8]]) -> Result<Vec<*const u8>, region::Error> {
        let room = |piece: &[u8]| piece.len().next_multiple_of(ALIGNMENT);
        let size = pieces.iter().map(|piece| room(piece)).sum::<usize>();
        if self.chunks.last().is_none_or(|chunk| self.used + size > chunk.len()) {
            self.chunks.push(region::alloc(size.max(CHUNK), Protection::NONE)?);
            self.used = 0;
        }
        let shares_a_page = !self.used.is_multiple_of(region::page::size());
        if shares_a_page {
            check_permission()?;
        }
        let chunk = self.chunks.last_mut().expect("there is one now");
        // SAFETY: the range is inside the chunk, and holds no code yet. Functions that share its first page may be in
        // the middle of a call, but only this thread runs them, and it is here.
        unsafe {
            let start = chunk.as_mut_ptr::<u8>().add(self.used);
            region::protect(start, size, Protection::READ_WRITE)?;
            let mut next = start;
            let copy = |piece: &&[u8]| {
                let address = next;
                address.copy_from_nonoverlapping(piece.as_ptr(), piece.len());
                next = next.add(room(piece));
                address.cast_const()
            };
            let addresses = pieces.iter().map(copy).collect();
            if let Err(error) = region::protect(start, size, Protection::READ_EXECUTE) {
                assert!(!shares_a_page, "the system took back the right to execute code: {error}");
                return Err(error);
            }
            flush_instruction_cache(start, size);
            self.used += size;
            Ok(addresses)
        }
    }
}

/// A host may give up the right to make memory executable at any time. That must be found out before a page of
/// working code is made writable, from which there would be no way back.
fn check_permission() -> Result<(), region::Error> {
    let page = region::alloc(1, Protection::NONE)?;
    // SAFETY: the page is ours, and is never used.
    unsafe { region::protect(page.as_ptr::<u8>(), page.len(), Protection::READ_EXECUTE) }
}

/// On x86-64 the cache is coherent by itself.
fn flush_instruction_cache(_start: *mut u8, _length: usize) {
    #[cfg(all(target_arch = "aarch64", target_vendor = "apple"))]
    {
        unsafe extern "C" {
            fn sys_icache_invalidate(start: *mut u8, length: usize);
        }
        // SAFETY: the range is mapped.
        unsafe { sys_icache_invalidate(_start, _length) };
    }
    #[cfg(all(target_arch = "aarch64", windows))]
    {
        const THIS_PROCESS: isize = -1;
        #[link(name = "kernel32")]
        unsafe extern "system" {
            fn FlushInstructionCache(process: isize, start: *mut u8, length: usize) -> i32;
        }
        // SAFETY: the range is mapped.
        unsafe { FlushInstructionCache(THIS_PROCESS, _start, _length) };
    }
    #[cfg(all(target_arch = "aarch64", not(any(target_vendor = "apple", windows))))]
    {
        unsafe extern "C" {
            fn __clear_cache(start: *mut u8, end: *mut u8);
        }
        // SAFETY: the range is mapped.
        unsafe { __clear_cache(_start, _start.wrapping_add(_length)) };
    }
}
