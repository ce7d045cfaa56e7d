import { createHash } from 'node:crypto';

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

const KEYS = {
  ed25519: ['PRIVATE KEY', 'MC4CAQAwBQYDK2VwBCIEI', 64],
  ec: ['EC PRIVATE KEY', 'MHcCAQEEI', 164],
  rsa: ['RSA PRIVATE KEY', 'MIICXAIBAAKBgQ', 812],
};

/** The label, the first bytes and the length of a real key in PEM form, around noise. */
export function fakePrivateKey(kind = 'ed25519') {
  const [label, start, length] = KEYS[kind];
  const lines = (start + noise(length - start.length, kind, `${ALNUM}+/`)).match(/.{1,64}/g);
  return [`-----BEGIN ${label}-----`, ...lines, `-----END ${label}-----`, ''].join('\n');
}
