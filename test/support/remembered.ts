import { nightshift, prepareNight } from './night.js';
import { holding, holdsOn } from './steering.js';

/** A night whose settings are committed, and whose first implementer is at work. */
export async function atWork({ start = (night) => night.start(), ...options } = {}) {
  const night = await prepareNight({ todo: ['Add the parser'], agent: holdsOn, data: {}, ...options });
  night.commit({});
  night.git('push');
  await start(night);
  await holding(night, 1);
  return night;
}

/** The commands as they are typed in one folder. */
export function typedIn(cwd, env) {
  const cli = (...args) => nightshift(args, { cwd, env });
  const json = async (...args) => {
    const { stdout, stderr } = await cli(...args, '--json');
    if (!stdout) throw new Error(`${args[0]} said: ${stderr}`);
    return JSON.parse(stdout);
  };
  return { cli, json, ended: () => json('status', '--watch') };
}

export const refused = (text) => ({ exitCode: 1, stderr: expect.stringContaining(text) });
