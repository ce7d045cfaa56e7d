import { createHash, generateKeyPairSync } from 'node:crypto';

const ALNUM = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';
const HEX = '0123456789abcdef';

/** Random-looking text that is the same on every run. Secrets are assembled from it, so none is committed. */
export const noise = (length, seed = '', signs = ALNUM) =>
  [...createHash('shake256', { outputLength: length }).update(`${seed}`).digest()]
    .map((byte) => signs[byte % signs.length])
    .join('');

export const fakeTokens = (seed = '') => ({
  github: `ghp_${noise(36, seed)}`,
  githubFineGrained: `github_pat_${noise(22, seed)}_${noise(59, `${seed}b`)}`,
  anthropic: `sk-ant-api03-${noise(93, seed, `${ALNUM}_-`)}AA`,
  anthropicLogin: `sk-ant-oat01-${noise(95, seed, `${ALNUM}_-`)}`,
  openai: `sk-proj-${noise(120, seed, `${ALNUM}_-`)}`,
  openaiOld: `sk-${noise(48, seed)}`,
  aws: `AKIA${noise(16, seed, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567')}`,
  google: `AIza${noise(35, seed)}`,
  slack: `xoxb-${noise(12, seed, '123456789')}-${noise(24, seed)}`,
  stripe: `sk_live_${noise(24, seed)}`,
  npm: `npm_${noise(36, seed)}`,
  gitlab: `glpat-${noise(20, seed)}`,
  huggingFace: `hf_${noise(34, seed)}`,
  sendGrid: `SG.${noise(22, seed)}.${noise(43, seed)}`,
  digitalOcean: `dop_v1_${noise(64, seed, HEX)}`,
  webToken: `eyJ${noise(30, seed)}.eyJ${noise(60, seed)}.${noise(43, seed)}`,
});

export const fakePrivateKey = (kind = 'ed25519', type = 'pkcs8') =>
  generateKeyPairSync(kind, { namedCurve: 'P-256', modulusLength: 1024 }).privateKey.export({ type, format: 'pem' });
