// Does what the real worker does for the service, and leaves a note of what it was given.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { currentService, watchSupervisor } from '../../src/service/current.js';

watchSupervisor(process.env);
const service = await currentService(process.env);
const note = { service, env: process.env, umask: process.umask() };
writeFileSync(join(process.env.NIGHTSHIFT_HOME, `worker-${process.pid}.json`), JSON.stringify(note));
setInterval(() => {}, 60_000);
