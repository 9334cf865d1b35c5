/** Controls made from a schema. A key shows if it is written or has a default, and the rest are in a menu. */

import { ArrowLeftRight, ChevronRight, Minus, Plus, X } from "lucide-react";
import { createContext, type PointerEvent, type ReactNode, use, useState } from "react";
import { Button, Disclosure, DisclosurePanel, Menu, MenuItem, MenuTrigger, Popover, Text } from "react-aria-components";

import { isTable, lastKey, nameOf, type Path, type Table } from "../project/tree";
import type { Edit, Json } from "../wasm/stage";
import { Choice, IconButton, NumberInput, stepped, TextInput, Toggle } from "./inputs";
import { type Form, formOf, formsOf, type Schema, titleOf } from "./schema";
import { PLACES, starter } from "./starters";

/** Where a form's changes go. */
export interface Target {
  edit(edits: Edit[], kind?: string): void;
  /** While a number is dragged. `null` ends that. */
  scrub(edit: Edit | null): void;
  suggestions(key: string): string[];
  /** Whether the section at a path starts open. */
  isOpen(path: Path): boolean;
}

export const TargetContext = createContext<Target | null>(null);

/** More entries of a list than this are left to the text. */
const MAX_ENTRIES = 100;
const FORM_NAMES: Record<string, string> = { array: "a list", object: "a table", string: "text" };
const PIXELS_PER_STEP = 4;

interface KeyProps {
  schema: Schema;
  path: Path;
  /** As it is written. */
  value: Json | undefined;
  isRequired?: boolean;
}

function helpOf(schema: Schema): string {
  return (schema.description ?? "").replaceAll("`", "");
}

function Scalar({ form, owner, path, value }: { form: Form; owner: Schema; path: Path; value: Json }) {
  const target = use(TargetContext)!;
  const shared = { label: nameOf(path), help: helpOf(owner) };
  const onChange = (next: Json) => target.edit([{ path, value: next }], nameOf(path));
  if (typeof value === "boolean") return <Toggle {...shared} value={value} onChange={onChange} />;
  if (typeof value === "number") {
    const unit = typeof path.at(-1) === "number" ? undefined : owner["x-unit"];
    return <NumberInput {...shared} unit={unit} isWhole={form.type === "integer"} value={value} onChange={onChange} />;
  }
  const text = typeof value === "string" ? value : JSON.stringify(value);
  if (!form.enum) {
    return <TextInput {...shared} suggestions={target.suggestions(lastKey(path))} value={text} onChange={onChange} />;
  }
  const helps = Object.fromEntries(form.oneOf?.map((word) => [word.const!, helpOf(word)]) ?? []);
  return <Choice {...shared} options={form.enum} helps={helps} value={text} onChange={onChange} />;
}

/** A list of numbers or words, side by side. */
function Items({ form, owner, path, items }: { form: Form; owner: Schema; path: Path; items: Json[] }) {
  const target = use(TargetContext)!;
  // A list that is only a default must be written whole.
  const whole: Target = {
    ...target,
    edit: ([edit], kind) => target.edit([{ path, value: items.with(Number(edit!.path.at(-1)), edit!.value) }], kind),
  };
  const set = (value: Json[]) => target.edit([{ path, value }]);
  const name = nameOf(path);
  return (
    <>
      <TargetContext value={whole}>
        {items.map((item, index) => (
          <Scalar key={index} form={formsOf(form.items!)[0]!} owner={owner} path={[...path, index]} value={item} />
        ))}
      </TargetContext>
      {owner["x-unit"] && <span className="unit">{owner["x-unit"]}</span>}
      <span className="extras">
        {items.length > (form.minItems ?? 1) && (
          <IconButton icon={Minus} label={`Shorten ${name}`} onPress={() => set(items.slice(0, -1))} />
        )}
        {items.length < (form.maxItems ?? Infinity) && (
          <IconButton
            icon={Plus}
            label={`Lengthen ${name}`}
            onPress={() => set([...items, items.at(-1) ?? starter(form.items!, path)])}
          />
        )}
      </span>
    </>
  );
}

