//! Work recorded into the caller's own encoder, and work past the device's limits.

use eddyline::glam::{DVec3, Vec3};
use eddyline::wgpu::{self, BufferUsages};
use eddyline::{
    Backend, Field, Gpu, GpuField, GpuFlow, GpuParticles, GpuSea, Grid, Mesh, Particles, Samples,
    VertexLayout, Water,
};

use crate::common::*;

fn buffer(gpu: &Gpu, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

#[test]
fn several_calls_in_one_encoder_each_keep_their_own_parameters() {
    let scene = recipe("grid.size = 40");
    let cpu = Backend::cpu();
    let grid = &scene.grid;
    let noise = scene.build_noise().unwrap();
    let flow = scene.build_flow(&cpu).unwrap();
    let ocean = scene.build_ocean().unwrap();
    let points = Random(1).ground(100, 0.0, 256.0);
    let tracers = scene.particles.starting_at(&points);
    for gpu in gpus(&backends()) {
        let [values, early, late] =
            [3, 2, 2].map(|channels| GpuField::new(gpu, grid, channels).unwrap());
        let queries = GpuField::new(gpu, &points, Water::CHANNELS).unwrap();
        let uploaded = GpuFlow::new(gpu, &flow).unwrap();
        let mut sea = GpuSea::new(gpu, &ocean, grid).unwrap();
        let mut particles = GpuParticles::new(gpu, &tracers, &flow, None).unwrap();
        submit(gpu, |encoder| {
            noise.encode(encoder, &values).unwrap();
            uploaded.encode(encoder, &early, 1.0).unwrap();
            uploaded.encode(encoder, &late, 9.0).unwrap();
            sea.encode(encoder, 2.0).unwrap();
            sea.encode_query(encoder, &queries, 5.0).unwrap();
            particles.encode(encoder, 40, DVec3::ZERO).unwrap();
            particles.encode(encoder, 20, DVec3::ZERO).unwrap();
            assert!(
                noise.encode(encoder, &early).is_err(),
                "the wrong number of channels"
            );
        });
        let mut stepped = Particles::new(&tracers, &flow, None, &cpu).unwrap();
        stepped.step(60).unwrap();
        for (got, expected) in [
            (&values, noise.sample(&cpu, grid)),
            (&early, flow.sample(&cpu, grid, 1.0)),
            (&late, flow.sample(&cpu, grid, 9.0)),
            (sea.field(), ocean.sample(&cpu, grid, 2.0)),
        ] {
            below(
                difference(&got.read().unwrap(), &expected.unwrap()),
                1e-4,
                gpu,
            );
        }
        for (row, it) in particles
            .field()
            .read()
            .unwrap()
            .samples()
            .zip(stepped.living().unwrap())
        {
            let expected = [
                it.position.extend(it.size),
                it.velocity.extend(it.state as u8 as f32),
                it.color,
            ];
            below(
                worst(
                    row.iter()
                        .zip(expected.map(|it| it.to_array()).concat())
                        .map(|(a, b)| f64::from(a - b)),
                ),
                1e-4,
                gpu,
            );
        }
        let heights = ocean
            .query(&cpu, &points, 5.0)
            .unwrap()
            .into_iter()
            .map(|water| f64::from(water.height));
        below(
            worst(
                channel(&queries.read().unwrap(), 0)
                    .into_iter()
                    .zip(heights)
                    .map(|(a, b)| a - b),
            ),
            1e-4,
            gpu,
        );
    }
}

#[test]
fn one_call_fills_the_callers_vertices_and_leaves_the_rest_alone() {
    let ocean = recipe("[[ocean.gerstner]]\namplitude = 2\ndirection = 20")
        .build_ocean()
        .unwrap();
    let mesh = Mesh::grid(&Grid::new([99, 99], [1e6, 0.0], [50.0; 2]).unwrap()).unwrap();
    let expected = ocean.sample(&Backend::cpu(), &mesh, 3.0).unwrap();
    let size = 36 * mesh.positions().len() as u64;
    let mut layout = VertexLayout::new(36, 8, Some(20));
    layout.foam = Some(32);
    for gpu in gpus(&backends()).chain([&cramped()]) {
        let vertices = buffer(
            gpu,
            size,
            BufferUsages::STORAGE
                | BufferUsages::VERTEX
                | BufferUsages::COPY_SRC
                | BufferUsages::COPY_DST,
        );
        gpu.queue().write_buffer(
            &vertices,
            0,
            bytemuck::cast_slice(&vec![7f32; size as usize / 4]),
        );
        let mut sea = GpuSea::for_mesh(gpu, &ocean, &mesh, layout).unwrap();
        let staging = buffer(gpu, size, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        submit(gpu, |encoder| {
            assert!(sea.fill_vertices(encoder, &staging, 3.0).is_err());
            sea.fill_vertices(encoder, &vertices, 3.0).unwrap();
            encoder.copy_buffer_to_buffer(&vertices, 0, &staging, 0, size);
        });
        staging.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        gpu.device()
            .poll(wgpu::PollType::wait_indefinitely())
            .unwrap();
        let got = Field::new(
            &[mesh.positions().len()],
            9,
            bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..).unwrap()),
        )
        .unwrap();
        let vertex = |(sample, rest): (&[f32], &Vec3)| {
            [
                &[7.0; 2],
                &(rest + Vec3::from_slice(sample)).to_array()[..],
                &sample[3..],
            ]
            .concat()
        };
        let expected = Field::new(
            got.shape(),
            9,
            expected
                .samples()
                .zip(mesh.positions())
                .flat_map(vertex)
                .collect(),
        )
        .unwrap();
        below(difference(&got, &expected), 1e-4, gpu);
        assert!(GpuSea::for_mesh(gpu, &ocean, &mesh, VertexLayout::new(20, 0, Some(8))).is_err());
    }
}

