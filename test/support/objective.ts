// The number is the sum of the weights.
export const PROJECT = {
  'measure.cjs': `const fs = require('node:fs');
console.log('weighing');
console.log(fs.readdirSync('src').reduce((sum, name) => sum + Number(fs.readFileSync('src/' + name)), 0) + ' KB');
console.error('warning 7: deprecated');
`,
  'src/a': '100',
  'src/b': '100',
  'src/c': '100',
};
export const flags = (target) => ['--objective', 'Make it small', '--measure', 'node measure.cjs', '--target', target];
export const fates = ({ objective }) => objective.levers.map(({ title, state, value }) => [title, state, value]);
