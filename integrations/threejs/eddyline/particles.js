// Particles that are stepped in a fragment shader, with a texel for each, and drawn as soft discs.

import {
  FloatType,
  GLSL3,
  InstancedBufferGeometry,
  Mesh,
  NearestFilter,
  PlaneGeometry,
  ShaderMaterial,
  WebGLRenderTarget,
} from "three";
import { FullScreenQuad } from "three/addons/postprocessing/Pass.js";
import { loadMap, loadTable, loadText } from "./loading.js";

/** @import { IUniform, WebGLRenderer } from "three" */

/**
 * @typedef {object} Particles
 * @property {Mesh} mesh
 * @property {(seconds: number) => void} advanceTo Steps on to this time. An earlier one starts again from zero.
 */

const WIDTH = 256;
const STEPS_A_SECOND = 60;
/** After a longer pause than this, as in a hidden tab, they go on from where they were. */
const MAX_STEPS = 600;

const DECLARATIONS = /* glsl */ `
  uniform sampler2D states[3];
  uniform sampler2D births;

  eddyline_Particle particle_at(int row) {
    ivec2 texel = ivec2(row % ${WIDTH}, row / ${WIDTH});
    vec4 place = texelFetch(states[0], texel, 0);
    vec4 motion = texelFetch(states[1], texel, 0);
    return eddyline_Particle(place.xyz, place.w, motion.xyz, motion.w, texelFetch(states[2], texel, 0).x);
  }
`;

const STEP = /* glsl */ `
  uniform bool is_start;
  uniform sampler3D field;
  uniform sampler2D floor_map;
  layout(location = 0) out vec4 place;
  layout(location = 1) out vec4 motion;
  layout(location = 2) out vec4 state;

  void main() {
    int row = int(gl_FragCoord.y) * ${WIDTH} + int(gl_FragCoord.x);
    eddyline_Particle particle = eddyline_particle_start(row, births);
    if (!is_start) {
      particle = eddyline_particle_step(particle_at(row), row, 1.0 / ${STEPS_A_SECOND}.0, births, field, floor_map);
    }
    place = vec4(particle.position, particle.age);
    motion = vec4(particle.velocity, particle.lives);
    state = vec4(particle.state);
  }
`;

const SPRITE = /* glsl */ `
  uniform int seconds;
  uniform float time;
  uniform sampler2D coast;
  varying vec2 corner;
  varying vec4 tint;

  void main() {
    eddyline_Sprite sprite = eddyline_particle_sprite(particle_at(gl_InstanceID), gl_InstanceID, births);
    if (sprite.afloat > 0.0) {
      sprite.position += eddyline_wave(sprite.position.xz, seconds, time, coast).displacement;
    }
    corner = position.xy;
    tint = sprite.color;
    gl_Position = projectionMatrix * (modelViewMatrix * vec4(sprite.position, 1.0) + vec4(position * sprite.size, 0.0));
  }
`;

const DISC = /* glsl */ `
  varying vec2 corner;
  varying vec4 tint;

  void main() {
    gl_FragColor = vec4(tint.rgb, tint.a * (1.0 - smoothstep(0.3, 0.5, length(corner))));
    #include <colorspace_fragment>
  }
`;

/**
 * @param {WebGLRenderer} renderer
 * @param {string} folder The particles' own, with a slash at its end.
 * @param {number} rows How many there are.
 * @param {Record<string, IUniform>} shared The uniforms `seconds`, `time` and `coast`.
 * @returns {Promise<Particles>}
 */
export async function loadParticles(renderer, folder, rows, shared) {
  const [functions, field, births, floorMap] = await Promise.all([
    loadText(`${folder}recipe.glsl`),
    loadMap(renderer, `${folder}field.ktx2`),
    loadTable(`${folder}births.exr`),
    loadTable(`${folder}floor.exr`),
  ]);
  const options = { count: 3, type: FloatType, minFilter: NearestFilter, magFilter: NearestFilter, depthBuffer: false };
  let latest = new WebGLRenderTarget(WIDTH, Math.ceil(rows / WIDTH), options);
  let spare = latest.clone();
  const uniforms = {
    ...shared,
    states: { value: latest.textures },
    is_start: { value: true },
    field: { value: field },
    births: { value: births },
    floor_map: { value: floorMap },
  };
  const stepper = new FullScreenQuad(
    new ShaderMaterial({
      uniforms,
      glslVersion: GLSL3,
      vertexShader: "void main() { gl_Position = vec4(position, 1.0); }",
      fragmentShader: functions + DECLARATIONS + STEP,
    }),
  );

  /** @param {boolean} isStart */
  function step(isStart) {
    const target = renderer.getRenderTarget();
    uniforms.is_start.value = isStart;
    renderer.setRenderTarget(spare);
    stepper.render(renderer);
    renderer.setRenderTarget(target);
    [latest, spare] = [spare, latest];
    uniforms.states.value = latest.textures;
  }

  let steps = Infinity;
  /** @param {number} seconds */
  function advanceTo(seconds) {
    const wanted = Math.max(Math.round(seconds * STEPS_A_SECOND), 0);
    if (wanted < steps) {
      step(true);
      steps = 0;
    }
    for (steps = Math.max(steps, wanted - MAX_STEPS); steps < wanted; steps++) {
      step(false);
    }
  }

  const quad = new PlaneGeometry();
  const geometry = new InstancedBufferGeometry().setIndex(quad.index);
  geometry.setAttribute("position", quad.getAttribute("position"));
  geometry.instanceCount = rows;
  const vertexShader = functions + DECLARATIONS + SPRITE;
  const material = new ShaderMaterial({ uniforms, vertexShader, fragmentShader: DISC, transparent: true, depthWrite: false });
  const mesh = new Mesh(geometry, material);
  mesh.frustumCulled = false;
  mesh.renderOrder = 1;
  return { mesh, advanceTo };
}
