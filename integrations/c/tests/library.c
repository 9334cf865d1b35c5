// The library from C, against closed forms. Its argument is the folder of the example recipes.

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "eddyline.h"

#define LEN(array) (sizeof(array) / sizeof(*(array)))
#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == EDDYLINE_STATUS_OK)
#define NEAR(found, wanted, bound) EXPECT(fabs((double)(found) - (wanted)) <= (bound))
#define FAILS(call, status, words) EXPECT((call) == EDDYLINE_STATUS_##status && strstr(eddyline_last_error(), words))

static const double TAU = 6.283185307179586;

static void expect(int holds, const char *condition, int line) {
    if (!holds) {
        fprintf(stderr, "line %d: %s\nthe last error: %s\n", line, condition, eddyline_last_error());
        exit(EXIT_FAILURE);
    }
}

static EddylineRecipe *parse(const char *text) {
    EddylineRecipe *recipe;
    OK(eddyline_recipe_from_bytes((const uint8_t *)text, strlen(text), NULL, 0, &recipe));
    return recipe;
}

static EddylineSea *sea_of(const char *text) {
    EddylineRecipe *recipe = parse(text);
    EddylineSea *sea;
    OK(eddyline_sea_new(recipe, &sea));
    eddyline_recipe_free(recipe);
    return sea;
}

static double height_at(const EddylineSea *sea, double time, double x, double z) {
    EddylineWater water;
    OK(eddyline_sea_query(sea, time, (const double[]){x, z}, 2, &water, 1));
    return water.height;
}

static void noise_has_the_gradient_of_its_values(void) {
    EddylineRecipe *recipe = parse("grid.size = [4, 4, 4]\nnoise = { scale = 8, octaves = 1, evolve = 1 }");
    EddylineNoise *noise;
    size_t dimensions;
    OK(eddyline_noise_new(recipe, &noise));
    OK(eddyline_noise_dimensions(noise, &dimensions));
    EXPECT(dimensions == 3);
    const double points[] = {3.3, 1.7, 5.1, 3.31, 1.7, 5.1, 3.3, 1.71, 5.1, 3.3, 1.7, 5.11};
    float out[16], later[16];
    OK(eddyline_noise_sample(noise, 0.3, points, LEN(points), out, LEN(out)));
    for (int axis = 1; axis <= 3; axis++) {
        NEAR((out[4 * axis] - out[0]) / 0.01, out[axis], 1e-3);
    }
    OK(eddyline_noise_sample(noise, 0.8, points, LEN(points), later, LEN(later)));
    EXPECT(fabs(later[0] - out[0]) > 1e-3);
    eddyline_noise_free(noise);
    eddyline_recipe_free(recipe);
}

