// eddyline: moving water and air for games. cbindgen writes this file from the library's source.
//
// Units. Metres, seconds and degrees. The world is right-handed with y up. A 2D point is its x and z.
//
// Errors. Each function that can fail gives an EddylineStatus, and eddyline_last_error says why. No panic
// leaves the library. A null or misaligned pointer is an error, and so is a length that does not fit.
//
// Lengths. Each counts the items of its array: doubles, floats, structs or bytes. An output must not
// overlap an input. After an error, what an output array holds is unspecified.
//
// Ownership. A function with a `made` parameter gives you an object, or null if it fails. Free each once, with
// its own _free, which ignores null. Objects do not depend on one another, so free them in any order. The
// library keeps no pointer of yours after a call returns. Strings are UTF-8, and end in a zero.
//
// Threads. Any thread may use any object. Calls that take it as const may run at the same time. A call that
// takes it as mutable must be the only one on it. Large batches run on a pool of threads that the library
// starts, and that lives until the process ends: do not unload the library, or fork, once you have used it.

#ifndef EDDYLINE_H
#define EDDYLINE_H

#include <stddef.h>
#include <stdint.h>

// How a call went.
typedef enum {
    // It did what was asked.
    EDDYLINE_STATUS_OK = 0,
    // A pointer is null, is misaligned, or overlaps another.
    EDDYLINE_STATUS_BAD_POINTER = 1,
    // An array's length does not suit the call.
    EDDYLINE_STATUS_BAD_LENGTH = 2,
    // A recipe, a file or a number is unusable.
    EDDYLINE_STATUS_BAD_INPUT = 3,
    // The work could not be done: a solve stopped short, or the system refused memory or threads.
    EDDYLINE_STATUS_FAILED = 4,
    // A fault in the library. An object that the call could change should be freed.
    EDDYLINE_STATUS_INTERNAL = 5,
} EddylineStatus;

// A recipe's `[flow]` among its obstacles or, if it has a `[river]`, on that river's mean.
typedef struct EddylineFlow EddylineFlow;

// A recipe's `[noise]`.
typedef struct EddylineNoise EddylineNoise;

// A recipe's `[particles]`, in its flow and on its sea.
typedef struct EddylineParticles EddylineParticles;

// A scene, from which the other objects are made.
typedef struct EddylineRecipe EddylineRecipe;

// A recipe's `[river]`, running.
typedef struct EddylineRiver EddylineRiver;

// A recipe's `[ocean]`. It has no clock: ask it about any time, in any order.
typedef struct EddylineSea EddylineSea;

// One row of particles, on the world's axes. One with no height of its own has a y of 0. An empty row is all
// zeros.
typedef struct {
    // In metres.
    float position[3];
    // Its diameter, in metres.
    float size;
    // In m/s.
    float velocity[3];
    // 0 if the row is empty, 1 rising, 2 falling, 3 on the ground, and 4 afloat.
    uint32_t state;
    // Red, green and blue in sRGB, and the opacity.
    float color[4];
} EddylineParticle;

// A file that a recipe names, such as a height map.
typedef struct {
    // As the recipe writes it.
    const char *name;
    // Its contents.
    const uint8_t *bytes;
    // How many bytes there are.
    size_t len;
} EddylineFile;

// A river at one point. Dry ground has its own height, and zeros.
typedef struct {
    // Of the surface, in metres.
    float height;
    // In metres.
    float depth;
    // Along x and z, in m/s.
    float velocity[2];
    // From 0 to 1.
    float foam;
} EddylineRiverSample;

// The sea's surface straight above a point.
typedef struct {
    // Above the still water's level, in metres.
    float height;
    // The unit normal.
    float normal[3];
    // In m/s.
    float velocity[3];
    // How far along the ground this bit of surface is from the point, in metres.
    float residual;
    // 1 if a wave curls over here, so that there is more than one answer, and otherwise 0.
    float folded;
    // The foam that is being made here, from 0 to 1.
    float breaking;
} EddylineWater;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Sets how many threads the library's pool has, from 1 to 1024. It must be the first call. Without it, there
// is one for each core. Results do not depend on the count.
EddylineStatus eddyline_set_threads(size_t threads);

