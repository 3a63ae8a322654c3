//! `ophan check --predefined`.

use std::fs;

use crate::{Outcome, ophan};

const HOST: &str = "\
typedef uint size_t;
enum Team { Red = 1, Blue = Red << 1, }
const int MAX_PLAYERS = 32;
funcdef bool Hook(Player@ player);
class string { size_t Length() const; string opAdd(const string &in) const; }
class array<class T> { uint length() const; void insertLast(const T &in if_handle_then_const value); }
class Vector { Vector(float, float, float); ~Vector(); float x, y, z; Vector opAdd(const Vector &in) const; }
class Player : Entity { string get_name() const; int frags { get const; set; } }
class Entity { Vector origin; void Think(); void Think(); }
interface Listener { void Heard(const string &in text); }
class pair<K, V> { K first; V second; funcdef void Visit(const K &in); }
class Ring<T> { T &opIndex(uint); }
namespace Game { Player@ Find(int index = MAX_PLAYERS); void Register(Hook@+ hook); T@ Spawn<T>(); }
void Log(const string &in format, const ?&in ...);
void Grow(Vector &);
Entity@ world;
";

fn check(host: impl AsRef<[u8]>, script: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("as.predefined"), host).unwrap();
    fs::write(folder.path().join("main.as"), script).unwrap();
    ophan(folder.path(), &["check", "--format", "short", "--predefined", "as.predefined", "main.as"])
}

#[test]
fn a_script_can_use_all_that_is_declared() {
    let script = "\
class Bot : Entity, Listener {
    void Think() override { Entity::Think(); origin = origin + Vector(0, 0, 1); }
    void Heard(const string &in text) { Log('%s %d', text, text.Length(), Blue); }
}
class Vector3 {}
void main() {
    Player@ player = Game::Find();
    player.frags += 1;
    @world = player;
    Grow(cast<Player>(world).origin);
    array<Player@> all = {player};
    all.insertLast(Game::Spawn<Player>());
    dictionary scores = {{all[0].name + 1, size_t(2)}};
    pair<int, string> entry;
    entry.first += entry.second.Length();
    Ring<int> ring = {1, 2};
    switch (ring[0]) { case MAX_PLAYERS: case Team::Red: break; }
    Game::Register(function(who) { return who.origin.x > 0; });
}";
    for host in [HOST.to_owned(), format!("\u{feff}{}", HOST.replace('\n', "\r\n"))] {
        let outcome = check(host, script);
        assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""));
    }
}

#[test]
fn the_habits_of_generated_files_are_understood() {
    let host = "\
enum Texture { Snow = 'O', Top = 2147483648 }
class Handle { void Handle(int id); }
class Message {}
class List<T> { List(int &in, T first); List(int &in, int &in) {repeat T}; funcdef bool less(T, T); void sort(T[]::less &in); }
class Set<T> { funcdef bool less(T, T); void sort(Set::less &in); }
Message@ last;
Message@ get_last();";
    let script =
        "void f() { Handle a(Snow); Message b(1, 'any'); List<bool> c(true); c.sort(function(x, y) { return x; }); }";
    let outcome = check(host, script);
    assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""));
}

#[test]
fn what_is_not_declared_is_an_error() {
    for (code, message) in [
        ("world.Thnik();", "main.as:1:18: error: `Entity` has no member named `Thnik`"),
        ("Game::Find('one');", "argument 1 must be `int`"),
        ("println(1);", "no variable, function or type named `println`"),
        ("'text'.substr(1);", "`string` has no member named `substr`"),
        ("Vector@ handle;", "there are no handles to `Vector`"),
    ] {
        let outcome = check(HOST, &format!("void f() {{ {code} }}"));
        assert!(outcome.code == Some(1) && outcome.stderr.contains(message), "{code}: {}", outcome.stderr);
    }
}

#[test]
fn a_default_argument_that_names_nothing_is_an_error() {
    let locals: String = (0..100).map(|n| format!("int v{n};")).collect();
    let outcome = check("void Hit(int force = MISSING);", &format!("void f() {{ {locals} Hit(); }}"));
    assert!(outcome.code == Some(1) && outcome.stderr.contains("named `MISSING`"), "{}", outcome.stderr);
}

#[test]
fn a_file_without_a_string_adds_to_the_library() {
    let outcome = check(
        "class Vector3 { int lane; } void print(int);",
        "void f(Vector3 v) { print(v.lane); println('a'.substr(sqrt(1.f))); }",
    );
    assert_eq!(outcome.code, Some(0), "{}", outcome.stderr);
}

#[test]
fn what_an_engine_writes_is_read_back() {
    let script = "int f(array<string>@ all) { all.sortAsc(); Vector3 v(1, 2, 3); println('' + v.x); return all[0].findFirst('a'); }";
    let outcome = check(ophan::Engine::new().predefined(), script);
    assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""));
}

#[test]
fn mistakes_in_the_file_are_reported_and_the_rest_is_used() {
    let outcome = check("void a(Unknown);\nclass A : B {} class B : A {}", "void f() { a(1); A one; }");
    assert_eq!(
        (outcome.code, &*outcome.stderr),
        (Some(0), "as.predefined:1:8: warning: there is no type named `Unknown`\n")
    );
    let outcome = check("void broken(;\nvoid b();", "void f() { b(); }");
    assert_eq!((outcome.code, &*outcome.stderr), (Some(1), "as.predefined:1:13: error: expected a type, found `;`\n"));
    let outcome = ophan(crate::repository(), &["check", "--predefined", "missing.predefined", "main.as"]);
    assert!(outcome.code == Some(1) && outcome.stderr.contains("cannot read `missing.predefined`"));
}
