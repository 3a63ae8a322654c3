//! Opens a window that viewports can draw in.

use std::time::Duration;

use eframe::egui::ViewportBuilder;

use crate::render;

/// How often a window that is idle or hidden looks whether it must close.
pub(crate) const PATIENCE: Duration = Duration::from_millis(500);

/// Why no window can be opened here, if that can be told without trying.
pub fn obstacle() -> Option<String> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_os = "macos"))) && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        return Some("there is no display".into());
    }
    adapter().err()
}

pub(crate) fn adapter() -> Result<wgpu::Adapter, String> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()));
    adapter.map_err(|_| "there is no graphics adapter with Vulkan, Metal or DirectX 12".into())
}

/// Shows `app` until its window is closed. It must be called on the main thread.
pub(crate) fn open<'a>(title: &str, viewport: ViewportBuilder, app: impl eframe::App + 'a) -> Result<(), String> {
    let create = |creation: &eframe::CreationContext| {
        if let Some(state) = &creation.wgpu_render_state {
            render::install(&mut state.renderer.write(), &state.device, state.target_format);
        }
        Ok(Box::new(app) as Box<dyn eframe::App + 'a>)
    };
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native(title, options, Box::new(create)).map_err(|error| format!("no window opens: {error}"))
}
