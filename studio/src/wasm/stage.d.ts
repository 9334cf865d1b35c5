/* tslint:disable */
/* eslint-disable */
/**
 * In metres and m/s. It has what its scene has there.
 */
export interface Reading {
    /**
     * Of the water's surface, or of dry ground.
     */
    height: number | null;
    depth: number | null;
    /**
     * Along the ground.
     */
    velocity: [number, number] | null;
    foam: number | null;
    noise: number | null;
}

/**
 * Lengths are in metres, and speeds in m/s.
 */
export interface Summary {
    /**
     * What is shown. A bare terrain is no part.
     */
    part: Part | null;
    parts: Part[];
    notes: string[];
    /**
     * Of the ground.
     */
    origin: [number, number];
    extent: [number, number];
    /**
     * Where it is best seen from, unless that is straight above.
     */
    home: Pose | null;
    /**
     * The heights of what is drawn, row by row.
     */
    surface: number[];
    isVolume: boolean;
    isStill: boolean;
    hasLines: boolean;
    /**
     * The latest time, in seconds, that a new build can soon catch up with. With none, it can start at any.
     */
    catchUp: number | null;
    /**
     * What the ramp's last colour stands for.
     */
    fullDepth: number | null;
    fullSpeed: number | null;
    ramp: [number, number, number][];
}

/**
 * On the world's axes. An image's sides are in texels, and its heights are as it holds them.
 */
export interface LevelBounds {
    min: [number, number, number];
    max: [number, number, number];
}

/**
 * Sets what is at `path`, and makes any table on the way. `null` removes it.
 */
export interface Edit {
    path: Step[];
    value: Json;
}

export interface Brush {
    kind: BrushKind;
    /**
     * In metres.
     */
    radius: number;
    /**
     * The metres that it raises, or the m/s that it combs to.
     */
    strength: number;
    /**
     * Whether it digs, or takes away land or combing.
     */
    isReversed: boolean;
}

export interface Frame {
    pose: Pose;
    time: number;
    lines: boolean;
    tint: Tint;
    /**
     * In pixels.
     */
    size: [number, number];
}

export interface Pose {
    target: [number, number, number];
    distance: number;
    yaw: number;
    pitch: number;
}

export interface Problem {
    message: string;
    /**
     * Of the recipe, from 1.
     */
    line: number | null;
    isDeviceLost: boolean;
}

export type BrushKind = "land" | "ground" | "comb";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export type Part = "noise" | "flow" | "river" | "ocean" | "particles";

export type Step = number | string;

export type Tint = "none" | "depth" | "speed";


export class Device {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
    /**
     * Throws what has gone wrong on it.
     */
    check(): void;
    /**
     * Ends when all submitted work is done.
     */
    finished(): Promise<void>;
    /**
     * The fastest adapter, with all of its limits.
     */
    static open(): Promise<Device>;
    readonly isSoftware: boolean;
}

export class PlanPicture {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
    /**
     * Where it goes in the frame, in pixels: left, top, width and height.
     */
    get bounds(): Float32Array;
    /**
     * Where it goes in the frame, in pixels: left, top, width and height.
     */
    set bounds(value: Float32Array | number[]);
    get rgba(): Uint8Array;
    set rgba(value: Uint8Array | number[]);
    width: number;
}

export class Project {
    free(): void;
    [Symbol.dispose](): void;
    constructor();
    /**
     * With no `bytes`, the file is removed.
     */
    setFile(name: string, bytes?: Uint8Array | number[] | null): void;
    setRecipe(name: string, text: string): void;
}

export class Stage {
    free(): void;
    [Symbol.dispose](): void;
    /**
     * With no `part`, or one that the recipe lacks, it shows the main one.
     */
    build(project: Project, part?: Part | null): Summary;
    /**
     * Frees the scene's memory.
     */
    clear(): void;
    /**
     * Follows a change quickly and roughly, with the water running on. Gives false if only a build can.
     */
    draft(project: Project): boolean;
    /**
     * Draws on the canvas or, if there is none, gives the plan.
     */
    draw(frame: Frame): PlanPicture | undefined;
    /**
     * One that draws plans.
     */
    constructor();
    static onCanvas(device: Device, canvas: OffscreenCanvas): Stage;
    /**
     * The water at points of the ground, which are pairs of numbers. A river is as it was last drawn.
     */
    read(points: Float64Array | number[], time: number): Promise<Reading[]>;
}

export class Stroke {
    free(): void;
    [Symbol.dispose](): void;
    edits(): Edit[];
    /**
     * Draws it on to a point of the ground.
     */
    extend(x: number, y: number): void;
    constructor(project: Project, brush: Brush);
    toPng(is_draft: boolean): Uint8Array;
    readonly name: string;
}

export class Viewport {
    free(): void;
    [Symbol.dispose](): void;
    /**
     * Of what is drawn at a point of the ground.
     */
    heightAt(x: number, y: number): number;
    /**
     * It starts at `pose`, or straight above.
     */
    constructor(summary: Summary, pose?: Pose | null);
    /**
     * A drag is in pixels, here and below.
     */
    orbit(x: number, y: number): void;
    pan(x: number, y: number): void;
    /**
     * The point of the ground at a pixel: on what is drawn, or else on the level plane at `height`.
     */
    pick(x: number, y: number, height?: number | null): Float64Array | undefined;
    pose(): Pose;
    /**
     * The pixel of a point. One on the ground lies on what is drawn there.
     */
    project(point: Float64Array | number[]): Float32Array | undefined;
    /**
     * Takes in the whole scene.
     */
    reset(is_above: boolean): void;
    resize(width: number, height: number): void;
    /**
     * What is at this pixel stays there.
     */
    zoom(notches: number, x: number, y: number): void;
}

