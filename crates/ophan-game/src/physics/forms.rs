//! The collision shapes of built-in shapes and models. Entities of one geometry and size share theirs.

use std::f32::consts::FRAC_PI_2;
use std::rc::Rc;

use glam::{Quat, Vec3};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::query::{Ray, RayCast};
use rapier3d::parry::shape::{Ball, Capsule, Cuboid, Cylinder, SharedShape, TriMesh, TriMeshFlags, TypedShape};
use rapier3d::parry::transformation::try_convex_hull;
use rustc_hash::FxHashMap;

use crate::state::State;
use crate::world::{Geometry, Part, Shape};
use crate::{Entry, Level};

/// Nothing collides as thinner than twice this.
const MIN_HALF_EXTENT: f32 = 0.001;
/// How far a shape reaches from its centre. Beyond these, the search for a time of impact is lost in rounding errors,
/// and takes thousands of times as long.
const MAX_ANCHORED_REACH: f32 = 50_000.0;
const MAX_LOOSE_REACH: f32 = 1000.0;
/// How far a plane reaches below its surface.
const PLANE_THICKNESS: f32 = 0.02;
/// The sides of a round shape where it has to be made of flat ones.
const SIDES: u32 = 16;
/// A size that is animated gives a new form every frame, so the cache is emptied when it has this many.
const MAX_CACHED: usize = 4096;
const HULL_FUEL: usize = 10_000;
const TRIANGLE_FUEL: usize = 20;

pub(crate) type Triangles = (Vec<Vec3>, Vec<[u32; 3]>);

pub(crate) struct Form {
    pub shape: SharedShape,
    /// Where the shape is in its entity's space.
    pub offset: Pose,
}

#[derive(Default)]
pub(super) struct Forms(FxHashMap<(Geometry, [u32; 3], bool), Option<Rc<Form>>>);

impl Forms {
    /// The form, if the part has any substance, and the fuel that making it has cost.
    pub fn of(&mut self, part: &Part, is_anchored: bool, state: &State) -> (Option<Rc<Form>>, usize) {
        let Some(geometry) = &part.geometry else { return (None, 0) };
        if self.0.len() >= MAX_CACHED {
            self.0.clear();
        }
        let mut work = 0;
        let key = (geometry.clone(), part.size.to_array().map(f32::to_bits), is_anchored);
        let form = self.0.entry(key).or_insert_with(|| {
            let reach = Vec3::splat(if is_anchored { MAX_ANCHORED_REACH } else { MAX_LOOSE_REACH });
            let form = match geometry {
                Geometry::Shape(shape) => Form::of_shape(*shape, half_extents(part.size).min(reach)),
                Geometry::Model(path) => {
                    let model = state.model(path).map_err(|cause| state.say(&Entry::new(Level::Error, cause))).ok()?;
                    let (mut points, triangles) = model.triangles();
                    points.iter_mut().for_each(|point| *point = (*point * part.size).clamp(-reach, reach));
                    work += triangles.len() * TRIANGLE_FUEL;
                    Form::of_model((points, triangles), is_anchored)?
                }
            };
            work += form.shape.as_convex_polyhedron().map_or(0, |_| HULL_FUEL);
            Some(Rc::new(form))
        });
        (form.clone(), work)
    }
}

impl Form {
    fn of_shape(shape: Shape, half: Vec3) -> Self {
        match shape {
            Shape::Part | Shape::Cube | Shape::Rectangle2D => Self::cuboid(Vec3::ZERO, half),
            Shape::Plane => Self::cuboid(Vec3::Y * (-PLANE_THICKNESS / 2.0), half.with_y(PLANE_THICKNESS / 2.0)),
            Shape::Capsule if half.y > half.x.max(half.z) => Self::capsule(half),
            Shape::Sphere | Shape::Capsule if half == Vec3::splat(half.x) => SharedShape::ball(half.x).into(),
            Shape::Sphere | Shape::Capsule => Self::hull(Ball::new(1.0).to_trimesh(SIDES, SIDES / 2).0, half),
            Shape::Cylinder => Self::cylinder(half),
            Shape::Circle2D => Self {
                offset: Pose::from_rotation(Quat::from_rotation_x(FRAC_PI_2)),
                ..Self::cylinder(Vec3::new(half.x, half.z, half.y))
            },
        }
    }

