import { z } from 'zod';
import type { GitHub } from './connect.js';
import { optional } from './errors.js';

const repositorySchema = z.object({
  full_name: z.string().optional(),
  default_branch: z.string().optional(),
  archived: z.boolean().optional(),
  parent: z.object({ full_name: z.string() }).nullish(),
});
export type Repository = z.infer<typeof repositorySchema>;

export const userSchema = z.object({ login: z.string(), type: z.string().optional() }).nullish();

export async function readRepository({ octokit }: GitHub, at: GitHub['at']): Promise<Repository> {
  return repositorySchema.parse((await octokit.repos.get(at)).data);
}

export async function readLogin({ octokit }: GitHub): Promise<string | undefined> {
  return userSchema.parse((await optional(octokit.users.getAuthenticated()))?.data)?.login;
}

/** GitHub ignores letter case in the names of users, repositories and labels. */
export const sameName = (a: string | undefined, b: string | undefined): boolean =>
  a !== undefined && a.toLowerCase() === b?.toLowerCase();
