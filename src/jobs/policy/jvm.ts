import { join } from 'node:path';
import { digest } from '../../home/digest.js';
import { privateTemp } from '../../home/private-temp.js';
import type { Profile } from '../../home/profile.js';
import type { Rule } from '../launch.js';
import { makeLink } from './neighbours.js';

interface Folders {
  /** Holds both caches. */
  folder: string;
  /** The name of Gradle's. */
  gradle: string;
  tmp: string;
}

/** Where Maven and Gradle keep what they download. */
export function jvmCaches({ settings: { sandbox } }: Profile, { folder, gradle, tmp }: Folders) {
  const env: Record<string, string> = {
    GRADLE_USER_HOME: join(folder, gradle),
    // A daemon's log holds its environment, and its entry in the registry would offer it to other jobs.
    GRADLE_OPTS: `-Dorg.gradle.daemon=false "-Dorg.gradle.daemon.registry.base=${join(tmp, 'gradle-daemon')}"`,
  };
  const rules: Rule[] = [];
  // A user who has opened their own repository keeps it.
  if (!sandbox || [...sandbox.read, ...sandbox.write].some((path) => /\.m2(\/repository)?\/?$/.test(path)))
    return { env, rules };
  // Maven takes its options apart at spaces.
  const path = /\s/.test(folder) ? join(privateTemp(), 'links', digest(folder)) : folder;
  if (path !== folder) {
    makeLink(path, folder);
    rules.push({ mode: 'link', path, target: folder });
  }
  return { env: { ...env, MAVEN_OPTS: `-Dmaven.repo.local=${join(path, 'maven')}` }, rules };
}
