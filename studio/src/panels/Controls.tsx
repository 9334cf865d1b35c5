/** The recipe's controls, those of the chosen shape, and the project's files. */

import { X } from "lucide-react";

import { Keys, type Target, TargetContext, WithHelp } from "../controls/Form";
import { IconButton } from "../controls/inputs";
import { formOf, formsOf, recipeSchema, schemaAt, titleOf } from "../controls/schema";
import { FILE_KEYS } from "../project/links";
import { commit, drag, edit, edited, endDrag, useProject } from "../project/store";
import { isTable, lastKey, nameOf, valueAt } from "../project/tree";
import { useScene } from "../scene/store";

const EDGES = ["open", "wall"];
const WORDS: Record<string, string[] | undefined> = {
  channel: ["red", "green", "blue", "alpha"],
  edges: EDGES,
  left: EDGES,
  right: EDGES,
  top: EDGES,
  bottom: EDGES,
};

const recipeTarget: Target = {
  edit,
  scrub: (change) => (change ? drag((before) => edited(before, [change])) : endDrag()),
  suggestions: (key) =>
    FILE_KEYS.includes(key) ? [...useProject.getState().project.files.keys()] : (WORDS[key] ?? []),
  isOpen(path) {
    const length = (list: unknown) => (Array.isArray(list) ? list.length : 0);
    const { tree } = useProject.getState();
    if (path.length === 1) return path[0] !== "obstacle" && path[0] !== "grid";
    const isEntry = typeof path.at(-1) === "number";
    return isEntry ? length(valueAt(tree, path.slice(0, -1))) === 1 : !Array.isArray(valueAt(tree, path));
  },
};

function Selected() {
  const path = useScene((it) => it.selected);
  const table = useProject((it) => (path ? valueAt(it.tree, path) : undefined));
  const form = path && formOf(schemaAt(path) ?? {}, table);
  if (!path || !form || !isTable(table)) return null;
  const step = path.at(-1);
  const remove = () => {
    useScene.setState({ selected: null });
    edit([{ path, value: null }]);
  };
  return (
    <section className="selected" aria-label="Selected" key={nameOf(path)}>
      <div className="heading">
        <h3>
          {titleOf(lastKey(path))} {typeof step === "number" && step + 1}
        </h3>
        <IconButton icon={X} label="Remove it" onPress={remove} />
      </div>
      <Keys form={form} path={path} table={table} />
    </section>
  );
}

function FileList() {
  const files = useProject((it) => it.project.files);
  const remove = (name: string) => {
    const kept = [...files].filter(([it]) => it !== name);
    commit({ ...useProject.getState().project, files: new Map(kept) });
  };
  if (files.size === 0) return <p className="aside">Drop a level here: an image, a height map or a mesh.</p>;
  return (
    <ul className="files" aria-label="Files">
      {[...files].map(([name, bytes]) => (
        <li key={name}>
          <span>{name}</span>
          <span className="unit">{Math.ceil(bytes.length / 1000)} kB</span>
          <IconButton icon={X} label={`Remove ${name}`} onPress={() => remove(name)} />
        </li>
      ))}
    </ul>
  );
}

export function Controls() {
  const tree = useProject((it) => it.tree);
  const isToml = useProject((it) => it.isToml);
  const openings = useProject((it) => it.openings);
  return (
    <section className="controls" aria-label="Controls">
      <WithHelp>
        <TargetContext value={recipeTarget}>
          <div key={openings} inert={!isToml}>
            <Selected />
            <Keys form={formsOf(recipeSchema)[0]!} path={[]} table={tree} />
          </div>
        </TargetContext>
        <FileList />
      </WithHelp>
    </section>
  );
}