static void a_flow_takes_changes_and_carries_particles(void) {
    EddylineRecipe *recipe = parse("grid = { size = 32, extent = 64 }\nflow.uniform = [{ velocity = [1.5, -0.5] }]\n"
                                   "particles.emitter = [{ point = [10, 20], count = 1 }, { point = [0, 0], capacity = 2 }]");
    EddylineFlow *flow;
    EddylineParticles *particles, *saved;
    OK(eddyline_flow_new(recipe, &flow));
    OK(eddyline_particles_new(recipe, &particles));
    const double points[] = {5, 6, 40, 41};
    float out[4];
    size_t dimensions, rows;
    OK(eddyline_flow_dimensions(flow, &dimensions));
    OK(eddyline_flow_sample(flow, 0, points, LEN(points), out, LEN(out)));
    EXPECT(dimensions == 2 && out[2] == 1.5f && out[3] == -0.5f);

    OK(eddyline_particles_update(particles, 2));
    OK(eddyline_particles_clone(particles, &saved));
    FAILS(eddyline_recipe_set(recipe, "flow.unifrom", "1"), BAD_INPUT, "unifrom");
    OK(eddyline_recipe_set(recipe, "flow.uniform[0].velocity", "[0, 2]"));
    OK(eddyline_flow_apply(flow, recipe));
    OK(eddyline_particles_set_flow(particles, flow));
    OK(eddyline_particles_emit(particles, 1, 1, 30, 0, 31));
    OK(eddyline_particles_move_emitter(particles, 0, 1, 0, 1));
    FAILS(eddyline_particles_emit(particles, 7, 1, 0, 0, 0), BAD_INPUT, "emitter");
    OK(eddyline_particles_update(particles, 1));
    EddylineParticle found[3];
    double time;
    OK(eddyline_particles_rows(particles, &rows));
    OK(eddyline_particles_read(particles, found, rows));
    OK(eddyline_particles_time(particles, &time));
    NEAR(time, 3, 1e-9);
    NEAR(found[0].position[0], 13, 1e-3);
    NEAR(found[0].position[2], 21, 1e-3);
    NEAR(found[1].position[2], 33, 0.04);
    EXPECT(rows == 3 && found[0].state != 0 && found[2].state == 0);
    OK(eddyline_particles_read(saved, found, LEN(found)));
    NEAR(found[0].position[2], 19, 1e-3);

    OK(eddyline_recipe_set(recipe, "obstacle", "[{ circle = { center = [40, 41], radius = 6 } }]"));
    OK(eddyline_flow_apply(flow, recipe));
    OK(eddyline_flow_sample(flow, 0, points, LEN(points), out, LEN(out)));
    EXPECT(out[1] > 1.9f && out[2] == 0 && out[3] == 0);
    eddyline_flow_free(flow);
    eddyline_particles_free(particles);
    eddyline_particles_free(saved);
    eddyline_recipe_free(recipe);
}

static double volume_of(const EddylineRiver *river) {
    double points[2 * 64], volume = 0;
    EddylineRiverSample cells[64];
    for (int cell = 0; cell < 64; cell++) {
        points[2 * cell] = cell % 8 + 0.5;
        points[2 * cell + 1] = cell / 8 + 0.5;
    }
    OK(eddyline_river_sample(river, points, LEN(points), cells, LEN(cells)));
    for (int cell = 0; cell < 64; cell++) {
        volume += cells[cell].depth;
    }
    return volume;
}

static void a_basin_holds_what_its_source_gives(void) {
    EddylineRecipe *recipe = parse("grid = { size = 8, extent = 8 }\n[river]\nlevel = 1\nsettle = 0\n"
                                   "edges = { left = 'wall', right = 'wall', top = 'wall', bottom = 'wall' }");
    EddylineRiver *river, *saved;
    OK(eddyline_river_new(recipe, &river));
    OK(eddyline_river_clone(river, &saved));
    OK(eddyline_recipe_set(recipe, "river.source", "[{ circle = { center = [4, 4], radius = 2 }, rate = 0.5 }]"));
    OK(eddyline_river_apply(river, recipe));
    OK(eddyline_river_update(river, 6));
    double time;
    OK(eddyline_river_time(river, &time));
    NEAR(time, 6, 1e-9);
    // It may have passed the time by part of a step.
    NEAR(volume_of(river), 64 + 0.5 * 6, 0.1);
    NEAR(volume_of(saved), 64, 1e-4);

    EddylineRiverSample sample;
    OK(eddyline_river_dig(saved, 4, 4, 3, 0.25));
    OK(eddyline_river_sample(saved, (const double[]){4, 4}, 2, &sample, 1));
    NEAR(sample.height - sample.depth, -0.25, 1e-5);
    OK(eddyline_recipe_set(recipe, "river.roughness", "0.1"));
    FAILS(eddyline_river_apply(river, recipe), BAD_INPUT, "make a new one");
    FAILS(eddyline_river_update(river, NAN), BAD_INPUT, "");
    eddyline_river_free(river);
    eddyline_river_free(saved);
    eddyline_recipe_free(recipe);
}

