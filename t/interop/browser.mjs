// Takes headless Chromium through steps, and prints what each one shows:
//   {open: url}  {click: selector}  {type: [selector, text]}  {texts: selector}
//   {run: expression}  {screenshot: path}  {width: pixels}  {scheme: "dark"}
import { chromium } from "playwright-core";

const { executablePath, steps, headers } = JSON.parse(process.argv[2]);
const browser = await chromium.launch({
  executablePath,
  args: ["--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
const page = await browser.newPage({ viewport: { width: 1200, height: 844 }, extraHTTPHeaders: headers });
page.setDefaultTimeout(120_000);
const complaints = [];
const seen = [];
page.on("console", (message) => complaints.push(message.text()));

const navigate = (action) => Promise.all([page.waitForEvent("load"), action()]);
const actions = {
  open: (url) => page.goto(url),
  click: (selector) => navigate(() => page.click(selector)),
  type: async ([selector, text]) => {
    await page.fill(selector, text);
    await navigate(() => page.press(selector, "Enter"));
  },
  texts: async (selector) => seen.push(await page.locator(selector).allTextContents()),
  run: async (expression) => seen.push(await page.evaluate(expression)),
  screenshot: (path) => page.screenshot({ path }),
  width: (width) => page.setViewportSize({ width, height: 844 }),
  scheme: (colorScheme) => page.emulateMedia({ colorScheme }),
};

try {
  for (const step of steps) {
    const [[name, argument]] = Object.entries(step);
    await actions[name](argument);
  }
} finally {
  await browser.close();
}
console.log(JSON.stringify({ seen, complaints }));
