/** The examples. Those in `studio/examples` are small enough for one thread to build at once. */

import { linkedFiles } from "./links";
import { baseName, type Project } from "./project";

function byName(files: Record<string, string>): Map<string, string> {
  return new Map(Object.entries(files).map(([path, value]) => [baseName(path), value]));
}

const texts = byName(
  import.meta.glob<string>(["../../examples/*.toml", "../../../examples/recipes/*.toml"], {
    query: "?raw",
    import: "default",
    eager: true,
  }),
);
const addresses = byName(
  import.meta.glob<string>("../../../examples/recipes/*.png", { query: "?url", import: "default", eager: true }),
);

export interface Example {
  title: string;
  about: string;
  load(): Promise<Project>;
}

function example(name: string, title: string, about: string): Example {
  const text = texts.get(`${name}.toml`)!;
  const fetched = async (file: string) => {
    const response = await fetch(addresses.get(file)!);
    if (!response.ok) throw new Error(`${file} could not be fetched: ${response.status}`);
    return [file, new Uint8Array(await response.arrayBuffer())] as const;
  };
  const load = async () => ({ name, text, files: new Map(await Promise.all([...linkedFiles(text)].map(fetched))) });
  return { title, about, load };
}

export const firstExample = example("valley", "Valley", "A bed along a curve");

export const examples: Record<string, Example[]> = {
  Flow: [
    example("stream", "Stream", "A flow map around rocks"),
    example("swamp", "Swamp", "Water that shows the way out"),
  ],
  River: [firstExample, example("mountain", "Mountain river", "On a height map; slow to settle")],
  Sea: [example("launch", "Open sea", "A breeze over swell, and a boat")],
  Coast: [example("cove", "Cove", "Swell that turns and breaks")],
  Noise: [example("terrain", "Mountains", "Ridged noise"), example("caustics", "Caustics", "Cells, in a loop")],
  Particles: [example("tornado", "Tornado", "Dust in a volume"), example("spray", "Spray", "From breaking crests")],
};
