import { createRoot } from "react-dom/client";

import { App } from "./App";
import { messageOf } from "./problem";
import { firstExample } from "./project/examples";
import { keepSaved, restore } from "./project/storage";
import { start } from "./project/store";
import { followProject } from "./scene/building";
import { play } from "./scene/playing";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/dialogs.css";
import "./styles/layout.css";
import "./styles/view.css";
import init from "./wasm/stage";
import { stageModule } from "./workers/modules";

async function open(root: HTMLElement): Promise<void> {
  const [saved] = await Promise.all([restore(), init({ module_or_path: stageModule() })]);
  start(saved ?? (await firstExample.load()));
  keepSaved();
  followProject();
  createRoot(root).render(<App />);
  void play();
}

const root = document.getElementById("studio")!;
open(root).catch((error: unknown) => {
  root.textContent = `The studio could not start. It needs a browser with WebAssembly SIMD. ${messageOf(error)}`;
});
