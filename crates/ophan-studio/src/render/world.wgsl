// Surfaces under a sun and a sky, their shadows, and debug lines. Colours are linear.

struct View {
    to_clip: mat4x4f,
    to_shadow: mat4x4f,
    to_ray: mat4x4f,
    eye: vec4f,
    sun: vec4f,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read> joints: array<mat4x4f>;
@group(1) @binding(0) var base_color: texture_2d<f32>;
@group(1) @binding(1) var filtering: sampler;
@group(2) @binding(0) var shadows: texture_depth_2d;
@group(2) @binding(1) var is_nearer: sampler_comparison;

const SUN = vec3f(0.80, 0.74, 0.62);
const LIGHT_FROM_ABOVE = vec3f(0.34, 0.40, 0.50);
const LIGHT_FROM_BELOW = vec3f(0.20, 0.18, 0.17);
const ZENITH = vec3f(0.13, 0.32, 0.72);
const HORIZON = vec3f(0.62, 0.75, 0.88);
const NADIR = vec3f(0.07, 0.13, 0.24);

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) joints: vec4u,
    @location(5) weights: vec4f,
}

struct Instance {
    @location(6) row_x: vec4f,
    @location(7) row_y: vec4f,
    @location(8) row_z: vec4f,
    @location(9) color: vec4f,
    // The emissive colour, and the alpha cutoff.
    @location(10) glow: vec4f,
    // Roughness, metalness, the first joint or -1, and a capsule's stretch.
    @location(11) traits: vec4f,
}

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) @interpolate(flat) glow: vec4f,
    @location(5) @interpolate(flat) finish: vec2f,
}

fn to_world(vertex: Vertex, instance: Instance) -> mat4x4f {
    var outer = transpose(mat4x4f(instance.row_x, instance.row_y, instance.row_z, vec4f(0.0, 0.0, 0.0, 1.0)));
    if instance.traits.z < 0.0 {
        outer[3] += outer[1] * vertex.weights.x * instance.traits.w;
        return outer;
    }
    let at = vertex.joints + u32(instance.traits.z);
    let by = vertex.weights;
    return outer * (joints[at.x] * by.x + joints[at.y] * by.y + joints[at.z] * by.z + joints[at.w] * by.w);
}

@vertex
fn cast_shadow(vertex: Vertex, instance: Instance) -> @builtin(position) vec4f {
    return view.to_shadow * to_world(vertex, instance) * vec4f(vertex.position, 1.0);
}

@vertex
fn place(vertex: Vertex, instance: Instance) -> Point {
    let m = to_world(vertex, instance);
    let position = (m * vec4f(vertex.position, 1.0)).xyz;
    // The cofactors keep a normal upright under an uneven scale.
    let bent = mat3x3f(cross(m[1].xyz, m[2].xyz), cross(m[2].xyz, m[0].xyz), cross(m[0].xyz, m[1].xyz)) * vertex.normal;
    let normal = bent / max(length(bent), 1e-30);
    let clip = view.to_clip * vec4f(position, 1.0);
    return Point(clip, position, normal, vertex.uv, vertex.color * instance.color, instance.glow, instance.traits.xy);
}

fn sky(ray: vec3f) -> vec3f {
    return mix(HORIZON, select(NADIR, ZENITH, ray.y > 0.0), 1.0 - exp(-3.5 * abs(ray.y)));
}

fn sunlit(position: vec3f, normal: vec3f) -> f32 {
    // Stepping off the surface keeps it from shading itself.
    let seen = (view.to_shadow * vec4f(position + normal * view.sun.w * 3.0, 1.0)).xyz;
    let uv = seen.xy * vec2f(0.5, -0.5) + 0.5;
    let spread = 0.7 / vec2f(textureDimensions(shadows));
    var lit = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let offset = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
        lit += textureSampleCompareLevel(shadows, is_nearer, uv + offset * spread, seen.z) / 4.0;
    }
    return mix(lit, 1.0, smoothstep(0.95, 0.995, max(abs(seen.x), abs(seen.y))));
}

@fragment
fn shade(point: Point) -> @location(0) vec4f {
    let texel = textureSample(base_color, filtering, point.uv);
    let to_eye = normalize(view.eye.xyz - point.position);
    // Both sides of a triangle are lit, and one without normals is flat.
    let across = normalize(cross(dpdx(point.position), dpdy(point.position)));
    let face = faceForward(across, -to_eye, across);
    if texel.a < point.glow.w {
        discard;
    }
    let given = normalize(point.normal);
    let normal = select(face, faceForward(given, -face, given), length(point.normal) > 0.01);

    let albedo = texel.rgb * point.color.rgb;
    let sun = SUN * max(dot(normal, view.sun.xyz), 0.0) * sunlit(point.position, normal);
    let ambient = mix(LIGHT_FROM_BELOW, LIGHT_FROM_ABOVE, normal.y * 0.5 + 0.5);
    let gloss = 1.0 - point.finish.x;
    let highlight = pow(max(dot(normal, normalize(to_eye + view.sun.xyz)), 0.0), exp2(2.0 + 8.0 * gloss)) * gloss;
    let color = albedo * (ambient + sun) + mix(vec3f(0.35), albedo, point.finish.y) * highlight * sun + point.glow.rgb;
    let haze = 1.0 - exp(-distance(view.eye.xyz, point.position) / 900.0);
    return vec4f(mix(color, sky(-to_eye), haze), texel.a * point.color.a);
}

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Corner(vec4f(corner, 0.0, 1.0), (view.to_ray * vec4f(corner, 1.0, 0.0)).xyz);
}

@fragment
fn paint_sky(corner: Corner) -> @location(0) vec4f {
    return vec4f(sky(normalize(corner.ray)), 1.0);
}

struct LineEnd {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn place_line(@location(0) position: vec3f, @location(1) color: vec4f) -> LineEnd {
    // A line that lies on a surface is drawn a little in front of it.
    return LineEnd(view.to_clip * vec4f(mix(position, view.eye.xyz, 0.003), 1.0), color);
}

@fragment
fn paint_line(end: LineEnd) -> @location(0) vec4f {
    return end.color;
}
