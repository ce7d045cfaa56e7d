import { join } from 'node:path';
import { userHome } from '../../home/paths.js';
import { entriesOf } from '../../jobs/policy/resolve.js';
import { askInstall, installsIn, nameIn, ofAsdfAndMise, ofHomebrew, rootOf } from './installs.js';
import type { Language } from './language.js';
import { inManagerFiles, inOwnFile, versionPin } from './pins.js';

export const ruby: Language = {
  name: 'Ruby',
  program: 'ruby',
  lineDigits: 2,
  manifests: ['Gemfile'],
  pinFiles: ['.ruby-version'],
  pins: (folder) =>
    [inOwnFile(folder, '.ruby-version'), ...inManagerFiles(folder, 'ruby')]
      .flatMap(([file, text]) => versionPin([file, text?.replace(/^ruby-|-p\d+$/g, '')], 2))
      .slice(0, 1),
  identify: (program, env) => askInstall(program, ['-rrbconfig', '-e', 'puts RUBY_VERSION + " " + RbConfig.ruby'], env),
  async installed(env) {
    const home = userHome(env);
    const roots = [
      join(rootOf(env, 'RBENV_ROOT', '.rbenv'), 'versions'),
      join(home, '.rvm/rubies'),
      join(home, '.rubies'),
    ];
    return installsIn(
      [...roots.flatMap(entriesOf), ...ofAsdfAndMise(env, 'ruby'), ...ofHomebrew(env, 'ruby')],
      'bin/ruby',
    );
  },
  variables: ({ chosen, own }, env) => ({
    RBENV_VERSION: nameIn(rootOf(env, 'RBENV_ROOT', '.rbenv'), chosen),
    // The shell's gems were built for its own Ruby.
    ...(chosen !== own && { GEM_HOME: '', GEM_PATH: '' }),
  }),
  installers: (name) => ({
    mise: `mise install ruby@${name}`,
    asdf: `asdf install ruby latest:${name}`,
    rvm: `rvm install ${name}`,
    rbenv: `rbenv install ${name}`,
  }),
};
