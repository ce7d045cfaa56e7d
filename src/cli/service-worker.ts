// The program that the supervisor keeps running.
import { runLocalWorker } from '../worker.js';

await runLocalWorker(process.env);
