const SHIMS = {
  // `npm ci` starts by deleting every package.
  npm: `command=
for word; do
  shift
  case $command:$word in
    :ci) command=ci; set -- "$@" install --no-save ;;
    :run | :run-script | :exec) command=$word; set -- "$@" "$word" ;;
    *) set -- "$@" "$word" ;;
  esac
done`,
  // Yarn 1, which alone writes this file, would not notice that a package is missing.
  yarn: `case \${1:-install} in
  install | --*-lockfile) if [ -f node_modules/.yarn-integrity ]; then set -- "$@" --check-files; fi ;;
esac`,
};

/** Lines of shell after which an install adds only what is missing, even from inside a script or a Makefile. */
export const KEEP_PACKAGES = Object.entries(SHIMS)
  .map(
    ([name, script]) => `if NIGHTSHIFT_${name}=$(command -v ${name}); then
export NIGHTSHIFT_${name}
mkdir -p "$TMPDIR/${name}-shim"
cat > "$TMPDIR/${name}-shim/${name}" <<'SHIM'
#!/bin/sh
${script}
exec "$NIGHTSHIFT_${name}" "$@"
SHIM
chmod +x "$TMPDIR/${name}-shim/${name}"
PATH="$TMPDIR/${name}-shim:$PATH"
fi
`,
  )
  .join('');