#[test]
fn chunks_change_no_bit() {
    let _one_at_a_time = backends();
    let whole = Backend::gpu().unwrap();
    let cut = Backend::Gpu(cramped());
    let flat = recipe("grid.size = [211, 190]\n[[ocean.gerstner]]\namplitude = 2");
    let deep = recipe("grid.size = [37, 31, 29]");
    let mut surf = example("spray");
    surf.ocean = flat.ocean.clone();
    let points = Random(2).space(25_000, -99.0, 99.0);
    let bake = |backend: &Backend| {
        let wind = deep.build_flow(backend).unwrap();
        let mut particles =
            Particles::new(&deep.particles.starting_at(&points), &wind, None, backend).unwrap();
        particles.step(2).unwrap();
        let noise = deep.build_noise().unwrap();
        let mut spray = surf.build_particles(backend).unwrap();
        spray.step(30).unwrap();
        let fields = [
            noise.sample(backend, &deep.grid),
            noise.sample(backend, &points),
            particles.snapshot(),
            spray.snapshot(),
            flat.build_ocean().unwrap().sample(backend, &flat.grid, 1.0),
        ];
        fields.map(|field| bytemuck::pod_collect_to_vec::<f32, u32>(field.unwrap().values()))
    };
    assert!(bake(&whole) == bake(&cut));
}

#[test]
fn a_grid_past_the_default_limits_is_whole() {
    // 11.6 million samples and 132 MiB.
    let scene = recipe("grid.size = 3400\nnoise.octaves = 1");
    let noise = scene.build_noise().unwrap();
    let expected = noise.sample(&Backend::cpu(), &scene.grid).unwrap();
    gpus(&backends()).for_each(|gpu| {
        below(
            difference(
                &noise
                    .sample(&Backend::Gpu(gpu.clone()), &scene.grid)
                    .unwrap(),
                &expected,
            ),
            1e-5,
            gpu,
        )
    });
}

#[test]
fn a_mask_larger_than_a_binding_bakes() {
    let _one_at_a_time = backends();
    let mut scene = recipe("grid.size = 200\n[[flow.curl]]\nscale = 4\nspeed = 1\noctaves = 1");
    // 144 MiB of distances, where the default binding is 128 MiB.
    for (side, gpu) in [(6144, Gpu::new().unwrap()), (330, cramped())] {
        let pitch = side / 11;
        scene.obstacles = vec![
            Land::new(side, |x, y| {
                (x + y / 3) % pitch < pitch / 3 && y % pitch > 9
            })
            .obstacle(),
        ];
        let gpu = Backend::Gpu(gpu);
        let flow = scene.build_flow(&gpu).unwrap();
        let expected = flow.sample(&Backend::Reference, &scene.grid, 1.0).unwrap();
        below(
            difference(&flow.sample(&gpu, &scene.grid, 1.0).unwrap(), &expected),
            1e-4 * flow.max_speed(),
            side,
        );
    }
}

#[test]
fn a_region_of_any_grid_kernel_has_the_bits_of_the_whole() {
    let scene = recipe("grid.size = [150, 70]\n[[ocean.gerstner]]\namplitude = 2");
    let flow = scene.build_flow(&Backend::cpu()).unwrap();
    let ocean = scene.build_ocean().unwrap();
    for gpu in gpus(&backends()).map(|gpu| Backend::Gpu(gpu.clone())) {
        let both = |samples: Samples| {
            [
                flow.sample(&gpu, &samples, 2.0),
                ocean.sample(&gpu, &samples, 2.0),
            ]
        };
        let region = Samples::region(&scene.grid, [67, 13], [40, 50]).unwrap();
        for (part, whole) in both(region).into_iter().zip(both((&scene.grid).into())) {
            let part = part.unwrap();
            let whole = whole.unwrap();
            assert!(
                (0..40 * 50)
                    .all(|at| part.at(at % 40, at / 40) == whole.at(67 + at % 40, 13 + at / 40)),
                "{gpu}"
            );
        }
    }
}

