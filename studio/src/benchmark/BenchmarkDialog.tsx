import { useEffect, useState } from "react";
import { Button } from "react-aria-components";

import { Choice, Row, TextInput } from "../controls/inputs";
import { download } from "../download";
import { closeDialog } from "../panels/layout";
import { Progress, Sheet } from "../panels/Sheet";
import type { Bytes } from "../project/project";
import { useScene } from "../scene/store";
import { useJob } from "../workers/jobs";

interface Report {
  svg: string;
  json: string;
  adapter: string;
  zip: Bytes;
}

interface Findings {
  passed: boolean;
  checks: { kernel: string; backend: string; error: number | null; passed: boolean }[];
}

const SIZES = { "256": "256² samples", "1024": "256² and 1024² samples" };

function Outcome({ report }: { report: Report }) {
  const { passed, checks } = JSON.parse(report.json) as Findings;
  const failed = checks.filter((check) => !check.passed);
  const worst = Math.max(...checks.map((check) => check.error ?? Infinity));
  return (
    <div className="findings" role="status">
      <p className={passed ? undefined : "problem"}>
        <strong>
          {checks.length - failed.length} passed, {failed.length} failed.
        </strong>{" "}
        The worst error is {worst.toExponential(1)} of an output's scale. This ran with {report.adapter}.
        {!passed && failed.length === 0 && " A timed result was over the bound; the report marks it."}
      </p>
      {failed.map(({ kernel, backend }) => (
        <p key={kernel + backend}>
          Failed: {kernel}, on {backend}
        </p>
      ))}
      <img alt="Each kernel's rate on each back end" src={`data:image/svg+xml,${encodeURIComponent(report.svg)}`} />
    </div>
  );
}

export function BenchmarkDialog() {
  const isHardware = useScene((it) => it.renderer?.kind === "gpu");
  const [size, setSize] = useState<keyof typeof SIZES>(isHardware ? "1024" : "256");
  const [only, setOnly] = useState("");
  const job = useJob<Report>();
  // The scene would take its share of the GPU.
  useEffect(() => {
    const { isPlaying } = useScene.getState();
    useScene.setState({ isPlaying: false });
    return () => useScene.setState({ isPlaying });
  }, []);

  const run = () => {
    const sizes = size === "256" ? [256] : [256, 1024];
    const request = { machine: navigator.userAgent, sizes, only, plot: "report.svg" };
    void job.run((api, onProgress) => api.benchmark(request, onProgress));
  };
  return (
    <Sheet title="Verify and benchmark this machine" isWide onClose={closeDialog}>
      <p className="aside">
        Every kernel is held against the f64 reference and timed, on your GPU and on one thread of your CPU. It takes
        some minutes. Nothing is sent anywhere.
      </p>
      <div inert={job.progress !== undefined}>
        <Row label="Sizes">
          <Choice label="Sizes" options={["256", "1024"]} titles={SIZES} value={size} onChange={setSize} />
        </Row>
        <Row label="Only names with">
          <TextInput
            label="Only names with"
            suggestions={["noise", "curl", "particles"]}
            value={only}
            onChange={setOnly}
          />
        </Row>
      </div>
      {job.problem && (
        <p className="problem" role="alert">
          {job.problem}
        </p>
      )}
      {job.result && <Outcome report={job.result} />}
      <footer>
        {job.progress && <Progress {...job.progress} />}
        {job.result && (
          <Button onPress={() => download("eddyline-report.zip", job.result!.zip)}>Save the report</Button>
        )}
        <Button className="primary" autoFocus onPress={job.progress ? job.cancel : run}>
          {job.progress ? "Cancel" : "Run"}
        </Button>
      </footer>
    </Sheet>
  );
}
