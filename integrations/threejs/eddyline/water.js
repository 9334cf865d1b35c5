// The water's material: three.js's standard one, with waves, ripples, depth and foam put into it.

import { Color, DoubleSide, Mesh, MeshStandardMaterial, RepeatWrapping, SRGBColorSpace, TextureLoader } from "three";
import { loadGeometry, loadMap, loadText } from "./loading.js";

/** @import { IUniform, WebGLRenderer } from "three" */

/**
 * What you can change at any time. `material.json` has the values that it starts with.
 *
 * @typedef {object} Look
 * @property {Color} shallow_color
 * @property {Color} deep_color
 * @property {Color} foam_color
 * @property {number} clear_depth About how deep the bed still shows, in metres.
 * @property {number} ripple_size In metres.
 * @property {number} ripple_strength A typical ripple's slope.
 * @property {number} flow_cycle How long the flow carries a ripple before it fades, in seconds.
 * @property {number} foam_amount
 * @property {number} roughness
 */

/**
 * @typedef {object} Water
 * @property {Mesh} mesh
 * @property {Look} look
 * @property {Record<string, IUniform>} uniforms Its textures are `flow_map`, `shore_map` and `ripples`.
 */

const DECLARATIONS = /* glsl */ `
  uniform int seconds;
  uniform float time;
  uniform sampler2D coast;
  varying vec2 rest;
  varying vec3 surface_normal;
  varying vec2 rise_and_foam;
`;

const VERTEX = /* glsl */ `
  rest = position.xz;
  eddyline_Surface wave = eddyline_wave(rest, seconds, time, coast);
  vec3 transformed = position + wave.displacement;
  surface_normal = normal + wave.normal - vec3(0.0, 1.0, 0.0);
  rise_and_foam = vec2(wave.displacement.y, wave.foam);
`;

const FRAGMENT_DECLARATIONS = /* glsl */ `
  uniform mat3 normalMatrix;
  uniform eddyline_Look look;
  uniform sampler2D flow_map;
  uniform sampler2D shore_map;
  uniform sampler2D ripples;
`;

const FRAGMENT = /* glsl */ `
  normal = normalize(surface_normal);
  float foam = rise_and_foam.y;
  if (eddyline_HAS_WAVES_PER_PIXEL) {
    eddyline_Surface wave = eddyline_wave(rest, seconds, time, coast);
    normal = wave.normal;
    foam = wave.foam;
  }
  eddyline_Shade shade = eddyline_shade(look, rest, normal, rise_and_foam.x, foam, seconds, time, flow_map, shore_map, ripples);
  diffuseColor = vec4(shade.color, shade.opacity);
  roughnessFactor = shade.roughness;
  normal = normalize(normalMatrix * shade.normal);
`;

/**
 * @param {WebGLRenderer} renderer
 * @param {string} folder That of one water, with a slash at its end.
 * @param {Record<string, IUniform>} shared The uniforms `seconds`, `time` and `coast`.
 * @returns {Promise<Water>}
 */
export async function loadWater(renderer, folder, shared) {
  const [geometry, functions, parameters, flowMap, shoreMap, ripples] = await Promise.all([
    loadGeometry(`${folder}mesh.glb`),
    loadText(`${folder}recipe.glsl`),
    loadText(`${folder}material.json`),
    loadMap(renderer, `${folder}flow.png`),
    loadMap(renderer, `${folder}shore.png`),
    new TextureLoader().loadAsync(`${folder}ripples.png`),
  ]);
  ripples.wrapS = ripples.wrapT = RepeatWrapping;
  ripples.anisotropy = 8;
  /** @type {Look} */
  const look = JSON.parse(parameters, (_, value) =>
    Array.isArray(value) ? new Color().setRGB(value[0], value[1], value[2], SRGBColorSpace) : value,
  );
  const uniforms = {
    ...shared,
    look: { value: look },
    flow_map: { value: flowMap },
    shore_map: { value: shoreMap },
    ripples: { value: ripples },
  };

  const material = new MeshStandardMaterial({ transparent: true, side: DoubleSide, forceSinglePass: true });
  material.customProgramCacheKey = () => functions;
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, uniforms);
    shader.vertexShader = functions + DECLARATIONS + shader.vertexShader.replace("#include <begin_vertex>", VERTEX);
    shader.fragmentShader =
      functions +
      DECLARATIONS +
      FRAGMENT_DECLARATIONS +
      shader.fragmentShader.replace("#include <normal_fragment_maps>", FRAGMENT);
  };
  const mesh = new Mesh(geometry, material);
  // Waves take it outside its own bounds.
  mesh.frustumCulled = false;
  mesh.receiveShadow = true;
  return { mesh, look, uniforms };
}
