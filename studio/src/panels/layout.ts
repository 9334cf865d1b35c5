import { create } from "zustand";

/** Which panels and which dialog are open. */
export const useLayout = create<{
  hasControls: boolean;
  hasText: boolean;
  dialog: "export" | "benchmark" | "keys" | null;
}>(() => ({ hasControls: true, hasText: true, dialog: null }));

export function closeDialog(): void {
  useLayout.setState({ dialog: null });
}
