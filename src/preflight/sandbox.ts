import { randomUUID } from 'node:crypto';
import { mkdir, readFile, realpath, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Refusal } from '../domain/refusal.js';
import { shellWord } from '../domain/shell-word.js';
import { ok, refuse, type Verdict, warn } from '../domain/verdict.js';
import { ensureTools } from '../home/install-tools.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { findTool, type Progress, SANDBOX_TOOLS } from '../home/tools.js';
import { sensitiveGitConfigs } from '../jobs/policy/git-view.js';
import type { SandboxSettings } from '../jobs/policy/network.js';
import { temporalPorts } from '../jobs/policy/temporal-ports.js';
import { readText } from '../jobs/policy/text.js';
import { runJob } from '../jobs/run.js';

const TURN_OFF = 'Or, on a machine with nothing to protect, set `sandbox: false` in nightshift.yaml.';

/** Checks the sandbox's settings and installs its programs. */
export async function prepareSandbox(profile: Profile, progress?: Progress): Promise<Verdict[]> {
  const { sandbox } = profile.settings;
  if (!sandbox) {
    const text = 'The sandbox is off: agents and checks can read, change and reach all that you can.';
    return [warn(text, 'Remove `sandbox: false` from nightshift.yaml.')];
  }
  const wrongPorts = portVerdicts(profile, sandbox);
  if (wrongPorts.length > 0) return wrongPorts;
  try {
    const tools = process.platform === 'linux' ? await ensureTools(SANDBOX_TOOLS, profile.env, progress) : undefined;
    return [
      ok(`Jobs run in a sandbox (${tools ? 'bubblewrap' : 'Seatbelt'}).`),
      ...(tools ? [] : onMac(profile, sandbox)),
    ];
  } catch (error) {
    if (error instanceof Refusal) return [refuse(error.message, error.repair ?? TURN_OFF)];
    throw error;
  }
}

/** For when a job has failed: the refusal, if that was the sandbox's fault. */
export async function sandboxFault(profile: Profile): Promise<Verdict | undefined> {
  const failure = profile.settings.sandbox && (await tryJob(profile));
  return failure ? refuse(`The sandbox cannot start: ${failure}`, await repairFor(profile)) : undefined;
}

function portVerdicts(profile: Profile, { ports }: SandboxSettings): Verdict[] {
  const temporal = temporalPorts(profile);
  return ports.flatMap((port) => {
    const named = `sandbox.ports names ${port}`;
    if (temporal.includes(port)) {
      return refuse(
        `${named}, which is Temporal's: a job could steer the night.`,
        `Remove ${port} from sandbox.ports.`,
      );
    }
    if (port >= 1024 || process.platform !== 'linux') return [];
    return refuse(`${named}, but a job has no privileged ports.`, 'Serve it on a port from 1024 up, and name that.');
  });
}

/** Why a job that does next to nothing failed, if it did. */
async function tryJob(profile: Profile): Promise<string | undefined> {
  const id = `sandbox.${randomUUID()}`;
  const cwd = join(nightDir(profile), id);
  await mkdir(cwd, { recursive: true, mode: 0o700 });
  const argv = ['/bin/sh', '-c', 'echo > written'];
  const { end, exitCode, stdout } = await runJob(profile, {
    id,
    kind: 'check',
    argv,
    cwd,
    mergeOutput: true,
    timeoutMs: 30_000,
  });
  const output = (await readFile(stdout, 'utf8')).trim().slice(0, 500);
  await Promise.all([cwd, dirname(stdout)].map((folder) => rm(folder, { recursive: true, force: true })));
  return exitCode === 0 && !output ? undefined : output || `its first job ended as ${exitCode ?? end}.`;
}

async function repairFor({ env }: Profile): Promise<string> {
  const bwrap = process.platform === 'linux' && (await findTool('bwrap', env));
  if (!bwrap) return `Start Nightshift from a terminal that is not itself sandboxed.\n${TURN_OFF}`;
  if (readText('/proc/sys/kernel/apparmor_restrict_unprivileged_userns').trim() !== '1') {
    return `Allow unprivileged user namespaces: set the sysctl user.max_user_namespaces above 0 or, for a container, start it with --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined.\n${TURN_OFF}`;
  }
  const file = '/etc/apparmor.d/nightshift-bwrap';
  const rule = `abi <abi/4.0>, profile nightshift-bwrap "${await realpath(bwrap)}" flags=(unconfined) { userns, }`;
  return `AppArmor keeps bubblewrap from making user namespaces. To allow this one program, run:\necho ${shellWord(rule)} | sudo tee ${file} && sudo apparmor_parser -r ${file}`;
}

function onMac(profile: Profile, { listen }: SandboxSettings): Verdict[] {
  const opensLocalhost = 'sandbox.listen lets jobs reach every server on localhost but Temporal.';
  return [
    ...(listen ? [warn(opensLocalhost, 'Remove it unless your tests listen on a port.')] : []),
    ...sensitiveGitConfigs(profile).map((file) =>
      warn(`${file} may hold a credential, and on macOS jobs can read it.`, 'Move it to a credential helper.'),
    ),
  ];
}
