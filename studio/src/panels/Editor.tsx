/** The recipe's text. Undo is the project's, so the editor keeps no history of its own. */

import { defaultKeymap } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { Annotation, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

import { commit, useProject } from "../project/store";
import { expectTyping } from "../scene/building";
import { useScene } from "../scene/store";
import type { Problem } from "../wasm/stage";

/** Marks a change that came from the project, and need not go back to it. */
const echo = Annotation.define<true>();

const colors = HighlightStyle.define([
  { tag: tags.comment, color: "var(--faint)" },
  { tag: tags.atom, color: "var(--accent)" },
  { tag: tags.number, color: "#e6c07b" },
  { tag: tags.string, color: "#a5d6a7" },
]);

let editor: EditorView | null = null;

/** One change from `old` to `next` that leaves their common ends alone, and with them the cursor. */
function difference(old: string, next: string) {
  const most = Math.min(old.length, next.length);
  let from = 0;
  while (from < most && old[from] === next[from]) from++;
  let tail = 0;
  while (tail < most - from && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  return { from, to: old.length - tail, insert: next.slice(from, next.length - tail) };
}

function diagnostics(text: Text, problem: Problem | null): Diagnostic[] {
  if (!problem?.line || problem.line > text.lines) return [];
  const { from, to } = text.line(problem.line);
  return [{ from, to, severity: "error", message: problem.message }];
}

export function goToLine(line: number): void {
  if (!editor || line > editor.state.doc.lines) return;
  editor.dispatch({ selection: { anchor: editor.state.doc.line(line).to }, scrollIntoView: true });
  editor.focus();
}

function mount(parent: HTMLElement): () => void {
  const view = new EditorView({
    parent,
    doc: useProject.getState().project.text,
    extensions: [
      lineNumbers(),
      highlightActiveLine(),
      keymap.of(defaultKeymap),
      StreamLanguage.define(toml),
      syntaxHighlighting(colors),
      EditorView.darkTheme.of(true),
      EditorView.contentAttributes.of({ "aria-label": "Recipe text" }),
      // The page opens what is dropped.
      EditorView.domEventHandlers({ drop: (event) => event.dataTransfer?.types.includes("Files") }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (!docChanged || transactions.some((it) => it.annotation(echo))) return;
        expectTyping();
        commit({ ...useProject.getState().project, text: state.doc.toString() }, "typing");
      }),
    ],
  });
  editor = view;
  const mark = (problem: Problem | null) =>
    view.dispatch(setDiagnostics(view.state, diagnostics(view.state.doc, problem)));
  mark(useScene.getState().problem);
  const stops = [
    useScene.subscribe((now, before) => now.problem !== before.problem && mark(now.problem)),
    useProject.subscribe(({ project, openings }, before) => {
      const old = view.state.doc.toString();
      if (old === project.text) return;
      const changes = difference(old, project.text);
      const shown = EditorView.scrollIntoView(openings === before.openings ? changes.from : 0, { yMargin: 40 });
      view.dispatch({ changes, effects: shown, annotations: echo.of(true) });
    }),
  ];
  return () => {
    stops.forEach((stop) => stop());
    view.destroy();
    editor = null;
  };
}

export function Editor() {
  return <section className="editor" aria-label="Recipe" ref={mount} />;
}
