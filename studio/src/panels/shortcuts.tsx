/** The keys that work anywhere on the page, and the list of them all. */

import { attempt } from "../notices";
import { save } from "../project/opening";
import { redo, undo } from "../project/store";
import { resetCamera, setAbove } from "../scene/camera";
import { useScene } from "../scene/store";
import { chooseTool } from "../view/bars";
import { tools } from "../view/tools";
import { closeDialog, useLayout } from "./layout";
import { Sheet } from "./Sheet";

function scaleBrush(factor: number): void {
  useScene.setState(({ brushSize }) => ({ brushSize: Math.min(Math.max(brushSize * factor, 0.002), 0.5) }));
}

const COMMANDS: Record<string, (() => void) | undefined> = {
  z: undo,
  "shift+z": redo,
  y: redo,
  s: () => attempt(save()),
  e: () => useLayout.setState({ dialog: "export" }),
};

const LETTERS: Record<string, (() => void) | undefined> = {
  " ": () => useScene.setState(({ isPlaying }) => ({ isPlaying: !isPlaying })),
  f: resetCamera,
  t: () => setAbove(!useScene.getState().isAbove),
  a: () => useScene.setState(({ hasArrows }) => ({ hasArrows: !hasArrows })),
  h: () => useScene.setState(({ hasShapes }) => ({ hasShapes: !hasShapes })),
  "[": () => scaleBrush(0.8),
  "]": () => scaleBrush(1.25),
  "?": () => useLayout.setState({ dialog: "keys" }),
  ...Object.fromEntries(tools.map((tool) => [tool.key, () => chooseTool(tool.name)])),
};

export function onShortcut(event: KeyboardEvent): void {
  const target = event.target as Element;
  if (target.closest("[role=dialog], [role=menu], [role=listbox]")) return;
  const key = event.key.toLowerCase();
  const isTyping = target.closest(
    "input:not([type=range], [type=checkbox]), [contenteditable], [aria-haspopup=listbox]",
  );
  const isPressing = key === " " && target.closest("button, input, summary");
  const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey;
  const action = isCommand
    ? COMMANDS[(event.shiftKey ? "shift+" : "") + key]
    : !isTyping && !isPressing && LETTERS[key];
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}

const KEYS = [
  ["Drag; right-drag; wheel", "Look around; slide the view; zoom"],
  ["Arrows; + and −", "The same, while the view has the focus"],
  ["T; F", "From above or in 3D; take in the whole scene"],
  ["Space", "Play or pause"],
  ["A; H", "Arrows; shapes"],
  ["Tab, then arrows or Delete", "Choose a shape or a handle, then move or remove it"],
  ["Arrows and Enter, with a tool", "Move its cursor; press it down, and lift it"],
  ["Esc", "Give up a drag, or put the tool down"],
  ["[ and ]", "A smaller or a larger brush"],
  ["Ctrl or ⌘, with Z; Shift Z", "Undo; redo"],
  ["Ctrl or ⌘, with S; E", "Save; export"],
  [tools.map((tool) => tool.key.toUpperCase()).join(" "), tools.map((tool) => tool.name).join(", ")],
];

export function KeysDialog() {
  return (
    <Sheet title="Keys" isWide onClose={closeDialog}>
      <dl className="shortcuts">
        {KEYS.map(([keys, action]) => [<dt key="keys">{keys}</dt>, <dd key="action">{action}</dd>])}
      </dl>
    </Sheet>
  );
}
