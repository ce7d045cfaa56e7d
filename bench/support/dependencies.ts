/** A setup command that installs 100 MB in 10,000 files. */
export const INSTALL = `node -e "for (let n = 0; n < 10000; n++) {
  const folder = 'node_modules/p' + (n % 500) + '/lib';
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(folder + '/' + n + '.js', require('crypto').randomBytes(5000).toString('hex'));
}"`;
