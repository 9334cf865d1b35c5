// Reads an exported scene's files, each as its contents need.

import { FileLoader, FloatType, LinearFilter, Mesh, NearestFilter, TextureLoader } from "three";
import { EXRLoader } from "three/addons/loaders/EXRLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";

/** @import { BufferGeometry, Texture, WebGLRenderer } from "three" */

/**
 * @param {string} url
 * @returns {Promise<string>}
 */
export async function loadText(url) {
  return String(await new FileLoader().loadAsync(url));
}

/**
 * @param {string} url A .glb with one mesh.
 * @returns {Promise<BufferGeometry>}
 */
export async function loadGeometry(url) {
  const [mesh] = (await new GLTFLoader().loadAsync(url)).scene.children;
  if (!(mesh instanceof Mesh)) {
    throw new Error(`${url} does not start with a mesh`);
  }
  return mesh.geometry;
}

/**
 * Numbers to be filtered, such as a flow map from `eddyline flow --engine threejs`.
 *
 * @param {WebGLRenderer} renderer
 * @param {string} url A .png, an .exr or a .ktx2.
 * @returns {Promise<Texture>}
 */
export async function loadMap(renderer, url) {
  const loader = url.endsWith(".ktx2")
    ? new KTX2Loader().detectSupport(renderer)
    : url.endsWith(".exr")
      ? new EXRLoader()
      : new TextureLoader();
  const texture = await loader.loadAsync(url);
  texture.minFilter = texture.magFilter = LinearFilter;
  return texture;
}

/**
 * 32-bit floats, to be read one texel at a time.
 *
 * @param {string} url An .exr.
 * @returns {Promise<Texture>}
 */
export async function loadTable(url) {
  const texture = await new EXRLoader().setDataType(FloatType).loadAsync(url);
  texture.minFilter = texture.magFilter = NearestFilter;
  return texture;
}