static const char SINE[] = "ocean.gerstner = [{ wavelength = 20, amplitude = 0.5, direction = 90, chop = 0 }]";

// That wave keeps its shape, travels along +z at the speed of deep water, and is as high as it was asked to be.
static void *check_sine(void *sea) {
    const double speed = sqrt(9.81 * 20 / TAU);
    for (double z = 0.3; z < 20; z += 3.1) {
        const double height = height_at(sea, 0, 7, z);
        NEAR(height_at(sea, 1.7, -4, z + 1.7 * speed), height, 1e-3);
        NEAR(hypot(height, height_at(sea, 0, 7, z + 5)), 0.5, 1e-4);
    }
    FAILS(eddyline_sea_level(sea, NULL), BAD_POINTER, "level: is null");
    return NULL;
}

static void threads_share_a_sea_and_keep_their_own_errors(void) {
    EddylineSea *sea = sea_of(SINE);
    pthread_t threads[3];
    FAILS(eddyline_sea_remove_wake(sea, 3), BAD_INPUT, "wake");
    for (size_t at = 0; at < LEN(threads); at++) {
        EXPECT(pthread_create(&threads[at], NULL, check_sine, sea) == 0);
    }
    for (size_t at = 0; at < LEN(threads); at++) {
        EXPECT(pthread_join(threads[at], NULL) == 0);
    }
    EXPECT(strstr(eddyline_last_error(), "wake") != NULL);
    eddyline_sea_free(sea);
}

static double highest(const EddylineSea *sea, double time) {
    double most = 0;
    for (double z = -20; z < 20; z += 0.5) {
        most = fmax(most, fabs(height_at(sea, time, 0, z)));
    }
    return most;
}

static void a_sea_takes_changes(void) {
    EddylineRecipe *recipe = parse(SINE);
    EddylineSea *sea, *calm;
    OK(eddyline_sea_new(recipe, &sea));
    OK(eddyline_sea_clone(sea, 40, &calm));
    OK(eddyline_recipe_set(recipe, "ocean.gerstner[0].amplitude", "0.2"));
    OK(eddyline_sea_apply(sea, recipe));
    NEAR(highest(sea, 0), 0.2, 1e-3);
    EXPECT(highest(calm, 0) == 0);

    size_t wake;
    OK(eddyline_recipe_set(recipe, "ocean.gerstner[0].amplitude", "0"));
    OK(eddyline_sea_apply(sea, recipe));
    OK(eddyline_sea_start_wake(sea, -20, 0, 0, 6, &wake));
    OK(eddyline_sea_extend_wake(sea, wake, 20, 0, 8));
    EXPECT(highest(sea, 8) > 0.01);
    OK(eddyline_sea_remove_wake(sea, wake));
    EXPECT(highest(sea, 8) == 0);
    OK(eddyline_sea_add_splash(sea, 0, 0, 8, 1, 0.3));
    EXPECT(highest(sea, 9) > 0.01);
    OK(eddyline_recipe_set(recipe, "seed", "5"));
    FAILS(eddyline_sea_apply(sea, recipe), BAD_INPUT, "seed");

    EddylineSea *storm = sea_of("ocean.spectrum = { height = 0.1, period = 4, waves = 16 }");
    const double before = height_at(storm, 1, 2, 3);
    OK(eddyline_sea_set_weather(storm, 1, 10, 3, 6, 90));
    NEAR(height_at(storm, 1, 2, 3), before, 1e-5);
    EXPECT(highest(storm, 1) < 0.15 && highest(storm, 11) > 0.4);
    eddyline_sea_free(storm);
    eddyline_sea_free(calm);
    eddyline_sea_free(sea);
    eddyline_recipe_free(recipe);
}

