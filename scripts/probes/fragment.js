// Draws a fragment shader over a row of 64 pixels.

import * as THREE from "three";
import { FullScreenQuad } from "three/addons/postprocessing/Pass.js";
import { loadTable, loadText } from "./eddyline/loading.js";

const renderer = new THREE.WebGLRenderer();
renderer.setSize(64, 2, false);

/**
 * @param {string} name That of a .frag, and of a coast's texture if `hasCoast`.
 * @param {boolean} hasCoast
 * @returns {Promise<string>} A PNG, as a data URL.
 */
export async function draw(name, hasCoast) {
  const material = new THREE.RawShaderMaterial({
    glslVersion: THREE.GLSL3,
    uniforms: { coast: { value: hasCoast ? await loadTable(`${name}_coast.exr`) : null } },
    vertexShader: "in vec3 position; void main() { gl_Position = vec4(position, 1.0); }",
    fragmentShader: await loadText(`${name}.frag`),
  });
  new FullScreenQuad(material).render(renderer);
  return renderer.domElement.toDataURL();
}
