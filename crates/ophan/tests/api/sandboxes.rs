//! Modules that are confined to a sandbox.

use ophan::{Engine, EngineBuilder, Error, Module, Result, Sandbox, Source};

use crate::{assert_fails, exception, on_each_backend};

const HOST: &str = "
    shared interface Hook { void run(); }
    Hook@ hook; string kept;
    void set(Hook@ it) { @hook = it; }
    void clear() { wipe(); }
    string attempt() { try { hook.run(); } catch { wipe(); return getExceptionInfo(); } wipe(); return 'fine'; }";

struct Setup {
    engine: Engine,
    sandbox: Sandbox,
    host: Module,
    guest: Module,
}

fn guest_text(body: &str) -> String {
    format!(
        "shared interface Hook {{ void run(); }} import void set(Hook@) from 'host'; import void clear() from 'host';
        array<int> hoard; class Guest : Hook {{ void run() {{ {body} }} }} void start() {{ set(Guest()); }}"
    )
}

fn set_up(builder: EngineBuilder, body: &str) -> Result<Setup> {
    let engine = builder.stress_heap(true).build()?;
    engine.bind(|b| _ = b.function("wipe", || {}).group("save"))?;
    let (sandbox, host) = (engine.sandbox(&[], 100_000)?, engine.load(HOST)?);
    let guest = engine.compile(Source::from(guest_text(body)).sandbox(&sandbox))?;
    guest.imports()?.iter().try_for_each(|import| import.bind(&host))?;
    guest.initialize()?;
    guest.function::<(), ()>("start")?.call(())?;
    Ok(Setup { engine, sandbox, host, guest })
}

fn attempt(setup: &Setup) -> Result<String> {
    setup.host.function::<(), String>("attempt")?.call(())
}

const DENIED: &str = "`wipe` needs the permission `save`";

#[test]
fn a_confined_module_is_inside_whoever_calls_it() {
    on_each_backend(|builder| {
        let setup = set_up(builder, "clear();")?;
        assert_eq!(attempt(&setup)?, DENIED);
        assert_eq!(exception(setup.guest.eval::<()>("Guest().run()")), DENIED);
        assert_fails(setup.guest.eval::<()>("wipe()"), "`save`");
        assert_eq!(setup.engine.shut_down(), 0);
        Ok(())
    });
}

#[test]
fn it_allocates_from_the_sandboxs_account() {
    on_each_backend(|builder| {
        let setup = set_up(builder, "hoard.resize(hoard.length() + 15000);")?;
        assert_eq!(attempt(&setup)?, "fine");
        assert!(setup.sandbox.memory_used() > 60_000 && setup.engine.memory_used() < 10_000);
        assert_eq!(attempt(&setup)?, "Out of memory");
        Ok(())
    });
}

#[test]
fn it_stays_confined_through_a_reload_and_a_profile() {
    on_each_backend(|builder| {
        let mut setup = set_up(builder.profile(true), "")?;
        assert_eq!(attempt(&setup)?, "fine");
        setup.guest.reload(guest_text("clear();"))?;
        assert_eq!(attempt(&setup)?, DENIED);
        Ok(())
    });
}

#[test]
fn a_task_that_waits_inside_leaves_the_host_free() {
    on_each_backend(|builder| {
        let setup = set_up(builder.time_slicing(true), "for (int i = 0; i < 1000; i++) {} clear();")?;
        let mut tasks = [(); 2].map(|()| setup.host.function::<(), String>("attempt").unwrap().start(()).unwrap());
        for task in &mut tasks {
            assert!(task.resume_for(100)?.is_pending());
            setup.host.function::<(), ()>("clear")?.call(())?;
        }
        let [mut finished, dropped] = tasks;
        drop(dropped);
        assert_eq!(finished.resume()?, DENIED.to_owned().into());
        setup.host.function::<(), ()>("clear")?.call(())
    });
}

#[test]
fn a_task_keeps_the_denials_that_it_was_made_under() -> Result<()> {
    let setup = set_up(Engine::builder(), "")?;
    let clear = setup.host.function::<(), ()>("clear")?;
    assert_eq!(exception(setup.sandbox.run(|| clear.start(()))?.resume()), DENIED);
    Ok(())
}

#[test]
fn a_sandbox_belongs_to_its_engine() -> Result<()> {
    let (one, other) = (Engine::new(), Engine::new());
    let source = Source::from("void f() {}").sandbox(&one.sandbox(&[], 1000)?);
    assert!(matches!(other.load(source), Err(Error::WrongEngine)));
    Ok(())
}
