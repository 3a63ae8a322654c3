//! What the three languages have in common.

use std::cell::RefCell;
use std::fs;
use std::rc::Rc;

use ophan::{Backend, Vector3};
use ophan_game::bridge::Api;
use ophan_game::{Game, GameBuilder, Level, Value};
use tempfile::TempDir;

use super::{assert_plays, lines, play, project};
use crate::{folder_with, ophan};

/// One behaviour, written three times.
const COURIERS: [(&str, &str); 3] = [
    (
        "courier.as",
        r#"class Courier {
            float speed; uint parcel; int steps = 0;
            void Start() {
                parcel = Instance::Add("Cube");
                EditAttribute("Anchored", true, parcel);
                SetPosition(parcel, Vector3(0, -4, 0));
                Events::On("hit", this.Hit);
                WaitFrames(2);
                print("rested", GetFrame(), Random::Int(1, 1000));
            }
            void Hit(Vector3 place, uint other) { print("hit", int(place.y * 2), other == parcel); SetHealth(other, 5); }
            void Update() {
                RayHit hit;
                if (Raycast(Vector3(0, 0, 0), Vector3(0, -1, 0), 9, hit) && ++steps == 1) Events::Emit("hit", hit.position, hit.entityId);
                SetLocalPosition(GetEntity(), GetLocalPosition(GetEntity()) + Vector3(speed, 0, 0));
            }
        }"#,
    ),
    (
        "courier.lua",
        r#"local parcel, steps = nil, 0
        return {
            Start = function()
                parcel = instance.add("Cube")
                rustic.edit_attribute("Anchored", true, parcel)
                rustic.set_position(parcel, { x = 0, y = -4, z = 0 })
                Events.on("hit", function(place, other)
                    print("hit", math.floor(place.y * 2 + 0.5), other == parcel)
                    rustic.set_health(other, 5)
                end)
                rustic.wait_frames(2)
                print("rested", rustic.get_frame(), rustic.random_int(1, 1000))
            end,
            Update = function()
                local hit = rustic.raycast({ 0, 0, 0 }, { 0, -1, 0 }, 9)
                if hit then steps = steps + 1 end
                if hit and steps == 1 then Events.emit("hit", { hit.position, hit.entityId }) end
                local x, y, z = rustic.get_translation()
                rustic.set_translation(x + rustic.get_property("speed"), y, z)
            end,
        }"#,
    ),
    (
        "courier.js",
        r#"let parcel, steps = 0;
        globalThis.behavior = {
            async Start() {
                parcel = instance.add("Cube");
                rustic.edit_attribute("Anchored", true, parcel);
                rustic.set_position(parcel, { x: 0, y: -4, z: 0 });
                Events.on("hit", (place, other) => {
                    print("hit", Math.round(place.y * 2), other === parcel);
                    rustic.set_health(other, 5);
                });
                await rustic.wait_frames(2);
                print("rested", rustic.get_frame(), rustic.random_int(1, 1000));
            },
            Update() {
                const hit = rustic.raycast([0, 0, 0], [0, -1, 0], 9);
                if (hit && ++steps === 1) Events.emit("hit", [hit.position, hit.entityId]);
                const [x, y, z] = rustic.get_translation();
                rustic.set_translation(x + rustic.get_property("speed"), y, z);
            },
        };"#,
    ),
];

/// A game in this process, with its console.
fn load(folder: &TempDir, configure: fn(GameBuilder) -> GameBuilder) -> (Game, Rc<RefCell<Vec<String>>>) {
    let entries = Rc::<RefCell<Vec<String>>>::default();
    let console = entries.clone();
    let builder = Game::builder().backend(Backend::Vm).language(ophan_lua::language()).language(ophan_js::language());
    let builder = builder.console(move |entry| {
        console.borrow_mut().extend((entry.level() != Level::Notice).then(|| entry.text().into()))
    });
    (configure(builder).load(folder.path()).unwrap(), entries)
}

#[test]
fn one_behaviour_gives_the_same_console_and_world_in_each_language() {
    let [angelscript, lua, javascript] = COURIERS.map(|courier| {
        let (mut game, console) = load(&project(&[courier]), |builder| builder);
        (0..5).for_each(|_| game.step());
        assert_eq!((game.world().position(1).unwrap().x, game.world().health(2)), (7.5, Some(5.0)), "{console:?}");
        (console.take(), game.world().state_hash())
    });
    assert_eq!(angelscript.0.len(), 2);
    assert_eq!((&lua, &javascript), (&angelscript, &angelscript));
}

