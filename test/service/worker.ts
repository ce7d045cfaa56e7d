// Does what the real worker does for the service, and leaves a note of what it was given.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { currentService } from '../../src/service/current.js';
import { keepPulse } from '../../src/service/pulse.js';
import { watchSupervisor } from '../../src/service/revive.js';

watchSupervisor(process.env);
const { service, client, connection } = await currentService(process.env);
const note = { service: { ...service, connection }, env: process.env, umask: process.umask() };
writeFileSync(join(process.env.NIGHTSHIFT_HOME, `worker-${process.pid}.json`), JSON.stringify(note));
await keepPulse(process.env, client);
