//! Scenes that are built in code, and written back as recipes.

use eddyline::glam::{DVec2, dvec2};
use eddyline::*;

use crate::common::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[track_caller]
fn assert_same_scene(first: &Recipe, second: &Recipe) {
    assert_eq!((first.seed, first.grid), (second.seed, second.grid));
    assert!(first.obstacles == second.obstacles && first.flow == second.flow);
    assert_eq!(
        (&first.noise, &first.ocean, &first.particles),
        (&second.noise, &second.ocean, &second.particles)
    );
}

#[test]
fn every_shipped_recipe_reads_back_from_its_own_text_as_the_same_scene() {
    let mut count = 0;
    for folder in ["examples/recipes", "src/cli/starters", "tests/released/1"]
        .map(|folder| format!("{ROOT}/{folder}"))
    {
        let paths = std::fs::read_dir(&folder)
            .unwrap()
            .map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "toml")
        }) {
            let original = Recipe::load(&path).unwrap();
            let text = original.to_toml().unwrap();
            let copy = Recipe::parse(&text, &folder)
                .unwrap_or_else(|error| panic!("{}: {error}\n{text}", path.display()));
            assert_same_scene(&original, &copy);
            assert_eq!(copy.to_toml().unwrap(), text);
            count += 1;
        }
    }
    assert!(count >= 19);
}

#[test]
fn builders_give_the_scene_that_its_recipe_does() {
    let written = recipe(
        "seed = 9
        grid = { size = [64, 32], origin = [1, 2], extent = [128, 64] }
        obstacle = [{ polygon = [[1, 2], [9, 2], [5, 8]] }]
        noise = { octaves = 2, style = 'ridged' }
        [flow]
        edges = 'closed'
        curl = [{ scale = 8, speed = 0.5, evolve = 0 }]
        guide = [{ points = [[0, 0], [50, 9]], width = 4, speed = 2 }]
        goal = [{ circle = { center = [90, 30], radius = 3 }, rate = 4 }]
        [ocean]
        depth = 12
        spectrum = { height = 2, period = 7, direction = 30 }
        [particles]
        motion = 'inertial'
        gravity = [0, -9, 0]
        emitter = [{ point = [1, 2, 3], capacity = 50, lifetime = 2, size = 0.3 }]",
    );
    let flow = FlowSpec::default()
        .with_edges(Edges::Closed)
        .with_curl(Curl::new(8.0, 0.5).with_evolve(0.0))
        .with_guide(Guide::through([[0.0, 0.0], [50.0, 9.0]], 4.0, 2.0))
        .with_goal(Goal::new(Shape::circle([90.0, 30.0], 3.0)).with_rate(4.0));
    let drops = Emitter::on_demand(Region::Point([1.0, 2.0, 3.0].into()), 50)
        .with_lifetime(2.0)
        .with_size(0.3);
    let built = Recipe::new(Grid::new([64, 32], [1.0, 2.0], [128.0, 64.0]).unwrap())
        .with_seed(9)
        .with_obstacle(Shape::polygon([[1.0, 2.0], [9.0, 2.0], [5.0, 8.0]]))
        .with_noise(
            NoiseSpec::default()
                .with_octaves(2)
                .with_style(NoiseStyle::Ridged),
        )
        .with_flow(flow)
        .with_ocean(
            OceanSpec::default()
                .with_depth(12.0)
                .with_spectrum(Spectrum::from_height(2.0, 7.0).with_direction(30.0)),
        )
        .with_particles(
            ParticleSpec::default()
                .with_motion(Motion::Inertial)
                .with_gravity([0.0, -9.0, 0.0])
                .with_emitter(drops),
        );
    assert_same_scene(&built, &written);
    assert_same_scene(&recipe(&built.to_toml().unwrap()), &written);
}

#[test]
fn empty_parts_the_largest_seed_and_odd_file_names_survive_the_text() {
    let still = Recipe::new(metre_grid(8, 8))
        .with_seed(u64::MAX)
        .with_flow(FlowSpec::default())
        .with_ocean(OceanSpec::default())
        .with_particles(ParticleSpec::default());
    assert_same_scene(&recipe(&still.to_toml().unwrap()), &still);

    let land = Raster::from(Field::new(&[1, 1], 1, vec![1.0]).unwrap());
    let error = still
        .clone()
        .with_obstacle(Obstacle::Mask(land.clone()))
        .to_toml()
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("obstacle[0]") && error.contains("with_path"),
        "{error}"
    );
    let name = "it's \"land\"\n[noise].png";
    let text = still
        .with_seed(0)
        .with_obstacle(Obstacle::Mask(land.with_path(name)))
        .to_toml()
        .unwrap();
    assert_eq!(
        text.parse::<toml::Table>().unwrap()["obstacle"][0]["mask"].as_str(),
        Some(name)
    );
}

#[test]
fn arrays_stand_for_vectors() {
    let cpu = Backend::cpu();
    let grid = metre_grid(8, 8);
    let noise = Noise::new(&NoiseSpec::default(), &grid, 2).unwrap();
    let vectors: [DVec2; 2] = [dvec2(1.5, 2.5), dvec2(-7.0, 3.0)];
    let expected = noise.sample(&cpu, &vectors).unwrap();
    assert!(noise.sample(&cpu, &[[1.5, 2.5], [-7.0, 3.0]]).unwrap() == expected);
    assert!(
        noise
            .sample(&cpu, &vectors.map(Into::<[f64; 2]>::into).to_vec())
            .unwrap()
            == expected
    );
    let triangle = Mesh::from_arrays(
        [0.0; 3],
        &[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]],
        &[[0.0; 2]; 3],
        &[[0, 2, 1]],
    )
    .unwrap();
    assert_eq!(triangle.positions()[2], glam::Vec3::Z);
}