#[test]
fn each_language_has_every_function() {
    /// These deal in AngelScript's own objects.
    const ANGELSCRIPT_ONLY: [&str; 1] = ["GetScript"];
    let bindings = Game::builder().empty().unwrap().engine().bindings();
    let wanted = bindings
        .functions()
        .iter()
        .filter(|it| ophan_graph::is_script_api(it) && !ANGELSCRIPT_ONLY.contains(&it.name()));
    let paths: Vec<_> = wanted.map(|it| Api::path_of(it.namespace(), it.name())).collect();
    assert!(paths.len() > 100);
    let checks = |check: fn(&String) -> String| paths.iter().map(check).collect::<String>();
    let lua = checks(|path| format!("if type({path}) ~= 'function' then print('Lua lacks {path}') end\n"))
        + "for name, it in pairs(rustic) do assert(type(it) == 'function', name) end return {}";
    let js = checks(|path| format!("if (typeof {path} !== 'function') print('JavaScript lacks {path}');\n"));
    assert_plays(&[("a.lua", &lua), ("a.js", &(js + "behavior = {};"))], 1, &[]);
}

#[test]
fn a_function_that_a_host_binds_needs_no_glue() {
    let lua = "print(rustic.maps_split_path({ { 1, 2, 3 }, { x = 4, y = 5, z = 6 } }).x, rustic.maps_split_path({})) return {}";
    let js = "print(rustic.maps_split_path([[1, 2, 3], [4, 5, 6]], 1).x, rustic.maps_split_path([])); behavior = {};";
    let (_game, console) = load(&project(&[("a.lua", lua), ("a.js", js)]), |builder| {
        builder.bind(|b, _| {
            let split = |found: &mut Vector3, path: Vec<Vector3>, at: i32| {
                path.get(at as usize).map(|it| *found = *it).is_some()
            };
            b.namespace("Maps", |b| _ = b.function("SplitPath", split).params(["found", "path", "at = 0"]));
        })
    });
    assert_eq!(console.take(), ["1.0 nil", "4 undefined"]);
}

#[test]
fn events_cross_between_all_three_and_are_checked() {
    let angelscript = r#"class A {
        void Start() { Events::On("ping", this.Ping); Events::Emit("ping", "as", 9007199254740993); }
        void Ping(string from, int64 number) { print("as", from, number); }
    }"#;
    let lua = "local function hear(...) print('lua', ...) end
        return { Start = function()
            Events.once('ping', hear); Events.on('hit', hear); Events.off('hit', hear)
            print(select(2, pcall(Events.emit, 'ping', { 'lua', print })))
            Events.emit('hit', { { 1, 2, 3 } })
        end }";
    let js = "behavior = { Start() {
        Events.on('ping', (...all) => print('js', ...all)); Events.on('hit', print);
        try { Events.emit('ping', ['js', 0.5]); } catch (error) { print(error.message); }
        Events.emit('ping', ['js', 2]);
    }, Update() { rustic.destroy_entity(rustic.entity_id()); Events.emit('ping', ['late', 3]); } };";
    let expected = [
        "b.lua:4: `Events.emit` takes (name: string, values?: any[]), not (\"ping\", a list of 2)",
        "The event `ping` takes (String, Integer), not (String, Number)",
        "as as 9007199254740993",
        "lua as 9007199254740993",
        "js as 9007199254740993",
        r#"{"x":1,"y":2,"z":3} undefined"#,
        "as js 2",
        "js js 2",
        "as late 3",
    ];
    assert_plays(&[("a.as", angelscript), ("b.lua", lua), ("c.js", js)], 2, &expected);
}

#[test]
fn coroutines_wait_and_can_be_stopped() {
    let lua = "local function tick(name) while true do print(name, rustic.get_frame()) rustic.wait_frames() end end
        return { Start = function()
            local ticker = rustic.start_coroutine(tick, 'lua')
            rustic.wait_frames(2)
            rustic.stop_coroutine(ticker)
        end }";
    let js = "async function tick(name) { for (;;) { print(name, rustic.get_frame()); await rustic.wait_frames(); } }
        behavior = { async Start() {
            const ticker = rustic.start_coroutine(tick, 'js');
            await rustic.wait_seconds(1 / 60);
            rustic.stop_coroutine(ticker);
        } };";
    assert_plays(&[("a.lua", lua), ("b.js", js)], 6, &["lua 1", "js 1", "lua 2", "js 2", "lua 3"]);
}

