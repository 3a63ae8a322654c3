//! A language of plain Rust behaviours, added from outside the crate.

use std::cell::Cell;
use std::rc::Rc;

use ophan_game::scheduler::{
    Behaviour, Birth, Callback, Failure, Host, Instance, InstanceId, Language, Request, Signal,
};
use ophan_game::{LoadError, Value};

use crate::harness::Project;

/// A `.native` file holds the name of a behaviour that is compiled into the host.
struct Native;

impl Language for Native {
    fn extensions(&self) -> &[&str] {
        &["native"]
    }

    fn load(&self, request: &Request) -> Result<Rc<dyn Behaviour>, LoadError> {
        match request.files.bytes(request.path).map_err(LoadError::new)?.trim_ascii() {
            b"fuse" => Ok(Rc::new(FuseBehaviour(request.host.clone()))),
            _ => Err(LoadError::new(format!("{}:1: there is no such behaviour", request.path))),
        }
    }
}

struct FuseBehaviour(Host);

impl Behaviour for FuseBehaviour {
    fn create(&self, birth: &Birth) -> Result<Rc<dyn Instance>, Failure> {
        Ok(Rc::new(Fuse { host: self.0.clone(), id: birth.id, burnt: Cell::new(0) }))
    }
}

/// Emits `fizz` in each frame, and fails once it has burnt for `length` frames.
struct Fuse {
    host: Host,
    id: InstanceId,
    burnt: Cell<i64>,
}

impl Instance for Fuse {
    fn defines(&self, callback: Callback) -> bool {
        callback == Callback::Update
    }

    fn call(&self, _: &Signal) -> Result<(), Failure> {
        let failed = |problem: &dyn ToString| Failure::new(format!("fuse.native:1: {}", problem.to_string()));
        let burnt = Value::Integer(self.burnt.replace(self.burnt.get() + 1));
        if burnt == self.host.property(self.id, "length").map_err(|it| failed(&it))? {
            return Err(failed(&"bang"));
        }
        self.host.emit("fizz", &[burnt]).map_err(|it| failed(&it))
    }
}

fn project(behaviour: &str) -> Project {
    let listener = "class Main {
        void Start() { Events::On('fizz', this.Fizz); }
        void Fizz(int burnt) { print('fizz', burnt); }
        void Update() { print('update'); }
    }";
    Project::with_script(listener, "[[script]]\nfile = 'fuse.native'\norder = -1\nproperties.length = 2")
        .manifest("[events]\nfizz = ['Integer']")
        .file("fuse.native", behaviour)
}

#[test]
fn another_language_shares_the_order_the_events_and_the_containment() {
    let mut played = project("fuse\n").try_load(|builder| builder.language(Native)).unwrap();
    let expected = ["update", "fizz 0", "update", "fizz 1", "[error] fuse.native:1: bang", "update", "update"];
    assert_eq!(played.step(4), expected);
}

#[test]
fn its_files_load_only_if_it_is_added_and_accepts_them() {
    assert!(project("fuse").error().contains("cannot run `fuse.native`"));
    let error = project("candle").try_load(|builder| builder.language(Native)).err().unwrap();
    assert_eq!(error.to_string(), "fuse.native:1: there is no such behaviour");
}
