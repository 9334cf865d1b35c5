// What every grid kernel binds: a box of the grid, and tables of whatever depends on one axis alone. The host
// works those out in f64, so a grid is as exact far from zero as near it, at no cost.
//
// A thread takes one column of one slice, through a run of rows.

// Slices in a workgroup. A volume's rows are often too short to fill one.
override SLICES = 1u;
override COLUMNS = WORKGROUP / SLICES;

// The host raises this on a device that binds larger uniforms.
const ROW_RECORDS = 1024u;

struct Tile {
    size: vec4<u32>,    // columns, runs, slices and rows
    strides: vec2<u32>, // samples from one row to the next, and from one slice to the next
    first: u32,         // the index in `output` of its first sample
    slices: u32,        // where their tables start in `records`
    long_runs: u32,     // and where those of the runs do
    rows: u32,          // where theirs start in `row_records`, in words
}

// A table has an entry for each place on its axis, and an axis has its tables end to end.
@group(0) @binding(11) var<uniform> tile: Tile;
// Those of the runs and the rows. A whole workgroup reads the same entry, which a uniform buffer serves fastest.
@group(0) @binding(12) var<uniform> row_records: array<vec4<u32>, ROW_RECORDS>;
// Those of the columns and the slices, and any of the runs that are too long for a uniform buffer.
@group(0) @binding(13) var<storage> records: array<vec4<u32>>;

struct Thread {
    @builtin(global_invocation_id) id: vec3<u32>,
    // Its y is the run, which a compiler can see is the same for the whole workgroup.
    @builtin(workgroup_id) group: vec3<u32>,
}

fn is_in_tile(thread: Thread) -> bool {
    return thread.id.x < tile.size.x && thread.id.z < tile.size.z;
}

// An index in `records`.
fn column_entry(thread: Thread, table: u32) -> u32 {
    return table * tile.size.x + thread.id.x;
}

fn slice_entry(thread: Thread, table: u32) -> u32 {
    return tile.slices + table * tile.size.z + thread.id.z;
}

fn long_run_record(thread: Thread, table: u32) -> vec4<u32> {
    return records[tile.long_runs + table * tile.size.y + thread.group.y];
}

fn run_record(thread: Thread, table: u32) -> vec4<u32> {
    return row_records[(table + 1u) * tile.size.y + thread.group.y];
}

// The run's first row, and the row after its last.
fn rows_of(thread: Thread) -> vec2<u32> {
    return vec2(row_records[thread.group.y].x, row_records[thread.group.y].y);
}

fn row_word(row: u32, table: u32) -> u32 {
    let at = tile.rows + table * tile.size.w + row;
    return row_records[at >> 2u][at & 3u];
}

fn sample_at(thread: Thread, row: u32) -> u32 {
    return tile.first + thread.id.z * tile.strides.y + thread.id.x + row * tile.strides.x;
}
