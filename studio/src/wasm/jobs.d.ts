/* tslint:disable */
/* eslint-disable */
export interface BenchmarkFiles {
    markdown: string;
    svg: string;
    json: string;
}

export interface BenchmarkRequest {
    machine: string;
    sizes: number[];
    only: string;
    /**
     * The name that the page gives its picture.
     */
    plot: string;
}

export interface Problem {
    message: string;
    /**
     * Of the recipe, from 1.
     */
    line: number | null;
    isDeviceLost: boolean;
}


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

export function benchmark(request: BenchmarkRequest, device: Device | null | undefined, progress: (kernel: string, share: number) => void): Promise<BenchmarkFiles>;

/**
 * Runs `job`, which is JSON, and hands each file to `on_file`. Gives the messages for the user.
 */
export function runExport(project: Project, job: string, progress: (stage: string, share: number | null) => void, on_file: (name: string, bytes: Uint8Array<ArrayBuffer>) => void): string[];

/**
 * A panic becomes a JavaScript error with its text. The page then replaces the worker that threw it.
 */
export function start(): void;

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly __wbg_device_free: (a: number, b: number) => void;
    readonly __wbg_project_free: (a: number, b: number) => void;
    readonly benchmark: (a: any, b: number, c: any) => any;
    readonly device_check: (a: number) => [number, number];
    readonly device_finished: (a: number) => any;
    readonly device_isSoftware: (a: number) => number;
    readonly device_open: () => any;
    readonly project_new: () => number;
    readonly project_setFile: (a: number, b: number, c: number, d: number, e: number) => void;
    readonly project_setRecipe: (a: number, b: number, c: number, d: number, e: number) => void;
    readonly runExport: (a: number, b: number, c: number, d: any, e: any) => [number, number, number, number];
    readonly start: () => void;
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
