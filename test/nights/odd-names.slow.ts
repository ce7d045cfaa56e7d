import { execFileSync } from 'node:child_process';
import { describeOnLinux } from '../support/linux.js';
import { prepareNight } from '../support/night.js';

const NAME = `"$(printf 'caf\\351')"`;

// macOS takes no such name.
describeOnLinux('names that are not UTF-8', () => {
  test('in the repository, its dependencies and its build hold up no task', async () => {
    const night = await prepareNight({
      todo: ['One', 'Two'],
      files: { '.gitignore': 'node_modules\nout\n', source: 'old\n' },
      settings: {
        parallel: 1,
        setup: `mkdir -p node_modules/${NAME} && echo one > node_modules/${NAME}/${NAME}`,
        prepare: `mkdir -p out && cp source out/${NAME}`,
        checks: [`cmp source out/${NAME} && test -s node_modules/${NAME}/${NAME} && test -e fixtures/${NAME}/${NAME}`],
      },
      agent: ({ step, number, write }) => void (step === 'implement' && write('source', `${number}\n`)),
    });
    execFileSync('sh', ['-c', `mkdir -p fixtures/${NAME} && touch fixtures/${NAME}/${NAME}`], { cwd: night.repo });
    night.git('add', 'fixtures');
    night.git('commit', '-m', 'test: add a fixture');
    night.git('push');
    await night.run();
    for (const number of [1, 2])
      expect(night.task(number)).toMatchObject({ status: 'done', evidence: 'checked', reviewsPending: false });
  });
});
