// Loaded on demand, while the server boots. A bundled `import()` of the CommonJS package itself would lose its names.
export { Client, Connection } from '@temporalio/client';
