// The server's view parameters, by what they decide. A test compares them with /openapi.json.

/** Which part of the screen shows. */
export const REGION_PARAMETERS = ["monitor", "window", "title", "crop"];
export const SIZE_PARAMETERS = ["scale", "width", "height", "fit"];
/** All that say where a view's pixels are on the screen. */
export const GEOMETRY_PARAMETERS = [...REGION_PARAMETERS, "window_key", ...SIZE_PARAMETERS];
export const VIEW_PARAMETERS = [...GEOMETRY_PARAMETERS, "gray", "cursor", "fps"];
