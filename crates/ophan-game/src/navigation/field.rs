//! The ground as a grid of columns, each with the heights at which a walker can stand. `rerecast` makes it.

use glam::{UVec2, Vec2, Vec3, Vec3A, Vec3Swizzles};
use rapier3d::parry::bounding_volume::Aabb;
use rerecast::{Aabb3d, AreaType, BuildContoursFlags, CompactHeightfield, HeightfieldBuilder, PolygonNavmesh};

use super::Walker;
use crate::physics::Solid;

/// The cosine of the steepest slope, a little over 45°.
const MIN_LEVELNESS: f32 = 0.7;
/// A walker's height in layers of the grid, and how many of those it can step up.
const HEIGHT_LAYERS: f32 = 20.0;
const CLIMB_LAYERS: u16 = 6;
const MAX_LAYERS: f32 = 60_000.0;
/// The least radius that cells are sized by, as a share of the height.
const MIN_SLIMNESS: f32 = 0.05;
/// A cell is a quarter of a walker's radius wide. It grows up to the radius to keep to the first of these numbers of
/// cells, and beyond it to keep to the second.
const USUAL_CELLS: f32 = 250_000.0;
const MAX_CELLS: f32 = 1_500_000.0;
const MAX_CELLS_ACROSS: f32 = 8000.0;
/// How many cells all the triangles may cover together, each counted as often as it is covered.
const MAX_COVERAGE: usize = 100_000_000;
const CELLS_PER_FUEL: usize = 4;

/// In cells: how far an outline may stray, the longest edge, the smallest island and the smallest region.
const OUTLINE_ERROR: f32 = 1.0;
const MAX_EDGE: u16 = 96;
const MIN_ISLAND: u16 = 4;
const MIN_REGION: u16 = 400;
const MAX_CORNERS: u16 = 6;

pub(super) struct Field {
    pub walker: Walker,
    /// Whether all the ground is at one height.
    pub is_level: bool,
    grid: CompactHeightfield,
}

impl Field {
    /// Takes the navigable solids and the obstacles in `space`, and adds the fuel that it costs to `work`.
    pub fn new(walker: Walker, space: Aabb, solids: &[&Solid], work: &mut usize) -> Result<Self, String> {
        if solids.is_empty() {
            return Err("no enabled entity with a shape or a model is `navigable`".into());
        }
        let Vec3 { x: width, y: height, z: depth } = space.extents();
        let size_for = |cells: f32| (width * depth / cells).sqrt();
        let scale = walker.radius.max(walker.height * MIN_SLIMNESS);
        let cell_size = size_for(USUAL_CELLS).clamp(scale / 4.0, scale).max(size_for(MAX_CELLS));
        let cell_size = cell_size.max(width.max(depth) / MAX_CELLS_ACROSS);
        let cell_height = (walker.height / HEIGHT_LAYERS).max(height / MAX_LAYERS);
        let headroom = (walker.height / cell_height).round().max(1.0) as u16;
        let climb = CLIMB_LAYERS.min(headroom / 3);

        let aabb = Aabb3d { min: space.mins - Vec3::Y * cell_height / 2.0, max: space.maxs };
        let mut columns = HeightfieldBuilder { aabb, cell_size, cell_height }.build().map_err(text)?;
        let mut coverage = usize::from(columns.width) * usize::from(columns.height);
        for solid in solids {
            let (points, triangles) = solid.triangles();
            for corners in triangles.into_iter().map(|corners| corners.map(|corner| points[corner as usize])) {
                let covered = Aabb::from_points(corners).intersection(&space).map_or(Vec3::ZERO, |it| it.extents());
                coverage += (covered.xz() / cell_size + 2.0).element_product() as usize;
                *work = coverage / CELLS_PER_FUEL;
                if coverage > MAX_COVERAGE {
                    return Err("too many large shapes lie on top of each other".into());
                }
                // Where tops are within a layer of each other, the walkable one wins: a rug is no obstacle.
                columns.rasterize_triangle(corners.map(Vec3A::from), area_of(solid, corners), 1).map_err(text)?;
            }
        }
        columns.filter_walkable_low_height_spans(headroom);

        let grid = columns.into_compact(headroom, climb).map_err(text)?;
        let mut field = Self { walker, is_level: grid.spans.windows(2).all(|pair| pair[0].y == pair[1].y), grid };
        solids.iter().for_each(|solid| field.hollow_out(solid));
        field.grid.erode_walkable_area((walker.radius / cell_size - 0.01).ceil() as u16);
        Ok(field)
    }

