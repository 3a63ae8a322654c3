//! The commands that take script files: `run`, `check` and `dump`.

use std::path::Path;

use ophan::{DiskLoader, Engine, EngineBuilder, Error, Module, Result, Source};
use ophan_ide::Predefined;

use crate::args::{Check, Compilation, Dump, Run, Stage};
use crate::interrupt::{Interruption, stop_scripts_on_ctrl_c};
use crate::output::{Output, complain};
use crate::{exit, test};

pub fn run(args: &Run) -> u8 {
    let (output, format) = (Output::new(), args.compilation.format);
    let builder = args
        .execution
        .apply(Engine::builder())
        .profile(args.profiling.is_on())
        .memory_limit(args.max_heap)
        .stress_heap(args.stress_heap)
        .pool_objects(!args.no_pools)
        .arguments(args.arguments.iter().map(|argument| argument.as_encoded_bytes()))
        .output(output.clone());
    let Some(engine) = build(builder, &args.compilation) else { return exit::USAGE };
    let interruption = Interruption::by_ctrl_c();
    stop_scripts_on_ctrl_c(&engine);
    let outcome = compile(&engine, &args.file, &args.compilation).and_then(|module| {
        module.run(&args.entry, |uncaught| {
            output.send();
            format.exception(uncaught);
        })
    });
    output.send();
    // The system keeps the low byte of an exit code.
    let code = outcome.map(|code| code as u8).unwrap_or_else(|error| {
        format.error(&args.file, &error);
        if matches!(error, Error::Exception(_)) { exit::EXCEPTION } else { exit::DID_NOT_LOAD }
    });
    let code = args.profiling.report(engine.profiler(), None, interruption.exit_code().unwrap_or(code));
    let looks_for_leaks = args.stress_heap || args.no_pools;
    if !looks_for_leaks {
        engine.expect_exit();
    }
    let leaked = engine.shut_down();
    if leaked > 0 && looks_for_leaks {
        complain(format_args!("error: {leaked} bytes of the script heap were never freed"));
        return exit::FOUND_ERRORS;
    }
    code
}

pub fn check(args: &Check) -> u8 {
    let (compilation, mut code) = (&args.compilation, exit::SUCCESS);
    let mut host = None;
    if let Some(file) = &args.predefined {
        let Some(engine) = build(Engine::builder(), compilation) else { return exit::USAGE };
        let read = Predefined::read(&engine, &file.to_string_lossy(), &mut loader(file, compilation));
        let Ok((predefined, reports)) = read.inspect_err(|error| compilation.format.error(file, error)) else {
            return exit::FOUND_ERRORS;
        };
        if compilation.format.reports(&reports) {
            code = exit::FOUND_ERRORS;
        }
        host = Some(predefined);
    }
    for file in &args.files {
        if file.is_dir() {
            code = if crate::play::check(file) { exit::FOUND_ERRORS } else { code };
            continue;
        }
        let reports = if let Some(host) = &host {
            host.check(&file.to_string_lossy(), &mut loader(file, compilation))
        } else if args.syntax_only {
            source(file, compilation).map(|source| source.check_syntax(&compilation.dialect()))
        } else {
            // An engine of its own keeps one file's shared types from another's.
            let Some(engine) = build(Engine::builder(), compilation) else { return exit::USAGE };
            let for_tests = if test::may_have_tests(file) { engine.bind(test::assertions::bind) } else { Ok(()) };
            for_tests.and_then(|()| source(file, compilation)).map(|source| engine.check(source))
        };
        let reports = reports.inspect_err(|error| compilation.format.error(file, error));
        if reports.map_or(true, |reports| compilation.format.reports(&reports)) {
            code = exit::FOUND_ERRORS;
        }
    }
    code
}

pub fn dump(args: &Dump) -> u8 {
    let Dump { file, compilation, .. } = args;
    let Some(engine) = build(Engine::builder().optimize(!args.no_optimize), compilation) else { return exit::USAGE };
    let compiled = |stage| Ok((compile(&engine, file, compilation)?.dump(stage)?, Vec::new()));
    let dumped = match args.stage {
        Stage::Tokens => source(file, compilation).map(|source| source.dump_tokens(&compilation.dialect())),
        Stage::Ast => source(file, compilation).map(|source| source.dump_ast(&compilation.dialect())),
        Stage::Ir => compiled(ophan::Stage::Ir),
        Stage::Bytecode => compiled(ophan::Stage::Bytecode),
        Stage::Asm => compiled(ophan::Stage::Asm),
    };
    let Ok((text, reports)) = dumped.inspect_err(|error| compilation.format.error(file, error)) else {
        return exit::FOUND_ERRORS;
    };
    let output = Output::new();
    output.put(text.as_bytes());
    output.send();
    if compilation.format.reports(&reports) { exit::FOUND_ERRORS } else { exit::SUCCESS }
}

/// Says why if there is no engine.
pub fn build(builder: EngineBuilder, compilation: &Compilation) -> Option<Engine> {
    compilation.apply(builder).build().inspect_err(|error| complain(format_args!("error: {error}"))).ok()
}

/// The script's own folder ends the search path, so that a leading `/` finds it from any included file.
fn loader(file: &Path, compilation: &Compilation) -> DiskLoader {
    let folders = compilation.search_path.iter().map(AsRef::as_ref).chain(file.parent());
    folders.fold(DiskLoader::default(), DiskLoader::search)
}

pub fn source(file: &Path, compilation: &Compilation) -> Result<Source<'static>> {
    Source::load(&file.to_string_lossy(), loader(file, compilation))
}

fn compile(engine: &Engine, file: &Path, compilation: &Compilation) -> Result<Module> {
    let module = engine.compile(source(file, compilation)?)?;
    compilation.format.reports(module.warnings());
    Ok(module)
}