#[test]
fn colours_saves_and_keys_have_their_own_forms() {
    let lua = "return { Start = function()
        rustic.EditAttribute('Color', { r = 1, g = 0.5, b = 0, a = 0.25 })
        rustic.save_set('volume', 0.5)
        rustic.log('warn', rustic.key('W').held)
    end }";
    let js = "behavior = { Start() {
        print(rustic.get_attribute('Color', Game.scene.E1), rustic.save_get('volume', 1), rustic.save_get('none'));
        print(Game.scene.List(), Game.scene.List('Nowhere'), rustic.key_events(), rustic.is_key_down(Key.W));
    } };";
    let expected = ["[warn] false", r#"{"r":1,"g":0.5,"b":0,"a":0.25} 0.5 undefined"#, "[1,2] [] [] false"];
    assert_plays(&[("a.lua", lua), ("b.js", js)], 1, &expected);
}

#[test]
fn lua_finds_adds_and_clones_entities_and_reads_input() {
    let lua = "return {
        FixedUpdate = function(dt) print(dt, rustic.fixed_delta_time(), rustic.delta_time()) end,
        Update = function()
            local desk = rustic.find_entity('Room/Desk')
            print(desk, Game.scene.Find('Room.Desk'), Game.scene.List('Room')[1], rustic.find_entity('Nowhere'))
            local chair = instance.add('assets/chair.obj', desk)
            print(rustic.GetAttribute('Model', chair), rustic.GetAttribute('Parent', instance.clone(chair, 1)))
            warn(rustic.any_key_pressed(), rustic.input('jump').pressed, rustic.key('Space').axis == 1)
            print(rustic.key_events()[1].key)
            rustic.set_enabled(false)
        end,
        OnDisable = function() print('off') end,
    }";
    let scene = "version = 1
        entity = [{ name = 'Room', script = [{ file = 'a.lua' }] }, { name = 'Desk', parent = 'Room' }]";
    let folder = folder_with(&[
        ("ophan.toml", "version = 1\nstart_scene = 'main'\nfixed_rate = 4\ninput.jump = ['Space']"),
        ("scenes/main.toml", scene),
        ("assets/chair.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3"),
        ("a.lua", lua),
        ("keys", "1 press Space"),
    ]);
    let outcome = ophan(folder.path(), &["play", ".", "--headless", "--frames", "2", "--input", "keys"]);
    let expected = ["0.25 0.25 0.25", "2 2 2 nil", "assets/chair.obj 1", "[warn] true true true", "Space", "off"];
    assert_eq!(lines(&outcome), expected, "{}", outcome.stderr);
}

#[test]
fn random_numbers_follow_the_projects_seed() {
    let folder = project(&[
        ("a.lua", "print(math.random(1 << 40)) return {}"),
        ("b.js", "print(Math.random()); behavior = {};"),
    ]);
    let run = |seed| ophan(folder.path(), &["play", ".", "--headless", "--frames", "1", "--seed", seed]);
    let (first, again, other) = (run("1"), run("1"), run("2"));
    assert_eq!((lines(&first).len(), &first.stdout), (2, &again.stdout));
    assert!(lines(&first).iter().zip(lines(&other)).all(|(a, b)| *a != b));
}

#[test]
fn a_script_that_spawns_itself_as_it_loads_is_stopped() {
    for file in
        [("a.lua", "instance.clone(rustic.entity_id()) return {}"), ("a.js", "instance.clone('E1'); behavior = {};")]
    {
        let outcome = play(&[file], 1);
        assert!(outcome.code == Some(70) && outcome.stdout.contains("spawn each other too deeply"), "{outcome:?}");
    }
}

#[test]
fn editor_types_are_written_and_refreshed() {
    let folder = folder_with(&[]);
    assert_eq!(ophan(folder.path(), &["types"]).code, Some(65));
    assert_eq!(ophan(folder.path(), &["new", "game"]).code, Some(0));
    let path = |name| folder.path().join("game").join(name);
    let (lua, typescript) = (path("types/ophan.d.lua"), path("types/ophan.d.ts"));
    mlua::Lua::new().load(fs::read(&lua).unwrap()).exec().unwrap();
    assert!(fs::read_to_string(lua).unwrap().contains("---@return Vector3\nfunction rustic.get_position(entity) end"));

    [&typescript, &path("jsconfig.json")].iter().for_each(|file| fs::write(file, "{}").unwrap());
    assert_eq!(ophan(folder.path(), &["types", "game"]).code, Some(0));
    assert!(fs::read_to_string(typescript).unwrap().contains("  get_translation(): [number, number, number];"));
    assert_eq!(fs::read_to_string(path("jsconfig.json")).unwrap(), "{}");
}