    /// Cuts the ground into convex polygons.
    pub fn polygons(&mut self) -> Result<PolygonNavmesh, String> {
        if !self.grid.areas.iter().any(AreaType::is_walkable) {
            return Err("nothing that is `navigable` is level, clear and wide enough to stand on".into());
        }
        self.grid.build_distance_field();
        self.grid.build_regions(0, MIN_ISLAND, MIN_REGION).map_err(text)?;
        self.grid.dist = Vec::new();
        let outlines = self.grid.build_contours(OUTLINE_ERROR, MAX_EDGE, BuildContoursFlags::default());
        outlines.into_polygon_mesh(MAX_CORNERS).map_err(text)
    }

    /// The size of a cell, and the height of a layer.
    pub fn cell(&self) -> Vec3 {
        Vec3::splat(self.grid.cell_size).with_y(self.grid.cell_height)
    }

    pub fn origin(&self) -> Vec3 {
        self.grid.aabb.min
    }

    /// The heights at which there is ground in the point's column.
    pub fn heights(&self, point: Vec3) -> impl Iterator<Item = f32> {
        let spans = self.column_of(point.xz()).map(|column| self.spans(column)).unwrap_or_default();
        spans.map(|span| self.height(span))
    }

    /// The point, at the height of the nearest ground in its column.
    pub fn grounded(&self, point: Vec3) -> Vec3 {
        let nearest = self.heights(point).min_by(|a, b| (a - point.y).abs().total_cmp(&(b - point.y).abs()));
        point.with_y(nearest.unwrap_or(point.y))
    }

    /// Only surfaces are drawn into the grid, so the floor inside a tall box still seems free.
    fn hollow_out(&mut self, solid: &Solid) {
        if solid.bounds.extents().y < self.walker.height - 2.0 * self.grid.cell_height {
            return;
        }
        let last = UVec2::new(self.grid.width.into(), self.grid.height.into()).saturating_sub(UVec2::ONE);
        let [from, to] = [solid.bounds.mins, solid.bounds.maxs].map(|it| self.in_cells(it.xz()).as_uvec2().min(last));
        for column in (from.y..=to.y).flat_map(|z| (from.x..=to.x).map(move |x| UVec2::new(x, z))) {
            let centre = self.origin().xz() + (column.as_vec2() + 0.5) * self.grid.cell_size;
            for span in self.spans(column) {
                if solid.contains(Vec3::new(centre.x, self.height(span) + self.walker.height / 2.0, centre.y)) {
                    self.grid.areas[span] = AreaType::NOT_WALKABLE;
                }
            }
        }
    }

    fn in_cells(&self, point: Vec2) -> Vec2 {
        (point - self.origin().xz()) / self.grid.cell_size
    }

    fn column_of(&self, point: Vec2) -> Option<UVec2> {
        let column = self.in_cells(point);
        (column.min_element() >= 0.0).then(|| column.as_uvec2())
    }

    fn spans(&self, UVec2 { x, y: z }: UVec2) -> std::ops::Range<usize> {
        let is_inside = x < self.grid.width.into() && z < self.grid.height.into();
        if is_inside { self.grid.cell_at(x as u16, z as u16).index_range() } else { 0..0 }
    }

    fn height(&self, span: usize) -> f32 {
        self.origin().y + f32::from(self.grid.spans[span].y) * self.grid.cell_height
    }
}

/// A model may be wound either way, so a face counts whichever way it looks. One that is an underside has no headroom,
/// or is hollowed out.
fn area_of(solid: &Solid, [a, b, c]: [Vec3; 3]) -> AreaType {
    let is_level = (b - a).cross(c - a).normalize_or_zero().y.abs() >= MIN_LEVELNESS;
    if solid.part.navigable && is_level { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE }
}

fn text(error: impl ToString) -> String {
    error.to_string()
}
