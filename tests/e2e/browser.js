// browser.js SCENARIO ARGUMENT...: drives the pages of `referee serve` in Chromium.
const assert = require('assert');
const {spawn} = require('child_process');
const {once} = require('events');
const {inspectPage, runScenario, runShell} = require('./browser_helpers.js');

const auditTimeoutMilliseconds = 120_000;

const waitForVerdict = (page, text) => page.locator('.verdict > strong', {hasText: text}).waitFor();
const waitForAlert = (page, text) => page.getByRole('alert').getByText(text).waitFor();
const getButton = (page, name) => page.getByRole('button', {name, exact: true});
const getSampleButton = (page, name) => page.locator('#samples').getByRole('button', {name});
const getReport = (page) => page.frameLocator('#audit iframe');
const getAuditLinks = (page) => page.locator('#recent a');
const hasSleepingProcess = (marker) =>
    runShell(`pgrep -fc 'sleep 600; : [${marker[0]}]${marker.slice(1)}' || true`) !== '0';

async function waitForReport(page, title) {
  await getReport(page).getByRole('heading', {level: 1, name: title}).waitFor({
    timeout: auditTimeoutMilliseconds
  });
  await getReport(page).locator('.verdict').first().waitFor();
}

async function submitFiles(page, files) {
  for (const [inputId, path] of Object.entries(files)) await page.setInputFiles(`#${inputId}`, path);
  await getButton(page, 'Check').click();
}

async function auditQuartetSample(page, url) {
  await page.goto(url);
  await getSampleButton(page, 'Anscombe').click();
  await waitForReport(page, 'Anscombe');
}

async function startSleepingAudit(page, url) {
  await page.goto(url);
  await submitFiles(page, {package: 'sleeper.zip'});
  await page.getByText('Running in the sandbox').waitFor();
}

async function downloadFile(page, linkName) {
  await getButton(page, 'Download').click();
  const [download] = await Promise.all(
      [page.waitForEvent('download'), page.getByRole('link', {name: linkName, exact: true}).click()]);
  await download.saveAs(download.suggestedFilename());
  await page.keyboard.press('Escape');
}

