import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse as parseProperties } from 'ini';
import { SaxesParser } from 'saxes';
import { userHome } from '../../home/paths.js';
import { entriesOf } from '../../jobs/policy/resolve.js';
import { readText } from '../../jobs/policy/text.js';
import { attempt } from '../ecosystems/ecosystem.js';
import { ask, ofAsdfAndMise, ofHomebrew, rootOf } from './installs.js';
import type { Install, Language } from './language.js';
import { inManagerFiles, inOwnFile, type Named, rangePin, versionPin } from './pins.js';

/** The release in a name such as `21`, `1.8`, `17.0.9-tem` or `temurin-21.0.1+12`. */
const releaseOf = (name: unknown): string | undefined => /(?:^|-)(?:1\.)?(\d{1,3})\b/.exec(String(name))?.[1];

/** The first JDK that no longer compiles for a release. */
const DROPPED_BY: Record<string, number> = { 5: 9, 6: 12, 7: 20 };

function jdkAt(home: string): Install[] {
  const release = releaseOf(parseProperties(readText(join(home, 'release'))).JAVA_VERSION);
  const program = join(home, 'bin/javac');
  return release && existsSync(program) ? [{ version: `${Number(release)}.0.0`, program }] : [];
}

/** The release that a pom compiles for, outside its profiles. */
function releaseInPom(xml: string): string | undefined {
  const values = new Map<string, string>();
  const path: string[] = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name }) => void path.push(name));
  parser.on('closetag', () => void path.pop());
  parser.on('text', (text) => void (text.trim() && values.set(path.slice(1).join('/'), text.trim())));
  parser.write(xml).close();
  const places = ['release', 'source'].flatMap((key) => [
    `build/plugins/plugin/configuration/${key}`,
    `build/pluginManagement/plugins/plugin/configuration/${key}`,
    `properties/maven.compiler.${key}`,
  ]);
  return [...places, 'properties/java.version']
    .map((place) => values.get(place)?.replace(/^\$\{(.*)\}$/, (_, name) => values.get(`properties/${name}`) ?? ''))
    .find((value) => /^(1\.)?\d+$/.test(value ?? ''));
}

export const java: Language = {
  name: 'Java',
  program: 'javac',
  lineDigits: 1,
  manifests: ['pom.xml', 'build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'],
  pinFiles: ['.java-version', '.sdkmanrc', 'pom.xml'],
  pins(folder) {
    const named: Named[] = [
      inOwnFile(folder, '.java-version'),
      [folder.path('.sdkmanrc'), parseProperties(folder.text('.sdkmanrc')).java],
      ...inManagerFiles(folder, 'java'),
    ];
    const release = releaseOf(attempt(() => releaseInPom(folder.text('pom.xml'))));
    const range = release && `>=${release}${release in DROPPED_BY ? ` <${DROPPED_BY[release]}` : ''}`;
    return [
      ...named.flatMap(([file, text]) => versionPin([file, releaseOf(text)], 1)).slice(0, 1),
      ...rangePin([folder.path('pom.xml'), range], 1),
    ];
  },
  async identify(program, env) {
    // Maven and Gradle go by the variable first.
    if (env.JAVA_HOME) return jdkAt(env.JAVA_HOME)[0];
    const settings = await ask(join(dirname(program), 'java'), ['-XshowSettings:properties', '-version'], env);
    const home = /^\s*java\.home = (.*?)(\/jre)?$/m.exec(settings ?? '')?.[1];
    return home ? jdkAt(home)[0] : undefined;
  },
  async installed(env) {
    const home = userHome(env);
    const roots = [
      join(rootOf(env, 'SDKMAN_DIR', '.sdkman'), 'candidates/java'),
      ...['.jdks', '.jenv/versions', 'Library/Java/JavaVirtualMachines'].map((name) => join(home, name)),
      ...['/usr/lib/jvm', '/Library/Java/JavaVirtualMachines'],
    ];
    return [...roots.flatMap(entriesOf), ...ofAsdfAndMise(env, 'java'), ...ofHomebrew(env, 'openjdk')]
      .flatMap((folder) =>
        ['.', 'Contents/Home', 'libexec', 'libexec/openjdk.jdk/Contents/Home'].map((name) => join(folder, name)),
      )
      .flatMap(jdkAt);
  },
  variables: ({ chosen }) => ({ JAVA_HOME: dirname(dirname(chosen.program)) }),
  installers: (name) => ({
    mise: `mise install java@temurin-${name}`,
    brew: `brew install openjdk@${name}`,
    dnf: `sudo dnf install java-${name}-openjdk-devel`,
    'apt-get': `sudo apt-get install openjdk-${name}-jdk`,
  }),
};
