import { join } from 'node:path';
import { digest } from '../../home/digest.js';
import { privateTemp } from '../../home/private-temp.js';
import type { Profile } from '../../home/profile.js';
import type { Rule } from '../launch.js';
import { makeLink } from './neighbours.js';

interface Folders {
  maven: string;
  gradle: string;
  tmp: string;
}

/** Where Maven and Gradle keep what they download. */
export function jvmCaches({ settings: { sandbox } }: Profile, { maven, gradle, tmp }: Folders) {
  const env: Record<string, string> = {
    GRADLE_USER_HOME: gradle,
    // A daemon's log holds its environment, and its entry in the registry would offer it to other jobs.
    GRADLE_OPTS: `-Dorg.gradle.daemon=false "-Dorg.gradle.daemon.registry.base=${join(tmp, 'gradle-daemon')}"`,
  };
  const rules: Rule[] = [];
  // A user who has opened their own repository keeps it.
  if (!sandbox || [...sandbox.read, ...sandbox.write].some((path) => /\.m2(\/repository)?\/?$/.test(path)))
    return { env, rules };
  // Maven takes its options apart at spaces.
  const path = /\s/.test(maven) ? join(privateTemp(), 'links', digest(maven)) : maven;
  if (path !== maven) {
    makeLink(path, maven);
    rules.push({ mode: 'link', path, target: maven });
  }
  return { env: { ...env, MAVEN_OPTS: `-Dmaven.repo.local=${path}` }, rules };
}
