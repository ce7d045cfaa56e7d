import { delimiter, resolve } from 'node:path';
import type { Settings } from '../../domain/settings.js';
import type { Profile } from '../../home/profile.js';
import { CA_VARIABLES, LOOPBACK_NAMES, type Network, type Registries } from '../launch.js';
import type { JobSpec } from '../spec.js';
import { certificateFor } from './certificate.js';
import { savedProjectView } from './project.js';
import { userAuthorities, userRegistries } from './registries.js';
import { temporalAddress, temporalPorts } from './temporal-ports.js';
import { words } from './text.js';

export type SandboxSettings = Exclude<Settings['sandbox'], false>;

const PUBLIC_REGISTRIES = words(`
  registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com jsr.io npm.jsr.io pypi.org files.pythonhosted.org
  index.crates.io static.crates.io proxy.golang.org sum.golang.org rubygems.org index.rubygems.org
  repo.maven.apache.org repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org
  api.nuget.org repo.packagist.org repo.hex.pm pub.dev`);

const LOOPBACK = /^(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)$/i;

/** A loopback `host:port` is also forwarded, since clients never ask a proxy for their own machine. */
export async function networkFor(
  profile: Profile,
  sandbox: SandboxSettings,
  job: Pick<JobSpec, 'kind' | 'access'> & { env: Record<string, string> },
  setupHosts: string[],
): Promise<Network> {
  const { env } = profile;
  const allow = [...PUBLIC_REGISTRIES, ...sandbox.network, ...setupHosts, ...(job.access?.network ?? [])];
  const loopback = allow.flatMap((entry) => LOOPBACK.exec(entry)?.[1] ?? []).map(Number);
  const closed = temporalPorts(profile);
  return {
    allow: [...allow, ...sandbox.ports.flatMap((port) => [`127.0.0.1:${port}`, `localhost:${port}`])],
    registries: job.kind === 'setup' ? undefined : await registriesFor(profile, sandbox, job),
    deny: [...closed.map((port) => `*:${port}`), ...(env.TEMPORAL_ADDRESS ? [temporalAddress(profile)] : [])],
    ports: [...new Set([...sandbox.ports, ...loopback])].filter((port) => !closed.includes(port)),
    parent: {
      http: env.HTTP_PROXY || env.http_proxy,
      https: env.HTTPS_PROXY || env.https_proxy,
      noProxy: env.NO_PROXY || env.no_proxy,
    },
  };
}

async function registriesFor(
  profile: Profile,
  sandbox: SandboxSettings,
  { env, access }: Pick<JobSpec, 'access'> & { env: Record<string, string> },
): Promise<Registries> {
  const opensMore = sandbox.network.length + sandbox.ports.length > 0;
  const project = await savedProjectView(profile);
  const found = opensMore ? userRegistries(profile, project, env) : [];
  // Nothing stands between a CLI and its model, also where one gateway serves packages too.
  const models = access?.network ?? [];
  const own = found.filter((host) => !models.includes(host) && !models.includes(withoutPort(host)));
  const names = new Set([...PUBLIC_REGISTRIES, ...LOOPBACK_NAMES, ...own.map(withoutPort)]);
  const named = [profile.env, env].flatMap((from) =>
    [...CA_VARIABLES, 'SSL_CERT_DIR'].flatMap((name) => from[name] || []),
  );
  const roots = [...named.flatMap((paths) => paths.split(delimiter)), ...userAuthorities(profile, project)].filter(
    Boolean,
  );
  return {
    public: PUBLIC_REGISTRIES,
    private: own,
    certificate: await certificateFor([...names]),
    roots: [...new Set(roots.map((path) => resolve(profile.repo, path)))],
  };
}

const withoutPort = (address: string): string => address.slice(0, address.lastIndexOf(':'));
