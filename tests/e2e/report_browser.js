// report_browser.js SCENARIO URL: checks a report in Chromium.
const assert = require('assert');
const {inspectPage, runScenario} = require('./browser_helpers');

const PHONE_VIEWPORT = {
  width: 390,
  height: 720
};

const getText = (page, selector) => page.locator(selector).first().innerText();
const clickButton = (page, name) => page.locator('#toolbar').getByRole('button', {name}).click();

async function assertInViewport(locator) {
  const {x, y, width, height} = await locator.boundingBox();
  const viewport = locator.page().viewportSize();
  assert(
      x >= 0 && y >= 0 && x + width <= viewport.width && y + height <= viewport.height,
      `${locator} is at ${x}, ${y}, outside the viewport`);
}

// Fails unless the page's image has ink in both halves of each mark.
async function assertMarksCoverInk(page, expectedCount) {
  const inkFractions =
      await page.locator('.sheet .mark').evaluateAll((marks) => Promise.all(marks.map(async (mark) => {
        const image = mark.parentElement.querySelector('img');
        await image.decode();
        const [box, frame] = [mark.getBoundingClientRect(), image.getBoundingClientRect()];
        const scale = image.naturalWidth / frame.width;
        const context = new OffscreenCanvas(40, 20).getContext('2d');
        context.drawImage(
            image, (box.x - frame.x) * scale, (box.y - frame.y) * scale, box.width * scale,
            box.height * scale, 0, 0, 40, 20);
        const measureInk = (left) =>
            context.getImageData(left, 0, 20, 20).data.filter((value) => value < 160).length / 1200;
        return Math.min(measureInk(0), measureInk(20));
      })));
  assert.strictEqual(inkFractions.length, expectedCount);
  assert.deepStrictEqual(inkFractions.filter((fraction) => fraction < 0.03), []);
}

async function assertFirstScreen(page) {
  await page.setViewportSize(PHONE_VIEWPORT);
  assert.strictEqual(await getText(page, '#headline'), '47 of 48 numbers confirmed, 1 differs');
  const action = page.locator('#required li', {hasText: /Table 2.*0\.221.*Distance to river/});
  await assertInViewport(action);
  await action.getByRole('link').click();
  await assertInViewport(page.locator('.sheet .mark.differs.selected'));
  for (const value of await page.locator('#inspector dd').all()) await assertInViewport(value);
  const getMarkWidth = async () => (await page.locator('.mark.selected').boundingBox()).width;
  const fittedWidth = await getMarkWidth();
  await clickButton(page, 'Zoom');
  assert(await getMarkWidth() > 2 * fittedWidth);
  await assertInViewport(page.locator('.mark.selected'));
  await clickButton(page, 'Zoom');
}

async function assertSelection(page) {
  await page.locator('.sheet .mark[title^="0.555"]').click();
  assert.match(
      await getText(page, '#inspector'), /Confirmed[^]*Table 2, column 1, R[^]*analysis\.R, line 18/);
  await clickButton(page, 'Next');
  assert.strictEqual(await getText(page, '#toolbar output'), '1 of 1 problem');
  assert.match(
      await getText(page, '#inspector'), /Differs[^]*0\.221\s+Computed\s+0\.21[^]*analysis\.R, line 20/);
  await page.getByRole('searchbox').fill('.485');
  await page.keyboard.press('Enter');
  assert.strictEqual(await getText(page, '#inspector h3'), 'Table 2, column 3, Constant, standard error');
  await page.getByRole('searchbox').fill('');
}

async function assertStatusesDifferInShape(page) {
  const shapes = await page.locator('#paper .legend .mark').evaluateAll((marks) => marks.map((mark) => {
    const style = getComputedStyle(mark);
    return [style.borderTopStyle, style.borderBottomStyle, getComputedStyle(mark, '::after').content].join();
  }));
  assert.strictEqual(new Set(shapes).size, 5);
}

async function assertReadableWithoutScript(page, url) {
  const plain = await (await page.context().browser().newContext({javaScriptEnabled: false})).newPage();
  await plain.goto(url);
  await plain.locator('.sheet .mark.differs').click();
  await assertInViewport(plain.locator('#numbers tr.differs td').last());
  assert(!await plain.locator('#toolbar').isVisible());
}

runScenario({
  async checkMarkedPdf(page, url) {
    const requestedUrls = [];
    page.on('request', (request) => request.url().startsWith('data:') || requestedUrls.push(request.url()));
    await page.goto(url);
    await assertFirstScreen(page);
    await inspectPage(page, 'marked-pdf');
    await assertMarksCoverInk(page, 48);
    await assertStatusesDifferInShape(page);
    await assertSelection(page);
    assert.match(await getText(page, '#exhibits tr:has-text("Table 2")'), /Partly\s+analysis\.R/);
    const figureWidths =
        await page.locator('.pair img').evaluateAll((images) => images.map((image) => image.naturalWidth));
    assert.deepStrictEqual(figureWidths.map((width) => width > 500), [true, true]);
    assert.match(
        await page.locator('.claim svg[aria-label*=against]').last().getAttribute('aria-label'),
        /^temperature /);

    await page.emulateMedia({media: 'print'});
    assert(!await page.locator('#toolbar').isVisible());
    assert.match(await getText(page, '#page-2 .notes'), /Distance to river: printed 0\.221, computed 0\.21/);
    assert.deepStrictEqual(requestedUrls, [url]);
    await assertReadableWithoutScript(page, url);
  },

  async checkWrongSampleSize(page, url) {
    await page.setViewportSize(PHONE_VIEWPORT);
    await page.goto(url);
    assert.strictEqual(await getText(page, '.printed tr:has(.differs) th'), 'Observations');
    assert.strictEqual(await getText(page, '.claim.failed .name'), 'Table 2, column 2, Observations');
    assert.match(await getText(page, '.claim.failed tr.differs'), /Column 2: sample size\s+204\s+240/);
    await page.getByRole('searchbox').fill('204');
    const row = page.locator('#numbers tr[id]:visible');
    assert.match(await row.innerText(), /Table 2, column 2, Observations[^]*204\s+240$/);
    await row.scrollIntoViewIfNeeded();
    for (const cell of await row.locator('td').all()) await assertInViewport(cell);
    await page.getByRole('searchbox').fill('');
    await inspectPage(page, 'marked-latex');
  },

  async checkSidewaysTables(page, url) {
    await page.goto(url);
    await assertMarksCoverInk(page, 12);
    for (const sheet of await page.locator('.sheet').all()) {
      const [first, second] =
          await Promise.all([0, 1].map((index) => sheet.locator('.mark').nth(index).boundingBox()));
      assert(second.x > first.x && Math.abs(second.y - first.y) < 2, 'a row does not run from left to right');
    }
  },

  async checkLongPaper(page, url) {
    await page.goto(url);
    assert.strictEqual(await page.locator('.printed .mark').count(), 5000);
    await page.fill('#toolbar input', '17.504');
    await page.keyboard.press('Enter');
    assert.strictEqual(
        await getText(page, '#inspector h3'), 'Table 17, column 4, <img src=x onerror=alert(x)>');
    await assertInViewport(page.locator('.mark.selected'));
    assert.strictEqual(await page.locator('img').count(), 0);
    await page.fill('#toolbar input', 'table 1');
    await page.click('#previous');
    assert.strictEqual(await getText(page, '#toolbar output'), '250 of 250 matches');
  },
});
