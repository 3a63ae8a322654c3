//! Two template types, `map<K, V>` and `set<T>`, written with the public API alone.
//!
//! Comparing, copying and releasing a script value can all run script code, which may use the same container. So each
//! method borrows the container only for a moment, and never across one of those.

use ophan::erased::{Charge, Given, HostRef, Made, Parameter, Trace, Tracer, TypeInfo, Value, ValueRef};
use ophan::{Binder, Call, Engine, Exception, HostType, TypeArgument};

type Key<'a> = Given<'a, Parameter<0>>;
type Result<T> = std::result::Result<T, Exception>;

/// Entries in the order of their keys. A set has no values.
struct Sorted<const HAS_VALUES: bool> {
    entries: Vec<(Value, Option<Value>)>,
    charge: Charge,
}

type Map = Sorted<true>;
type Set = Sorted<false>;

impl<const HAS_VALUES: bool> HostType for Sorted<HAS_VALUES> {}

impl<const HAS_VALUES: bool> Trace for Sorted<HAS_VALUES> {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        for (key, value) in &mut self.entries {
            key.trace(tracer);
            value.iter_mut().for_each(|value| value.trace(tracer));
        }
    }
}

/// A template argument of the container whose method is being called.
fn argument(call: &Call, index: usize) -> &TypeInfo {
    call.owner().expect("a method has an owner").argument(index)
}

impl<const HAS_VALUES: bool> Sorted<HAS_VALUES> {
    fn new(call: &Call) -> Self {
        Self { entries: Vec::new(), charge: call.charge() }
    }

    /// Where the key is or belongs, and whether it is there.
    fn search(call: &Call, this: HostRef<Self>, key: ValueRef) -> Result<(usize, bool)> {
        let (mut low, mut high) = (0, this.borrow()?.entries.len());
        while low < high {
            let middle = low.midpoint(high);
            let Some(other) = this.borrow()?.entries.get(middle).map(|(other, _)| other.clone()) else { break };
            match argument(call, 0).compare(key, other.view())? {
                std::cmp::Ordering::Less => high = middle,
                std::cmp::Ordering::Equal => return Ok((middle, true)),
                std::cmp::Ordering::Greater => low = middle + 1,
            }
        }
        Ok((low, false))
    }

    fn insert(call: &Call, this: HostRef<Self>, key: ValueRef, value: Option<Value>) -> Result<()> {
        let mut entry = (argument(call, 0).copy(key)?, value);
        let (at, is_there) = Self::search(call, this, key)?;
        let mut sorted = this.borrow_mut()?;
        let length = sorted.entries.len();
        if is_there && at < length {
            // The old entry is released after the borrow has ended.
            std::mem::swap(&mut sorted.entries[at], &mut entry);
            return Ok(());
        }
        call.spend(length.saturating_sub(at))?;
        sorted.charge.set((length + 1) * size_of_val(&entry))?;
        sorted.entries.insert(at.min(length), entry);
        Ok(())
    }

    fn contains(this: HostRef<Self>, call: &Call, key: Key) -> Result<bool> {
        Ok(Self::search(call, this, key.0)?.1)
    }
}

fn get(this: HostRef<Map>, call: &Call, key: Key) -> Result<Made<Parameter<1>>> {
    let (at, is_there) = Map::search(call, this, key.0)?;
    let value = this.borrow()?.entries.get(at).filter(|_| is_there).and_then(|(_, value)| value.clone());
    argument(call, 1).copy(value.ok_or_else(|| Exception::new("No such key"))?.view()).map(Made::new)
}

fn key_is_no_handle(arguments: &[TypeArgument]) -> std::result::Result<(), String> {
    if arguments[0].is_handle() { Err("a key could change behind a handle".into()) } else { Ok(()) }
}

fn bind(b: &mut Binder) {
    let mut map = b.reference_type::<Map>("map");
    map.template(["K", "V"], key_is_no_handle).traced();
    map.constructor(Map::new);
    map.method("get", get);
    map.method("contains", Map::contains);
    let put = |this: HostRef<Map>, call: &Call, key: Key, value: Given<Parameter<1>>| {
        Map::insert(call, this, key.0, Some(argument(call, 1).copy(value.0)?))
    };
    map.method("set", put).mutating();

    let mut set = b.reference_type::<Set>("set");
    set.template(["T"], key_is_no_handle).traced();
    set.constructor(Set::new);
    set.method("contains", Set::contains);
    set.method("size", |set: &Set| set.entries.len() as u32);
    set.method("add", |this: HostRef<Set>, call: &Call, key: Key| Set::insert(call, this, key.0, None)).mutating();
}

const SCRIPT: &str = r#"
    string demo() {
        map<string, Vector3> spawns;
        spawns.set("north", Vector3(0, 0, -9));
        spawns.set("east", Vector3(9, 0, 0));
        set<int> seen;
        seen.add(3);
        seen.add(1);
        seen.add(3);
        return spawns.get("north").z + " " + spawns.contains("west") + " " + seen.size();
    }
"#;

pub fn main() -> ophan::Result<()> {
    let engine = Engine::new();
    engine.bind(bind)?;
    assert_eq!(engine.load(SCRIPT)?.function::<(), String>("demo")?.call(())?, "-9 false 2");
    let refusal = engine.check("class Door {} set<Door@> doors;");
    assert!(format!("{refusal:?}").contains("a key could change behind a handle"));
    Ok(())
}
