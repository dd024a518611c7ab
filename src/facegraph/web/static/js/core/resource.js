// Something that the server is asked for, and asked for again whenever its version changes.

import { local, redraw } from "./render.js";

let loading = 0;

export const isAnythingLoading = () => loading > 0;

export class Resource {
  /** The latest answer. It stays while a newer one is on its way, so that nothing flickers. */
  data = null;
  /** The version that `data` was asked for. */
  dataVersion = null;
  error = null;
  #version = null;
  #request = null;

  /** Starts `load(signal)` unless `version` has been asked for. A running request ends first, so that none starves. */
  want(load, version = 0) {
    if (version !== this.#version && !this.#request) this.#run(load, version);
    return this;
  }

  get isLoading() {
    return this.#request !== null;
  }

  retry() {
    this.#version = this.error = null;
  }

  dispose() {
    this.#request?.abort();
  }

  async #run(load, version) {
    const { signal } = (this.#request = new AbortController());
    loading += 1;
    try {
      [this.data, this.dataVersion, this.error] = [await load(signal), version, null];
    } catch (error) {
      if (!signal.aborted) [this.data, this.error] = [null, error];
    }
    loading -= 1;
    this.#version = signal.aborted ? null : version;
    this.#request = null;
    redraw();
  }
}

/** A Resource that lives while the page shows it. Leaving it abandons its request. */
export const resource = (key, load, version) => local(`resource ${key}`, () => new Resource()).want(load, version);
