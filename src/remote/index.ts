// All that the activities know of other machines' workers.
export { fetchShared } from './commits.js';
export { packTask, unpackTask } from './task-context.js';
