/** The page's side of `jobs.worker.ts`. Each job has a worker of its own, so to cancel is to stop that. */

import { proxy, type Remote } from "comlink";
import { useCallback, useEffect, useRef, useState } from "react";

import { messageOf } from "../problem";
import type { JobsApi, OnProgress } from "./jobs.worker";
import { jobsModule } from "./modules";
import { Stopped, Thread } from "./thread";

export type Job<T> = (api: Remote<JobsApi>, onProgress: OnProgress, thread: Thread<JobsApi>) => Promise<T>;

export interface JobState<T> {
  progress?: { stage: string; share: number | null };
  result?: T;
  problem?: string;
}

/** A job ends with the component that began it. */
export function useJob<T>() {
  const [state, setState] = useState<JobState<T>>({});
  const running = useRef<Thread<JobsApi>>(null);
  const stop = useCallback(() => {
    running.current?.stop();
    running.current = null;
  }, []);
  useEffect(() => stop, [stop]);

  const run = useCallback(
    async (job: Job<T>): Promise<T | undefined> => {
      stop();
      const thread = new Thread<JobsApi>(new Worker(new URL("./jobs.worker.ts", import.meta.url), { type: "module" }));
      running.current = thread;
      const onProgress: OnProgress = (stage, share) => {
        if (running.current === thread) setState({ progress: { stage, share } });
      };
      onProgress("starting", null);
      try {
        const module = await jobsModule();
        await thread.call((api) => api.start(module));
        const result = await thread.call((api) => job(api, proxy(onProgress), thread));
        setState({ result });
        return result;
      } catch (error) {
        if (!(error instanceof Stopped)) setState({ problem: messageOf(error) });
      } finally {
        if (running.current === thread) stop();
      }
    },
    [stop],
  );
  const cancel = () => {
    stop();
    setState({});
  };
  return { ...state, run, cancel };
}
