export { pathsNamedBy } from '../shell/words.js';
