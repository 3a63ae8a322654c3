//! Room on the native stack for passes that recurse over a tree.

/// What one level of a tree may cost a pass, unoptimised.
const BYTES_PER_LEVEL: usize = if cfg!(debug_assertions) { 32 << 10 } else { 8 << 10 };
/// What a pass may take from a stack whose size is not known.
const BORROWED_BYTES: usize = 128 << 10;
/// What a pass needs apart from its recursion.
const BASE_BYTES: usize = 8 << 20;

/// Whether so many bytes of stack are enough to recurse over a tree that is `depth` levels deep.
pub fn fits_stack(depth: usize, bytes: usize) -> bool {
    depth.saturating_mul(BYTES_PER_LEVEL).saturating_add(BORROWED_BYTES) <= bytes
}

/// Calls `f` with enough stack to recurse over a tree that is `depth` levels deep.
///
/// A shallow tree is handled on the caller's stack, any other on a thread of its own. Only the pages that `f` touches
/// take memory. If the system refuses a thread, the caller's stack is all there is.
pub fn with_stack<R: Send>(depth: usize, f: impl FnOnce() -> R + Send) -> R {
    let bytes = depth.saturating_mul(BYTES_PER_LEVEL);
    if bytes <= BORROWED_BYTES {
        return f();
    }
    let mut pending = Some(f);
    let mut call = || pending.take().expect("the function is called once")();
    let outcome = std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().name("ophan-compiler".into());
        builder.stack_size(bytes.saturating_add(BASE_BYTES)).spawn_scoped(scope, &mut call).map(|thread| thread.join())
    });
    match outcome {
        Ok(Ok(result)) => result,
        Ok(Err(panic)) => std::panic::resume_unwind(panic),
        Err(_) => call(),
    }
}
