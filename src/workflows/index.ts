export { night } from './night.js';
export { task } from './task.js';
