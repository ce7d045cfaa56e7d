// All that the rest knows of objectives. The schema and pure rules are in domain/, and the rendering in report/.
export { measureGain } from './gain.js';
export { proposeLevers } from './levers.js';
export { changesToMeasure, openObjective, probeMeasure } from './measure.js';
export { inTurn } from './turns.js';
