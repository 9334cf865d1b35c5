// The page: a renderer, the scene, and a camera that you can drag.

import { WebGLRenderer } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { loadScene } from "./eddyline/scene.js";

const renderer = new WebGLRenderer({ antialias: true });
renderer.shadowMap.enabled = true;
const { scene, camera, target, title, setTime } = await loadScene(renderer, "./");
document.title = title;
document.body.replaceChildren(renderer.domElement);

const controls = new OrbitControls(camera, renderer.domElement);
controls.target.copy(target);
controls.update();

function resize() {
  renderer.setPixelRatio(window.devicePixelRatio);
  renderer.setSize(window.innerWidth, window.innerHeight, false);
  camera.aspect = window.innerWidth / window.innerHeight;
  camera.updateProjectionMatrix();
}
window.addEventListener("resize", resize);
resize();

const start = performance.now();
renderer.setAnimationLoop(() => {
  setTime((performance.now() - start) / 1000);
  renderer.render(scene, camera);
});
