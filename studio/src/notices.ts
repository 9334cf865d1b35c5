/** Messages that stay until they are closed. */

import { create } from "zustand";

import { messageOf } from "./problem";

export const useNotices = create<{ notices: string[] }>(() => ({ notices: [] }));

export function notify(text: string): void {
  useNotices.setState(({ notices }) => ({ notices: [...notices.filter((it) => it !== text), text] }));
}

export function dismiss(text: string): void {
  useNotices.setState(({ notices }) => ({ notices: notices.filter((it) => it !== text) }));
}

/** Lets `work` run on, and tells the user if it fails. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error: unknown) => notify(messageOf(error)));
}
