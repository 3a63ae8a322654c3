//! Draws a game's last frame without a window.

use eframe::egui::{CentralPanel, Context, Pos2, RawInput, Rect, vec2};
use eframe::egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use image::{DynamicImage, RgbImage, RgbaImage};
use ophan_game::Game;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::hud;
use crate::render::{self, Viewport};

/// Its rows are a multiple of 256 bytes, as a copy from a texture needs.
const SIZE: [u32; 2] = [1280, 720];
const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

/// The world and what scripts have drawn over it, 1280 by 720. It needs a graphics adapter, but no display.
pub fn screenshot(game: &Game) -> Result<RgbImage, String> {
    let (device, queue) = pollster::block_on(crate::window::adapter()?.request_device(&Default::default()))
        .map_err(|it| it.to_string())?;
    let mut renderer = Renderer::new(&device, FORMAT, RendererOptions { dithering: false, ..Default::default() });
    render::install(&mut renderer, &device, FORMAT);

    let (context, mut viewport) = (Context::default(), Viewport::default());
    let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(SIZE[0] as f32, SIZE[1] as f32)));
    let mut output = context.run_ui(RawInput { screen_rect, ..RawInput::default() }, |ui| {
        CentralPanel::no_frame().show(ui, |ui| {
            viewport.show(ui, game, None);
            hud::paint(ui, &game.drawings());
        });
    });
    for (id, changes) in std::mem::take(&mut output.textures_delta.set) {
        changes.iter().for_each(|change| renderer.update_texture(&device, &queue, id, change));
    }
    let (shapes, screen) =
        (context.tessellate(output.shapes, 1.0), ScreenDescriptor { size_in_pixels: SIZE, pixels_per_point: 1.0 });
    let mut encoder = device.create_command_encoder(&Default::default());
    let earlier = renderer.update_buffers(&device, &queue, &mut encoder, &shapes, &screen);

    let target = device.create_texture(&render::texture(
        SIZE,
        FORMAT,
        1,
        TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
    ));
    let view = &target.create_view(&Default::default());
    let color =
        wgpu::RenderPassColorAttachment { view, resolve_target: None, ops: Default::default(), depth_slice: None };
    let pass = encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() });
    renderer.render(&mut pass.forget_lifetime(), &shapes, &screen);

    let (size, usage) = (u64::from(SIZE[0] * SIZE[1] * 4), BufferUsages::COPY_DST | BufferUsages::MAP_READ);
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(SIZE[0] * 4), ..Default::default() };
    encoder.copy_texture_to_buffer(target.as_image_copy(), wgpu::TexelCopyBufferInfo { buffer, layout }, target.size());
    queue.submit(earlier.into_iter().chain([encoder.finish()]));

    buffer.slice(..).map_async(wgpu::MapMode::Read, drop);
    device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| error.to_string())?;
    let pixels = buffer.slice(..).get_mapped_range().map_err(|error| error.to_string())?.to_vec();
    Ok(DynamicImage::from(RgbaImage::from_raw(SIZE[0], SIZE[1], pixels).expect("the buffer has that size")).into())
}
