import { spawn } from 'node:child_process';

/** Keeps the machine from sleeping until the result is called or this process ends, where the system allows it. */
export function keepAwake(): () => void {
  const [program, args] =
    process.platform === 'darwin'
      ? ['caffeinate', ['-i', '-s']]
      : ['systemd-inhibit', ['--what=sleep:idle', '--who=Nightshift', '--why=A night has work']];
  // `cat` ends when its input closes, which even kill -9 of this process brings about.
  const child = spawn(program, [...args, 'cat'], { stdio: ['pipe', 'ignore', 'ignore'] });
  child.on('error', () => {}).unref();
  return () => child.stdin.destroy();
}