#[test]
fn a_mod_is_held_to_its_permissions_and_its_own_limits() {
    let manifest = "version = 1\nname = 'test'\nstart_scene = 'main'\n[mods.limits]\nfuel = 100_000\nmemory = 100_000";
    let lua = "return { Start = function()
        print(select(2, pcall(rustic.create_entity)), select(2, pcall(Events.on, 'ping', print)))
    end, Update = function() print('lua') state[1] = ('x'):rep(200000) end }";
    let js = "behavior = { Start() {
        try { rustic.set_health(1, 0); } catch (error) { print(error.message); }
        rustic.save_set('fine', true);
    }, Update() { print('js', rustic.save_get('fine')); } };";
    let settings =
        |id, file| format!("id = '{id}'\nversion = '1.0.0'\npermissions = ['save']\n[[script]]\nfile = '{file}'");
    let (a, b) = (settings("a", "main.lua"), settings("b", "main.js"));
    let mods = [("mods/a/mod.toml", &*a), ("mods/a/main.lua", lua), ("mods/b/mod.toml", &b), ("mods/b/main.js", js)];
    let expected = [
        "mods/a/main.lua:2: `CreateEntity` needs the permission `entity` mods/a/main.lua:2: `Events` needs the permission `events`",
        "`SetHealth` needs the permission `entity`",
        "lua",
        "[error] mods/a/main.lua:3: Out of memory; mod a is stopped",
        "    in Update at mods/a/main.lua:3",
        "js true",
        "js true",
    ];
    assert_plays(&[&[("ophan.toml", manifest)], &mods[..]].concat(), 2, &expected);
}

#[test]
fn check_reports_syntax_errors_in_files_that_nothing_attaches() {
    let outcome = ophan(project(&[("lib/a.lua", "\nend"), ("lib/b.js", "\n\n}")]).path(), &["check", "."]);
    let said = outcome.stdout + &outcome.stderr;
    assert!(outcome.code == Some(1) && said.contains("lib/a.lua:2: ") && said.contains("lib/b.js:3:1: "), "{said}");
}

#[test]
fn a_reload_keeps_state_properties_and_subscriptions() {
    let lua = "local word, fresh = require 'lib.word', 0
        state.count = 0
        Events.on('ping', function() print('top', word) end)
        return {
            Start = function() rustic.set_property('speed', 2.5) Events.on('ping', function() print(state.count) end) end,
            Update = function()
                state.count, fresh = state.count + 1, fresh + 1
                print(word, state.count, fresh, rustic.get_property('speed'))
            end,
        }";
    let js = "import word from './lib/word.js'; let fresh = 0;
        state.count = 0;
        Events.on('ping', () => print('top', word));
        behavior = {
            Start() { rustic.set_property('speed', 2.5); Events.on('ping', () => print(state.count)); },
            Update() { print(word, ++state.count, ++fresh, rustic.get_property('speed')); },
        };";
    for (script, library, start) in
        [(("a.lua", lua), "lib/word.lua", "return"), (("a.js", js), "lib/word.js", "export default")]
    {
        let folder = project(&[script, (library, &format!("{start} 'old'"))]);
        let (mut game, console) = load(&folder, |builder| builder);
        let mut save_and_step = |text: &str| {
            fs::write(folder.path().join(library), format!("{start} {text}")).unwrap();
            game.reload();
            game.host().emit("ping", &[Value::String("".into()), Value::Integer(0)]).unwrap();
            game.step();
            console.take()
        };
        assert_eq!(save_and_step("'old'"), ["top old", "0", "old 1 1 2.5"]);
        assert_eq!(save_and_step("'new'"), ["1", "top new", "new 2 1 2.5"]);
        let broken = save_and_step("'unclosed");
        assert!(broken[0].starts_with(&format!("{library}:1")), "{broken:?}");
        assert_eq!(broken[1..], ["2", "top new", "new 3 2 2.5"]);
    }
}

#[test]
fn an_endless_loop_in_a_mod_stops_that_mod_alone() {
    let manifest = "version = 1\nname = 'test'\nstart_scene = 'main'\n[mods.limits]\nfuel = 100_000";
    let settings = |id, file| format!("id = '{id}'\nversion = '1.0.0'\n[[script]]\nfile = '{file}'");
    let folder = project(&[
        ("ophan.toml", manifest),
        ("mods/a/mod.toml", &settings("a", "main.lua")),
        ("mods/a/main.lua", "return { Update = function() while true do end end }"),
        ("mods/b/mod.toml", &settings("b", "main.js")),
        ("mods/b/main.js", "behavior = { Update() { for (;;) {} } };"),
        ("mods/c/mod.toml", &settings("c", "main.lua")),
        ("mods/c/main.lua", "return { Update = function() print('runs on') end }"),
    ]);
    let said = ophan(folder.path(), &["play", ".", "--headless", "--frames", "2"]).stdout;
    let counts =
        ["exhausted; mod a is stopped", "exhausted; mod b is stopped", "runs on"].map(|it| said.matches(it).count());
    assert_eq!(counts, [1, 1, 2], "{said}");
}
