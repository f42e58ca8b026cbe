// Launches Chromium for a test scenario, and checks a page's accessibility and width.
const {execSync} = require('child_process');
const assert = require('assert');
const {chromium} = require('playwright-core');
const axe = require('axe-core');

const runShell = (command) => execSync(command, {encoding: 'utf8', stdio: 'pipe'}).trim();

// Fails on a serious axe violation or horizontal overflow, at phone width in the dark scheme and at desktop
// width in the light scheme. If SCREENSHOTS names a directory, also saves a screenshot of each there.
async function inspectPage(page, name) {
  for (const [colorScheme, width] of [['dark', 390], ['light', 1100]]) {
    await page.emulateMedia({colorScheme});
    await page.setViewportSize({width, height: 720});
    await page.evaluate(axe.source);
    const {violations} = await page.evaluate('axe.run({iframes: false})');
    const serious = violations.filter((violation) => ['serious', 'critical'].includes(violation.impact));
    assert.deepStrictEqual(serious.map(({id, nodes}) => `${name}: ${id} at ${nodes[0].html}`), []);
    assert(
        await page.evaluate('document.documentElement.scrollWidth <= innerWidth'),
        `${name} is wider than ${width}`);
    if (process.env.SCREENSHOTS)
      await page.screenshot({path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png`, fullPage: true});
  }
}

// Calls the member of `scenarios` that the first command-line argument names, with a page and the remaining
// arguments. A console error or a dialog fails the scenario, unless its text matches `expectedErrorPattern`.
async function runScenario(scenarios, expectedErrorPattern) {
  const browser = await chromium.launch({executablePath: runShell('command -v chromium')});
  try {
    const page = await (await browser.newContext()).newPage();
    const errors = [];
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('dialog', (dialog) => errors.push(`a dialog opened: ${dialog.message()}`));
    await scenarios[process.argv[2]](page, ...process.argv.slice(3));
    assert.deepStrictEqual(errors.filter((error) => !expectedErrorPattern?.test(error)), []);
  } finally {
    await browser.close();
  }
}

module.exports = {
  inspectPage,
  runScenario,
  runShell
};