// Makes the recipe's flow, and solves it if it needs that.
EddylineStatus eddyline_flow_new(const EddylineRecipe *recipe, EddylineFlow **made);

// Takes the layers and the obstacles that `recipe` has now. After an error it is as it was.
EddylineStatus eddyline_flow_apply(EddylineFlow *flow, const EddylineRecipe *recipe);

// How many numbers a point has: 2, or 3 if the grid is a volume.
EddylineStatus eddyline_flow_dimensions(const EddylineFlow *flow, size_t *dimensions);

// The velocity at each point, in m/s: as many floats as the points have numbers.
EddylineStatus eddyline_flow_sample(const EddylineFlow *flow,
                                    double time,
                                    const double *points,
                                    size_t points_len,
                                    float *out,
                                    size_t out_len);

// Frees a flow.
void eddyline_flow_free(EddylineFlow *flow);

// Makes the recipe's noise. It costs little, so for a change make another.
EddylineStatus eddyline_noise_new(const EddylineRecipe *recipe, EddylineNoise **made);

// How many numbers a point has: 2, or 3 if the grid is a volume.
EddylineStatus eddyline_noise_dimensions(const EddylineNoise *noise, size_t *dimensions);

// For each point: the value, and then its gradient per metre. That is one float more than a point has numbers.
EddylineStatus eddyline_noise_sample(const EddylineNoise *noise,
                                     double time,
                                     const double *points,
                                     size_t points_len,
                                     float *out,
                                     size_t out_len);

// Frees a noise.
void eddyline_noise_free(EddylineNoise *noise);

// Makes the recipe's particles, at time zero.
EddylineStatus eddyline_particles_new(const EddylineRecipe *recipe, EddylineParticles **made);

// Makes a copy that goes on exactly as these do, for a rollback.
EddylineStatus eddyline_particles_clone(const EddylineParticles *particles, EddylineParticles **made);

// Adds a frame of any length, and takes the whole steps that have built up.
EddylineStatus eddyline_particles_update(EddylineParticles *particles, double seconds);

// The time that their steps have reached.
EddylineStatus eddyline_particles_time(const EddylineParticles *particles, double *time);

// How many rows the emitters have in all. It never changes.
EddylineStatus eddyline_particles_rows(const EddylineParticles *particles, size_t *rows);

// Every row. A particle keeps its row for life.
EddylineStatus eddyline_particles_read(const EddylineParticles *particles,
                                       EddylineParticle *out,
                                       size_t out_len);

// Emits `count` particles at a place, from the emitter with this index, which must have a `capacity`.
EddylineStatus eddyline_particles_emit(EddylineParticles *particles,
                                       size_t emitter,
                                       uint64_t count,
                                       double x,
                                       double y,
                                       double z);

// Moves the emitter with this index, for all later births.
EddylineStatus eddyline_particles_move_emitter(EddylineParticles *particles,
                                               size_t emitter,
                                               double x,
                                               double y,
                                               double z);

// Has them ride `flow`, as it is now, from here on.
EddylineStatus eddyline_particles_set_flow(EddylineParticles *particles, const EddylineFlow *flow);

// Has them meet `sea`, as it is now, from here on.
EddylineStatus eddyline_particles_set_sea(EddylineParticles *particles, const EddylineSea *sea);

// Frees particles.
void eddyline_particles_free(EddylineParticles *particles);

// Reads a TOML recipe and the files that it names, which are relative to it.
EddylineStatus eddyline_recipe_load(const char *path, EddylineRecipe **made);

// Reads a recipe from the bytes of its TOML, and never touches the disk. `files` are those that it names, and
// may be null if `files_len` is 0. All are copied.
EddylineStatus eddyline_recipe_from_bytes(const uint8_t *bytes,
                                          size_t len,
                                          const EddylineFile *files,
                                          size_t files_len,
                                          EddylineRecipe **made);

// Sets any key, such as `ocean.spectrum.wind`, to a value in TOML. It reads the recipe and its files again.
// Objects that were made from it take the change through their _apply. After an error it is as it was.
EddylineStatus eddyline_recipe_set(EddylineRecipe *recipe, const char *key, const char *value);

