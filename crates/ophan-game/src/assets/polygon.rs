//! Cuts a face with many corners into triangles.

use earcut::Earcut;
use glam::{DVec3, Vec3};

/// Cutting one that is not convex takes time that grows with the square of this.
const MAX_CONCAVE_CORNERS: usize = 4096;

/// Indices into `corners`, which are at least three. The triangles face the way that the polygon does.
pub(super) fn triangulate(corners: &[[f32; 3]]) -> Result<Vec<[usize; 3]>, String> {
    let point = |index: usize| Vec3::from(corners[index % corners.len()]).as_dvec3();
    let normal_of = |[a, b, c]: [usize; 3]| (point(b) - point(a)).cross(point(c) - point(a));
    let fan: Vec<_> = (2..corners.len()).map(|last| [0, last - 1, last]).collect();
    let normal = fan.iter().copied().map(normal_of).sum::<DVec3>().normalize_or_zero();
    let is_flipped = |triangle: [usize; 3]| normal_of(triangle).dot(normal) < 0.0;
    if !fan.iter().copied().any(is_flipped) {
        return Ok(fan);
    }
    if corners.len() > MAX_CONCAVE_CORNERS {
        return Err(format!("a face that is not convex has more than {MAX_CONCAVE_CORNERS} corners; export triangles"));
    }
    let (across, along) = normal.any_orthonormal_pair();
    let flat = (0..corners.len()).map(|index| [point(index).dot(across), point(index).dot(along)]);
    let mut indices = Vec::new();
    Earcut::new().earcut(flat, &[], &mut indices);
    Ok(indices
        .as_chunks()
        .0
        .iter()
        .map(|&[a, b, c]| if is_flipped([a, b, c]) { [a, c, b] } else { [a, b, c] })
        .collect())
}
