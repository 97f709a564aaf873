// All that tests share. Whatever a `start` function gives has an async `stop`.
export * from "./browsers.js";
export * from "./control.js";
export * from "./desktop.js";
export * from "./film.js";
export * from "./gnome.js";
export * from "./lifetime.js";
export * from "./painter.js";
export * from "./pictures.js";
export * from "./processes.js";
export * from "./relay.js";
export * from "./slow-link.js";
export * from "./steps.js";
export * from "./stream.js";
export * from "./tilecast.js";
export * from "./until.js";
export * from "./wayland.js";
export * from "./xvfb.js";
