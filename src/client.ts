/** The typed API that the CLI uses and the package exports. */

export { nightStatus } from './client/find-night.js';
export { type FollowUpOptions, followUp } from './client/follow-up.js';
export type { StartOptions } from './client/opening.js';
export { doctor, previewPlan } from './client/preview.js';
export { startNight } from './client/start.js';
export { type Steering, steerNight } from './client/steer.js';
export { watchNight } from './client/watch.js';
export type { NightRecord } from './domain/record.js';
export { Refusal } from './domain/refusal.js';
export type { Request } from './domain/request.js';
export type { Verdict } from './domain/verdict.js';
export type { NightRequest } from './home/open.js';