#[test]
fn thousands_of_layers_are_all_counted_or_refused() {
    let sea = |layers: usize| {
        let mut spec = eddyline::OceanSpec::default();
        spec.crest =
            vec![eddyline::Crest::new(1.0, 1.0 / 1024.0, std::f64::consts::FRAC_PI_2, 0.0); layers];
        eddyline::Ocean::new(&spec, &metre_grid(1, 1), 0).unwrap()
    };
    for backend in backends().iter() {
        let height = |layers| {
            sea(layers)
                .sample(backend, &[eddyline::glam::DVec2::ZERO], 0.0)
                .map(|field| f64::from(field.values()[1]))
        };
        below((height(2048).unwrap() + 2.0).abs(), 1e-4, backend);
        // Mesa's software drivers would silently stop a loop this long.
        assert!(
            height(70 * 1024).map_or(matches!(backend, Backend::Gpu(_)), |height| (height + 70.0)
                .abs()
                < 1e-2),
            "{backend}"
        );
    }
}

#[test]
fn kernels_write_the_callers_buffer_and_texture() {
    let flat = recipe("grid.size = [64, 500]");
    let deep = recipe("grid.size = [16, 5, 3]");
    let [image, volume] = [&flat, &deep].map(|scene| {
        scene
            .build_noise()
            .unwrap()
            .sample(&Backend::Reference, &scene.grid)
            .unwrap()
    });
    for gpu in gpus(&backends()).chain([&cramped()]) {
        for (scene, expected, format) in [
            (&flat, &image, wgpu::TextureFormat::Rgba8Unorm),
            (&deep, &volume, wgpu::TextureFormat::Rgba32Float),
        ] {
            let size = scene.grid.size();
            let texel_bytes = format.block_copy_size(None).unwrap();
            let texture = gpu.device().create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d {
                    width: size.x,
                    height: size.y,
                    depth_or_array_layers: size.z,
                },
                mip_level_count: 1,
                sample_count: 1,
                dimension: if size.z > 1 {
                    wgpu::TextureDimension::D3
                } else {
                    wgpu::TextureDimension::D2
                },
                format,
                usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC,
                view_formats: &[],
                texture_binding_view_dimension: None,
            });
            let view = texture.create_view(&Default::default());
            let mut field = GpuField::new(gpu, &scene.grid, expected.channels()).unwrap();
            let [own, values, texels] = [
                BufferUsages::STORAGE | BufferUsages::COPY_SRC,
                BufferUsages::MAP_READ,
                BufferUsages::MAP_READ,
            ]
            .map(|usage| {
                buffer(
                    gpu,
                    4 * expected.values().len() as u64,
                    usage | BufferUsages::COPY_DST,
                )
            });
            assert!(
                field.use_buffer(&values).is_err()
                    && field
                        .use_buffer(&buffer(gpu, 64, BufferUsages::STORAGE))
                        .is_err()
            );
            field.use_buffer(&own).unwrap();
            if size.z > 1 && gpu.device().adapter_info().backend == wgpu::Backend::Gl {
                submit(gpu, |encoder| {
                    assert!(field.write_texture(encoder, &view, 1..3, 4.0, 0.5).is_err())
                });
                continue;
            }
            submit(gpu, |encoder| {
                scene
                    .build_noise()
                    .unwrap()
                    .encode(encoder, &field)
                    .unwrap();
                assert!(field.write_texture(encoder, &view, 2..5, 1.0, 0.0).is_err());
                field.write_texture(encoder, &view, 1..3, 4.0, 0.5).unwrap();
                encoder.copy_buffer_to_buffer(&own, 0, &values, 0, None);
                let layout = wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(256),
                    rows_per_image: Some(size.y),
                };
                encoder.copy_texture_to_buffer(
                    texture.as_image_copy(),
                    wgpu::TexelCopyBufferInfo {
                        buffer: &texels,
                        layout,
                    },
                    texture.size(),
                );
            });
            [&values, &texels]
                .iter()
                .for_each(|buffer| buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap));
            gpu.device()
                .poll(wgpu::PollType::wait_indefinitely())
                .unwrap();
            let got = bytemuck::pod_collect_to_vec(&values.get_mapped_range(..).unwrap());
            below(
                difference(
                    &Field::new(expected.shape(), expected.channels(), got).unwrap(),
                    expected,
                ),
                1e-5,
                gpu,
            );
            let bytes = texels.get_mapped_range(..).unwrap();
            let got: Vec<f32> = if texel_bytes == 4 {
                bytes.iter().map(|&byte| f32::from(byte) / 255.0).collect()
            } else {
                bytemuck::pod_collect_to_vec(&bytes)
            };
            let wanted = expected
                .samples()
                .flat_map(|it| [4.0 * it[1] + 0.5, 4.0 * it[2] + 0.5, 0.0, 1.0]);
            below(
                worst(wanted.zip(got).map(|(wanted, got)| f64::from(wanted - got))),
                0.51 / 255.0,
                gpu,
            );
        }
    }
}