static void a_cork_rides_the_sea_that_it_is_given(void) {
    EddylineRecipe *recipe = parse("[ocean]\n[particles]\nmotion = 'inertial'\ngravity = [0, -9.81, 0]\nocean = 'float'\n"
                                   "emitter = [{ point = [7, 1, 3], count = 1 }]");
    EddylineSea *sea = sea_of(SINE);
    EddylineParticles *particles;
    EddylineParticle cork;
    OK(eddyline_particles_new(recipe, &particles));
    OK(eddyline_particles_set_sea(particles, sea));
    OK(eddyline_particles_update(particles, 2));
    OK(eddyline_particles_read(particles, &cork, 1));
    EXPECT(cork.state == 4);
    NEAR(cork.position[1], height_at(sea, 2, cork.position[0], cork.position[2]), 5e-3);
    eddyline_particles_free(particles);
    eddyline_sea_free(sea);
    eddyline_recipe_free(recipe);
}

static void recipes_come_from_paths_and_from_bytes(const char *folder) {
    char path[4096];
    EddylineRecipe *recipe;
    snprintf(path, sizeof path, "%s/mountain.toml", folder);
    OK(eddyline_recipe_load(path, &recipe));
    eddyline_recipe_free(recipe);
    FAILS(eddyline_recipe_load("no such.toml", &recipe), BAD_INPUT, "no such.toml");
    EXPECT(recipe == NULL);

    // As Notepad saves it. The ground is 8-bit samples that are all a fifth of white.
    const char text[] = "\xef\xbb\xbfgrid = { size = 8, extent = 8 }\r\nriver = { level = 0.1, settle = 0 }\r\n"
                        "terrain = { height_map = 'maps/bed.r8', size = [2, 2] }\r\n";
    const uint8_t bed[] = {51, 51, 51, 51};
    const EddylineFile file = {"maps/bed.r8", bed, sizeof bed};
    FAILS(eddyline_recipe_from_bytes((const uint8_t *)text, strlen(text), NULL, 0, &recipe), BAD_INPUT, "bed.r8");
    OK(eddyline_recipe_from_bytes((const uint8_t *)text, strlen(text), &file, 1, &recipe));
    EXPECT(strstr(eddyline_last_notes(), "has no range") != NULL);
    EddylineRiver *river;
    EddylineRiverSample sample;
    OK(eddyline_recipe_set(recipe, "river.level", "1"));
    OK(eddyline_river_new(recipe, &river));
    OK(eddyline_river_sample(river, (const double[]){3, 5}, 2, &sample, 1));
    NEAR(sample.depth, 0.8, 1e-5);
    eddyline_river_free(river);
    eddyline_recipe_free(recipe);
}

