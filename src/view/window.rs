//! The window: its events, its keys, and scenes that arrive from the thread that reloads them.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use eddyline::bake::Subject;
use eddyline::{Error, Recipe, Result};
use glam::Vec2;
use winit::application::ApplicationHandler;
use winit::event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use super::drawing::overlay::Overlay;
use super::drawing::painter::{Drawing, Painter, Shot};
use super::drawing::submit::guarded;
use super::watch::{Loader, Stamps};
use super::{Options, Shown, device, screenshot};

const KEYS: &str = "drag: orbit  right-drag: pan  wheel: zoom  R: reset  space: pause  arrows: scrub  Home: start\n\
                    L: lines  O: depth, speed  1-5: flow, ocean, noise, particles, river  S: screenshot  H: hide this";

/// Shows the recipe until the window is closed. `tell` is given each message.
pub(crate) fn open(options: Options, tell: fn(String)) -> Result<()> {
    let recipe = options.loader.load()?;
    let events =
        EventLoop::new().map_err(|cause| no_window(format!("there is no display ({cause})")))?;
    let mut app = App {
        start: Some((options, recipe)),
        viewer: None,
        outcome: Ok(()),
        tell,
    };
    events.run_app(&mut app).map_err(no_window)?;
    app.outcome
}

fn no_window(cause: impl std::fmt::Display) -> Error {
    Error::Resources(format!(
        "cannot open a window: {cause}. `--screenshot FILE` needs none"
    ))
}

struct App {
    start: Option<(Options, Recipe)>,
    viewer: Option<Viewer>,
    outcome: Result<()>,
    tell: fn(String),
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some((options, recipe)) = self.start.take() {
            self.outcome = Viewer::new(events, options, recipe, self.tell)
                .map(|viewer| self.viewer = Some(viewer));
            self.outcome.as_ref().inspect_err(|_| events.exit()).ok();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match self.viewer.as_mut().map(|viewer| viewer.handle(event)) {
            Some(Ok(true)) | None => return,
            Some(outcome) => self.outcome = outcome.map(drop),
        }
        self.viewer = None;
        events.exit();
    }
}

struct Viewer {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    painter: Arc<Painter>,
    shown: Shown,
    shot: Shot,
    /// Asks for another subject, and brings each new scene, or why there is none.
    reloader: (Sender<Subject>, Receiver<Result<Shown>>),
    problem: Option<String>,
    is_paused: bool,
    shows_keys: bool,
    cursor: Vec2,
    held: Option<MouseButton>,
    last_frame: Instant,
    /// The caption, when it was made, and the frames since.
    caption: (Option<Drawing>, Instant, u32),
    tell: fn(String),
}

impl Viewer {
    fn new(
        events: &ActiveEventLoop,
        options: Options,
        recipe: Recipe,
        tell: fn(String),
    ) -> Result<Self> {
        let name = options
            .loader
            .path
            .as_ref()
            .map_or(String::new(), |path| format!("{} - ", path.display()));
        let size = winit::dpi::LogicalSize::new(options.size[0], options.size[1]);
        let attributes = Window::default_attributes()
            .with_title(name + "eddyline")
            .with_inner_size(size);
        let window = Arc::new(events.create_window(attributes).map_err(no_window)?);
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle(Box::new(
            events.owned_display_handle(),
        ));
        // Debug builds would otherwise ask for validation layers, and run slower for it.
        let descriptor = wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..descriptor
        };
        let instance = wgpu::Instance::new(descriptor.with_env());
        let surface = instance
            .create_surface(window.clone())
            .map_err(|_| device::no_adapter())?;
        let (adapter, gpu) = device::open(&instance, &surface)?;
        let mut configuration = surface
            .get_default_config(&adapter, 0, 0)
            .ok_or_else(device::no_adapter)?;
        // The shaders give colours as they are to be shown.
        let plain = [
            wgpu::TextureFormat::Bgra8Unorm,
            wgpu::TextureFormat::Rgba8Unorm,
        ];
        let formats = surface.get_capabilities(&adapter).formats;
        configuration.format = plain
            .into_iter()
            .find(|it| formats.contains(it))
            .unwrap_or(configuration.format);
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        tell(format!("drawing on the {gpu}"));

