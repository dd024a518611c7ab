// A photo from the user's own disk, and which of its faces is meant.

import { call, uploadInTurn } from "../core/api.js";
import { Resource, resource } from "../core/resource.js";
import { stage } from "./stage.js";
import { shown } from "./widgets.js";

const PREVIEW_SIDE = 2048;
export const NO_FACE = "No face was found. Use a photo that shows a face at least 20 pixels wide.";

let count = 0;

export class Upload {
  id = (count += 1);
  /** The number of the face that the user picked, counted from 1. */
  picked = null;
  #detection = new Resource();

  constructor(file) {
    this.file = file;
  }

  get detection() {
    return this.#detection.want((signal) => uploadInTurn("detect", { photo: this.file, portraits: true }, signal));
  }

  get faces() {
    return this.detection.data?.faces ?? [];
  }

  dispose() {
    this.#detection.dispose();
  }
}

/** One page of an upload. The server draws it: browsers cannot show HEIC or TIFF, and boxes need one idea of upright. */
export function uploadStage({ id, file }, page, faces, onPick) {
  const form = { photo: file, page, side: PREVIEW_SIDE };
  const preview = resource(`preview ${id} ${page}`, (signal) => call("POST", "preview", { form, signal }));
  const onPage = faces.filter((face) => face.page === page);
  const pick = (index) => onPick(faces.indexOf(onPage[index]));
  return shown(preview, (data) =>
    stage({ ...data, key: `${id} ${page}`, alt: file.name, faces: onPage, onPick: pick }),
  );
}
