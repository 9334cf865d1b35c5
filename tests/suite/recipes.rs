use eddyline::{Backend, Error, Recipe};

use crate::common::*;

/// The first complaint, from reading it or from building any part.
fn refusal(text: &str) -> String {
    let built = Recipe::parse(text, ".").and_then(|recipe| {
        recipe.build_noise()?;
        recipe.build_particles(&Backend::cpu())?;
        recipe.build_ocean()
    });
    let error = built.expect_err(text);
    assert!(matches!(error, Error::Input { .. }));
    error.to_string()
}

#[test]
fn a_mistake_is_named_with_its_key_and_its_line() {
    for (text, start) in [
        (
            "seed = 1\n[noise]\noctave = 3",
            "line 3: noise.octave: unknown key `octave`; the nearest is `octaves`",
        ),
        (
            "[[flow.vortex]]\ncentre = [1, 1]",
            "line 2: flow.vortex[0].centre: unknown key `centre`; the nearest is `center`",
        ),
        (
            "[[Obstacles]]",
            "line 1: Obstacles: unknown key `Obstacles`; the nearest is `obstacle`",
        ),
        (
            "noise.style = 'ridge'",
            "line 1: noise.style: unknown value `ridge`; the nearest is `ridged`",
        ),
        (
            "[noise]\n\noctaves = 39",
            "line 3: noise.octaves: must be from 1 to 24",
        ),
        (
            "[noise]\nscale = 'big'",
            "line 2: noise.scale: must be a number",
        ),
        ("[noise]\ngain = nan", "line 2: noise.gain"),
        (
            "[noise]\nstyle = 'puffy'",
            "line 2: noise.style: unknown value",
        ),
        ("[noise]\ngain = 0,5", "line 2: `gain = 0,5`"),
        (
            "[[flow.curl]]\n[[flow.curl]]\nscale = -1",
            "line 3: flow.curl[1].scale",
        ),
        (
            "[flow.curl]\nscale = 4",
            "line 1: flow.curl: is a list; write [[flow.curl]]",
        ),
        (
            "[[obstacle]]\ncircle = { center = [1, 2, 3], radius = 1 }",
            "line 2: obstacle[0].circle.center: needs 2 numbers",
        ),
        (
            "[[obstacle]]\nrect = { min = [5, 5], max = [1, 9] }",
            "line 2: obstacle[0].rect.max",
        ),
        (
            "[[obstacle]]\npolygon = [[0, 0], [1, 1]]",
            "line 2: obstacle[0].polygon",
        ),
        ("[[obstacle]]\npolygon = []", "line 2: obstacle[0].polygon"),
        ("\n[[obstacle]]", "line 2: obstacle[0]: needs exactly one"),
        (
            "[[obstacle]]\nmask = 'missing.png'",
            "line 2: obstacle[0].mask: ./missing.png",
        ),
        ("[grid]\nsize = [0, 4]", "line 2: grid.size"),
        (
            "[grid]\nsize = [4, 4, 4]\norigin = [0, 0]",
            "line 3: grid.origin",
        ),
        (
            "grid.tile = true\n[flow]\nedges = 'closed'",
            "line 3: flow.edges",
        ),
        (
            "grid.size = 8\n[[flow.guide]]\ncurve = 'bezier'\npoints = [[0, 0], [1, 1], [2, 0], [3, 1], [4, 0]]",
            "line 4: flow.guide[0].points",
        ),
        (
            "[ocean.spectrum]\nheight = 2\nwind = 9",
            "line 3: ocean.spectrum.wind",
        ),
        (
            "[ocean.spectrum]\nresolution = 100",
            "line 2: ocean.spectrum.resolution",
        ),
        (
            "[ocean.spectrum]\nmodel = 'tma'",
            "line 2: ocean.spectrum.model",
        ),
        (
            "[particles]\ngravity = [0, -9.81, 0]",
            "line 2: particles.gravity: does nothing to a tracer",
        ),
        (
            "[particles]\nmotion = 'inertial'\nground = 0\ngravity = [0, -9]",
            "line 4: particles.gravity: needs 3",
        ),
        (
            "[particles]\nmotion = 'inertial'\nbounce = 1.5",
            "line 3: particles.bounce",
        ),
        (
            "[[particles.emitter]]\nrate = 5",
            "line 2: particles.emitter[0].rate: needs a lifetime",
        ),
        (
            "[[particles.emitter]]\nrate = 5\ncount = 5",
            "line 1: particles.emitter[0]: takes a count",
        ),
        (
            "[[particles.emitter]]\nrate = 1e9\nlifetime = 9",
            "line 2: particles.emitter[0].rate: asks for",
        ),
        (
            "[[particles.emitter]]\nsize = { from = 1, to = 2 }",
            "line 2: particles.emitter[0].size: runs over",
        ),
        (
            "[[particles.emitter]]\ncolor = [255, 0, 0]",
            "line 2: particles.emitter[0].color",
        ),
        (
            "[[particles.emitter]]\nlifetime = 1\npath.points = [[1, 1]]",
            "line 3: particles.emitter[0].path.points",
        ),
        (
            "[[obstacle]]\nsphere = { center = [0, 0, 0], radius = 1 }",
            "line 1: obstacle[0]: needs a volume",
        ),
        (
            "grid.size = [4, 4, 4]\n[[obstacle]]\nrect = { min = [0, 0], max = [1, 1] }",
            "line 2: obstacle[0]: is flat",
        ),
        ("version = 2\nfuture = true", "line 1: version"),
    ] {
        let message = refusal(text);
        assert!(
            message.starts_with(&format!("recipe, {start}")),
            "{message}"
        );
    }
}

