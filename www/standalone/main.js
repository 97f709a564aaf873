// A page that holds a recording, and plays it with the viewer's own element.

import { byId } from "../common/dom.js";
import { Session } from "../element/session.js";
import { unpack } from "../pages/packing.js";
import { TilecastView } from "../tilecast-view.js";

/** @param {() => Worker} startWorker */
export function start(startWorker) {
    Session.startWorker = startWorker;
    byId("view", TilecastView).recording = unpack(document);
}