const scenarios = {
  async upload(page, url, paperName) {
    await page.goto(url);
    await page.locator('.card').first().waitFor();
    await inspectPage(page, 'start');
    await submitFiles(page, {package: 'many.zip', paper: paperName});
    await waitForReport(page, '<img src=x onerror=alert(1)>');
    assert.strictEqual(await page.evaluate('document.activeElement.tagName'), 'IFRAME');
    await page.reload();
    await waitForReport(page, '<img src=x onerror=alert(1)>');
    assert.strictEqual(await page.locator('.files').textContent(), `many.zip · ${paperName}`);
    assert.strictEqual(await page.locator('#expiry').textContent(), 'Kept until you delete it.');
    await inspectPage(page, 'audit');
    await page.setViewportSize({width: 390, height: 720});
    const frameBox = await page.locator('#audit iframe').boundingBox();
    assert(frameBox.height > 480 && frameBox.y + frameBox.height <= 720, JSON.stringify(frameBox));
    await downloadFile(page, 'Packet');
    await downloadFile(page, 'Report');
    await downloadFile(page, 'Letter');
  },

  async sample(page, url) {
    await page.goto(url);
    await getSampleButton(page, 'Street trees').click();
    await waitForReport(page, 'Street trees');
    await page.setViewportSize({width: 390, height: 720});
    await getReport(page).getByRole('searchbox').fill('0.221');
    await getReport(page).getByText('1 match').waitFor();
    await getReport(page).getByRole('button', {name: 'Next'}).click();
    const valueBox =
        await getReport(page).locator('#inspector').getByText('0.21154', {exact: true}).boundingBox();
    assert(
        valueBox.x + valueBox.width <= 390 && valueBox.y + valueBox.height <= 720, JSON.stringify(valueBox));
    await page.getByText('New audit').click();
    await page.getByText('47 of 48 numbers confirmed, 1 differs').waitFor();
  },

  async unrelatedPaper(page, url, paperPath) {
    await page.goto(url);
    await submitFiles(page, {package: 'street-trees.zip', paper: paperPath});
    await getReport(page).getByText('is this package\'s paper').first().waitFor({
      timeout: auditTimeoutMilliseconds
    });
  },

  async scan(page, url, paperName) {
    await page.goto(url);
    await submitFiles(page, {paper: 'empty.pdf'});
    await waitForAlert(page, 'empty.pdf is empty');
    await submitFiles(page, {paper: paperName});
    await waitForVerdict(page, '1 inconsistent');
    assert.strictEqual(await page.locator('#scan h1').textContent(), paperName);
    await inspectPage(page, 'scan');
    await page.getByRole('searchbox').fill('-1.71');
    assert.strictEqual(await page.locator('.statistic').count(), 1);
  },

  async deletion(page, url) {
    await auditQuartetSample(page, url);
    const auditUrl = page.url();
    await getButton(page, 'Delete').click();
    await inspectPage(page, 'deletion');
    await getButton(page, 'Keep it').click();
    await page.goBack();
    await page.getByText('Kept until you delete it').waitFor();
    await inspectPage(page, 'list');
    await page.getByRole('button', {name: 'Delete Anscombe'}).click();
    await getButton(page, 'Delete it').click();
    await waitForAlert(page, 'The audit was deleted');
    await getAuditLinks(page).waitFor({state: 'detached'});
    await page.goto(auditUrl);
    await waitForAlert(page, 'has expired or was deleted');
  },

  // The server keeps one audit, so a second one evicts the first.
  async expiry(page, url) {
    await auditQuartetSample(page, url);
    assert.match(
        await page.locator('#expiry').textContent(), /^Expires .*\d:\d\d.*, or after 1 newer audit\.$/);
    const secondTab = await page.context().newPage();
    await auditQuartetSample(secondTab, url);
    const secondPath = new URL(secondTab.url()).pathname;
    await page.getByText('It is shown until you leave this page').waitFor();
    assert.strictEqual(await getButton(page, 'Download').count(), 0);
    await page.goto(page.url().replace('/audits/', '/api/audits/') + '/packet.zip');
    await page.getByRole('heading', {name: 'This audit has expired'}).waitFor();
    await inspectPage(page, 'expired');
    await page.getByRole('link', {name: 'first page'}).click();
    assert.strictEqual(await getAuditLinks(page).getAttribute('href'), secondPath);
  },

  async reattach(page, url, marker) {
    await startSleepingAudit(page, url);
    await page.reload();
    await page.getByRole('heading', {name: 'Checking sleeper.zip'}).waitFor();
    await page.getByText('Running in the sandbox').waitFor();
    await inspectPage(page, 'running');
    await page.getByText('New audit').click();
    await getAuditLinks(page).click();
    await page.getByText('Running in the sandbox').waitFor();
    assert(hasSleepingProcess(marker));
    await getButton(page, 'Cancel').click();
    await waitForAlert(page, 'The audit was cancelled');
    assert(!hasSleepingProcess(marker));
  },

  async restart(page, url, serverPid) {
    await startSleepingAudit(page, url);
    process.kill(Number(serverPid));
    await waitForAlert(page, 'The server is not answering');
    // The lock is free once the first server has exited.
    runShell('flock .referee/served true');
    const server = spawn('referee', ['serve', '--port', new URL(url).port], {stdio: 'ignore'});
    try {
      await waitForAlert(page, 'The audit did not finish: the server was stopped');
    } finally {
      server.kill();
    }
    await once(server, 'exit');
    await getSampleButton(page, 'Anscombe').click();
    await waitForAlert(page, 'The server is not answering');
  },

  async advice(page, url) {
    await page.goto(url);
    await submitFiles(page, {package: 'invalid.tar.gz'});
    await waitForAlert(page, 'invalid.tar.gz');
    await submitFiles(page, {package: 'needs-library.zip'});
    await waitForReport(page, 'Rain and crops');
    await page.getByText('this server does not install any').waitFor();
    await inspectPage(page, 'advice');
    const reportText = await getReport(page).locator('body').innerText();
    assert.match(reportText, /The code needs absent.library/);
    assert.doesNotMatch(reportText, /--[a-z]/);
  },

  async token(page, url) {
    await page.goto(url);
    await page.fill('#token', process.env.REFEREE_TOKEN);
    await page.check('#model');
    await submitFiles(page, {paper: 'My paper.md'});
    await page.getByText('no model answered').waitFor();
    await page.goBack();
    assert(!await page.isChecked('#model') && await page.inputValue('#paper') === '');
    await page.goForward();
    await page.getByRole('heading', {name: 'My paper.md'}).waitFor();
    await page.getByText('New audit').click();
    await getSampleButton(page, 'Anscombe').focus();
    await page.keyboard.press('Enter');
    await waitForReport(page, 'Anscombe');

    const otherVisitor = await page.context().browser().newPage();
    await otherVisitor.goto(page.url());
    await waitForAlert(otherVisitor, 'needs its token');
    await otherVisitor.fill('#token', process.env.REFEREE_TOKEN);
    await otherVisitor.keyboard.press('Enter');
    await waitForReport(otherVisitor, 'Anscombe');
  },

  async submission(page, link) {
    await page.goto(link);
    await waitForVerdict(page, 'awaiting review');
    runShell('referee auto');
    await page.reload();
    await waitForVerdict(page, 'No blocking problem');
    await page.getByRole('heading', {name: 'Files that will become public'}).waitFor();
    await page.getByRole('listitem').getByText('LICENSE', {exact: true}).first().waitFor();
    await inspectPage(page, 'review');
    await page.getByLabel('Publish exactly this review').check();
    await page.getByRole('button', {name: 'Consent to registration'}).click();
    await waitForVerdict(page, 'Consent given');
    for (let pass = 0; pass < 4; ++pass) runShell('referee auto');
    await page.reload();
    await waitForVerdict(page, 'Registered');
    await page.locator('.verdict a').click();
    await page.frameLocator('iframe').locator('.verdict').waitFor();
    await inspectPage(page, 'record');
    await page.getByLabel('Search the registry').fill('RAIN crops');
    await page.keyboard.press('Enter');
    await page.getByText('1 found').waitFor();
    await inspectPage(page, 'search');
    await page.getByRole('link', {name: 'Registry'}).click();
    await page.getByText('Recent records').waitFor();
    await inspectPage(page, 'registry');
  },
};

// Chromium logs each failed request as a console error.
const expectedErrorPatterns = {
  expiry: /status of 404/,
  restart: /net::ERR_[A-Z_]+/
};
runScenario(scenarios, expectedErrorPatterns[process.argv[2]]);