#[test]
fn defaults_add_nothing_to_a_table_that_the_user_wrote() {
    let absent = recipe("");
    let written = recipe("[[flow.vortex]]\n[ocean]\n[particles]");
    assert!(
        !absent.flow.curl.is_empty()
            && absent.ocean.crest.len() > 1
            && !absent.particles.emitter.is_empty()
    );
    assert!(
        written.flow.curl.is_empty()
            && written.ocean == Default::default()
            && written.particles.emitter.is_empty()
    );
}

#[test]
fn a_recipe_as_windows_saves_it_reads_the_same() {
    let text = "seed = 18446744073709551615\n[noise]\nscale = 5 # é\n";
    let clean = recipe(&text.replace("= 5", "= 5.0"));
    let saved = recipe(&format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!((saved.seed, saved.noise), (u64::MAX, clean.noise));
}

#[test]
fn paths_are_from_the_recipe_wherever_it_is_run() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("Nivå")).unwrap();
    folder.run("noise --size 16 -o Nivå/land.png");
    std::fs::rename(
        folder.path("Nivå/land.png"),
        folder.path("Nivå/Île du Nord.PNG"),
    )
    .unwrap();
    std::fs::write(
        folder.path("Nivå/a.toml"),
        "grid.size = 8\n[[obstacle]]\nmask = 'Île du Nord.PNG'",
    )
    .unwrap();
    folder.run("flow Nivå/a.toml -o far.npy");
    assert!(
        folder
            .command("flow a.toml -o ../near.npy")
            .current_dir(folder.path("Nivå"))
            .status()
            .unwrap()
            .success()
    );
    assert!(
        folder.array("far.npy") == folder.array("near.npy")
            && folder.array("far.npy").1.contains(&0.0)
    );
}

#[test]
fn an_unknown_key_gets_a_suggestion_only_if_one_is_close() {
    for text in [
        "ocean.plankton = 1",
        "noise.humidity = 1",
        "ocean.spectrum.wake = 1",
        "volcano = 1",
    ] {
        let refusal = refusal(text);
        assert!(
            refusal.contains("unknown key") && !refusal.contains("nearest"),
            "{refusal}"
        );
    }
}

#[test]
fn parsing_again_reads_only_the_images_that_may_have_changed() {
    let folder = Folder::released();
    let reads = std::cell::Cell::new(0);
    let resolver = |path: &std::path::Path| {
        reads.set(reads.get() + usize::from(path.ends_with("beach.png")));
        std::fs::read(folder.path("").join(path))
    };
    let text = |top: u32| format!("terrain = {{ height_map = 'beach.png', range = [0, {top}] }}");
    let first = Recipe::parse_with(&text(5), "a.toml", &resolver, &[]).unwrap();
    let again = |text: &str, changed: &[&str]| {
        let changed: Vec<_> = changed.iter().map(Into::into).collect();
        reads.set(0);
        let recipe = first.reparse(text, "a.toml", &resolver, &changed).unwrap();
        let was_read = reads.get() > 0;
        let afresh = Recipe::parse_with(text, "a.toml", &resolver, &[]).unwrap();
        assert!(recipe.terrain == afresh.terrain && recipe.inputs() == afresh.inputs());
        was_read
    };
    assert!(!again(&format!("seed = 2\n{}", text(5)), &["other.png"]));
    assert!(again(&text(6), &[]));
    folder.write("beach.png", folder.read("stroke.png"));
    assert!(again(&text(5), &["./beach.png"]));
}
