/** The tools: what each is for, and what it puts in the recipe. */

import {
  ArrowDownToLine,
  ArrowUpFromLine,
  Brush,
  CircleDot,
  Droplet,
  Flag,
  type LucideIcon,
  MousePointer2,
  Route,
  Ship,
  Spline,
  Tornado,
  Wind,
} from "lucide-react";

import { rounded } from "../project/levels";
import { endOf, type Path, type Table, valueAt } from "../project/tree";
import type { Pixel } from "../scene/camera";
import { spanOf } from "../scene/store";
import type { BrushKind, Edit, Summary } from "../wasm/stage";
import { rounding } from "./shapes";

/** A press at `from`, drawn out to `to`. With no `to`, it takes its usual size. */
export interface Placing {
  from: Pixel;
  to: Pixel | null;
  tree: Table;
  summary: Summary;
}

export interface Tool {
  name: string;
  key: string;
  icon: LucideIcon;
  help: string;
  suits(summary: Summary): boolean;
  /** The list that it adds to, and its entry. */
  place?(placing: Placing): [Path, Table];
  brush?: { kind: BrushKind; digs?: boolean; unit?: string; usualStrength(summary: Summary): number };
}

const hasFlow = ({ part }: Summary) => part === "flow" || part === "particles";
const hasFlatFlow = (summary: Summary) => hasFlow(summary) && !summary.isVolume;
const hasRiver = (summary: Summary) => summary.parts.includes("river") && summary.part !== "ocean";
const hasWater = ({ part }: Summary) => part !== "noise" && part !== null;
const hasGround = (summary: Summary) => summary.part !== "noise" && !summary.isVolume;
const speedOf = (summary: Summary) => rounded((summary.fullSpeed ?? 2) / 2);

/** `share` is its usual radius, as a share of the scene. */
function circle({ from, to, summary }: Placing, share: number): { center: number[]; radius: number } {
  const round = rounding(spanOf(summary));
  const drawn = to ? Math.hypot(to[0] - from[0], to[1] - from[1]) : share * spanOf(summary);
  return { center: from.map(round), radius: round(Math.max(drawn, spanOf(summary) / 200)) };
}

function points({ from, to, summary }: Placing): number[][] {
  const span = spanOf(summary);
  const [start, end] = to ? [from, to] : [-1, 1].map((side) => [from[0] + (side * span) / 6, from[1]]);
  const middle = start!.map((it, axis) => (it + end![axis]!) / 2);
  return [start!, middle, end!].map((point) => point.map(rounding(span)));
}

const groundStrength = (summary: Summary) => rounded(spanOf(summary) / 100);