static void bad_calls_are_errors(void) {
    EddylineSea *sea = sea_of(SINE);
    EddylineRecipe *recipe;
    double points[16] = {0};
    EddylineWater out[2];
    FAILS(eddyline_sea_query(NULL, 0, points, 4, out, 2), BAD_POINTER, "sea: is null");
    FAILS(eddyline_sea_query(sea, 0, NULL, 4, out, 2), BAD_POINTER, "points: is null");
    FAILS(eddyline_sea_query(sea, 0, points, 4, NULL, 2), BAD_POINTER, "out: is null");
    FAILS(eddyline_sea_query(sea, 0, points, 3, out, 2), BAD_LENGTH, "each point has 2");
    FAILS(eddyline_sea_query(sea, 0, points, 6, out, 2), BAD_LENGTH, "needs 3");
    FAILS(eddyline_sea_query(sea, 0, points, (size_t)-2, out, 2), BAD_LENGTH, "cannot have");
    FAILS(eddyline_sea_query(sea, 0, points, 2, (void *)points, 1), BAD_POINTER, "overlaps");
    FAILS(eddyline_sea_query(sea, 0, (void *)((char *)points + 1), 2, out, 1), BAD_POINTER, "misaligned");
    FAILS(eddyline_sea_query(sea, INFINITY, points, 4, out, 2), BAD_INPUT, "time");
    OK(eddyline_sea_query(sea, 0, points, 0, out, 0));
    points[3] = NAN;
    FAILS(eddyline_sea_query(sea, 0, points, 4, out, 2), BAD_INPUT, "points");

    FAILS(eddyline_recipe_load(NULL, &recipe), BAD_POINTER, "path");
    FAILS(eddyline_recipe_load("\xff", &recipe), BAD_INPUT, "utf-8");
    FAILS(eddyline_recipe_load("a.toml", NULL), BAD_POINTER, "made");
    FAILS(eddyline_recipe_from_bytes((const uint8_t *)"\0[", 2, NULL, 0, &recipe), BAD_INPUT, "recipe");
    FAILS(eddyline_recipe_from_bytes((const uint8_t *)"", 0, NULL, 1, &recipe), BAD_POINTER, "files");
    FAILS(eddyline_set_threads(3), BAD_INPUT, "before any other call");
    eddyline_sea_free(sea);

    // Every function, with every pointer null.
    const EddylineStatus statuses[] = {
        eddyline_recipe_set(0, 0, 0),
        eddyline_noise_new(0, 0),
        eddyline_noise_dimensions(0, 0),
        eddyline_noise_sample(0, 0, 0, 0, 0, 0),
        eddyline_flow_new(0, 0),
        eddyline_flow_apply(0, 0),
        eddyline_flow_dimensions(0, 0),
        eddyline_flow_sample(0, 0, 0, 0, 0, 0),
        eddyline_river_new(0, 0),
        eddyline_river_clone(0, 0),
        eddyline_river_update(0, 0),
        eddyline_river_time(0, 0),
        eddyline_river_sample(0, 0, 0, 0, 0),
        eddyline_river_apply(0, 0),
        eddyline_river_dig(0, 0, 0, 1, 1),
        eddyline_sea_new(0, 0),
        eddyline_sea_clone(0, 0, 0),
        eddyline_sea_level(0, 0),
        eddyline_sea_apply(0, 0),
        eddyline_sea_set_weather(0, 0, 1, 1, 5, 0),
        eddyline_sea_start_wake(0, 0, 0, 0, 1, 0),
        eddyline_sea_extend_wake(0, 0, 0, 0, 0),
        eddyline_sea_remove_wake(0, 0),
        eddyline_sea_add_splash(0, 0, 0, 0, 1, 1),
        eddyline_particles_new(0, 0),
        eddyline_particles_clone(0, 0),
        eddyline_particles_update(0, 0),
        eddyline_particles_time(0, 0),
        eddyline_particles_rows(0, 0),
        eddyline_particles_read(0, 0, 0),
        eddyline_particles_emit(0, 0, 0, 0, 0, 0),
        eddyline_particles_move_emitter(0, 0, 0, 0, 0),
        eddyline_particles_set_flow(0, 0),
        eddyline_particles_set_sea(0, 0),
    };
    for (size_t at = 0; at < LEN(statuses); at++) {
        EXPECT(statuses[at] == EDDYLINE_STATUS_BAD_POINTER);
    }
    eddyline_recipe_free(0);
    eddyline_noise_free(0);
    eddyline_flow_free(0);
    eddyline_river_free(0);
    eddyline_sea_free(0);
    eddyline_particles_free(0);
}

int main(int count, char **words) {
    EXPECT(count == 2 && eddyline_last_error()[0] == 0);
    FAILS(eddyline_set_threads(0), BAD_INPUT, "from 1");
    OK(eddyline_set_threads(2));
    noise_has_the_gradient_of_its_values();
    a_flow_takes_changes_and_carries_particles();
    a_basin_holds_what_its_source_gives();
    threads_share_a_sea_and_keep_their_own_errors();
    a_sea_takes_changes();
    a_cork_rides_the_sea_that_it_is_given();
    recipes_come_from_paths_and_from_bytes(words[1]);
    bad_calls_are_errors();
    puts("the C library passed");
    return EXIT_SUCCESS;
}
