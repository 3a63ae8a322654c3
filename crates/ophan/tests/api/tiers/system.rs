//! The compiler's thread, and systems that refuse threads or executable memory. Each test has a process to itself.

#![allow(unsafe_code)]

use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use ophan::{Backend, Engine, Result};

use super::{PROBES, call, crowd, engine, heat, is_native};

/// Runs the test that calls this again in a new process, and `body` only there.
fn alone(body: impl FnOnce() -> Result<()>) {
    const MARK: &str = "OPHAN_TEST_IS_ALONE";
    if env::var_os(MARK).is_some() {
        return body().unwrap();
    }
    let mut command = Command::new(env::current_exe().unwrap());
    let output = command.args(["--exact", thread::current().name().unwrap()]).env(MARK, "1").output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains(" 1 passed"), "{}: {report}", output.status);
}

/// From now on a system call fails for this thread and those that it starts: always, or if its third argument has one
/// of the `flags`.
fn refuse(system_call: libc::c_long, flags: Option<libc::c_int>) {
    use libc::{BPF_ABS, BPF_JA, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, seccomp_data};
    let step = |code: u32, k: u32, jf: u8| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let load = |offset: usize| step(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0);
    let mut steps = [
        load(std::mem::offset_of!(seccomp_data, nr)),
        step(BPF_JMP | BPF_JEQ, system_call as u32, 3),
        load(std::mem::offset_of!(seccomp_data, args) + 16),
        flags.map_or(step(BPF_JMP | BPF_JA, 0, 0), |flags| step(BPF_JMP | BPF_JSET, flags as u32, 1)),
        step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32, 0),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    // SAFETY: the system only reads the program, which outlives the call.
    unsafe {
        assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1u64, 0u64, 0u64, 0u64), 0);
        assert_eq!(libc::prctl(libc::PR_SET_SECCOMP, u64::from(libc::SECCOMP_MODE_FILTER), &raw const program), 0);
    }
}

fn refuse_executable_memory() {
    [libc::SYS_mmap, libc::SYS_mprotect].into_iter().for_each(|call| refuse(call, Some(libc::PROT_EXEC)));
}

fn threads() -> usize {
    fs::read_dir("/proc/self/task").unwrap().count()
}

/// A thread is listed for a moment after it has been joined.
fn until_threads_are(count: usize, mut meanwhile: impl FnMut()) {
    let start = Instant::now();
    while threads() != count {
        assert!(start.elapsed() < Duration::from_secs(300), "there are {} threads, not {count}", threads());
        meanwhile();
    }
}

#[test]
fn the_compilers_thread_starts_when_it_is_needed_and_ends_with_the_engine() {
    alone(|| {
        let before = threads();
        let engine = engine(Engine::builder())?;
        let module = engine.load(crowd(1))?;
        assert!(!is_native(&module)?);
        until_threads_are(before, thread::yield_now);
        call(&module, "untilNative")?;
        assert_eq!(threads(), before + 1);
        let _outlives_the_engine = module.class("Box")?.create()?;
        assert_eq!(heat(&module)?, 1);
        drop(engine);
        until_threads_are(before, thread::yield_now);
        Ok(())
    });
}

#[test]
fn without_threads_what_is_hot_is_compiled_in_place() {
    alone(|| {
        [libc::SYS_clone, libc::SYS_clone3].into_iter().for_each(|call| refuse(call, None));
        assert!(thread::Builder::new().spawn(|| {}).is_err());
        let engine = engine(Engine::builder())?;
        let module = engine.load(PROBES)?;
        call(&module, "untilNative")?;
        call(&module, "untilLoopIsNative")
    });
}

#[test]
fn without_executable_memory_the_vm_takes_over() {
    alone(|| {
        refuse_executable_memory();
        let before = threads();
        for backend in [Backend::Jit, Backend::Auto] {
            let engine = engine(Engine::builder().backend(backend))?;
            let module = engine.load(crowd(3))?;
            assert_eq!(heat(&module)?, 3);
            // The compiler's thread ends when its first code is refused.
            until_threads_are(before, || assert_eq!(heat(&module).unwrap(), 3));
            for _ in 0..200 {
                assert!(!is_native(&module)?);
            }
        }
        Ok(())
    });
}

#[test]
fn machine_code_goes_on_working_when_no_more_is_allowed() {
    alone(|| {
        let builders = [Engine::builder().backend(Backend::Jit), Engine::builder().compiler_thread(false)];
        let engines = builders.map(|builder| engine(builder).unwrap());
        let modules = engines.each_ref().map(|engine| engine.load(crowd(3)).unwrap());
        modules.iter().try_for_each(|module| call(module, "untilNative"))?;
        refuse_executable_memory();
        for module in &modules {
            assert_eq!(heat(module)?, 3);
            assert!(is_native(module)?);
        }
        Ok(())
    });
}

#[test]
fn no_memory_is_writable_and_executable() {
    alone(|| {
        let engine = engine(Engine::builder())?;
        call(&engine.load(PROBES)?, "untilNative")?;
        let maps = fs::read_to_string("/proc/self/maps").unwrap();
        assert!(!maps.contains(" rwx"), "{maps}");
        Ok(())
    });
}
