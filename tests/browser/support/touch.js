// Fingers on a page that was opened with PHONE.

export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

/** Gives `touch`, which takes each finger's path as `[x, y]` points, and lifts them at its end. */
export async function fingersOn(page) {
    const session = await page.context().newCDPSession(page);
    const send = (type, points) =>
        session.send("Input.dispatchTouchEvent", {
            type,
            touchPoints: points.map(([x, y], id) => ({ x, y, id })),
        });
    return async function touch(paths, whileDown) {
        for (const step of paths[0].keys()) {
            const points = paths.map((path) => path[step]);
            await send(step === 0 ? "touchStart" : "touchMove", points);
        }
        await whileDown?.();
        await send("touchEnd", []);
    };
}

/** A straight path. */
export function line([fromX, fromY], [toX, toY], steps = 10) {
    return Array.from({ length: steps + 1 }, (_, i) => [
        fromX + ((toX - fromX) * i) / steps,
        fromY + ((toY - fromY) * i) / steps,
    ]);
}
