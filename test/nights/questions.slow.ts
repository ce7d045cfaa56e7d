import { describeOnLinux } from '../support/linux.js';
import { prepareNight } from '../support/night.js';
import { inTerminal } from '../support/terminal.js';

const agent = ({ step }) =>
  step === 'plan'
    ? { questions: ['Colour?', 'Size?', 'Shape?'].map((question) => ({ task: 1, question, default: 'As it is' })) }
    : undefined;

const prepare = () => prepareNight({ todo: ['Redraw the logo'], agent });

async function answersOf(night) {
  await night.ended();
  expect(night.statuses).toEqual(['done']);
  return night.record.questions.map(({ answer }) => answer);
}

test('with no terminal the questions are shown, and their defaults can be overruled', async () => {
  const night = await (await prepare()).run();
  expect(night.output).toContain('Task 1: Colour?\n  Default: As it is');
  const { id } = night.record.decisions.find(({ question }) => question === 'Size?');
  expect((await night.cli('overrule', id, 'Larger', '--wait')).exitCode).toBe(0);
  expect(night.calls(1).at(-1).prompt).toContain('Larger');
});

describeOnLinux('on a terminal', () => {
  test("a minute's silence takes the remaining defaults, and keeps what was answered", async () => {
    const night = await prepare();
    const terminal = inTerminal(night, 'start');
    await terminal.type(1, 'Blue\r');
    const { stdout, exitCode } = await terminal.ended;
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining('No answer, so the night goes on')]);
    expect(await answersOf(night)).toEqual(['Blue', undefined, undefined]);
  });

  test.each([
    ['Ctrl-C', (terminal) => terminal.type(2, '\x03')],
    ['the loss of the terminal', (terminal) => terminal.ended.kill('SIGKILL')],
  ])('after %s the night goes on, with what was answered', async (_, leave) => {
    const night = await prepare();
    const terminal = inTerminal(night, 'start');
    await terminal.type(1, 'Blue\r');
    await terminal.type(2, 'Lar');
    await leave(terminal);
    await terminal.ended;
    expect(await answersOf(night)).toEqual(['Blue', undefined, undefined]);
  });
});