        let painter = Arc::new(Painter::new(
            &gpu,
            configuration.format,
            if gpu.is_software() { 1 } else { 4 },
        ));
        let stamps = Stamps::of(recipe.inputs().iter());
        let shown = Shown::new(&painter, &recipe, options.subject)?;
        let (ask, asked) = channel();
        let (deliver, delivered) = channel();
        shown
            .notes_with(&options)
            .iter()
            .for_each(|note| tell(format!("note: {note}")));
        let shot = shown.first_shot(&options);
        let shared = painter.clone();
        let now = Instant::now();
        std::thread::spawn(move || {
            reload(
                &options.loader,
                &shared,
                (stamps, options.subject),
                &asked,
                &deliver,
            )
        });
        window.request_redraw();
        Ok(Self {
            window,
            surface,
            configuration,
            painter,
            shown,
            shot,
            reloader: (ask, delivered),
            problem: None,
            is_paused: false,
            shows_keys: true,
            cursor: Vec2::ZERO,
            held: None,
            last_frame: now,
            caption: (None, now, 0),
            tell,
        })
    }

    /// Gives whether to stay open.
    fn handle(&mut self, event: WindowEvent) -> Result<bool> {
        match event {
            WindowEvent::CloseRequested => return Ok(false),
            // winit makes up a press for each key that is down when the window gains focus. The
            // real one may follow.
            WindowEvent::KeyboardInput {
                event,
                is_synthetic: false,
                ..
            } if event.state.is_pressed() => {
                return Ok(self.press(event.logical_key));
            }
            WindowEvent::MouseInput { state, button, .. } => {
                self.held = (state == ElementState::Pressed).then_some(button)
            }
            WindowEvent::MouseWheel {
                delta: MouseScrollDelta::LineDelta(_, notches),
                ..
            } => self.shot.camera.zoom(notches),
            WindowEvent::MouseWheel {
                delta: MouseScrollDelta::PixelDelta(pixels),
                ..
            } => self.shot.camera.zoom(pixels.y as f32 / 40.0),
            WindowEvent::CursorMoved { position, .. } => {
                let cursor =
                    Vec2::new(position.x as f32, position.y as f32) / self.shot.size[1] as f32;
                match (
                    self.held,
                    cursor - std::mem::replace(&mut self.cursor, cursor),
                ) {
                    (Some(MouseButton::Left), drag) => self.shot.camera.orbit(drag),
                    (Some(_), drag) => self.shot.camera.pan(drag),
                    (None, _) => {}
                }
            }
            WindowEvent::RedrawRequested => self.frame()?,
            _ => {}
        }
        Ok(true)
    }

    fn press(&mut self, key: Key) -> bool {
        let subjects = [
            Subject::Flow,
            Subject::Ocean,
            Subject::Noise,
            Subject::Particles,
            Subject::River,
        ];
        match key {
            Key::Named(NamedKey::Escape) => return false,
            Key::Named(NamedKey::Space) => self.is_paused ^= true,
            Key::Named(NamedKey::Home) => self.shot.time = 0.0,
            Key::Named(arrow @ (NamedKey::ArrowLeft | NamedKey::ArrowRight)) => {
                let stride = if self.is_paused { 0.1 } else { 1.0 };
                self.shot.time = (self.shot.time
                    + if arrow == NamedKey::ArrowLeft {
                        -stride
                    } else {
                        stride
                    })
                .max(0.0);
            }
            Key::Character(text) => match text.to_lowercase().as_bytes() {
                b"l" => self.shot.lines ^= true,
                b"o" => {
                    let has_depth = self.shown.model.full_scales.depth.is_some();
                    self.shot.overlay = match self.shot.overlay {
                        Overlay::None if has_depth => Overlay::Depth,
                        Overlay::None | Overlay::Depth => Overlay::Speed,
                        Overlay::Speed => Overlay::None,
                    }
                }
                b"h" => self.shows_keys ^= true,
                b"r" => self.shot.camera = self.shown.scene.layers.home,
                b"s" => self.screenshot(),
                [digit @ b'1'..=b'5'] => {
                    _ = self.reloader.0.send(subjects[usize::from(digit - b'1')]);
                }
                _ => {}
            },
            _ => {}
        }
        true
    }

    fn screenshot(&mut self) {
        let path = (1..)
            .map(|number| PathBuf::from(format!("eddyline-{number}.png")))
            .find(|path| !path.exists())
            .expect("endless");
        let saved = screenshot::save(&self.painter, &mut self.shown.scene, self.shot, &path);
        (self.tell)(saved.map_or_else(
            |error| format!("error: {error}"),
            |()| format!("wrote {}", path.display()),
        ));
    }

    fn take(&mut self, arrival: Result<Shown>) {
        self.problem = arrival.as_ref().err().map(Error::to_string);
        (self.tell)(
            self.problem
                .as_ref()
                .map_or("reloaded".to_owned(), |problem| format!("error: {problem}")),
        );
        let Ok(shown) = arrival else { return };
        let Shown { model, scene } = &shown;
        for note in &scene.layers.notes {
            (self.tell)(format!("note: {note}"));
        }
        let last = &self.shown;
        if (model.subject, scene.layers.extent) != (last.model.subject, last.scene.layers.extent) {
            self.shot.camera = scene.layers.home;
        }
        // Otherwise they would have to catch up with the clock.
        if model.particles.is_some() || model.river.is_some() {
            self.shot.time = 0.0;
        }
        self.shown = shown;
    }

    fn frame(&mut self) -> Result<()> {
        while let Ok(arrival) = self.reloader.1.try_recv() {
            self.take(arrival);
        }
        // A slow frame slows the clock, so that particles never fall ever further behind.
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now())
            .elapsed()
            .as_secs_f64()
            .min(0.1);
        self.shot.time += if self.is_paused { 0.0 } else { elapsed };
        self.window.request_redraw();
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) {
            std::thread::sleep(Duration::from_millis(50));
            return Ok(());
        }
        if size != [self.configuration.width, self.configuration.height] {
            [self.configuration.width, self.configuration.height] = size;
            self.shot.size = size;
            guarded(&self.painter.gpu, || {
                self.surface
                    .configure(self.painter.gpu.device(), &self.configuration)
            })?;
        }
        let (wgpu::CurrentSurfaceTexture::Success(screen)
        | wgpu::CurrentSurfaceTexture::Suboptimal(screen)) = self.surface.get_current_texture()
        else {
            // It is configured again for the next frame.
            self.configuration.width = 0;
            std::thread::sleep(Duration::from_millis(50));
            return Ok(());
        };
        self.update_caption()?;
        self.shown.scene.paint(
            &self.painter,
            self.shot,
            self.caption.0.as_ref(),
            &screen.texture.create_view(&Default::default()),
        )?;
        self.painter.gpu.queue().present(screen);
        Ok(())
    }

    fn update_caption(&mut self) -> Result<()> {
        self.caption.2 += 1;
        let seconds = self.caption.1.elapsed().as_secs_f64();
        let frames = f64::from(self.caption.2);
        if seconds > 0.25 {
            let full_scale = self.shown.model.full_scales.of(self.shot.overlay);
            let legend = match (self.shot.overlay, full_scale) {
                (Overlay::None, _) => String::new(),
                (_, None) => "  no such overlay here".to_owned(),
                (Overlay::Depth, Some(depth)) => format!("  yellow is {depth} m deep"),
                (Overlay::Speed, Some(speed)) => format!("  yellow is {speed} m/s"),
            };
            let status = format!(
                "{:.1} s{}  {:.1} ms a frame{legend}",
                self.shot.time,
                if self.is_paused { ", paused" } else { "" },
                1e3 * seconds / frames
            );
            let (more, backing) = match &self.problem {
                Some(problem) => (
                    format!("{problem}\nShowing the last good scene."),
                    [0.6, 0.05, 0.05, 0.92],
                ),
                None => (
                    (if self.shows_keys { KEYS } else { "" }).to_owned(),
                    [0.0, 0.0, 0.0, 0.55],
                ),
            };
            self.caption = (
                Some(self.painter.caption(
                    &format!("{status}\n{more}"),
                    backing,
                    self.shot.size[0],
                )?),
                Instant::now(),
                0,
            );
        }
        Ok(())
    }
}

/// Builds a new scene whenever a file is saved or another subject is asked for, until the window
/// closes.
fn reload(
    loader: &Loader,
    painter: &Painter,
    (mut stamps, mut subject): (Stamps, Option<Subject>),
    asked: &Receiver<Subject>,
    deliver: &Sender<Result<Shown>>,
) {
    // A recipe that cannot be read does not say which images it needs, so it is tried again and
    // again.
    let mut unreadable: Option<String> = None;
    loop {
        match asked.recv_timeout(Duration::from_millis(if unreadable.is_some() {
            500
        } else {
            150
        })) {
            Ok(next) => subject = Some(next),
            Err(RecvTimeoutError::Timeout) if unreadable.is_some() || stamps.are_stale() => {}
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => return,
        }
        let recipe = stamps.read_settled(|| loader.load());
        let before =
            std::mem::replace(&mut unreadable, recipe.as_ref().err().map(Error::to_string));
        if let Ok(recipe) = &recipe {
            stamps.follow(recipe.inputs().iter());
        }
        if (unreadable.is_none() || unreadable != before)
            && deliver
                .send(recipe.and_then(|it| Shown::new(painter, &it, subject)))
                .is_err()
        {
            return;
        }
    }
}
