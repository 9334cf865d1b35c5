/** The plain controls. */

import { ChevronDown, type LucideIcon } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId } from "react";
import {
  Button,
  Input,
  ListBox,
  ListBoxItem,
  NumberField,
  Popover,
  Select,
  SelectValue,
  Switch,
  Text,
  Tooltip,
  TooltipTrigger,
} from "react-aria-components";

interface Control<T> {
  label: string;
  help?: string;
  value: T;
  onChange: (value: T) => void;
}

/** A tenth of a number's first digit, so that it changes at a pace that suits its size. */
export function stepOf(value: number, isWhole: boolean): number {
  const step = 10 ** (Math.floor(Math.log10(Math.abs(value) || 1)) - 1);
  return isWhole ? Math.max(step, 1) : step;
}

export function stepped(value: number, steps: number, isWhole: boolean): number {
  return Number((value + steps * stepOf(value, isWhole)).toPrecision(12));
}

export function NumberInput(props: Control<number> & { unit?: string; isWhole?: boolean; digits?: number }) {
  const { value, onChange, isWhole = false, digits } = props;
  const onKeyDownCapture = (event: KeyboardEvent) => {
    const steps = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!steps) return;
    event.preventDefault();
    event.stopPropagation();
    onChange(stepped(value, steps * (event.shiftKey ? 10 : 1), isWhole));
  };
  return (
    <span className="number" onKeyDownCapture={onKeyDownCapture}>
      <NumberField
        aria-label={props.label}
        value={value}
        onChange={(typed) => Number.isFinite(typed) && onChange(typed)}
        isWheelDisabled
        formatOptions={{
          useGrouping: false,
          minimumFractionDigits: digits ?? 0,
          maximumFractionDigits: digits ?? (isWhole ? 0 : 20),
        }}
      >
        <Input aria-description={props.help} />
      </NumberField>
      {props.unit && <span className="unit">{props.unit}</span>}
    </span>
  );
}

/** It tells of a change on Enter, or when it is left. */
export function TextInput({
  label,
  help,
  value,
  onChange,
  suggestions = [],
}: Control<string> & { suggestions?: string[] }) {
  const list = useId();
  return (
    <>
      <input
        key={value}
        aria-label={label}
        aria-description={help}
        list={list}
        defaultValue={value}
        spellCheck={false}
        onBlur={({ target }) => target.value !== value && onChange(target.value)}
        onKeyDown={({ key, currentTarget }) => key === "Enter" && onChange(currentTarget.value)}
      />
      <datalist id={list}>
        {suggestions.map((text) => (
          <option key={text} value={text} />
        ))}
      </datalist>
    </>
  );
}

export function Toggle({ label, value, onChange }: Control<boolean>) {
  return (
    <Switch aria-label={label} isSelected={value} onChange={onChange}>
      <span className="track" />
    </Switch>
  );
}

type Words<Key extends string> = Partial<Record<Key, string>>;

export function Choice<Key extends string>(
  props: Control<Key> & { options: Key[]; titles?: Words<Key>; helps?: Words<Key> },
) {
  const title = (key: Key) => props.titles?.[key] ?? key;
  return (
    <Select aria-label={props.label} value={props.value} onChange={(key) => props.onChange(key as Key)}>
      <Button>
        <SelectValue>{title(props.value)}</SelectValue>
        <ChevronDown size={14} />
      </Button>
      <Popover>
        <ListBox>
          {props.options.map((key) => (
            <ListBoxItem key={key} id={key} textValue={title(key)}>
              <Text slot="label">{title(key)}</Text>
              {props.helps?.[key] && <Text slot="description">{props.helps[key]}</Text>}
            </ListBoxItem>
          ))}
        </ListBox>
      </Popover>
    </Select>
  );
}

export function Row({ label, children }: { label: ReactNode; children: ReactNode }) {
  return (
    <div className="row">
      <span className="label">{label}</span>
      <span className="value">{children}</span>
    </div>
  );
}

export function Hint({ text, placement, children }: { text: string; placement?: "right"; children: ReactNode }) {
  return (
    <TooltipTrigger delay={400}>
      {children}
      <Tooltip placement={placement} offset={8}>
        {text}
      </Tooltip>
    </TooltipTrigger>
  );
}

export function IconButton(props: { icon: LucideIcon; label: string; onPress?: () => void; isDisabled?: boolean }) {
  return (
    <Hint text={props.label}>
      <Button className="icon" aria-label={props.label} onPress={props.onPress} isDisabled={props.isDisabled}>
        <props.icon size={16} />
      </Button>
    </Hint>
  );
}
