//! Draws a game's world inside any `egui` area. It only presents: nothing here changes a game.
//!
//! A [`Viewport`] turns the world into a [`Picture`], which is plain data. Where [`install`] has given `egui` a device,
//! that is rendered into a texture of the viewport's own and copied to the screen. Without one, nothing is drawn.

mod meshes;
mod passes;
mod picture;
mod pipelines;
mod shapes;
mod view;

use std::sync::{Arc, Mutex};

use eframe::egui::{PaintCallbackInfo, Ui};
use eframe::egui_wgpu::{self, CallbackResources, CallbackTrait, ScreenDescriptor};
use ophan_game::{Game, Transform};

use self::meshes::Meshes;
use self::passes::Targets;
pub(crate) use self::passes::texture;
use self::picture::Picture;
use self::pipelines::Pipelines;
use self::view::{DefaultCamera, View};

/// Lets viewports draw through this renderer, whose target has `format`.
pub fn install(renderer: &mut egui_wgpu::Renderer, device: &wgpu::Device, format: wgpu::TextureFormat) {
    renderer.callback_resources.insert(Pipelines::new(device, format));
}

/// One view of a world.
#[derive(Default)]
pub struct Viewport {
    meshes: Meshes,
    default_camera: DefaultCamera,
    targets: Arc<Mutex<Option<Targets>>>,
}

impl Viewport {
    /// Paints behind the whole of `ui`, and takes no room. `camera` is a pose and a field of view in degrees; without
    /// it, the view is the scene's camera, or else one that takes in the scene.
    pub fn show(&mut self, ui: &mut Ui, game: &Game, camera: Option<(Transform, f32)>) {
        let (rect, drawn) = (ui.max_rect(), game.world().drawn());
        let pixels = (rect.size() * ui.ctx().pixels_per_point()).round();
        if pixels.min_elem() < 1.0 {
            return;
        }
        let of_scene = || game.world().camera().map(|camera| (camera.transform, camera.field_of_view));
        let (pose, field_of_view) = camera.or_else(of_scene).unwrap_or_else(|| self.default_camera.of(&drawn));
        let view = View::new(pose, field_of_view, pixels.x / pixels.y, &drawn);
        let picture = Picture::new(view, &drawn, game, &mut self.meshes);
        let job = Job { picture, size: [pixels.x as u32, pixels.y as u32], targets: self.targets.clone() };
        ui.painter().add(egui_wgpu::Callback::new_paint_callback(rect, job));
    }
}

struct Job {
    picture: Picture,
    size: [u32; 2],
    targets: Arc<Mutex<Option<Targets>>>,
}

impl CallbackTrait for Job {
    fn prepare(
        &self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        _: &ScreenDescriptor,
        encoder: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        if let (Some(pipelines), Ok(mut targets)) = (resources.get::<Pipelines>(), self.targets.lock()) {
            let size = self.size.map(|side| side.min(device.limits().max_texture_dimension_2d));
            targets.take_if(|targets| targets.size != size);
            let targets = targets.get_or_insert_with(|| Targets::new(device, pipelines, size));
            passes::render(device, queue, encoder, pipelines, targets, &self.picture);
        }
        Vec::new()
    }

    fn paint(&self, _: PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, resources: &CallbackResources) {
        if let (Some(pipelines), Ok(Some(targets))) = (resources.get::<Pipelines>(), self.targets.lock().as_deref()) {
            pass.set_pipeline(&pipelines.copy);
            pass.set_bind_group(0, &targets.finished, &[]);
            pass.draw(0..3, 0..1);
        }
    }
}
