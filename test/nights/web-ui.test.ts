import { chromium } from 'playwright-core';
import { eventually, prepareNight } from '../support/night.js';
import { childIsAlive, holding, holdsOn, noted, reaches } from '../support/steering.js';
import { story } from '../support/story.js';

const executablePath = process.env.CHROMIUM;

(executablePath ? describe : describe.skip)('with a browser', () =>
  story("a night in Temporal's Web UI", (scene) => {
    let night;
    let browser;
    let page;
    const shows = (...labels) =>
      eventually(async () => {
        const main = await page.getByRole('main').ariaSnapshot();
        return labels.every((label) => main.includes(label));
      }, `the page shows ${labels}`);
    const click = (role, name) => page.getByRole(role, { name }).last().click();

    async function sendSignal(name, input) {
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
    }

    beforeAll(async () => {
      night = await prepareNight({
        todo: ['Add the parser', 'Rename snake_case_names', 'Use the parser'],
        agent: holdsOn,
        data: { tasks: [{ number: 3, dependsOn: [1] }] },
      });
      [browser] = await Promise.all([chromium.launch({ executablePath, args: ['--disable-gpu'] }), night.start()]);
      await Promise.all([holding(night, 1), holding(night, 2)]);
      page = await browser.newPage({ viewport: { width: 1400, height: 1400 } });
      page.setDefaultTimeout(60_000);
      await page.route(
        ({ hostname }) => hostname !== '127.0.0.1',
        (route) => route.abort(),
      );
      await page.goto(night.record.temporal.ui);
    });
    afterAll(() => browser?.close());

    scene("the night's timeline reads in step names and task titles", async () => {
      await shows('Plan', 'Setup and baseline', '1 Add the parser', '2 Rename snake_case_names');
    });

    scene("a child's timeline reads in step names", async () => {
      await click('tab', 'Relationships');
      await click('link', /add-the-parser/);
      await shows('add-the-parser', 'Worktree', 'Implement');
      await page.goBack();
    });

    scene('its details show the live plan', async () => {
      await click('tab', 'User Metadata');
      // The UI replaces its frames as it draws them.
      const texts = () => Promise.all(page.frames().map((frame) => frame.innerText('body').catch(() => '')));
      const plan = await eventually(async () => (await texts()).find((text) => text.includes('Task 1 Add the parser')));
      expect(plan).toContain('Task 1 Add the parser: running');
      expect(plan).toContain('Task 2 Rename snake_case_names: running');
      expect(plan).toContain('Task 3 Use the parser: todo, after 1');
    });

    scene('skip and stop work as typed', async () => {
      await sendSignal('skip', '"rename-snake-case-names"');
      await reaches(night, 2, 'skipped');
      await sendSignal('stop');
      await noted(night, 'Stopping');
      expect(night.task(1).status).toBe('running');
    });

    scene('Cancel ends the night at once, and keeps the work', async () => {
      await page.reload();
      await click('button', 'Request Cancellation');
      await page.getByRole('dialog').getByRole('button', { name: 'Confirm' }).click();
      await night.ended();
      expect([night.record.status, ...night.statuses]).toEqual(['stopped', 'stopped', 'skipped', 'stopped']);
      expect(await childIsAlive(night, 1)).toBe(false);
      expect(night.git('show', 'nightshift/add-the-parser:draft-1.txt')).toBe('half done');
    });
  }),
);
