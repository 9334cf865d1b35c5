/** What the scene and the page have to say. */

import { X } from "lucide-react";
import { Button } from "react-aria-components";

import { IconButton } from "../controls/inputs";
import { dismiss, useNotices } from "../notices";
import { useScene } from "../scene/store";

export function Messages({ onShowLine }: { onShowLine: (line: number) => void }) {
  const problem = useScene((it) => it.problem);
  const summary = useScene((it) => it.summary);
  const notices = useNotices((it) => it.notices);
  const notes = summary?.notes ?? [];
  return (
    <div className="messages">
      {problem && (
        <div className="floating problem" role="alert">
          {problem.line !== null && <Button onPress={() => onShowLine(problem.line!)}>Line {problem.line}</Button>}
          <span>
            {problem.message} {summary && <em>This is the last good scene.</em>}
          </span>
        </div>
      )}
      {notices.map((text) => (
        <div key={text} className="floating notice" role="alert">
          <span>{text}</span>
          <IconButton icon={X} label="Dismiss" onPress={() => dismiss(text)} />
        </div>
      ))}
      {notes.length > 0 && (
        <details className="floating notes">
          <summary>{notes.length === 1 ? "A note on this scene" : `${notes.length} notes on this scene`}</summary>
          {notes.map((note, index) => (
            <p key={index}>{note}</p>
          ))}
        </details>
      )}
    </div>
  );
}

export function Status() {
  const renderer = useScene((it) => it.renderer);
  const isBuilding = useScene((it) => it.isBuilding);
  const insecure = isSecureContext ? "" : " over plain HTTP";
  const drawing =
    renderer &&
    {
      gpu: `GPU: ${renderer.name}`,
      software: `Software adapter: ${renderer.name}`,
      cpu: `No WebGPU${insecure}: drawn on ${renderer.name}`,
    }[renderer.kind];
  return (
    <span className="status" role="status" aria-label="Status" aria-busy={isBuilding} data-kind={renderer?.kind}>
      {isBuilding && <span className="building">Building…</span>}
      {drawing}
    </span>
  );
}