    /// An anchored model collides with its triangles, and a loose one with their convex hull.
    fn of_model((points, triangles): Triangles, is_anchored: bool) -> Option<Self> {
        if triangles.is_empty() {
            return None;
        }
        if !is_anchored {
            return Some(Self::hull(points, Vec3::ONE));
        }
        let has_area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| points[corner as usize]);
            (b - a).cross(c - a).length_squared() > 0.0
        };
        let triangles = triangles.into_iter().filter(has_area).collect();
        SharedShape::trimesh_with_flags(points, triangles, TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED)
            .ok()
            .map(Self::from)
    }

    fn cuboid(centre: Vec3, half: Vec3) -> Self {
        Self { shape: SharedShape::new(Cuboid::new(half)), offset: Pose::from_translation(centre) }
    }

    fn cylinder(half: Vec3) -> Self {
        if half.x == half.z {
            return SharedShape::cylinder(half.y, half.x).into();
        }
        Self::hull(Cylinder::new(1.0, 1.0).to_trimesh(SIDES).0, half)
    }

    fn capsule(half: Vec3) -> Self {
        let radius = half.x.max(half.z);
        let capsule = Capsule::new_y(half.y - radius, radius);
        if half.x == half.z {
            return SharedShape::new(capsule).into();
        }
        Self::hull(capsule.to_trimesh(SIDES, SIDES / 2).0, (half / radius).with_y(1.0))
    }

    /// The convex hull of the scaled points, or their bounding box where that is too flat or too small to have one.
    fn hull(mut points: Vec<Vec3>, scale: Vec3) -> Self {
        points.iter_mut().for_each(|point| *point *= scale);
        let bounds = Aabb::from_points(points.iter().copied());
        let (centre, half) = (bounds.center(), half_extents(bounds.extents()));
        // Working in a unit cube keeps rounding errors small, however thin the shape is.
        points.iter_mut().for_each(|point| *point = (*point - centre) / half);
        let hull = try_convex_hull(&outermost(&points)).ok().filter(|hull| volume(hull) > 0.01);
        let shape = hull.and_then(|(points, faces)| {
            SharedShape::convex_mesh(points.into_iter().map(|point| point * half).collect(), &faces)
        });
        shape.map_or_else(|| Self::cuboid(centre, half), |shape| Self { shape, offset: Pose::from_translation(centre) })
    }

    /// Whether a point in the shape's own space is inside it.
    pub fn contains(&self, point: Vec3) -> bool {
        match self.shape.as_trimesh() {
            Some(mesh) => mesh.local_aabb().contains_local_point(point) && encloses(mesh, point),
            None => self.shape.contains_local_point(point),
        }
    }

    /// Its surface in the shape's own space.
    pub fn triangles(&self) -> Triangles {
        match self.shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) => cuboid.to_trimesh(),
            TypedShape::Ball(ball) => ball.to_trimesh(SIDES, SIDES / 2),
            TypedShape::Cylinder(cylinder) => cylinder.to_trimesh(SIDES),
            TypedShape::Capsule(capsule) => capsule.to_trimesh(SIDES, SIDES / 2),
            TypedShape::ConvexPolyhedron(hull) => hull.to_trimesh(),
            TypedShape::TriMesh(mesh) => (mesh.vertices().to_vec(), mesh.indices().to_vec()),
            _ => unreachable!("no form has another shape"),
        }
    }
}

impl From<SharedShape> for Form {
    fn from(shape: SharedShape) -> Self {
        Self { shape, offset: Pose::IDENTITY }
    }
}

fn half_extents(size: Vec3) -> Vec3 {
    (size / 2.0).max(Vec3::splat(MIN_HALF_EXTENT))
}

/// The furthest point in each of about two hundred directions, so that a hull has few faces however fine its model is.
fn outermost(points: &[Vec3]) -> Vec<Vec3> {
    let range = || (-3i8..=3).map(f32::from);
    let grid = range().flat_map(|x| range().flat_map(move |y| range().map(move |z| Vec3::new(x, y, z))));
    let furthest = |direction: Vec3| {
        (0..points.len()).max_by(|&a, &b| points[a].dot(direction).total_cmp(&points[b].dot(direction)))
    };
    let mut chosen = Vec::from_iter(grid.filter(|cell| cell.abs().max_element() == 3.0).filter_map(furthest));
    chosen.sort_unstable();
    chosen.dedup();
    chosen.into_iter().map(|index| points[index]).collect()
}

fn volume((points, faces): &Triangles) -> f32 {
    let cone = |face: &[u32; 3]| {
        let [a, b, c] = face.map(|corner| points[corner as usize]);
        a.dot(b.cross(c)) / 6.0
    };
    faces.iter().map(cone).sum()
}

/// A point is inside a mesh if it sees the back of a triangle whichever way it looks. So it is not inside a room whose
/// walls face it, nor under a landscape.
fn encloses(mesh: &TriMesh, point: Vec3) -> bool {
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).all(|direction| {
        let hit = mesh.cast_local_ray_and_get_normal(&Ray::new(point, direction), f32::MAX, false);
        hit.is_some_and(|hit| mesh.triangle(hit.subshape).scaled_normal().dot(direction) > 0.0)
    })
}
