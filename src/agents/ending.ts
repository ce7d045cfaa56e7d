import { stripVTControlCharacters } from 'node:util';
import prettyMs from 'pretty-ms';
import type { Step } from '../domain/answers.js';
import type { RunEnd } from '../domain/briefing.js';
import type { Agent } from '../domain/settings.js';
import type { JobResult } from '../jobs/spec.js';
import type { Reading } from './adapter.js';
import { checkAnswer } from './answer.js';
import { readTail } from './lines.js';
import { agentName } from './name.js';
import { installRepair } from './repairs.js';

const NOT_FOUND = 127;

/** How a run ended, from what its CLI printed and how its job did. */
export async function endOf<S extends Step>(
  agent: Agent,
  step: S,
  job: JobResult,
  reading: Reading,
): Promise<RunEnd<S>> {
  const { finished, answer, outage, failure } = reading;
  const failed = (cause: Extract<RunEnd<S>, { end: 'failed' }>['cause'], message: string): RunEnd<S> => ({
    end: 'failed',
    cause,
    message: brief(message),
  });
  if (job.end === 'killed') return failed('killed', 'It was stopped.');
  if (finished) return checkAnswer(step, step === 'ping' && agent.kind !== 'command' ? {} : answer);
  if (outage) return { end: 'unavailable', outage: { ...outage, message: brief(outage.message) } };
  if (failure) return failed(failure.cause, failure.message);
  if (job.end === 'timeout') return failed('timeout', `It outran its time limit, after ${prettyMs(job.ms)}.`);
  if (job.end === 'silent') return failed('silent', `It went silent, and was ended after ${prettyMs(job.ms)}.`);
  const stderr = await readTail(job.stderr, 800);
  if (job.exitCode === NOT_FOUND && !(await readTail(job.stdout, 100))) {
    const message = brief(`${agentName(agent)} is not installed, or not on PATH. ${stderr}`);
    return { end: 'unavailable', outage: { cause: 'missing', message, repair: installRepair(agent) } };
  }
  if (job.exitCode) return failed('crashed', `It exited with status ${job.exitCode}. ${stderr}`);
  return failed(job.end === 'lost' ? 'crashed' : 'invalid', `It ended with no answer. ${stderr}`);
}

const brief = (message: string): string => stripVTControlCharacters(message.slice(0, 1000)).trim();
