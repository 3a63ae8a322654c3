//! Shortest paths, which `polyanya` finds in the plane and the [`Field`] lays on the ground.

use glam::{Vec2, Vec3, Vec3Swizzles};
use polyanya::{Coords, Mesh, Polygon, Vertex};
use rapier3d::parry::query::{PointQueryWithLocation, Ray, RayCast};
use rapier3d::parry::shape::TriMesh;
use rerecast::PolygonNavmesh;

use super::field::Field;
use crate::maths::Random;
use crate::physics::Physics;

/// `polyanya`'s tolerances suit a mesh in metres with cells of this size, so it gets every mesh at that scale.
const PLANE_CELL: f32 = 0.125;
/// A point on the mesh's edge is moved this many cells inwards, so that rounding does not put it outside.
const INSET: f32 = 0.02;
const RETRY_INSET: f32 = 0.3;
/// How many layers of the field a path may be off the ground.
const HEIGHT_ERROR: f32 = 1.5;
/// Ends that are further from the mesh are brought this near first, so that the squares of distances stay finite.
const MAX_SNAP: f32 = 1e7;
const SAMPLES_PER_FUEL: usize = 4;

pub(super) struct NavMesh {
    field: Field,
    plane: Mesh,
    /// The same polygons as triangles in world space. Their heights are right only at their corners.
    surface: TriMesh,
    /// The area of each triangle and those before it.
    running_areas: Vec<f64>,
}