/** The buttons that change a key's form, and that take it out. */
function Actions({ schema, path, value, isRequired, form }: KeyProps & { form: Form | undefined }) {
  const target = use(TargetContext)!;
  const forms = formsOf(schema);
  const next = forms[(forms.findIndex((it) => JSON.stringify(it) === JSON.stringify(form)) + 1) % forms.length]!;
  const convert = () => target.edit([{ path, value: starter(schema, path, next, value ?? schema.default) }]);
  const name = nameOf(path);
  return (
    <span className="extras">
      {(forms.length > 1 || !form) && (
        <IconButton
          icon={ArrowLeftRight}
          label={`Write ${name} as ${FORM_NAMES[next.type] ?? "a number"}`}
          onPress={convert}
        />
      )}
      {value !== undefined && !isRequired && (
        <IconButton icon={X} label={`Remove ${name}`} onPress={() => target.edit([{ path, value: null }])} />
      )}
    </span>
  );
}

/** A number's name can be dragged to change it. */
function Label({ path, value, isWhole }: { path: Path; value: Json; isWhole: boolean }) {
  const target = use(TargetContext)!;
  const [start, setStart] = useState<{ x: number; value: number }>();
  const step = path.at(-1);
  const text = typeof step === "number" ? step + 1 : titleOf(lastKey(path));
  if (typeof value !== "number") return <span className="label">{text}</span>;
  const onPointerDown = (event: PointerEvent) => {
    event.currentTarget.setPointerCapture(event.pointerId);
    setStart({ x: event.clientX, value });
  };
  const onPointerMove = ({ clientX }: PointerEvent) => {
    const steps = start && Math.round((clientX - start.x) / PIXELS_PER_STEP / (isWhole ? 4 : 1));
    if (start) target.scrub({ path, value: stepped(start.value, steps!, isWhole) });
  };
  const onLostPointerCapture = () => {
    setStart(undefined);
    target.scrub(null);
  };
  return (
    <span className="label scrub" {...{ onPointerDown, onPointerMove, onLostPointerCapture }}>
      {text}
    </span>
  );
}

function Section(props: { title: string; path: Path; help: string; actions: ReactNode; children: ReactNode }) {
  const target = use(TargetContext)!;
  const [isOpen, setIsOpen] = useState(target.isOpen(props.path));
  return (
    <Disclosure className="section" isExpanded={isOpen} onExpandedChange={setIsOpen}>
      <div className="heading" data-help={props.help}>
        <Button slot="trigger" aria-label={nameOf(props.path)}>
          <ChevronRight size={14} />
          {props.title}
        </Button>
        {props.actions}
      </div>
      <DisclosurePanel>{isOpen && props.children}</DisclosurePanel>
    </Disclosure>
  );
}

function Entries({ form, owner, path, items }: { form: Form; owner: Schema; path: Path; items: Json[] }) {
  const target = use(TargetContext)!;
  const schema = { ...form.items!, description: owner.description, "x-unit": owner["x-unit"] };
  const end = [...path, items.length];
  // A point goes on the way that the last two go.
  const [before, last] = [items.at(-2), items.at(-1)];
  const onward =
    Array.isArray(last) &&
    Array.isArray(before) &&
    last.map((it, axis) => stepped(2 * Number(it) - Number(before[axis]), 0, false));
  return (
    <>
      {items.slice(0, MAX_ENTRIES).map((item, index) => (
        <Key key={index} schema={schema} path={[...path, index]} value={item} />
      ))}
      {items.length > MAX_ENTRIES && <p className="aside">The other {items.length - MAX_ENTRIES} are in the text.</p>}
      <Button
        className="add"
        aria-label={`Add to ${nameOf(path)}`}
        onPress={() => target.edit([{ path: end, value: onward || starter(schema, end) }])}
      >
        <Plus size={14} /> Another
      </Button>
    </>
  );
}

function isNested(form: Form | undefined): boolean {
  return (
    form?.type === "object" || (form?.type === "array" && ["array", "object"].includes(formsOf(form.items!)[0]!.type))
  );
}

