// In this folder: npx playwright test. CHROMIUM names a browser other than Playwright's own.
export default {
    timeout: 120000,
    expect: { timeout: 30000 },
    use: { headless: false, viewport: null, launchOptions: { executablePath: process.env.CHROMIUM } },
};
