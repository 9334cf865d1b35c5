// Draws an exported folder's scene as a shot asks. scripts/engines.py describes a shot.

import * as THREE from "three";
import { loadMap } from "./eddyline/loading.js";
import { loadScene } from "./eddyline/scene.js";

/** @typedef {[number, number, number]} Triple */

const renderer = new THREE.WebGLRenderer({ antialias: location.hash === "#smooth" });
renderer.shadowMap.enabled = true;
const loaded = await loadScene(renderer, "./");

/**
 * @param {{
 *   time: number, size: [number, number], flow_map: string | null, markers: Triple[],
 *   camera: { eye: Triple, ahead: Triple, up: Triple, height: number, depth: number } | null,
 * }} shot
 * @returns {Promise<string>} A PNG, as a data URL.
 */
export async function take(shot) {
  renderer.setSize(...shot.size, false);
  const markers = new THREE.Group();
  if (shot.flow_map) {
    Object.values(loaded.waters)[0].uniforms.flow_map.value = await loadMap(renderer, shot.flow_map);
  }
  /** @type {THREE.Camera} */
  let camera = loaded.camera;
  if (shot.camera) {
    const { eye, ahead, up, height, depth } = shot.camera;
    camera = new THREE.OrthographicCamera(-height / 2, height / 2, height / 2, -height / 2, 0.1, depth);
    camera.up.set(...up);
    camera.lookAt(...ahead);
    camera.position.set(...eye);
    const side = (5 * height) / shot.size[1];
    const square = new THREE.PlaneGeometry(side, side).rotateX(-Math.PI / 2);
    const red = new THREE.MeshBasicMaterial({ color: "red" });
    for (const place of shot.markers) {
      const marker = new THREE.Mesh(square, red);
      marker.position.set(...place);
      markers.add(marker);
    }
  }
  loaded.setTime(shot.time);
  renderer.render(loaded.scene.add(markers), camera);
  markers.removeFromParent();
  // Nothing that casts a shadow moves.
  renderer.shadowMap.autoUpdate = false;
  return renderer.domElement.toDataURL();
}
