import { rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { Client, Connection } from '@temporalio/client';
import { digest } from '../domain/names.js';
import { Refusal } from '../domain/refusal.js';
import { refusalOf } from '../domain/verdict.js';
import { belongingOf } from '../git/team.js';
import { type NightRequest, openProfile } from '../home/open.js';
import { nightDir } from '../home/paths.js';
import { withJobsUntilInterrupt } from '../jobs/clear-up.js';
import { runPreflight } from '../preflight/run.js';
import { RemoteWorker } from '../remote/index.js';
import { dataConverterFor } from '../service/codec.js';
import { checkExternal } from '../service/connect.js';
import { credentials, externalServer } from '../service/external.js';
import { isOwnGateway } from '../service/hiding.js';
import { guestKey } from '../service/key.js';
import type { StartOptions } from './opening.js';

/** Runs preflight on this machine, and connects to the server that the shell names. */
export async function openRemoteWorker(
  request: NightRequest,
  { progress = () => {}, onPreflight }: StartOptions,
): Promise<RemoteWorker> {
  const profile = await openProfile(request);
  const external = await externalServer(profile.env);
  if (!external)
    throw new Refusal('A worker joins a Temporal server, and none is named.', 'Set TEMPORAL_ADDRESS, as for `start`.');
  await checkExternal(external);
  const dataConverter = dataConverterFor(await guestKey(profile.env), !(await isOwnGateway(external.address)));
  const { verdicts, opening } = await withJobsUntilInterrupt(profile, () =>
    runPreflight(profile, progress, { always: true }),
  );
  await rm(nightDir(profile), { recursive: true, force: true });
  onPreflight?.(verdicts);
  if (!opening) throw refusalOf(verdicts);
  if (!opening.origin.push)
    throw new Refusal('Commits pass between workers through origin, and this clone cannot push.', 'Give it access.');

  const { address, namespace } = external;
  const queue = `guest-${digest(`${hostname()} ${profile.home} ${profile.repo}`).slice(0, 10)}`;
  const connection = { address, ...(await credentials(external)) };
  const client = new Client({
    connection: await Connection.connect(connection),
    namespace,
    identity: queue,
    dataConverter,
  });
  const { team } = await belongingOf(profile);
  return new RemoteWorker({ request, profile, opening, client, queue, team, say: progress }, connection);
}
