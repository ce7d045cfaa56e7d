import type { Define } from './define.js';

export function followUpCommands(_command: Define): void {}
