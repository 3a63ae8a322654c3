//! Binding many things at once, with the macros.

use ophan::{Bind, Engine, Result};

use crate::{assert_fails, exception, on_each_backend, run};

#[path = "../../examples/macros.rs"]
mod example;

#[ophan::module(group = "weather")]
mod sky {
    use ophan::{Bind, Call, State};

    /// How hard it blows.
    #[derive(Bind, Clone)]
    #[ophan(value)]
    pub struct Wind {
        /// In knots.
        #[ophan(name = "knots")]
        pub speed: i32,
        #[ophan(readonly)]
        pub name: String,
        #[ophan(skip)]
        pub gusts: Vec<i32>,
    }

    #[ophan::methods]
    impl Wind {
        pub const GALE: i32 = 34;

        #[ophan(explicit)]
        pub fn new(speed: i32) -> Self {
            Self { speed, name: "breeze".into(), gusts: vec![speed] }
        }

        pub fn calm() -> Self {
            Self::new(0)
        }

        #[ophan(name = "opAdd")]
        fn joined(&self, other: &Wind) -> Self {
            Self::new(self.speed + other.speed)
        }

        #[ophan(setter)]
        pub fn set_gust(&mut self, speed: i32) {
            self.gusts.push(speed);
        }

        #[ophan(getter)]
        pub fn get_gust(&self) -> i32 {
            self.strongest()
        }

        fn strongest(&self) -> i32 {
            self.gusts.iter().copied().max().unwrap_or(0)
        }

        #[cfg(any())]
        pub fn absent(&self) {}
    }

    /// Adds to the gauge.
    ///
    /// It never empties.
    pub fn rain(_call: &Call, mut gauge: State<i32>, #[ophan(default = "2")] depth: i32) {
        *gauge += depth;
    }

    #[ophan::module(namespace = "Night")]
    pub mod night {
        /// What the moon shows.
        #[derive(ophan::Bind)]
        pub enum Phase {
            /// Nothing.
            New = -1,
            #[ophan(name = "Full")]
            Round = 14,
        }

        pub fn r#next(phase: Phase) -> Phase {
            if matches!(phase, Phase::New) { Phase::Round } else { Phase::New }
        }
    }
}

#[test]
fn the_example_runs_and_is_in_the_manual() -> Result<()> {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/macros.md")).unwrap();
    let example = include_str!("../../examples/macros.rs").replace('\r', "");
    let module = &example[example.find("#[ophan::module").unwrap()..example.find("\npub fn main").unwrap()];
    assert!(manual.replace('\r', "").contains(module));
    example::main()
}

#[test]
fn a_module_binds_all_that_is_public_in_it() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.bind(sky::bind)?;
        assert_eq!(run(&engine, "Wind a(3), b = a; b.knots = Wind::GALE; s += (a + b + Wind::calm()).knots")?, "37");
        assert_eq!(run(&engine, "Wind a(3); a.gust = 9; a.gust = 4; s = a.name + a.gust")?, "breeze9");
        assert_eq!(run(&engine, "s += int(Night::next(Night::New)) == Night::Full")?, "true");
        assert_eq!(exception(run(&engine, "Night::next(Night::Phase(3))")), "Invalid value of type 'Phase'");
        let mut gauge = 0i32;
        engine.lend(&mut gauge, || run(&engine, "rain(); rain(depth: 5)"))?;
        assert_eq!(gauge, 7);
        Ok(())
    });
}

#[test]
fn what_is_private_skipped_or_read_only_stays_so() -> Result<()> {
    let engine = Engine::new();
    engine.bind(sky::bind)?;
    for (statement, named) in [("w.gusts", "gusts"), ("w.strongest()", "strongest"), ("w.name = \"x\"", "name")] {
        assert_fails(run(&engine, &format!("Wind w(1); {statement}")), named);
    }
    Ok(())
}

#[test]
fn doc_comments_reach_the_reference() -> Result<()> {
    let engine = Engine::new();
    engine.bind(sky::bind)?;
    let reference = engine.reference();
    for part in [
        "How hard it blows.",
        "In knots.",
        "Adds to the gauge.",
        "It never empties.",
        "`New`: Nothing.",
        "int depth = 2",
    ] {
        assert!(reference.contains(part), "{part:?} is missing");
    }
    Ok(())
}

#[test]
fn a_bad_binding_names_the_line_of_its_item() {
    #[derive(Bind)]
    struct Unbound;

    #[derive(Bind)]
    struct Holder;

    const LINE: u32 = line!() + 3;
    #[ophan::methods]
    impl Holder {
        pub fn take(&self, _other: &Unbound) {}
    }

    let result = Engine::new().bind(|b| _ = b.add::<Holder>().add_methods::<Holder>());
    assert_fails(result, &format!("macros.rs:{LINE}"));
}
