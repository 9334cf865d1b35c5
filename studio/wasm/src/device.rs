//! The browser's GPU.

use std::sync::{Arc, Mutex};

use eddyline::Gpu;
use wasm_bindgen::prelude::*;

use crate::problem::{Problem, Result};

#[wasm_bindgen]
#[derive(Clone)]
pub struct Device {
    #[wasm_bindgen(skip)]
    pub gpu: Gpu,
    #[wasm_bindgen(skip)]
    pub instance: wgpu::Instance,
    #[wasm_bindgen(skip)]
    pub adapter: wgpu::Adapter,
    /// The first thing that went wrong since the last check. A loss stays.
    failure: Arc<Mutex<Option<Problem>>>,
}

#[wasm_bindgen]
impl Device {
    /// The fastest adapter, with all of its limits.
    pub async fn open() -> Result<Device> {
        let instance = wgpu::Instance::default();
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await;
        let adapter = adapter.map_err(Problem::new)?;
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let opened = adapter.request_device(&descriptor).await;
        let (device, queue) = opened.map_err(Problem::new)?;

        let failure = Arc::<Mutex<Option<Problem>>>::default();
        let slot = failure.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            let problem = Problem::new(format!("GPU: {error}"));
            slot.lock().expect("one thread").get_or_insert(problem);
        }));
        let slot = failure.clone();
        device.set_device_lost_callback(move |_, cause| {
            *slot.lock().expect("one thread") = Some(Problem {
                is_device_lost: true,
                ..Problem::new(format!("GPU: the device was lost ({cause})"))
            });
        });
        Ok(Self {
            gpu: Gpu::from_device(&device, &queue),
            instance,
            adapter,
            failure,
        })
    }

    #[wasm_bindgen(getter, js_name = isSoftware)]
    pub fn is_software(&self) -> bool {
        self.gpu.is_software()
    }

    /// Ends when all submitted work is done.
    #[wasm_bindgen(unchecked_return_type = "Promise<void>")]
    pub fn finished(&self) -> js_sys::Promise {
        js_sys::Promise::new(&mut |resolve, _| {
            let done = move || _ = resolve.call0(&JsValue::NULL);
            self.gpu.queue().on_submitted_work_done(done);
        })
    }

    /// Throws what has gone wrong on it.
    pub fn check(&self) -> Result<()> {
        let mut failure = self.failure.lock().expect("one thread");
        let problem = failure.clone();
        failure.take_if(|problem| !problem.is_device_lost);
        problem.map_or(Ok(()), Err)
    }
}
