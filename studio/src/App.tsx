import { fromEvent } from "file-selector";
import { type DragEvent, useEffect, useState } from "react";
import { flushSync } from "react-dom";

import { BenchmarkDialog } from "./benchmark/BenchmarkDialog";
import { ExportDialog } from "./export/ExportDialog";
import { attempt } from "./notices";
import { Controls } from "./panels/Controls";
import { Editor, goToLine } from "./panels/Editor";
import { Header } from "./panels/Header";
import { useLayout } from "./panels/layout";
import { Messages } from "./panels/Messages";
import { KeysDialog, onShortcut } from "./panels/shortcuts";
import { LevelDialog } from "./project/LevelDialog";
import { receive } from "./project/opening";
import { useScene } from "./scene/store";
import { TimeBar, ToolBar, ToolOptions, ViewBar } from "./view/bars";
import { Legend } from "./view/overlays";
import { View } from "./view/View";

function showLine(line: number): void {
  flushSync(() => useLayout.setState({ hasText: true }));
  goToLine(line);
}

function Workspace() {
  const summary = useScene((it) => it.summary);
  return (
    <main>
      {summary && <ToolBar summary={summary} />}
      <View />
      <div className="above">
        {summary && <ViewBar summary={summary} />}
        {summary && <ToolOptions summary={summary} />}
        {summary && <Legend summary={summary} />}
      </div>
      <div className="below">
        <Messages onShowLine={showLine} />
        {summary && !summary.isStill && <TimeBar />}
      </div>
    </main>
  );
}

export function App() {
  const { hasControls, hasText, dialog } = useLayout();
  const [isDropping, setIsDropping] = useState(false);
  useEffect(() => {
    addEventListener("keydown", onShortcut, true);
    return () => removeEventListener("keydown", onShortcut, true);
  }, []);

  const onFiles = (then: (event: DragEvent) => void) => (event: DragEvent) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    then(event);
  };
  const drop = (event: DragEvent) => {
    setIsDropping(false);
    attempt(fromEvent(event.nativeEvent).then((files) => receive(files as File[])));
  };
  return (
    <div
      className="studio"
      data-dropping={isDropping || undefined}
      onDragOver={onFiles(() => setIsDropping(true))}
      onDragLeave={() => setIsDropping(false)}
      onDrop={onFiles(drop)}
    >
      <Header />
      <Workspace />
      <aside>
        {hasControls && <Controls />}
        {hasText && <Editor />}
      </aside>
      {dialog === "export" && <ExportDialog />}
      {dialog === "benchmark" && <BenchmarkDialog />}
      {dialog === "keys" && <KeysDialog />}
      <LevelDialog />
    </div>
  );
}
