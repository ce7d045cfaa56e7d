import { openProfile } from '../home/open.js';
import { type SandboxReport, testSandbox } from '../preflight/self-test/run.js';
import { align } from '../report/columns.js';
import { plain } from '../report/text.js';
import { type NightOptions, requestOf } from './flags.js';
import { print, say } from './output.js';

export async function sandboxDoctor(options: NightOptions): Promise<void> {
  const report = await testSandbox(await openProfile(requestOf(options)), say);
  print(options, report, plain(render(report)));
  if (report.rows.some(({ ok }) => !ok)) process.exitCode = 1;
}

function render({ machine, rows }: SandboxReport): string {
  const table = align(rows.map(({ ok, title, version }) => [ok ? 'ok' : 'FAIL', title, version]));
  const failed = rows.filter(({ ok }) => !ok);
  const details = failed.map(({ title, failure = '' }) => `${title}:\n${failure.replace(/^/gm, '  ')}`);
  return [
    machine.join('\n'),
    table.join('\n'),
    ...details,
    `${rows.length - failed.length} of ${rows.length} hold.`,
  ].join('\n\n');
}
