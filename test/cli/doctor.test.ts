import { prepareNight } from '../support/night.js';

test('doctor warns of a script that it cannot follow, and names what that protects', async () => {
  const night = await prepareNight({
    todo: ['Add a thing'],
    files: { 'verify.sh': '#!/bin/sh\neval "$(printf true | sed s/x/y/)"\n', 'scripts/deploy.sh': '#!/bin/sh\n' },
    settings: { checks: ['./verify.sh'], sandbox: false },
  });
  const { exitCode, stdout } = await night.cli('doctor');
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/warn .*cannot tell all.*scripts\/deploy\.sh/)]);
});