export function editText(text: string, edits: Edit[]): string;

export function measureLevel(project: Project, name: string, is_mesh: boolean): LevelBounds;

/**
 * Its tree, as JSON.
 */
export function readText(text: string): string;

/**
 * Points along a recipe's curve, with as many numbers each as its own have. A curve that the library
 * refuses is its points.
 */
export function sampleCurve(coordinates: Float64Array | number[], dimensions: number, is_bezier: boolean): Float64Array;

/**
 * A panic becomes a JavaScript error with its text. The page then replaces the worker that threw it.
 */
export function start(): void;

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly __wbg_device_free: (a: number, b: number) => void;
    readonly __wbg_get_planpicture_bounds: (a: number) => [number, number];
    readonly __wbg_get_planpicture_rgba: (a: number) => [number, number];
    readonly __wbg_get_planpicture_width: (a: number) => number;
    readonly __wbg_planpicture_free: (a: number, b: number) => void;
    readonly __wbg_project_free: (a: number, b: number) => void;
    readonly __wbg_set_planpicture_bounds: (a: number, b: number, c: number) => void;
    readonly __wbg_set_planpicture_rgba: (a: number, b: number, c: number) => void;
    readonly __wbg_set_planpicture_width: (a: number, b: number) => void;
    readonly __wbg_stage_free: (a: number, b: number) => void;
    readonly __wbg_stroke_free: (a: number, b: number) => void;
    readonly __wbg_viewport_free: (a: number, b: number) => void;
    readonly device_check: (a: number) => [number, number];
    readonly device_finished: (a: number) => any;
    readonly device_isSoftware: (a: number) => number;
    readonly device_open: () => any;
    readonly editText: (a: number, b: number, c: number, d: number) => [number, number, number, number];
    readonly measureLevel: (a: number, b: number, c: number, d: number) => [number, number, number];
    readonly project_new: () => number;
    readonly project_setFile: (a: number, b: number, c: number, d: number, e: number) => void;
    readonly project_setRecipe: (a: number, b: number, c: number, d: number, e: number) => void;
    readonly readText: (a: number, b: number) => [number, number, number, number];
    readonly sampleCurve: (a: number, b: number, c: number, d: number) => [number, number];
    readonly stage_build: (a: number, b: number, c: number) => [number, number, number];
    readonly stage_clear: (a: number) => void;
    readonly stage_draft: (a: number, b: number) => [number, number, number];
    readonly stage_draw: (a: number, b: any) => [number, number, number];
    readonly stage_new: () => number;
    readonly stage_onCanvas: (a: number, b: any) => [number, number, number];
    readonly stage_read: (a: number, b: number, c: number, d: number) => [number, number, number];
    readonly start: () => void;
    readonly stroke_edits: (a: number) => [number, number, number, number];
    readonly stroke_extend: (a: number, b: number, c: number) => void;
    readonly stroke_name: (a: number) => [number, number];
    readonly stroke_new: (a: number, b: any) => [number, number, number];
    readonly stroke_toPng: (a: number, b: number) => [number, number, number, number];
    readonly viewport_heightAt: (a: number, b: number, c: number) => number;
    readonly viewport_new: (a: any, b: number) => [number, number, number];
    readonly viewport_orbit: (a: number, b: number, c: number) => void;
    readonly viewport_pan: (a: number, b: number, c: number) => void;
    readonly viewport_pick: (a: number, b: number, c: number, d: number, e: number) => [number, number];
    readonly viewport_pose: (a: number) => [number, number, number];
    readonly viewport_project: (a: number, b: number, c: number) => [number, number];
    readonly viewport_reset: (a: number, b: number) => void;
    readonly viewport_resize: (a: number, b: number, c: number) => void;
    readonly viewport_zoom: (a: number, b: number, c: number, d: number) => void;
    readonly __wbindgen_malloc: (a: number, b: number) => number;
    readonly __wbindgen_realloc: (a: number, b: number, c: number, d: number) => number;
    readonly __wbindgen_free: (a: number, b: number, c: number) => void;
    readonly __wbindgen_exn_store: (a: number) => void;
    readonly __externref_table_alloc: () => number;
    readonly __wbindgen_externrefs: WebAssembly.Table;
    readonly __wbindgen_destroy_closure: (a: number, b: number) => void;
    readonly __externref_table_dealloc: (a: number) => void;
    readonly __externref_drop_slice: (a: number, b: number) => void;
    readonly __wbindgen_start: () => void;
}

export type SyncInitInput = BufferSource | WebAssembly.Module;

/**
 * Instantiates the given `module`, which can either be bytes or
 * a precompiled `WebAssembly.Module`.
 *
 * @param {{ module: SyncInitInput }} module - Passing `SyncInitInput` directly is deprecated.
 *
 * @returns {InitOutput}
 */
export function initSync(module: { module: SyncInitInput } | SyncInitInput): InitOutput;

/**
 * If `module_or_path` is {RequestInfo} or {URL}, makes a request and
 * for everything else, calls `WebAssembly.instantiate` directly.
 *
 * @param {{ module_or_path: InitInput | Promise<InitInput> }} module_or_path - Passing `InitInput` directly is deprecated.
 *
 * @returns {Promise<InitOutput>}
 */
export default function __wbg_init (module_or_path: { module_or_path: InitInput | Promise<InitInput> } | InitInput | Promise<InitInput>): Promise<InitOutput>;
