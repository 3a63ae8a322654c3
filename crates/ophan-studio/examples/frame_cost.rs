//! Measures the CPU time that the studio's UI takes for a frame, from input to triangles, with large documents open.
//!
//! `cargo run --release -p ophan-studio --example frame_cost`

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::time::{Duration, Instant};

use eframe::egui::{
    Context, Event, Modifiers, MouseWheelUnit, PointerButton, Pos2, RawInput, Rect, TouchPhase, pos2, vec2,
};
use ophan_graph::{Graph, Link, Socket};
use ophan_studio::studio::Studio;

const NODES: u32 = 500;
const ENTITIES: u32 = 10_000;
const FRAMES: usize = 100;
const SCREEN: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1920.0, 1080.0));
/// In the panel that has the viewport and the graph.
const MIDDLE: Pos2 = pos2(1000.0, 450.0);
const CLOSEST_ZOOM: f32 = 1.25;
/// So much scrolling zooms by a factor of e.
const SCROLL_POINTS: f32 = 300.0;
const SECOND_ENTITY: Pos2 = pos2(120.0, 142.0);

struct Bench {
    studio: Studio,
    context: Context,
}

impl Bench {
    fn frame(&mut self, events: Vec<Event>) -> Duration {
        let (input, start) = (RawInput { screen_rect: Some(SCREEN), events, ..RawInput::default() }, Instant::now());
        let mut output = self.context.run_ui(input, |ui| self.studio.show(ui));
        std::hint::black_box(self.context.tessellate(output.shapes, output.pixels_per_point));
        output.textures_delta.clear();
        start.elapsed()
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.frame(vec![Event::PointerMoved(pos)]);
        self.frame(vec![Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE }]);
    }

    fn scroll(&mut self, points: f32) {
        let (unit, phase, modifiers) = (MouseWheelUnit::Point, TouchPhase::Move, Modifiers::NONE);
        self.frame(vec![
            Event::PointerMoved(MIDDLE),
            Event::MouseWheel { unit, delta: vec2(0.0, points), phase, modifiers },
        ]);
        (0..30).for_each(|_| _ = self.frame(Vec::new()));
    }

    /// Drags in a circle, which pans or orbits, so that no frame is like the one before.
    fn measure(&mut self, name: &str, button: PointerButton) {
        self.button(MIDDLE, button, true);
        let at = |frame: usize| MIDDLE + 150.0 * eframe::egui::Vec2::angled(frame as f32 / 10.0);
        let mut times: Vec<_> = (0..FRAMES).map(|frame| self.frame(vec![Event::PointerMoved(at(frame))])).collect();
        self.button(MIDDLE, button, false);
        times.sort();
        let [median, slow] = [FRAMES / 2, FRAMES * 95 / 100].map(|rank| times[rank].as_secs_f64() * 1e3);
        println!("{name:<44} {median:>9.2} {slow:>9.2}");
    }
}

/// A chain of prints, each of a sum.
fn graph() -> Graph {
    let (mut graph, mut last) = (Graph::new("Large"), 1);
    for id in 2..=NODES {
        let (is_sum, pair) = (id % 2 == 0, id / 2);
        let node = graph.add_node(if is_sum { "Math/Add" } else { "Debug/Print" });
        node.position = Some([(pair % 20) as f32 * 260.0, (pair / 20) as f32 * 240.0 + f32::from(is_sum) * 110.0]);
        if is_sum {
            node.set_value("a", id).set_value("b", 0.5);
        } else {
            graph.links.push(Link::new(Socket::new(id - 1, "result"), Socket::new(id, "text")));
            graph.links.push(Link::new(Socket::new(std::mem::replace(&mut last, id), "Next"), Socket::new(id, "In")));
        }
    }
    graph
}

fn scene() -> Result<String, std::fmt::Error> {
    let mut text = String::from("version = 1\n");
    for index in 0..ENTITIES {
        let (x, z) = (index % 100 * 2, index / 100 * 2);
        write!(text, "\n[[entity]]\nname = \"Crate {index}\"\nshape = \"Cube\"\nposition = [{x}, 0, {z}]\n")?;
    }
    Ok(text)
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("scenes"))?;
    fs::write(folder.path().join("ophan.toml"), "version = 1\nstart_scene = \"main\"\n")?;
    fs::write(folder.path().join("scenes/main.toml"), scene()?)?;
    fs::write(folder.path().join("large.graph"), graph().to_json())?;
    let mut bench = Bench { studio: Studio::open(folder.path())?, context: Context::default() };

    println!("{:<44} {:>9} {:>9}", "Milliseconds a frame, at 1920 x 1080", "median", "95%");
    [true, false].into_iter().for_each(|pressed| bench.button(SECOND_ENTITY, PointerButton::Primary, pressed));
    bench.measure("10,000 entities, orbiting", PointerButton::Primary);
    bench.studio.open_path("large.graph")?;
    bench.frame(Vec::new());
    bench.scroll(1000.0);
    let mut zoom = CLOSEST_ZOOM;
    for percent in [100_u8, 70, 55, 45, 30, 15] {
        let wanted = f32::from(percent) / 100.0;
        bench.scroll((wanted / std::mem::replace(&mut zoom, wanted)).ln() * SCROLL_POINTS);
        bench.measure(&format!("and 500 nodes, panning at {percent}%"), PointerButton::Middle);
    }
    Ok(())
}
