//! The Viewport panel: the scene through an orbiting camera, where a click picks an entity and arrows move it.

use eframe::egui::{
    Align2, Color32, FontId, Key, PointerButton, Pos2, Rect, Response, Sense, Stroke, Ui, Vec2, WidgetInfo, WidgetType,
    vec2,
};
use glam::{BVec3, Mat4, Vec3};
use ophan_game::{Drawn, Game, Geometry, Id, NO_ENTITY, Shape, Transform, Value};
use rustc_hash::FxHashMap;

use super::orbit::{FIELD_OF_VIEW, Orbit};
use super::{Change, Subject};
use crate::render::Viewport;
use crate::studio::{theme, widgets};

const ARROW_LENGTH: f32 = 70.0;
const AXES: [(Vec3, &str, Color32); 3] =
    [(Vec3::X, "Move x", theme::ERROR), (Vec3::Y, "Move y", theme::RUNNING), (Vec3::Z, "Move z", theme::ACCENT)];
const HINT: &str = "Drag to orbit, with the right button to pan. Scroll to zoom. F shows the selection.";

pub struct SceneViewport {
    viewport: Viewport,
    orbit: Orbit,
    /// The scene that the camera was last pointed at.
    framed: String,
    /// The corners of each model's box, by its path.
    model_bounds: FxHashMap<String, [Vec3; 2]>,
}

/// The box around an entity, in its own space.
struct Bounds {
    id: Id,
    pose: Transform,
    corners: [Vec3; 2],
    is_round: bool,
}

impl SceneViewport {
    pub fn new(viewport: Viewport) -> Self {
        Self { viewport, orbit: Orbit::default(), framed: String::new(), model_bounds: FxHashMap::default() }
    }

    pub fn forget_models(&mut self) {
        self.model_bounds.clear();
    }

    pub fn show(&mut self, ui: &mut Ui, subject: &mut Subject, has_keys: bool) {
        let (game, view) = (subject.game, ui.available_rect_before_wrap());
        if let Some(path) = subject.path.filter(|path| *path != self.framed) {
            self.framed = path.into();
            self.frame(game, NO_ENTITY);
        }
        if has_keys && !ui.ctx().text_edit_focused() && ui.input(|input| input.key_pressed(Key::F)) {
            self.frame(game, *subject.selected);
        }
        ui.painter().rect_filled(view, 0, theme::WELL);
        self.viewport.show(ui, game, Some((self.orbit.pose(), FIELD_OF_VIEW)));
        let response = ui.interact(view, ui.id().with("orbit"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Scene view"));
        self.steer(ui, &response);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            *subject.selected = self.pick(game, pointer, view);
        }
        self.outline(ui, game, *subject.selected, view);
        self.show_arrows(ui, subject, view);

        let hint = ui.painter().layout(HINT.into(), FontId::proportional(12.0), theme::TEXT, view.width() - 24.0);
        let place = Align2::LEFT_BOTTOM.anchor_size(view.left_bottom() + vec2(12.0, -9.0), hint.size());
        ui.painter().rect_filled(place.expand2(vec2(6.0, 3.0)), 4, Color32::from_black_alpha(130));
        ui.painter().galley(place.min, hint, theme::TEXT);
    }

    fn steer(&mut self, ui: &Ui, response: &Response) {
        if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
            self.orbit.turn(response.drag_delta());
        } else {
            self.orbit.pan(response.drag_delta(), response.rect);
        }
        if response.contains_pointer() {
            self.orbit.zoom(widgets::zoom_factor(ui));
        }
    }

    /// Points the camera at an entity, or for none at all of them.
    fn frame(&mut self, game: &Game, id: Id) {
        let drawn = game.world().drawn().into_iter().filter(|drawn| id == NO_ENTITY || drawn.id == id);
        let corners = drawn.flat_map(|drawn| self.bounds(game, &drawn).in_world()).chain(game.world().position(id));
        if let Some([min, max]) = extent(corners) {
            self.orbit.frame(min, max);
        }
    }

    fn pick(&mut self, game: &Game, pointer: Pos2, view: Rect) -> Id {
        let (origin, direction) = (self.orbit.pose().position, self.orbit.ray(pointer, view));
        let all = game.world().drawn().into_iter().map(|drawn| self.bounds(game, &drawn));
        let hits = all.filter_map(|bounds| Some((bounds.distance(origin, direction)?, bounds.id)));
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(NO_ENTITY, |(_, id)| id)
    }

    fn bounds(&mut self, game: &Game, drawn: &Drawn) -> Bounds {
        self.bounds_of(game, drawn.id, &drawn.geometry, drawn.transform, drawn.size)
    }