impl NavMesh {
    pub fn new(mut field: Field) -> Result<Self, String> {
        let polygons = field.polygons()?;
        let fan = |corners: Vec<u32>| (2..corners.len()).map(move |at| [corners[0], corners[at - 1], corners[at]]);
        let triangles = polygons.polygons().flat_map(|corners| fan(corners.map(u32::from).collect()));
        let points = Vec::from_iter(polygons.vertices.iter().map(|it| field.origin() + it.as_vec3() * field.cell()));
        let has_area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| polygons.vertices[corner as usize].xz().as_i64vec2());
            (b - a).perp_dot(c - a) != 0
        };
        let surface = TriMesh::new(points, triangles.filter(has_area).collect());
        let surface = surface.map_err(|_| "what is `navigable` is too small to stand on")?;
        let running_areas = Vec::from_iter(surface.triangles().scan(0.0, |total, triangle| {
            *total += f64::from(triangle.area());
            Some(*total)
        }));
        Ok(Self { plane: flatten(&polygons, surface.vertices())?, field, surface, running_areas })
    }

    /// Adds the fuel that it costs to `work`.
    pub fn path(&self, start: Vec3, end: Vec3, work: &mut usize) -> Option<Vec<Vec3>> {
        let (start, end) = (self.snap(start), self.snap(end));
        let search = |start, end| self.plane.path(self.locate(start)?, self.locate(end)?);
        // Once in a great while, a search from a point that is in line with a corner loses its way.
        let found =
            search(start, end).or_else(|| search(self.nearest(start, RETRY_INSET), self.nearest(end, RETRY_INSET)));
        // A search looks at about as many polygons as the way has, squared, and one that fails at all that it can reach.
        let polygons = self.plane.layers[0].polygons.len();
        *work += found.as_ref().map_or(polygons, |found| found.polygons().len().pow(2).min(polygons));

        let mut corners = Vec::from_iter(found?.path.into_iter().map(|corner| self.lift(corner)));
        corners.pop();
        let mut path = vec![self.field.grounded(start)];
        for corner in corners.into_iter().chain([end.xz()]) {
            *work += self.follow_ground(&mut path, corner) / SAMPLES_PER_FUEL;
        }
        Some(path)
    }

    pub fn random_point(&self, random: &mut Random) -> Vec3 {
        let share = f64::from(random.fraction()) * self.running_areas.last().copied().unwrap_or_default();
        let triangle = self.surface.triangle(self.running_areas.partition_point(|&area| area < share) as u32);
        let along = Vec2::new(random.fraction(), random.fraction());
        let along = if along.element_sum() > 1.0 { 1.0 - along } else { along };
        self.field.grounded(triangle.a + (triangle.b - triangle.a) * along.x + (triangle.c - triangle.a) * along.y)
    }

    /// Puts a point from the field, which is only as exact as its layers, on the very surface.
    pub fn settle(&self, point: Vec3, physics: &mut Physics) -> Vec3 {
        let cell = self.field.cell();
        physics.ground_near(point, cell.x + 3.0 * cell.y).unwrap_or(point)
    }

    /// The point of the mesh under one who stands at `point`, or else the nearest.
    fn snap(&self, point: Vec3) -> Vec3 {
        let point = point.clamp(Vec3::splat(-MAX_SNAP), Vec3::splat(MAX_SNAP));
        let height = self.field.walker.height;
        let floor =
            self.field.heights(point).filter(|floor| (-height / 4.0..height).contains(&(point.y - floor))).last();
        let feet = floor.map_or(point, |floor| point.with_y(floor));

        let plumb =
            |way: Vec3| self.surface.cast_local_ray(&Ray::new(feet, way), height / 2.0, true).map(|it| way * it);
        match floor.and_then(|_| plumb(Vec3::NEG_Y).or_else(|| plumb(Vec3::Y))) {
            Some(offset) => feet + offset,
            None => self.nearest(feet, INSET),
        }
    }

    /// The nearest point of the mesh, moved so many cells towards the middle of its triangle.
    fn nearest(&self, point: Vec3, inset: f32) -> Vec3 {
        let (nearest, (triangle, _)) = self.surface.project_local_point_and_get_location(point, false);
        nearest.point.move_towards(self.surface.triangle(triangle).center(), inset * self.field.cell().x)
    }

    fn locate(&self, point: Vec3) -> Option<Coords> {
        let flat = (point - self.field.origin()).xz() / self.field.cell().x * PLANE_CELL;
        self.plane.get_closest_point_at_height(flat, point.y)
    }

    fn lift(&self, flat: Vec2) -> Vec2 {
        self.field.origin().xz() + flat / PLANE_CELL * self.field.cell().x
    }

    /// Goes on in a straight line to `target`, with a corner wherever the ground bends. Returns how often it looked.
    fn follow_ground(&self, path: &mut Vec<Vec3>, target: Vec2) -> usize {
        let Some(&start) = path.last() else { return 0 };
        let cell = self.field.cell();
        let count = (start.xz().distance(target) / cell.x).ceil() as usize;
        let count = if self.field.is_level { count.min(1) } else { count };
        let tolerance = HEIGHT_ERROR * cell.y;
        // The slopes of the lines from the last corner that pass near enough to all the ground since.
        let (mut corner, mut previous, mut slopes) = (start, start, (f32::MIN, f32::MAX));
        for step in 1..=count {
            let flat = if step == count { target } else { start.xz().lerp(target, step as f32 / count as f32) };
            let point = self.field.grounded(Vec3::new(flat.x, previous.y, flat.y));
            let slope = |from: Vec3, offset| (point.y + offset - from.y) / from.xz().distance(flat);
            if previous != corner && !(slopes.0..=slopes.1).contains(&slope(corner, 0.0)) {
                path.push(previous);
                (corner, slopes) = (previous, (f32::MIN, f32::MAX));
            }
            slopes = (slopes.0.max(slope(corner, -tolerance)), slopes.1.min(slope(corner, tolerance)));
            previous = point;
        }
        if count > 0 || path.len() == 1 {
            path.push(previous);
        }
        count
    }
}

/// `polyanya` has a conversion of its own, which takes time in the square of the number of vertices.
fn flatten(polygons: &PolygonNavmesh, points: &[Vec3]) -> Result<Mesh, String> {
    let mut users = vec![Vec::new(); points.len()];
    let mut flat = Vec::new();
    for (index, corners) in (0..).zip(polygons.polygons()) {
        let mut corners = Vec::from_iter(corners.map(u32::from));
        corners.reverse();
        corners.iter().for_each(|&corner| users[corner as usize].push(index));
        flat.push(Polygon::new(corners, false));
    }
    let vertices =
        polygons.vertices.iter().zip(users).map(|(at, users)| Vertex::new(at.xz().as_vec2() * PLANE_CELL, users));
    let mut mesh = Mesh::new(vertices.collect(), flat).map_err(|error| error.to_string())?;
    mesh.layers[0].set_heights(points.iter().map(|point| point.y).collect()).map_err(|error| error.to_string())?;
    mesh.reorder_neighbors_ccw_and_fix_corners();
    Ok(mesh)
}
