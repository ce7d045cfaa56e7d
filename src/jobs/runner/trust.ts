import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { tempFiles } from '../folder.js';
import { CA_VARIABLES, type Launch } from '../launch.js';
import { certificatesIn, withSystemRoots } from './roots.js';

// On macOS, Go and pip ask the system whom to trust. The proxy is their only way out, and it verifies the registry for them.
const WITHOUT_TRUST = {
  GOPROXY: 'http://proxy.golang.org,direct',
  GOSUMDB: 'sum.golang.org http://sum.golang.org',
  PIP_TRUSTED_HOST: 'pypi.org files.pythonhosted.org',
};

/** The job with variables that make its clients trust the proxy's certificate, beside all that they trusted before. */
export function withTrust(launch: Launch): Launch {
  const registries = launch.sandbox?.network.registries;
  if (!registries) return launch;
  const { authority } = registries.certificate;
  const write = (name: string, content: string | Buffer): string => {
    const file = join(tempFiles(launch.temp).files, name);
    writeFileSync(file, content);
    return file;
  };
  const all = [authority, ...withSystemRoots(registries.roots)];
  const bundle = write('.ca-bundle.pem', `${all.join('\n')}\n`);
  // Node adds these to its own, and reads them at every start.
  const extra = [authority, ...certificatesIn([resolve(launch.cwd, launch.env.NODE_EXTRA_CA_CERTS ?? '')])];
  const env = {
    ...(process.platform === 'darwin' && WITHOUT_TRUST),
    // Every install would ask for an audit, which a private registry is not sent.
    NPM_CONFIG_AUDIT: 'false',
    ...withJavaOptions(launch.env, { 'javax.net.ssl.trustStore': write('.ca-bundle.jks', javaKeyStore(all)) }),
    ...Object.fromEntries(CA_VARIABLES.map((name) => [name, bundle])),
    NODE_EXTRA_CA_CERTS: write('.ca-extra.pem', `${extra.join('\n')}\n`),
  };
  return { ...launch, env };
}

/** Java reads no HTTPS_PROXY. */
export function withJavaProxy(env: Record<string, string>): Record<string, string> {
  if (!URL.canParse(env.HTTPS_PROXY ?? '')) return env;
  const { hostname, port, username, password } = new URL(env.HTTPS_PROXY ?? '');
  const proxy = { Host: hostname, Port: port, ...(password && { User: username, Password: password }) };
  const options = ['http', 'https'].flatMap((scheme) =>
    Object.entries(proxy).map(([name, value]) => [`${scheme}.proxy${name}`, value]),
  );
  return withJavaOptions(env, { ...Object.fromEntries(options), 'aether.connector.http.useSystemProperties': 'true' });
}

/** For Maven, Gradle and sbt. JAVA_TOOL_OPTIONS is not set anew, since every JVM then says so in its output. */
function withJavaOptions(env: Record<string, string>, properties: Record<string, string>): Record<string, string> {
  const options = Object.entries(properties).map(([name, value]) => `-D${name}=${value}`);
  const names = ['MAVEN_OPTS', 'JAVA_OPTS', ...(env.JAVA_TOOL_OPTIONS ? ['JAVA_TOOL_OPTIONS'] : [])];
  return { ...env, ...Object.fromEntries(names.map((name) => [name, [...options, env[name] ?? ''].join(' ').trim()])) };
}

const JKS_MAGIC = 0xfeedfeed;
const JKS_VERSION = 2;
const JKS_TRUSTED_CERTIFICATE = 2;

/** In the JKS format, which every JVM reads with no password. */
function javaKeyStore(certificates: string[]): Buffer {
  const integer = (value: number, bytes = 4): Buffer => Buffer.from(value.toString(16).padStart(2 * bytes, '0'), 'hex');
  const sized = (content: Buffer, bytes: number): Buffer[] => [integer(content.length, bytes), content];
  const entries = certificates.flatMap((pem, index) => [
    integer(JKS_TRUSTED_CERTIFICATE),
    ...sized(Buffer.from(`ca${index}`), 2),
    integer(Date.now(), 8),
    ...sized(Buffer.from('X.509'), 2),
    ...sized(Buffer.from(pem.split('-----')[2] ?? '', 'base64'), 4),
  ]);
  const body = Buffer.concat([integer(JKS_MAGIC), integer(JKS_VERSION), integer(certificates.length), ...entries]);
  // The format's checksum, for Java's usual password.
  const salt = Buffer.concat([Buffer.from('changeit', 'utf16le').swap16(), Buffer.from('Mighty Aphrodite')]);
  return Buffer.concat([body, createHash('sha1').update(salt).update(body).digest()]);
}