    fn bounds_of(&mut self, game: &Game, id: Id, geometry: &Geometry, pose: Transform, size: Vec3) -> Bounds {
        let centred = |extent: Vec3| [extent * -0.5, extent * 0.5];
        let corners = match geometry {
            Geometry::Model(path) => *self
                .model_bounds
                .entry(path.to_string())
                .or_insert_with(|| model_bounds(game, path).unwrap_or(centred(Vec3::ONE))),
            Geometry::Shape(Shape::Plane) => centred(Vec3::new(1.0, 0.0, 1.0)),
            Geometry::Shape(Shape::Rectangle2D | Shape::Circle2D) => centred(Vec3::new(1.0, 1.0, 0.0)),
            _ => centred(Vec3::ONE),
        };
        let is_round = matches!(geometry, Geometry::Shape(Shape::Sphere));
        Bounds { id, pose, corners: corners.map(|corner| corner * size), is_round }
    }

    fn outline(&mut self, ui: &Ui, game: &Game, id: Id, view: Rect) {
        let world = game.world();
        let (Some(geometry), Some(pose), Ok(Value::Vec3(size))) =
            (world.geometry(id), world.transform(id), world.attribute(id, "Size"))
        else {
            return;
        };
        let corners = self.bounds_of(game, id, &geometry, pose, size.into()).in_world();
        let corners = corners.map(|corner| self.orbit.project(corner, view));
        let edges = (0..8).flat_map(|from| [1, 2, 4].map(|axis| (from, from | axis))).filter(|(from, to)| from != to);
        for ends in edges.filter_map(|(from, to)| Some([corners[from]?, corners[to]?])) {
            ui.painter().line_segment(ends, Stroke::new(1.5, theme::WARNING));
        }
    }

    /// One for each axis of the world. Dragging its tip moves the selected entity that way.
    fn show_arrows(&self, ui: &Ui, subject: &mut Subject, view: Rect) {
        let (world, id) = (subject.game.world(), *subject.selected);
        let Some((position, root)) = world.position(id).and_then(|it| Some((it, self.orbit.project(it, view)?))) else {
            return;
        };
        let length = ARROW_LENGTH * self.orbit.scale_at(position, view);
        for (axis, name, color) in AXES {
            let Some(tip) = self.orbit.project(position + axis * length, view) else { continue };
            let handle = ui.interact(Rect::from_center_size(tip, Vec2::splat(20.0)), ui.id().with(name), Sense::DRAG);
            handle.widget_info(|| WidgetInfo::labeled(WidgetType::ResizeHandle, true, name));
            ui.painter().line_segment([root, tip], Stroke::new(2.5, color));
            ui.painter().circle_filled(tip, if handle.hovered() || handle.dragged() { 8.0 } else { 6.0 }, color);
            let metres = handle.drag_delta().dot(tip - root) / (tip - root).length_sq().max(100.0) * length;
            if metres != 0.0 {
                let parent = world.parent(id).and_then(|parent| world.transform(parent));
                let local = parent.unwrap_or(Transform::IDENTITY).to_inner(position + axis * metres);
                subject.change(Change::Attribute("Position", Value::Vec3(((local * 1e3).round() / 1e3).into())));
            }
        }
    }
}

impl Bounds {
    /// Each bit of a corner's index is one axis.
    fn in_world(&self) -> [Vec3; 8] {
        let [min, max] = self.corners;
        let corner = |index: usize| Vec3::select(BVec3::from([1, 2, 4].map(|axis| index & axis != 0)), max, min);
        std::array::from_fn(|index| self.pose.to_outer(corner(index)))
    }

    /// How far along a ray it is first met from outside.
    fn distance(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        // In this space it reaches from -1 to 1.
        let [min, max] = self.corners;
        let half = ((max - min) / 2.0).max(Vec3::splat(1e-3));
        let origin = (self.pose.to_inner(origin) - min.midpoint(max)) / half;
        let direction = self.pose.rotation.conjugate() * direction / half;
        let (near, far) = ((-Vec3::ONE - origin) / direction, (Vec3::ONE - origin) / direction);
        let (enters, leaves) = (near.min(far).max_element(), near.max(far).min_element());
        let misses_ball = self.is_round && origin.reject_from(direction).length() > 1.0;
        (0.0 < enters && enters <= leaves && !misses_ball).then_some(enters)
    }
}

fn model_bounds(game: &Game, path: &str) -> Option<[Vec3; 2]> {
    let model = game.model(path).ok()?;
    extent(model.nodes().iter().enumerate().flat_map(|(index, node)| {
        let matrix = model.rest_pose().matrix(index).map_or(Mat4::IDENTITY, |it| Mat4::from_cols_array(&it));
        let points = model.meshes()[node.meshes.clone()].iter().flat_map(|mesh| &mesh.positions);
        points.map(move |&point| matrix.transform_point3(point.into()))
    }))
}

fn extent(points: impl Iterator<Item = Vec3>) -> Option<[Vec3; 2]> {
    points.map(|point| [point; 2]).reduce(|[min, max], [point, _]| [min.min(point), max.max(point)])
}
