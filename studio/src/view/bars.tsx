/** The bars that float over the view. */

import { Maximize, Pause, Play, SkipBack } from "lucide-react";
import { Slider, SliderThumb, SliderTrack, ToggleButton, ToggleButtonGroup, Toolbar } from "react-aria-components";

import { Hint, IconButton, NumberInput, Toggle } from "../controls/inputs";
import { rounded } from "../project/levels";
import { resetCamera, setAbove } from "../scene/camera";
import { type Scene, spanOf, useScene } from "../scene/store";
import type { Part, Summary, Tint } from "../wasm/stage";
import { strengthOf } from "./gestures";
import { toolNamed, tools } from "./tools";

const PARTS: Record<Part, string> = {
  noise: "Noise",
  flow: "Flow",
  river: "River",
  ocean: "Sea",
  particles: "Particles",
};

export function chooseTool(tool: string): void {
  useScene.setState({ tool });
  document.querySelector<HTMLElement>(".view")?.focus();
}

export function ToolBar({ summary }: { summary: Summary }) {
  const chosen = useScene((it) => toolNamed(it.tool, summary));
  return (
    <Toolbar className="tools floating" aria-label="Tools" orientation="vertical">
      {tools
        .filter((tool) => tool.suits(summary))
        .map((tool) => (
          <Hint key={tool.name} text={`${tool.name} (${tool.key.toUpperCase()})`} placement="right">
            <ToggleButton aria-label={tool.name} isSelected={tool === chosen} onChange={() => chooseTool(tool.name)}>
              <tool.icon size={18} />
            </ToggleButton>
          </Hint>
        ))}
    </Toolbar>
  );
}

export function ToolOptions({ summary }: { summary: Summary }) {
  const tool = useScene((it) => toolNamed(it.tool, summary));
  const radius = useScene((it) => it.brushSize) * spanOf(summary);
  const isErasing = useScene((it) => it.isErasing);
  const strengths = useScene((it) => it.strengths);
  if (!tool.place && !tool.brush) return null;
  const setRadius = (it: number) => it > 0 && useScene.setState({ brushSize: it / spanOf(summary) });
  const setStrength = (it: number) => it > 0 && useScene.setState({ strengths: { ...strengths, [tool.name]: it } });
  return (
    <div className="options floating">
      <span>{tool.help}</span>
      {tool.brush && (
        <label>
          Radius <NumberInput label="Radius" unit="m" value={rounded(radius)} onChange={setRadius} />
        </label>
      )}
      {tool.brush?.unit && (
        <label>
          By{" "}
          <NumberInput
            label="Strength"
            unit={tool.brush.unit}
            value={strengthOf(tool, summary)}
            onChange={setStrength}
          />
        </label>
      )}
      {tool.brush && tool.brush.kind !== "ground" && (
        <span className="pair">
          Erase <Toggle label="Erase" value={isErasing} onChange={(it) => useScene.setState({ isErasing: it })} />
        </span>
      )}
    </div>
  );
}

function Segments<Key extends string>(props: {
  label: string;
  titles: [Key, string][];
  value: Key | null;
  onChange: (key: Key | undefined) => void;
}) {
  return (
    <ToggleButtonGroup
      aria-label={props.label}
      selectedKeys={props.value ? [props.value] : []}
      onSelectionChange={(keys) => props.onChange([...keys][0] as Key | undefined)}
    >
      {props.titles.map(([key, title]) => (
        <ToggleButton key={key} id={key}>
          {title}
        </ToggleButton>
      ))}
    </ToggleButtonGroup>
  );
}

function Flag({ name, title }: { name: keyof Pick<Scene, "hasArrows" | "hasLines" | "hasShapes">; title: string }) {
  const isOn = useScene((it) => it[name]);
  return (
    <ToggleButton isSelected={isOn} onChange={(it) => useScene.setState({ [name]: it })}>
      {title}
    </ToggleButton>
  );
}

export function ViewBar({ summary }: { summary: Summary }) {
  const isAbove = useScene((it) => it.isAbove);
  const tint = useScene((it) => it.tint);
  const tints: [Tint, string][] = [];
  if (summary.fullDepth !== null) tints.push(["depth", "Depth"]);
  if (summary.fullSpeed !== null) tints.push(["speed", "Speed"]);
  return (
    <div className="looks">
      {summary.parts.length > 1 && (
        <div className="floating">
          <Segments
            label="Part"
            titles={summary.parts.map((part) => [part, PARTS[part]])}
            value={summary.part}
            onChange={(part) => part && useScene.setState({ part })}
          />
        </div>
      )}
      {summary.part !== "noise" && summary.part !== null && (
        <div className="floating" role="group" aria-label="Overlays">
          <Flag name="hasShapes" title="Shapes" />
          <Flag name="hasArrows" title="Arrows" />
          {summary.hasLines && <Flag name="hasLines" title="Lines" />}
          <Segments
            label="Colours"
            titles={tints}
            value={tint}
            onChange={(it) => useScene.setState({ tint: it ?? "none" })}
          />
        </div>
      )}
      <div className="floating">
        <Segments
          label="View from"
          titles={[
            ["above", "Above"],
            ["around", "3D"],
          ]}
          value={isAbove ? "above" : "around"}
          onChange={(key) => key && setAbove(key === "above")}
        />
        <IconButton icon={Maximize} label="Take in the whole scene (F)" onPress={resetCamera} />
      </div>
    </div>
  );
}

export function TimeBar() {
  // The page is laid out again ten times a second, and not for every frame.
  const time = useScene((it) => Math.round(it.time * 10) / 10);
  const end = useScene((it) => it.end);
  const isPlaying = useScene((it) => it.isPlaying);
  const seek = (to: number) => useScene.setState({ time: Math.max(to, 0), end: Math.max(to, end) });
  const pause = () => useScene.setState({ isPlaying: false });
  return (
    <div className="time floating" role="group" aria-label="Clock">
      <IconButton icon={SkipBack} label="Go to the start" onPress={() => seek(0)} />
      <IconButton
        icon={isPlaying ? Pause : Play}
        label={isPlaying ? "Pause" : "Play"}
        onPress={() => useScene.setState({ isPlaying: !isPlaying })}
      />
      <Slider aria-label="Scrub" maxValue={end} step={0.1} value={time} onChange={seek}>
        <SliderTrack>
          <SliderThumb />
        </SliderTrack>
      </Slider>
      <span onFocus={pause}>
        <NumberInput label="Time" unit="s" value={time} digits={1} onChange={seek} />
      </span>
    </div>
  );
}
