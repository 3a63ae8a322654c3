//! Writes small glTF and GLB files.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// A file whose accessors 0 and 1 are the corners and the triangles of a cube of size 1.
pub struct GltfFile {
    buffer: Vec<u8>,
    views: Vec<String>,
    accessors: Vec<String>,
    clips: Vec<String>,
    rest: String,
}

pub const CUBE_MESH: &str = r#""meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}]"#;

impl GltfFile {
    /// `rest` is the other members of the top object.
    pub fn new(rest: &str) -> Self {
        let file =
            Self { buffer: Vec::new(), views: Vec::new(), accessors: Vec::new(), clips: Vec::new(), rest: rest.into() };
        let corners: Vec<f32> =
            (0..8).flat_map(|corner| [0, 1, 2].map(|axis| (corner >> axis & 1) as f32 - 0.5)).collect();
        let sides = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        file.floats("VEC3", &corners).bytes("SCALAR", sides.map(|[a, b, c, d]| [a, b, c, a, c, d]).as_flattened())
    }

    /// Adds the next accessor.
    pub fn floats(self, kind: &str, numbers: &[f32]) -> Self {
        self.accessor(kind, 5126, numbers.len(), numbers.iter().flat_map(|number| number.to_le_bytes()).collect())
    }

    /// Adds the next accessor.
    pub fn bytes(self, kind: &str, numbers: &[u8]) -> Self {
        self.accessor(kind, 5121, numbers.len(), numbers.to_vec())
    }

    fn accessor(mut self, kind: &str, component: u32, numbers: usize, bytes: Vec<u8>) -> Self {
        let width = [("VEC3", 3), ("VEC4", 4), ("MAT4", 16)].iter().find(|it| it.0 == kind).map_or(1, |it| it.1);
        let (view, count, offset, length) = (self.views.len(), numbers / width, self.buffer.len(), bytes.len());
        self.views.push(format!(r#"{{"buffer": 0, "byteOffset": {offset}, "byteLength": {length}}}"#));
        self.accessors.push(format!(
            r#"{{"bufferView": {view}, "componentType": {component}, "count": {count}, "type": "{kind}"}}"#
        ));
        self.buffer.extend(bytes);
        self
    }

    /// Adds a clip with one channel, whose keys are at 0 and 1 seconds.
    pub fn clip(mut self, name: &str, node: usize, path: &str, interpolation: &str, values: &[f32]) -> Self {
        let (input, output) = (self.accessors.len(), self.accessors.len() + 1);
        self.clips.push(format!(
            r#"{{"name": "{name}", "channels": [{{"sampler": 0, "target": {{"node": {node}, "path": "{path}"}}}}],
                "samplers": [{{"input": {input}, "output": {output}, "interpolation": "{interpolation}"}}]}}"#
        ));
        self.floats("SCALAR", &[0.0, 1.0]).floats(if path == "rotation" { "VEC4" } else { "VEC3" }, values)
    }

    pub fn buffer(&self) -> &[u8] {
        &self.buffer
    }

    pub fn json(&self, uri: Option<&str>) -> String {
        let uri = uri.map(|uri| format!(r#", "uri": "{uri}""#)).unwrap_or_default();
        let [views, accessors, clips] = [&self.views, &self.accessors, &self.clips].map(|items| items.join(", "));
        format!(
            r#"{{"asset": {{"version": "2.0"}}, "buffers": [{{"byteLength": {}{uri}}}],
            "bufferViews": [{views}], "accessors": [{accessors}], "animations": [{clips}], {}}}"#,
            self.buffer.len(),
            self.rest
        )
    }

    pub fn embedded(&self) -> String {
        self.json(Some(&format!("data:application/octet-stream;base64,{}", STANDARD.encode(&self.buffer))))
    }

    pub fn binary(&self) -> Vec<u8> {
        let word = |number: usize| (number as u32).to_le_bytes();
        let json = self.json(None);
        let chunks =
            [&word(json.len())[..], b"JSON", json.as_bytes(), &word(self.buffer.len()), b"BIN\0", &self.buffer]
                .concat();
        [&b"glTF"[..], &word(2), &word(12 + chunks.len()), &chunks].concat()
    }
}
