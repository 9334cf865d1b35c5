/** Asks what a dropped file is for. */

import { useEffect, useState } from "react";
import { Button } from "react-aria-components";

import { Choice, NumberInput, Row, Toggle } from "../controls/inputs";
import { Sheet } from "../panels/Sheet";
import { messageOf } from "../problem";
import type { LevelBounds } from "../wasm/stage";
import { measureLevel } from "../workers/files";
import { addedLevel, isMesh, type Level, needsRange, newScene, rounded, type Use, type Water } from "./levels";
import { FIELDS, useArrival } from "./opening";
import { extension, type Files, stem } from "./project";
import { edit, edited, open, useProject } from "./store";

const USES: Record<Use, string> = { ground: "The ground's heights", land: "Land and water", flow: "A flow map" };
const WATERS: Record<Water, string> = { flow: "A flow", river: "A lake, for a river", coast: "A coast" };
const close = () => useArrival.setState({ arrival: null });

function LevelForm({ file, files }: { file: string; files: Files }) {
  const isField = FIELDS.includes(extension(file));
  const [measured, setMeasured] = useState<{ bounds: LevelBounds | null; problem?: string }>();
  const [use, setUse] = useState<Use>(isField ? "flow" : isMesh(file) ? "land" : "ground");
  const [water, setWater] = useState<Water>("flow");
  const [isNew, setIsNew] = useState(true);
  const [numbers, setNumbers] = useState({ width: 256, lowest: 0, highest: 30 });
  const [chosenLevel, setChosenLevel] = useState<number>();
  useEffect(() => {
    const measuring = isField ? Promise.resolve(null) : measureLevel(file, isMesh(file));
    measuring.then(
      (bounds) => setMeasured({ bounds }),
      (error: unknown) => setMeasured({ bounds: null, problem: messageOf(error) }),
    );
  }, [file, isField]);
  if (!measured) return <p role="status">Reading {file}…</p>;

  const { bounds, problem } = measured;
  const hasRange = needsRange(file, bounds);
  const [low, high] = [bounds?.min[1] ?? 0, bounds?.max[1] ?? 1];
  const aThirdUp = low + (high - low) / 3;
  const usualLevel = hasRange ? numbers.lowest + aThirdUp * (numbers.highest - numbers.lowest) : aThirdUp;
  const hasLevel = isMesh(file) ? use === "land" || isNew : use === "ground" && isNew;
  const waterLevel = hasLevel ? (chosenLevel ?? rounded(usualLevel)) : 1;
  const level: Level = { file, use, ...numbers, waterLevel };
  const apply = () => {
    const blank = { name: stem(file), text: "version = 1\n", files };
    if (isNew)
      open(
        edited(blank, isField ? addedLevel(level, null, {}) : newScene(level, bounds, use === "flow" ? "flow" : water)),
      );
    else edit(addedLevel(level, bounds, useProject.getState().tree));
    close();
  };
  const number = (key: keyof typeof numbers, label: string) => (
    <Row label={label}>
      <NumberInput
        label={label}
        unit="m"
        value={numbers[key]}
        onChange={(it) => setNumbers({ ...numbers, [key]: it })}
      />
    </Row>
  );
  const uses: Use[] = isField ? ["flow"] : isMesh(file) ? ["land", "ground"] : ["ground", "land", "flow"];
  return (
    <>
      {problem && (
        <p className="problem" role="alert">
          {problem}. If a key would mend that, add the file and then the key.
        </p>
      )}
      <Row label="It holds">
        <Choice label="It holds" options={uses} titles={USES} value={use} onChange={setUse} />
      </Row>
      <Row label="Start a new scene">
        <Toggle label="Start a new scene" value={isNew} onChange={setIsNew} />
      </Row>
      {isNew && use !== "flow" && (
        <Row label="With">
          <Choice label="With" options={["flow", "river", "coast"]} titles={WATERS} value={water} onChange={setWater} />
        </Row>
      )}
      {isNew && !isMesh(file) && !isField && number("width", "Width")}
      {use === "ground" && hasRange && number("lowest", "Height of black")}
      {use === "ground" && hasRange && number("highest", "Height of white")}
      {hasLevel && (
        <Row label="Water level">
          <NumberInput label="Water level" unit="m" value={waterLevel} onChange={setChosenLevel} />
        </Row>
      )}
      <footer>
        <Button onPress={close}>Only keep the file</Button>
        <Button className="primary" onPress={apply}>
          Add
        </Button>
      </footer>
    </>
  );
}

export function LevelDialog() {
  const arrival = useArrival((it) => it.arrival);
  const [chosen, setChosen] = useState("");
  const file = arrival?.levels.find((it) => it === chosen) ?? arrival?.levels[0];
  if (!arrival || file === undefined) return null;
  return (
    <Sheet title={`Add ${file}`} onClose={close}>
      {arrival.levels.length > 1 && (
        <Row label="File">
          <Choice label="File" options={arrival.levels} value={file} onChange={setChosen} />
        </Row>
      )}
      <LevelForm key={file} file={file} files={arrival.files} />
    </Sheet>
  );
}
