import { execFileSync } from 'node:child_process';
import { footprintOf } from '../../src/project/footprint.js';
import { describeOnLinux } from '../support/linux.js';
import { makeRepo, tempDir } from '../support/repo.js';

const NAME = `"$(printf 'caf\\351')"`;

// macOS takes no such name.
describeOnLinux('a name that is not UTF-8', () => {
  test.each([
    ['a file that was there', `touch ${NAME}`, 'touch built'],
    ['a folder that was there', `mkdir ${NAME}`, 'touch built'],
    ['a file that the commands made', 'touch source', `touch ${NAME}`],
  ])('on %s leaves no footprint, and the commands run all the same', async (_, before, commands) => {
    const dir = tempDir();
    const sh = async (script) => void execFileSync('sh', ['-c', script], { cwd: dir });
    await sh(before);
    const profile = makeRepo({ a: '' }, { origin: false }).profile();
    expect(await footprintOf(profile, 'build', [dir], () => sh(`${commands}; touch ran`))).toBeUndefined();
    await sh('test -e ran');
  });
});
