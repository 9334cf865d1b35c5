import { useState } from "react";
import { Button, ListBox, ListBoxItem } from "react-aria-components";

import { Keys, type Target, TargetContext, WithHelp } from "../controls/Form";
import { formsOf } from "../controls/schema";
import { download } from "../download";
import { closeDialog } from "../panels/layout";
import { Progress, Sheet } from "../panels/Sheet";
import { baseName, type Bytes, fileStem } from "../project/project";
import { useProject } from "../project/store";
import { type Table, withValue } from "../project/tree";
import { useScene } from "../scene/store";
import type { Edit } from "../wasm/stage";
import { useJob } from "../workers/jobs";
import { jobSchemas, presetsFor } from "./options";

/** The library names an option as a field of its request. */
function plain(message: string): string {
  return message.replace(/\b(request|decoding)\./g, "").replaceAll("`", "");
}

export function ExportDialog() {
  const project = useProject((it) => it.project);
  const summary = useScene((it) => it.summary);
  const stem = fileStem(project);
  const presets = presetsFor(summary?.part ?? "flow", stem, summary?.isVolume ?? false);
  const [preset, setPreset] = useState(presets[0]!);
  const job = useJob<{ file: string; bytes: Bytes; count: number; messages: string[] }>();

  const edit = (edits: Edit[]) =>
    setPreset((last) => ({
      ...last,
      options: edits.reduce((options, { path, value }) => withValue(options, path, value) as Table, last.options),
    }));
  const target: Target = {
    edit,
    scrub: (change) => change && edit([change]),
    suggestions: (key) => (["input", "points", "mesh"].includes(key) ? [...project.files.keys()] : []),
    isOpen: () => true,
  };
  const run = async () => {
    const request = { [preset.kind]: preset.options };
    const name = preset.kind === "scene" ? baseName(preset.options.folder as string) : `${stem}-export`;
    const done = await job.run((api, onProgress, thread) =>
      api.export(thread.changes(project), request, name, onProgress),
    );
    if (done) download(baseName(done.file), done.bytes);
  };

  return (
    <Sheet title="Export" isWide onClose={closeDialog}>
      <div className="export" inert={job.progress !== undefined}>
        <ListBox
          aria-label="What to export"
          selectionMode="single"
          selectionBehavior="replace"
          disallowEmptySelection
          selectedKeys={[preset.title]}
          onSelectionChange={(keys) => {
            job.cancel();
            setPreset(presets.find((it) => keys !== "all" && keys.has(it.title)) ?? preset);
          }}
        >
          {presets.map(({ title }) => (
            <ListBoxItem key={title} id={title}>
              {title}
            </ListBoxItem>
          ))}
        </ListBox>
        <WithHelp>
          <TargetContext value={target}>
            <Keys key={preset.title} form={formsOf(jobSchemas[preset.kind])[0]!} path={[]} table={preset.options} />
          </TargetContext>
        </WithHelp>
      </div>
      {job.problem && (
        <p className="problem" role="alert">
          {plain(job.problem)}
        </p>
      )}
      {job.result && (
        <div className="outcome" role="status">
          <strong>
            Saved {job.result.file}
            {job.result.count > 1 && `, with ${job.result.count} files`}.
          </strong>
          {job.result.messages.map((message, index) => (
            <p key={index}>{plain(message)}</p>
          ))}
        </div>
      )}
      <footer>
        {job.progress && <Progress {...job.progress} />}
        <Button className="primary" onPress={job.progress ? job.cancel : () => void run()}>
          {job.progress ? "Cancel" : "Export"}
        </Button>
      </footer>
    </Sheet>
  );
}