// Frees a recipe.
void eddyline_recipe_free(EddylineRecipe *recipe);

// Makes the recipe's river, and runs it until it has settled. That is time zero.
EddylineStatus eddyline_river_new(const EddylineRecipe *recipe, EddylineRiver **made);

// Makes a copy that goes on exactly as this one does, for a rollback.
EddylineStatus eddyline_river_clone(const EddylineRiver *river, EddylineRiver **made);

// Goes on by a frame of any length.
EddylineStatus eddyline_river_update(EddylineRiver *river, double seconds);

// The time that it has reached.
EddylineStatus eddyline_river_time(const EddylineRiver *river, double *time);

// The water now, at each 2D point.
EddylineStatus eddyline_river_sample(const EddylineRiver *river,
                                     const double *points,
                                     size_t points_len,
                                     EddylineRiverSample *out,
                                     size_t out_len);

// Takes the sources, edges, obstacles and terrain that `recipe` has now, and keeps its water and its clock.
// A change to any other key of the river is an error. After an error it is as it was.
EddylineStatus eddyline_river_apply(EddylineRiver *river, const EddylineRecipe *recipe);

// Lowers the ground inside a circle by `depth` metres. A negative depth builds a dam.
EddylineStatus eddyline_river_dig(EddylineRiver *river, double x, double z, double radius, double depth);

// Frees a river.
void eddyline_river_free(EddylineRiver *river);

// Makes the recipe's sea. A coast takes seconds to solve, unless the recipe names a solved one.
EddylineStatus eddyline_sea_new(const EddylineRecipe *recipe, EddylineSea **made);

// Makes a copy without the waves under `shortest` metres long: what a big hull feels. With 0, it keeps all.
EddylineStatus eddyline_sea_clone(const EddylineSea *sea, double shortest, EddylineSea **made);

// The still water's height: its coast's level, or 0.
EddylineStatus eddyline_sea_level(const EddylineSea *sea, double *level);

// The surface above each 2D point at `time`.
EddylineStatus eddyline_sea_query(const EddylineSea *sea,
                                  double time,
                                  const double *points,
                                  size_t points_len,
                                  EddylineWater *out,
                                  size_t out_len);

// Takes the layers that `recipe` has now, in place of its own and of the wakes, splashes and weather that it was
// given. The grid and the seed must be the same. After an error it is as it was.
EddylineStatus eddyline_sea_apply(EddylineSea *sea,
                                  const EddylineRecipe *recipe);

// Turns the spectrum smoothly, from `now`, into one that has this significant height, peak period and direction
// of travel by `time`.
EddylineStatus eddyline_sea_set_weather(EddylineSea *sea,
                                        double now,
                                        double time,
                                        double height,
                                        double period,
                                        double direction);

// Puts a hull of `length` metres at a place and a time, and gives the index of its wake.
EddylineStatus eddyline_sea_start_wake(EddylineSea *sea,
                                       double x,
                                       double z,
                                       double time,
                                       double length,
                                       size_t *wake);

// Runs a wake's hull straight on to where it is at `time`.
EddylineStatus eddyline_sea_extend_wake(EddylineSea *sea, size_t wake, double x, double z, double time);

// Takes a wake away, with its waves.
EddylineStatus eddyline_sea_remove_wake(EddylineSea *sea, size_t wake);

// Drops something of `radius` metres into the water. Its first ring is about `height` metres high.
EddylineStatus eddyline_sea_add_splash(EddylineSea *sea,
                                       double x,
                                       double z,
                                       double time,
                                       double radius,
                                       double height);

// Frees a sea.
void eddyline_sea_free(EddylineSea *sea);

// Why this thread's last failed call failed, or an empty string. It is the library's, and holds until the
// thread's next failure.
const char *eddyline_last_error(void);

// What a recipe's author should know, a line each, from this thread's last call that read a recipe or made
// something of one. It is the library's, and holds until the thread's next such call.
const char *eddyline_last_notes(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* EDDYLINE_H */
