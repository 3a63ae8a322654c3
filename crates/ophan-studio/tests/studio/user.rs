//! Someone at the studio, who finds things by their names and works them with the pointer and the keys.

use std::fs;

use eframe::egui::accesskit::Role;
use eframe::egui::{
    Event, Key, Modifiers, MouseWheelUnit, OutputCommand, PointerButton, Pos2, Rect, TouchPhase, Vec2, ViewportCommand,
    ViewportEvent, ViewportId, vec2,
};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};
use ophan_studio::studio::Studio;
use tempfile::TempDir;

pub const MANIFEST: &str = "version = 1\nname = \"test\"\nstart_scene = \"main\"\n";
pub const SCENE: &str = "scenes/main.toml";
const FRAME_SECONDS: f32 = 0.1;

pub struct User {
    harness: Harness<'static, Studio>,
    pub folder: TempDir,
    pub clipboard: String,
    pub commands: Vec<ViewportCommand>,
}

impl User {
    /// Opens a project with these files, and a manifest and an empty scene unless they are among them.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in [("ophan.toml", MANIFEST), (SCENE, "version = 1\n")].iter().chain(files) {
            let file = folder.path().join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        Self::at(folder)
    }

    /// Opens a project whose one entity, `Thing`, has this script.
    pub fn with_script(path: &str, text: &str) -> Self {
        let scene = format!("version = 1\n[[entity]]\nname = \"Thing\"\n[[entity.script]]\nfile = \"{path}\"\n");
        Self::with(&[(SCENE, &scene), (path, text)])
    }

    fn at(folder: TempDir) -> Self {
        let studio = Studio::open(folder.path()).unwrap();
        let builder = Harness::builder().with_size([1440.0, 900.0]).with_step_dt(FRAME_SECONDS);
        let harness = builder.build_ui_state(|ui, studio| studio.show(ui), studio);
        Self { harness, folder, clipboard: String::new(), commands: Vec::new() }
    }

    /// Starts the studio anew on the same folder.
    pub fn reopen(self) -> Self {
        drop(self.harness);
        Self::at(self.folder)
    }

    /// Presses Ctrl-C in the terminal that it was started from.
    pub fn interrupt(&mut self) -> &mut Self {
        let context = self.harness.ctx.clone();
        self.harness.state_mut().leave(&context);
        self.frames(2)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder.path().join(path)).unwrap()
    }

    /// Changes a file as another program would.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::write(self.folder.path().join(path), content).unwrap();
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.folder.path().join(path).exists()
    }

    pub fn frames(&mut self, count: usize) -> &mut Self {
        for _ in 0..count {
            self.harness.step();
            let output = self.harness.output();
            self.commands.extend(output.viewport_output.values().flat_map(|viewport| viewport.commands.clone()));
            for command in &output.platform_output.commands {
                if let OutputCommand::CopyText(text) = command {
                    self.clipboard.clone_from(text);
                }
            }
        }
        self
    }

    /// For long enough that typing has paused, and the folder was looked at.
    pub fn wait(&mut self) -> &mut Self {
        self.frames(8)
    }

    pub fn send(&mut self, event: Event) -> &mut Self {
        self.harness.event(event);
        self.frames(1)
    }

    fn nodes(&self) -> impl DoubleEndedIterator<Item = (String, Node<'_>)> {
        let named = |node: Node<'_>| {
            let node = node.accesskit_node();
            node.label().or_else(|| node.value().filter(|_| node.role() == Role::Label))
        };
        self.harness.query_all_by(|_| true).filter_map(move |node| Some((named(node)?, node)))
    }

    /// Of namesakes, it is the one that was drawn last, as a menu is.
    fn find(&self, name: &str) -> Node<'_> {
        let found = self.nodes().rfind(|(other, _)| other == name);
        found.unwrap_or_else(|| panic!("there is no `{name}` among {:?}", self.names())).1
    }

    pub fn names(&self) -> Vec<String> {
        self.nodes().map(|(name, _)| name).collect()
    }

    pub fn count(&self, name: &str) -> usize {
        self.nodes().filter(|(other, _)| other == name).count()
    }

    /// The whole of the last name that contains `part`.
    #[track_caller]
    pub fn sees(&self, part: &str) -> String {
        let found = self.names().into_iter().rfind(|name| name.contains(part));
        found.unwrap_or_else(|| panic!("`{part}` is in none of {:?}", self.names()))
    }

    #[track_caller]
    pub fn does_not_see(&self, part: &str) {
        assert_eq!(self.names().into_iter().find(|name| name.contains(part)), None);
    }

    pub fn value(&self, name: &str) -> String {
        self.find(name).value().unwrap()
    }

    /// Where something is on the screen. A field on a node says where it is in the graph, whose layer is moved.
    pub fn rect(&self, name: &str) -> Rect {
        let is_drawn = |node: &Node| node.accesskit_node().role() == Role::GraphicsObject;
        let titles = self.nodes().filter(|(_, node)| is_drawn(node)).map(|(label, _)| label);
        let is_its_node = |label: String| label.strip_suffix("node").is_some_and(|title| name.starts_with(title));
        let on_node = { titles }.any(is_its_node) && !is_drawn(&self.find(name));
        let to_screen = self.harness.ctx.memory(|memory| memory.to_global.values().next().copied());
        to_screen.filter(|_| on_node).unwrap_or_default() * self.find(name).rect()
    }

    pub fn place(&self, name: &str) -> Pos2 {
        self.rect(name).center()
    }

    pub fn hover(&mut self, pos: Pos2) -> &mut Self {
        self.send(Event::PointerMoved(pos))
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) -> &mut Self {
        self.send(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE })
    }

    pub fn click_at(&mut self, pos: Pos2, button: PointerButton) -> &mut Self {
        self.hover(pos).button(pos, button, true).button(pos, button, false).frames(3)
    }

    pub fn click(&mut self, name: &str) -> &mut Self {
        self.click_at(self.place(name), PointerButton::Primary)
    }

    pub fn right_click(&mut self, name: &str) -> &mut Self {
        self.click_at(self.place(name), PointerButton::Secondary)
    }

    pub fn double_click(&mut self, name: &str) -> &mut Self {
        let (pos, button) = (self.place(name), PointerButton::Primary);
        self.hover(pos).frames(4);
        for pressed in [true, false, true, false] {
            self.button(pos, button, pressed);
        }
        self.frames(4)
    }

    pub fn drag_with(&mut self, button: PointerButton, from: Pos2, to: Pos2) -> &mut Self {
        self.hover(from).button(from, button, true);
        for fraction in [0.5, 0.75, 1.0, 1.0] {
            self.hover(from.lerp(to, fraction));
        }
        self.button(to, button, false).frames(3)
    }

    pub fn drag(&mut self, from: &str, to: &str) -> &mut Self {
        self.drag_with(PointerButton::Primary, self.place(from), self.place(to))
    }

    pub fn drag_by(&mut self, name: &str, by: Vec2) -> &mut Self {
        self.drag_with(PointerButton::Primary, self.place(name), self.place(name) + by)
    }

    pub fn scroll(&mut self, points: f32) -> &mut Self {
        let (unit, phase, modifiers) = (MouseWheelUnit::Point, TouchPhase::Move, Modifiers::NONE);
        self.send(Event::MouseWheel { unit, delta: vec2(0.0, points), phase, modifiers }).wait()
    }

    pub fn key(&mut self, modifiers: Modifiers, key: Key, pressed: bool) -> &mut Self {
        self.send(Event::Key { key, physical_key: Some(key), pressed, repeat: false, modifiers })
    }

    pub fn press(&mut self, key: Key) -> &mut Self {
        self.key(Modifiers::NONE, key, true).key(Modifiers::NONE, key, false).frames(2)
    }

    pub fn command(&mut self, key: Key) -> &mut Self {
        self.key(Modifiers::COMMAND, key, true).key(Modifiers::COMMAND, key, false).frames(2)
    }

    pub fn type_text(&mut self, text: &str) -> &mut Self {
        self.send(Event::Text(text.into())).frames(1)
    }

    /// Replaces what a field holds.
    pub fn fill(&mut self, name: &str, text: &str) -> &mut Self {
        self.click(name).command(Key::A).type_text(text).press(Key::Enter)
    }

    /// Saves, and reads a file back.
    pub fn saved(&mut self, path: &str) -> String {
        self.click("Save").read(path)
    }

    /// Clicks the window's close button.
    pub fn close_window(&mut self) -> &mut Self {
        self.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
        self.frames(4)
    }
}
