import { expect, test } from "./tilecast.js";

test("the page learns that the desktop's file dialog was cancelled", async ({ page, screen }) => {
    await page.setContent(`<label>Attachment <input type=file oncancel="document.title = 'Cancelled'"></label>`);
    await screen.find({ name: "Attachment" }).click();
    await screen.perform({ do: "window", title: "Open File", state: "close", ms: 30000 });
    await expect(page).toHaveTitle("Cancelled");
});

test("the browser's Back button returns to the last page", async ({ page, screen }) => {
    await page.goto("data:text/html,<h1>First</h1>");
    await page.goto("data:text/html,<h1>Second</h1>");
    await screen.find({ name: "Back", role: "button" }).click();
    await expect(page.getByRole("heading")).toHaveText("First");
});
