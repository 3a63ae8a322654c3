// Copies a viewport's texture to the screen.

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var filtering: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), uv);
}

fn color_at(uv: vec2f) -> vec3f {
    // The sampler repeats, so an edge must not be blended with the opposite one.
    let margin = 0.5 / vec2f(textureDimensions(image));
    return textureSample(image, filtering, clamp(uv, margin, 1.0 - margin)).rgb;
}

@fragment
fn linear_color(corner: Corner) -> @location(0) vec4f {
    return vec4f(color_at(corner.uv), 1.0);
}

@fragment
fn gamma_color(corner: Corner) -> @location(0) vec4f {
    let color = color_at(corner.uv);
    return vec4f(select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, 12.92 * color, color < vec3f(0.0031308)), 1.0);
}
