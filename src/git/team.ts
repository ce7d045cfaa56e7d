import { userInfo } from 'node:os';
import { resolve } from 'node:path';
import { digest } from '../domain/names.js';
import { askGit, type Repo } from './run.js';

export interface Belonging {
  /** Tells this user's checkout from another's at the same path. */
  owner: string;
  /** The same on every machine of one user, for one origin. */
  team: string;
}

export async function belongingOf(repo: Repo): Promise<Belonging> {
  const stdout = (await askGit(repo, ['config', '--get-regexp', '^(remote\\.origin\\.url|user\\.email)$'])) ?? '';
  const config = new Map(stdout.split('\n').map((line) => [line.split(' ', 1)[0], line.slice(line.indexOf(' ') + 1)]));
  const url = config.get('remote.origin.url') ?? '';
  // One machine may clone over SSH, and another over HTTPS with a token.
  const origin = (/^[^/]*:/.test(url) ? url : resolve(repo.repo, url))
    .replace(/^\w+:\/\//, '')
    .replace(/^[^/]*@/, '')
    .replace(/:(\d+\/)?/, '/')
    .replace(/(\.git)?\/*$/, '')
    .toLowerCase();
  const team = digest(`${repo.env.NIGHTSHIFT_USER || userInfo().username} ${origin}`);
  return { team, owner: `${team} ${config.get('user.email')}` };
}
