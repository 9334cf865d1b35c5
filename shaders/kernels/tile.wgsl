// What every grid kernel binds: a box of the grid, and tables of whatever depends on one axis alone. The host
// works those out in f64, so a grid is as exact far from zero as near it, at no cost.
//
// A thread takes one column of one slice, through a run of rows.

// Slices in a workgroup. A volume's rows are often too short to fill one.
override SLICES = 1u;
override COLUMNS = WORKGROUP / SLICES;

struct Tile {
    size: vec4<u32>,    // columns, runs, slices and rows
    starts: vec4<u32>,  // of their tables
    strides: vec2<u32>, // samples from one row to the next, and from one slice to the next
    first: u32,         // the index in `output` of its first sample
}

@group(0) @binding(12) var<uniform> tile: Tile;
// A table is a record for each place on its axis, and an axis has its tables end to end.
@group(0) @binding(13) var<storage> records: array<vec4<u32>>;

struct Thread {
    @builtin(global_invocation_id) id: vec3<u32>,
    // Its y is the run, which a compiler can see is the same for the whole workgroup.
    @builtin(workgroup_id) group: vec3<u32>,
}

fn is_in_tile(thread: Thread) -> bool {
    return thread.id.x < tile.size.x && thread.id.z < tile.size.z;
}

fn column_record(thread: Thread, table: u32) -> vec4<u32> {
    return records[table * tile.size.x + thread.id.x];
}

fn run_record(thread: Thread, table: u32) -> vec4<u32> {
    return records[tile.starts.y + (table + 1u) * tile.size.y + thread.group.y];
}

fn slice_record(thread: Thread, table: u32) -> vec4<u32> {
    return records[tile.starts.z + table * tile.size.z + thread.id.z];
}

fn row_record(row: u32, table: u32) -> vec4<u32> {
    return records[tile.starts.w + table * tile.size.w + row];
}

// The run's first row, and the row after its last.
fn rows_of(thread: Thread) -> vec2<u32> {
    return records[tile.starts.y + thread.group.y].xy;
}

fn sample_at(thread: Thread, row: u32) -> u32 {
    return tile.first + thread.id.z * tile.strides.y + thread.id.x + row * tile.strides.x;
}
