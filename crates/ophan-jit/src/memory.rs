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
    pub fn add(&mut self, code: &[u8]) -> Result<*const u8, region::Error> {
        if self.chunks.last().is_none_or(|chunk| self.used + code.len() > chunk.len()) {
            self.chunks.push(region::alloc(code.len().max(CHUNK), Protection::NONE)?);
            self.used = 0;
        }
        let chunk = self.chunks.last_mut().expect("there is one now");
        // SAFETY: the range is inside the chunk, and holds no code yet. Functions that share its pages may be in
        // the middle of a call, but only this thread runs them, and it is here.
        unsafe {
            let start = chunk.as_mut_ptr::<u8>().add(self.used);
            region::protect(start, code.len(), Protection::READ_WRITE)?;
            start.copy_from_nonoverlapping(code.as_ptr(), code.len());
            if let Err(error) = region::protect(start, code.len(), Protection::READ_EXECUTE) {
                assert!(self.used == 0, "the system took back the right to execute code: {error}");
                return Err(error);
            }
            flush_instruction_cache(start, code.len());
            self.used = (self.used + code.len()).next_multiple_of(ALIGNMENT);
            Ok(start)
        }
    }
}

/// On x86-64 the cache is coherent by itself.
fn flush_instruction_cache(_start: *mut u8, _length: usize) {
    #[cfg(target_arch = "aarch64")]
    {
        unsafe extern "C" {
            fn __clear_cache(start: *mut u8, end: *mut u8);
        }
        // SAFETY: the range is mapped.
        unsafe { __clear_cache(_start, _start.wrapping_add(_length)) };
    }
}
