// Loads a folder that `eddyline export --engine threejs` wrote.

import * as THREE from "three";
import { loadGeometry, loadTable, loadText } from "./loading.js";
import { loadParticles } from "./particles.js";
import { loadWater } from "./water.js";

/** @import { Water } from "./water.js" */
/** @typedef {[number, number, number]} Triple */

/**
 * What `scene.json` holds. Colours are in sRGB.
 *
 * @typedef {object} Description
 * @property {string} title
 * @property {boolean} land
 * @property {boolean} solids
 * @property {string[]} waters
 * @property {boolean} coast
 * @property {number} particles
 * @property {{ eye: Triple, target: Triple, field_of_view: number, range: [number, number] }} camera
 * @property {Triple} sun
 * @property {Triple} zenith
 * @property {Triple} horizon
 */

/**
 * @typedef {object} Loaded
 * @property {string} title The recipe's name.
 * @property {THREE.Group} group The land, the water and the particles, to add to a scene of your own.
 * @property {THREE.Scene} scene That group, under a sun and a sky.
 * @property {THREE.PerspectiveCamera} camera
 * @property {THREE.Vector3} target What the camera looks at.
 * @property {Record<string, Water>} waters By name: `flow`, `river` or `sea`.
 * @property {(seconds: number) => void} setTime Call it before each frame. With your server's time, both have the same waves.
 */

/**
 * @param {THREE.WebGLRenderer} renderer
 * @param {string} folder Its address, with a slash at its end.
 * @returns {Promise<Loaded>}
 */
export async function loadScene(renderer, folder) {
  /** @type {Description} */
  const description = JSON.parse(await loadText(`${folder}scene.json`));
  const shared = {
    seconds: { value: 0 },
    time: { value: 0 },
    coast: { value: description.coast ? await loadTable(`${folder}sea/coast.exr`) : null },
  };
  const group = new THREE.Group();
  if (description.land) {
    const map = await new THREE.TextureLoader().loadAsync(`${folder}land/color.png`);
    Object.assign(map, { colorSpace: THREE.SRGBColorSpace, flipY: false, anisotropy: 8 });
    group.add(await loadSolid(`${folder}land/mesh.glb`, { map }));
  }
  if (description.solids) {
    group.add(await loadSolid(`${folder}solids/mesh.glb`, { color: 0x5c5c59 }));
  }
  /** @type {Record<string, Water>} */
  const waters = {};
  for (const name of description.waters) {
    const water = await loadWater(renderer, `${folder}${name}/`, shared);
    waters[name] = water;
    group.add(water.mesh);
  }
  const rows = description.particles;
  const particles = rows > 0 ? await loadParticles(renderer, `${folder}particles/`, rows, shared) : null;
  if (particles) {
    group.add(particles.mesh);
  }

  const { eye, field_of_view: fieldOfView, range } = description.camera;
  const target = new THREE.Vector3(...description.camera.target);
  const camera = new THREE.PerspectiveCamera(fieldOfView, 1.6, ...range);
  camera.position.set(...eye);
  camera.lookAt(target);
  const scene = new THREE.Scene();
  const light = sun(description.sun, target, camera.position.distanceTo(target));
  scene.add(group, light, light.target);
  scene.background = scene.environment = sky(description);

  /** @param {number} seconds */
  function setTime(seconds) {
    // A shader's float is too coarse for a long clock, so the whole seconds go apart.
    shared.seconds.value = Math.floor(seconds);
    shared.time.value = seconds - shared.seconds.value;
    particles?.advanceTo(seconds);
  }
  setTime(0);
  return { title: description.title, group, scene, camera, target, waters, setTime };
}

/**
 * @param {string} url
 * @param {THREE.MeshLambertMaterialParameters} parameters
 * @returns {Promise<THREE.Mesh>}
 */
async function loadSolid(url, parameters) {
  const mesh = new THREE.Mesh(await loadGeometry(url), new THREE.MeshLambertMaterial(parameters));
  mesh.castShadow = mesh.receiveShadow = true;
  return mesh;
}

/**
 * @param {Triple} direction Toward it.
 * @param {THREE.Vector3} target The middle of its shadows.
 * @param {number} reach How far they go from there, in metres.
 * @returns {THREE.DirectionalLight}
 */
function sun(direction, target, reach) {
  const light = new THREE.DirectionalLight(0xfff5e0, 4);
  light.target.position.copy(target);
  light.position.set(...direction).multiplyScalar(2 * reach).add(target);
  light.castShadow = true;
  light.shadow.mapSize.set(2048, 2048);
  light.shadow.normalBias = reach / 400;
  Object.assign(light.shadow.camera, { left: -reach, right: reach, bottom: -reach, top: reach, far: 4 * reach });
  return light;
}

/**
 * @param {Description} description
 * @returns {THREE.Texture}
 */
function sky({ zenith, horizon }) {
  const [width, height] = [128, 64];
  const texels = new Uint8Array(4 * width * height).fill(255);
  for (let texel = 0; texel < width * height; texel++) {
    const up = Math.max((2 * Math.floor(texel / width)) / (height - 1) - 1, 0);
    const haze = (1 - up) ** 5;
    texels.set(zenith.map((part, at) => 255 * THREE.MathUtils.lerp(part, horizon[at], haze)), 4 * texel);
  }
  const texture = new THREE.DataTexture(texels, width, height);
  texture.mapping = THREE.EquirectangularReflectionMapping;
  texture.colorSpace = THREE.SRGBColorSpace;
  texture.magFilter = texture.minFilter = THREE.LinearFilter;
  texture.needsUpdate = true;
  return texture;
}
