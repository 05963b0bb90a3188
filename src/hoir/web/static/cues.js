// How much each kind of cue counted.

import { h, percent } from "./dom.js";

const KINDS = {
  Pose: ["points", "speeds", "posture", "arms", "motion", "trunk", "legs"],
  Body: ["body", "trajectories", "liop", "lop"],
  Hands: ["hands"],
  Scene: ["scene", "spm", "gist"],
};

export function cueBars(shares) {
  return h("div.cues", {}, Object.entries(KINDS).map(([kind, cues]) => {
    const value = cues.reduce((sum, cue) => sum + (shares[cue] ?? 0), 0);
    const bar = h("progress", { value, ariaLabel: kind });
    return cues.some((cue) => cue in shares)
      && [h("span", {}, kind), bar, h("span.time", {}, percent(value))];
  }));
}
