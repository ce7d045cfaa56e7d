import { z } from 'zod';
import type { NightRef } from '../domain/task.js';
import { loadProfile } from '../home/profile.js';
import { loadOpening } from '../preflight/opening.js';
import { Night } from './night.js';

/** The nights that this worker has met. */
export class Nights {
  readonly home: string;
  readonly #onOpen: (night: Night) => Promise<void>;
  readonly #repoId: string | undefined;
  readonly #loaded = new Map<string, Promise<Night>>();

  /** `onOpen` does what only this kind of worker does for a night. A guest keeps nights under its own `repoId`. */
  constructor(home: string, onOpen: (night: Night) => Promise<void>, repoId?: string) {
    this.home = home;
    this.#onOpen = onOpen;
    this.#repoId = repoId;
  }

  get(ref: NightRef): Promise<Night> {
    const night = this.#loaded.get(ref.nightId) ?? this.#load(ref);
    this.#loaded.set(ref.nightId, night);
    night.catch(() => this.forget(ref));
    return night;
  }

  forget({ nightId }: NightRef): void {
    this.#loaded.delete(nightId);
  }

  async #load(ref: NightRef): Promise<Night> {
    const place = { ...nightRefSchema.parse({ ...ref, repoId: this.#repoId ?? ref.repoId }), home: this.home };
    const night = await Night.open(...(await Promise.all([loadProfile(place), loadOpening(place)])));
    await this.#onOpen(night);
    return night;
  }
}

const name = z.string().regex(/^[\w-]+$/);
const nightRefSchema = z.object({ repoId: name, nightId: name });
