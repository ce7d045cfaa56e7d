import { commands, type Ecosystem } from './ecosystem.js';

const TEST = /^test\/(.*\/)?((test|spec|tc)_[^/]*|[^/]*_(test|spec))\.rb$/;
/** Runs every test file, where no Rakefile says how. */
const WITHOUT_RAKE = `ruby -Ilib -Itest -e 'Dir["test/**/{test_*,*_test}.rb"].each { |file| require "./#{file}" }'`;

export const ruby: Ecosystem = {
  name: 'Ruby',
  marks: /^(Gemfile|[^/]+\.gemspec)$/,
  endings: ['.rb'],
  programs: /^(ruby|rake|rspec|rubocop|rails|standardrb)$/,
  async read({ paths, has }) {
    const specs = paths.some((path) => /^spec\/.*_spec\.rb$/.test(path));
    const viaRake = has('bin/rails') ? 'rails test' : has('Rakefile') ? 'rake test' : WITHOUT_RAKE;
    const tests = specs ? 'rspec' : paths.some((path) => TEST.test(path)) && viaRake;
    // Many a Gemfile only builds the documentation.
    if (!tests) return {};
    const bundled = has('Gemfile');
    return {
      setup: commands(bundled && 'bundle install'),
      tests: bundled ? `bundle exec ${tests}` : tests,
      // With no lockfile, the machine's gems are as good as any.
      otherwise: bundled && !has('Gemfile.lock') ? { setup: [], tests } : undefined,
      coversBelow: true,
    };
  },
};
