//! Types as data: binding from a description, and asking about a type.

use std::collections::HashMap;

use ophan::erased::{self, AnyIn, HostRef, Value};
use ophan::{Call, Engine, Exception, HostType, ReferenceKind, Result, TypeUsage};

use crate::{assert_fails, exception, on_each_backend, run};

/// An object of any of the host's reflected classes.
#[derive(Default)]
struct Record(HashMap<&'static str, f32>);

impl HostType for Record {}

fn record(this: &Value) -> HostRef<'_, Record> {
    this.view().object().and_then(HostRef::of).unwrap()
}

#[test]
fn a_host_binds_from_data() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.bind(|b| {
            for (class, field) in [("Lamp", "watts"), ("Door", "angle")] {
                let mut t = b.dynamic_type::<Record>(class);
                t.dynamic_constructor([], |call: &Call, _: &mut [Value]| {
                    erased::wrap(call.result_type(), Record::default()).map(Some)
                });
                let get = move |call: &Call, args: &mut [Value]| {
                    let value = record(&args[0]).borrow()?.0.get(field).copied().unwrap_or_default();
                    Ok(Some(erased::make(call.result_type(), value)?))
                };
                let set = move |_: &Call, args: &mut [Value]| {
                    record(&args[0]).borrow_mut()?.0.insert(field, erased::read(args[1].view())?);
                    Ok(None)
                };
                t.dynamic_method(&format!("get_{field}"), "float", [], get).property();
                t.dynamic_method(&format!("set_{field}"), "void", ["float"], set).property().mutating();
            }
            b.dynamic_enum("Power", [("Off", 0), ("On", 5)]);
            let pass = |_: &Call, args: &mut [Value]| {
                args[2] = args[1].clone();
                Ok(Some(args[0].clone()))
            };
            b.dynamic_function("pass", "Power", ["Power", "const string &in", "string &out"], pass);
            b.dynamic_function("wrong", "Lamp@", ["array<Door@>@", "Door@", "Door@ &out"], pass);
        })?;
        let script = "Lamp lamp; Door door; lamp.watts = 60; door.angle += 1.5f; Power power = pass(On, 'x', s);
            s += lamp.watts + ' ' + door.angle + power";
        assert_eq!(run(&engine, script)?, "x60 1.55");
        assert!(
            exception(run(&engine, "Door@ door; wrong({}, Door(), door)"))
                .starts_with("Expected a value of type 'Lamp@'")
        );
        assert_eq!(engine.memory_used(), 0);
        assert!(!engine.check("Lamp@ lamp = Door();").is_empty());
        Ok(())
    });
}

#[test]
fn a_wrong_description_is_refused() {
    let engine = Engine::new();
    for (param, part) in [
        ("Ghost@", "no type named `Ghost`"),
        ("int@", "has no handles"),
        ("int &inout", "only an object"),
        ("array<int", "takes 1 template arguments"),
        ("weakref<int>", "takes a reference type"),
        ("int x", "is not a type"),
        ("?", "no type named"),
    ] {
        assert_fails(
            engine.bind(|b| _ = b.dynamic_function("f", "void", [param], |_: &Call, _: &mut [Value]| Ok(None))),
            part,
        );
    }
}

#[test]
fn types_are_found_by_name_and_by_id() -> Result<()> {
    let engine = Engine::new();
    let icon = |AnyIn(value): AnyIn| -> Result<&'static str, Exception> {
        Ok(TypeUsage::of(value.type_info())?.user_data().map_or("none", |icon| *icon))
    };
    engine.bind(|b| _ = b.function("icon", icon))?;
    let module = engine.load("class Gate {} class Door : Gate {} string f() { return icon(Door()) + icon(1); }")?;
    let doors = module.type_named("const array< const Door @>@")?;
    let door = &doors.arguments()[0];
    assert_eq!((doors.name(), doors.is_const(), door.is_handle()), ("const array<const Door@>@", true, true));
    assert_eq!(engine.type_with_id(door.id()), Some(module.type_named("Door")?));
    assert!(door.is_subtype_of(&module.type_named("Gate")?) && engine.type_with_id(u32::MAX).is_none());
    assert_fails(engine.type_named("Door"), "no type named `Door`");

    door.set_user_data("arch")?;
    assert_eq!(module.function::<(), String>("f")?.call(())?, "archnone");
    assert!(door.user_data::<i32>().is_none());
    Ok(())
}

#[test]
fn a_signature_is_described_with_its_references() -> Result<()> {
    let engine = Engine::new();
    let module = engine.load("int g; int &f(const string &in, float &out, array<int> &, bool) { return g; }")?;
    let function = module.functions()?.remove(0);
    let kinds: Vec<_> = function.params.iter().map(TypeUsage::reference).collect();
    assert_eq!(kinds, [Some(ReferenceKind::In), Some(ReferenceKind::Out), Some(ReferenceKind::InOut), None]);
    assert!(function.params[0].is_const());
    assert_eq!(function.params[2].arguments()[0].name(), "int");
    assert_eq!(function.result.name(), "int&");
    Ok(())
}
