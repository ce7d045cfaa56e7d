// All that the rest knows of other machines' workers.
export { fetchShared } from './commits.js';
export { packTask, unpackTask } from './task-context.js';
export { RemoteWorker } from './worker.js';
