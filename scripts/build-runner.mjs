// A night starts the runner once per job, so what few jobs need goes into files of its own, loaded on demand.
const PARTS = ['proxy', 'macos'];

const loadOnDemand = {
  name: 'load-on-demand',
  setup(build) {
    build.onResolve({ filter: new RegExp(`^\\./(${PARTS.join('|')})\\.js$`) }, ({ path }) => ({
      path: `./runner-${path.slice(2)}`,
      external: true,
    }));
  },
};

// Importing one of Node's modules loads all that it could ever need; requiring it loads only what is used.
const asRequires = { format: 'cjs', banner: { js: 'const require = process.getBuiltinModule;' } };

export function buildRunner(bundle) {
  const options = { external: [], plugins: [loadOnDemand] };
  return Promise.all([
    bundle('runner', 'src/jobs/runner.ts', { ...options, ...asRequires }),
    ...PARTS.map((part) => bundle(`runner-${part}`, `src/jobs/runner/${part}.ts`, options)),
  ]);
}
