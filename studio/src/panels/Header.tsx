/** The bar along the top. */

import { ChevronDown, Code, Keyboard, Redo2, SlidersHorizontal, Undo2 } from "lucide-react";
import {
  Button,
  FileTrigger,
  Header as MenuHeader,
  Menu,
  MenuItem,
  MenuSection,
  MenuTrigger,
  Popover,
  Text,
  ToggleButton,
} from "react-aria-components";

import { Hint, IconButton, TextInput } from "../controls/inputs";
import { attempt } from "../notices";
import { examples } from "../project/examples";
import { receive, save } from "../project/opening";
import { commit, open, redo, undo, useProject } from "../project/store";
import { useLayout } from "./layout";
import { Status } from "./Messages";

function Examples() {
  return (
    <MenuTrigger>
      <Button>
        Examples <ChevronDown size={14} />
      </Button>
      <Popover placement="bottom start">
        <Menu className="examples">
          {Object.entries(examples).map(([kind, list]) => (
            <MenuSection key={kind}>
              <MenuHeader>{kind}</MenuHeader>
              {list.map((example) => (
                <MenuItem
                  key={example.title}
                  textValue={example.title}
                  onAction={() => attempt(example.load().then(open))}
                >
                  <Text slot="label">{example.title}</Text>
                  <Text slot="description">{example.about}</Text>
                </MenuItem>
              ))}
            </MenuSection>
          ))}
        </Menu>
      </Popover>
    </MenuTrigger>
  );
}

export function Header() {
  const name = useProject((it) => it.project.name);
  const canUndo = useProject((it) => it.past.length > 0);
  const canRedo = useProject((it) => it.future.length > 0);
  const { hasControls, hasText } = useLayout();
  const rename = (next: string) => commit({ ...useProject.getState().project, name: next });
  return (
    <header className="top">
      <h1>
        <img src="./icon.svg" alt="" /> eddyline
      </h1>
      <Examples />
      <FileTrigger allowsMultiple onSelect={(files) => files && attempt(receive([...files]))}>
        <Button>Open</Button>
      </FileTrigger>
      <Button onPress={() => attempt(save())}>Save</Button>
      <IconButton icon={Undo2} label="Undo" onPress={undo} isDisabled={!canUndo} />
      <IconButton icon={Redo2} label="Redo" onPress={redo} isDisabled={!canRedo} />
      <TextInput label="Project name" value={name} onChange={rename} />
      <Status />
      <IconButton icon={Keyboard} label="Keys" onPress={() => useLayout.setState({ dialog: "keys" })} />
      <Hint text="Controls">
        <ToggleButton
          aria-label="Show the controls"
          isSelected={hasControls}
          onChange={(it) => useLayout.setState({ hasControls: it })}
        >
          <SlidersHorizontal size={16} />
        </ToggleButton>
      </Hint>
      <Hint text="Recipe text">
        <ToggleButton
          aria-label="Show the text"
          isSelected={hasText}
          onChange={(it) => useLayout.setState({ hasText: it })}
        >
          <Code size={16} />
        </ToggleButton>
      </Hint>
      <Button onPress={() => useLayout.setState({ dialog: "benchmark" })}>Benchmark</Button>
      <Button className="primary" onPress={() => useLayout.setState({ dialog: "export" })}>
        Export
      </Button>
    </header>
  );
}
