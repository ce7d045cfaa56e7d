export const isLinux = process.platform === 'linux';
export const testOnLinux = isLinux ? test : test.skip;
export const describeOnLinux = isLinux ? describe : describe.skip;
