// Paints a draft's lossy picture, where its cover lets it show.

/** @import { Laid, Rect } from "../worker/protocol.js" */

/**
 * @param {CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D} context
 * @param {NonNullable<Laid["lossy"]>} lossy
 * @param {Rect[]} within the rest is left as it is
 */
export function paintCover(context, { image, area, cover }, within = cover) {
    context.save();
    for (const rects of new Set([cover, within])) {
        context.beginPath();
        for (const { x, y, width, height } of rects) context.rect(x, y, width, height);
        context.clip();
    }
    context.drawImage(image, area.x, area.y);
    context.restore();
}
