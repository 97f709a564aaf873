// All that tests share. Whatever a `start` function gives has an async `stop`.
export * from "./clipboard.js";
export * from "./clock.js";
export * from "./control.js";
export * from "./desktop.js";
export * from "./gnome.js";
export * from "./painter.js";
export * from "./pictures.js";
export * from "./processes.js";
export * from "./relays.js";
export * from "./stream.js";
export * from "./tilecast.js";
export * from "./until.js";
export * from "./wayland.js";
export * from "./xvfb.js";
