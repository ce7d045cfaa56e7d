import { createReadStream } from 'node:fs';
import { SaxesParser } from 'saxes';
import { countTest, emptyTally, type Status, type Tally } from './report.js';

export interface JunitCase {
  classname: string;
  name: string;
  /** The suites around it, from the outside in. */
  suites: string[];
}

const usualName = ({ classname, name }: JunitCase): string => [classname, name].filter(Boolean).join(' › ');

/** The tests in a file of JUnit XML. One that breaks off counts as an unfinished suite. */
export async function readJunitFile(file: string, nameOf = usualName): Promise<Tally> {
  const tally = emptyTally();
  const parser = new SaxesParser();
  let test: { name: string; status: Status } | undefined;
  let openSuites = 0;
  const suites: string[] = [];
  // Runners copy colour codes and other bytes that XML forbids into their reports. The parser reads on past those.
  parser.on('error', () => {});
  parser.on('opentag', ({ name, attributes }) => {
    if (isSuite(name)) [tally.recognised, openSuites] = [true, openSuites + 1];
    const { classname = '', name: title = '' } = attributes;
    if (name === 'testsuite') suites.push(title);
    if (name === 'testcase') test = { name: nameOf({ classname, name: title, suites }), status: 'passed' };
    if (test && (name === 'failure' || name === 'error')) test.status = 'failed';
    if (test && name === 'skipped') test.status = 'skipped';
  });
  parser.on('closetag', ({ name }) => {
    if (isSuite(name)) openSuites--;
    if (name === 'testsuite') suites.pop();
    if (name !== 'testcase' || !test) return;
    countTest(tally, test.status, test.name);
    test = undefined;
  });
  for await (const chunk of createReadStream(file, 'utf8')) parser.write(chunk);
  if (openSuites > 0) tally.unfinished++;
  return tally;
}

const isSuite = (name: string): boolean => name === 'testsuite' || name === 'testsuites';