export const tools: Tool[] = [
  {
    name: "Select",
    key: "v",
    icon: MousePointer2,
    help: "Drag a shape or its handles. Drag elsewhere to look around.",
    suits: () => true,
  },
  {
    name: "Obstacle",
    key: "o",
    icon: CircleDot,
    help: "Click to place a rock, or drag out its size.",
    suits: hasWater,
    place(placing) {
      const { center, radius } = circle(placing, placing.summary.isVolume ? 0.08 : 0.025);
      if (!placing.summary.isVolume) return [["obstacle"], { circle: { center, radius } }];
      const height = rounded(placing.summary.surface[0] ?? 0);
      return [["obstacle"], { sphere: { center: center.toSpliced(1, 0, height), radius } }];
    },
  },
  {
    name: "Source",
    key: "s",
    icon: Droplet,
    help: "Place a spring. A river's drains if its rate is negative.",
    suits: (summary) => hasFlatFlow(summary) || hasRiver(summary),
    place(placing) {
      const spring = circle(placing, 0.02);
      if (hasRiver(placing.summary))
        return [["river", "source"], { circle: spring, rate: rounded(spring.radius ** 2) }];
      return [["flow", "inlet"], { circle: spring, rate: rounded(10 * spring.radius * speedOf(placing.summary)) }];
    },
  },
  {
    name: "Goal",
    key: "g",
    icon: Flag,
    help: "Place where the water leaves, and leads the player.",
    suits: (summary) => hasFlatFlow(summary) && !hasRiver(summary),
    place: (placing) => [["flow", "goal"], { circle: circle(placing, 0.02) }],
  },
  {
    name: "Vortex",
    key: "x",
    icon: Tornado,
    help: "Place a whirlpool, or drag out its size.",
    suits: hasFlow,
    place: (placing) => [["flow", "vortex"], { ...circle(placing, 0.04), speed: speedOf(placing.summary) }],
  },
  {
    name: "Guide",
    key: "u",
    icon: Spline,
    help: "Drag out a stream for the flow to follow.",
    suits: hasFlatFlow,
    place(placing) {
      const width = rounded(spanOf(placing.summary) / 14);
      return [["flow", "guide"], { points: points(placing), width, speed: speedOf(placing.summary) }];
    },
  },
  {
    name: "River spline",
    key: "p",
    icon: Route,
    help: "Drag out a bed, from upstream to downstream.",
    suits: hasRiver,
    place(placing) {
      const width = rounded(spanOf(placing.summary) / 14);
      const bed: Table = { points: points(placing), width, depth: rounded(width / 7) };
      // With no terrain to follow, it lies as high as what is there.
      if (!placing.tree.terrain) bed.height = rounded(Math.min(...placing.summary.surface) + width / 7);
      return [["river", "carve"], bed];
    },
  },
  {
    name: "Wake",
    key: "w",
    icon: Ship,
    help: "Drag out a boat's track.",
    suits: ({ part }) => part === "ocean",
    place(placing) {
      const length = rounded(Math.min(spanOf(placing.summary) / 16, 30));
      return [["ocean", "wake"], { points: points(placing), speed: rounded(1.6 * Math.sqrt(length)), length }];
    },
  },
  {
    name: "Paint land",
    key: "b",
    icon: Brush,
    help: "Paint land into the water. Hold Alt to erase it.",
    suits: (summary) => hasWater(summary) && hasGround(summary),
    brush: { kind: "land", usualStrength: () => 1 },
  },
  {
    name: "Raise",
    key: "e",
    icon: ArrowUpFromLine,
    help: "Raise the ground.",
    suits: hasGround,
    brush: { kind: "ground", unit: "m", usualStrength: groundStrength },
  },
  {
    name: "Dig",
    key: "d",
    icon: ArrowDownToLine,
    help: "Dig into the ground.",
    suits: hasGround,
    brush: { kind: "ground", digs: true, unit: "m", usualStrength: groundStrength },
  },
  {
    name: "Comb",
    key: "c",
    icon: Wind,
    help: "Comb the flow the way that you drag. Hold Alt to erase it.",
    suits: hasFlatFlow,
    brush: { kind: "comb", unit: "m/s", usualStrength: speedOf },
  },
];

/** The chosen one, if it suits the scene. */
export function toolNamed(name: string, summary: Summary | null): Tool {
  return tools.find((tool) => tool.name === name && summary && tool.suits(summary)) ?? tools[0]!;
}

/** An open sea feels no obstacle and no ground until it has a coast. */
export function coastFor(tree: Table, summary: Summary): Edit[] {
  if (summary.part !== "ocean" || valueAt(tree, ["ocean", "coast"])) return [];
  const depth = valueAt(tree, ["ocean", "depth"]) ?? rounded(spanOf(summary) / 20);
  return [
    { path: ["ocean", "depth"], value: depth },
    { path: ["ocean", "coast"], value: {} },
  ];
}

/** Its edits, and where its entry goes. */
export function placed(tool: Tool, placing: Placing): { path: Path; edits: Edit[] } {
  const [list, value] = tool.place!(placing);
  const path = endOf(placing.tree, list);
  const needs = list[0] === "obstacle" ? coastFor(placing.tree, placing.summary) : [];
  return { path, edits: [...needs, { path, value }] };
}
