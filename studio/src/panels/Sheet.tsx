/** What the dialogs share. */

import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Dialog, Heading, Label, Modal, ProgressBar } from "react-aria-components";

import { IconButton } from "../controls/inputs";
import { titleOf } from "../controls/schema";

export function Sheet(props: { title: string; isWide?: boolean; onClose: () => void; children: ReactNode }) {
  return (
    <Modal isOpen onOpenChange={props.onClose} data-wide={props.isWide || undefined}>
      <Dialog>
        <header>
          <Heading slot="title">{props.title}</Heading>
          <IconButton icon={X} label="Close" onPress={props.onClose} />
        </header>
        {props.children}
      </Dialog>
    </Modal>
  );
}

/** With no share, the work cannot be counted. */
export function Progress({ stage, share }: { stage: string; share: number | null }) {
  return (
    <ProgressBar value={100 * (share ?? 0)} isIndeterminate={share === null}>
      <Label>{titleOf(stage)}…</Label>
      <span className="bar">
        <span style={share === null ? undefined : { width: `${100 * share}%` }} />
      </span>
    </ProgressBar>
  );
}
