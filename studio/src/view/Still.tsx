/** With no WebGPU, the 3D view is the command line's preview. */

import { useEffect, useMemo } from "react";

import { Progress } from "../panels/Sheet";
import type { Bytes } from "../project/project";
import { useProject } from "../project/store";
import type { Summary } from "../wasm/stage";
import { useJob } from "../workers/jobs";
import { subjectOf } from "../export/options";

export function Still({ summary }: { summary: Summary }) {
  const { run, progress, result, problem } = useJob<{ bytes: Bytes }>();
  useEffect(() => {
    const job = { bake: { subject: subjectOf(summary.part ?? "flow"), previews: ["preview.png"] } };
    const { project } = useProject.getState();
    void run((api, onProgress, thread) => api.export(thread.changes(project), job, "preview", onProgress));
  }, [run, summary]);
  const address = useMemo(() => result && URL.createObjectURL(new Blob([result.bytes])), [result]);
  useEffect(() => () => URL.revokeObjectURL(address ?? ""), [address]);
  return (
    <div className="still">
      {address && <img src={address} alt="A still picture of the scene" />}
      {progress && <Progress {...progress} />}
      {problem && <p className="problem">{problem}</p>}
    </div>
  );
}
