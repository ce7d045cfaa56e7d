export { night } from './night.js';
export { scheduledStart } from './scheduled.js';
export { task } from './task.js';
