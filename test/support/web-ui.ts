import { chromium } from 'playwright-core';
import { eventually } from './eventually.js';

/** Temporal's Web UI in Chromium, which reaches nothing but loopback. */
export async function openWebUi(url) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--disable-gpu'] });
  const page = await browser.newPage({ viewport: { width: 1400, height: 1400 } });
  page.setDefaultTimeout(60_000);
  await page.route(
    ({ hostname }) => hostname !== '127.0.0.1',
    (route) => route.abort(),
  );
  await page.goto(url);
  const click = (role, name) => page.getByRole(role, { name }).last().click();
  return {
    page,
    click,
    close: () => browser.close(),
    shows: (...labels) =>
      eventually(async () => {
        const main = await page.getByRole('main').ariaSnapshot();
        return labels.every((label) => main.includes(label));
      }, `the page shows ${labels}`),
    /** The text of the frame in User Metadata that holds these words. */
    async details(words) {
      await click('tab', 'User Metadata');
      // The UI replaces its frames as it draws them.
      const texts = () => Promise.all(page.frames().map((frame) => frame.innerText('body').catch(() => '')));
      return eventually(async () => (await texts()).find((text) => text.includes(words)));
    },
    async sendSignal(name, input) {
      // On a page that has been open for a while, the UI's form can hang as it submits.
      await page.reload();
      await click('button', 'More Actions');
      await click('menuitem', 'Send a Signal');
      const dialog = page.getByRole('dialog');
      await dialog.locator('button:has(#signal-select)').click();
      await dialog.getByRole('option', { name: new RegExp(`^${name}\\b`) }).click();
      if (input) await dialog.getByRole('textbox').last().fill(input);
      await dialog.getByRole('button', { name: 'Submit' }).click();
      await dialog.waitFor({ state: 'hidden' });
    },
  };
}