function Key(props: KeyProps) {
  const { schema, path } = props;
  const value = props.value ?? schema.default ?? null;
  const form = formOf(schema, value);
  const actions = <Actions {...props} form={form} />;
  const step = path.at(-1);
  if (form && isNested(form)) {
    const count = Array.isArray(value) ? ` (${value.length})` : "";
    const title = titleOf(lastKey(path)) + (typeof step === "number" ? ` ${step + 1}` : count);
    return (
      <Section title={title} path={path} help={helpOf(schema)} actions={actions}>
        {isTable(value) && <Keys form={form} path={path} table={value} />}
        {Array.isArray(value) && <Entries form={form} owner={schema} path={path} items={value} />}
      </Section>
    );
  }
  return (
    <div className="row" data-help={helpOf(schema)} data-default={props.value === undefined || undefined}>
      <Label path={path} value={value} isWhole={form?.type === "integer"} />
      <span className="value">
        {!form && <code>{JSON.stringify(value)}</code>}
        {form && Array.isArray(value) && <Items form={form} owner={schema} path={path} items={value} />}
        {form && !Array.isArray(value) && <Scalar form={form} owner={schema} path={path} value={value} />}
      </span>
      {actions}
    </div>
  );
}

/** The controls of one table. */
export function Keys({ form, path, table }: { form: Form; path: Path; table: Table }) {
  const target = use(TargetContext)!;
  const keys = Object.entries(form.properties ?? {});
  const hasDefault = (schema: Schema) => (schema.default ?? null) !== null && !isNested(formOf(schema, schema.default));
  const isShown = ([key, schema]: [string, Schema]) => key in table || hasDefault(schema);
  // The text's order when the form opens, so that a row stays put when its default is changed.
  const [written] = useState(Object.keys(table));
  const order = [...new Set([...written, ...keys.map(([key]) => key)])];
  const rank = ([key, schema]: [string, Schema]) => {
    const isSection = isNested(formOf(schema, table[key] ?? schema.default));
    return order.indexOf(key) + (isSection && !PLACES.includes(key) ? order.length : 0);
  };
  const add = (key: string) => {
    const replaced = PLACES.includes(key) ? PLACES.filter((it) => it in table) : [];
    const value = starter(form.properties![key]!, [...path, key]);
    target.edit([...replaced.map((it) => ({ path: [...path, it], value: null })), { path: [...path, key], value }]);
  };
  const others = keys.filter((it) => !isShown(it));
  const shown = keys.filter(isShown).toSorted((first, second) => rank(first) - rank(second));
  return (
    <>
      {shown.map(([key, schema]) => (
        <Key
          key={key}
          schema={schema}
          path={[...path, key]}
          value={table[key]}
          isRequired={form.required?.includes(key)}
        />
      ))}
      {others.length > 0 && (
        <MenuTrigger>
          <Button className="add" aria-label={`More keys of ${nameOf(path) || "the whole"}`}>
            <Plus size={14} /> More
          </Button>
          <Popover placement="bottom start">
            <Menu onAction={(key) => add(String(key))}>
              {others.map(([key, schema]) => (
                <MenuItem key={key} id={key} textValue={key}>
                  <Text slot="label">{titleOf(key)}</Text>
                  <Text slot="description">{helpOf(schema)}</Text>
                </MenuItem>
              ))}
            </Menu>
          </Popover>
        </MenuTrigger>
      )}
    </>
  );
}

/** Shows the help of the key that the pointer or the keyboard is on, under `children`. */
export function WithHelp({ children }: { children: ReactNode }) {
  const [help, setHelp] = useState("");
  const show = ({ target }: { target: EventTarget }) =>
    setHelp((target as Element).closest<HTMLElement>("[data-help]")?.dataset.help ?? "");
  return (
    <div className="helped" onPointerOver={show} onFocus={show}>
      <div className="keys">{children}</div>
      <p className="help">{help || "Point at a key to read about it. Drag a number's name to change it."}</p>
    </div>
  );
}
