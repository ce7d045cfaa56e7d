/**
 * Reads a Seatbelt profile, and gives a function that answers a request with 'allow', or with the error of its denial.
 * As in Seatbelt, the last matching rule wins, and rules that name the operation come before those with a wildcard.
 * A form that it does not know is an error.
 */
export function readProfile(text) {
  const [version, ...forms] = parse(text);
  if (version.join(' ') !== 'version 1') throw new Error('A profile starts with its version.');
  const rules = forms.map(toRule).reverse();
  return (operation, request = {}) => {
    for (const name of [operation, operation.replace(/-[a-z]+$/, '*'), 'default']) {
      const rule = rules.find(({ operations, matches }) => operations.includes(name) && matches(request));
      if (rule) return rule.answer;
    }
  };
}

const OPERATION =
  /^(default|file-(read|write)(\*|-data|-metadata|-unlink)|file-(ioctl|test-existence)|process-(exec|fork|info\*)|signal|mach-(lookup|priv-task-port)|ipc-posix-(shm|sem)|iokit-(open|get-properties)|system-socket|sysctl-(read|write)|user-preference-read|pseudo-tty|network-(bind|inbound|outbound))$/;

function toRule([action, ...rest]) {
  const operations = rest.filter((each) => !Array.isArray(each));
  if (!['allow', 'deny'].includes(action) || !operations.every((name) => OPERATION.test(name)))
    throw new Error(`Unknown rule: ${action} ${operations}`);
  const lists = rest.filter(Array.isArray);
  const errno = lists.find(([head]) => head === 'with')?.[2] ?? 'EPERM';
  const filters = lists.filter(([head]) => head !== 'with').map(toFilter);
  const matches = (request) => filters.length === 0 || filters.some((filter) => filter(request));
  return { operations, matches, answer: action === 'allow' ? 'allow' : errno };
}

const EQUAL =
  /^(global-name|local-name|preference-domain|sysctl-name|target|extension|socket-(domain|protocol)|iokit-registry-entry-class)$/;

function toFilter([name, ...args]) {
  const [value, second] = args;
  if (EQUAL.test(name)) return (request) => request[name] === value;
  if (name === 'sysctl-name-prefix') return (request) => request['sysctl-name']?.startsWith(value);
  if (name === 'literal') return ({ path }) => path === value;
  if (name === 'subpath') return ({ path }) => path === value || path?.startsWith(`${value}/`);
  if (name === 'regex') return ({ path = '' }) => new RegExp(value).test(path);
  if (/^(local|remote)$/.test(name) && value === 'unix-socket') return toFilter(second);
  if (/^(local|remote)$/.test(name) && value === 'ip') return addressFilter(second);
  const inner = args.map(toFilter);
  if (name === 'require-all') return (request) => inner.every((filter) => filter(request));
  if (name === 'require-any') return (request) => inner.some((filter) => filter(request));
  if (name === 'require-not') return (request) => !inner[0](request);
  throw new Error(`Unknown filter: ${name}`);
}

function addressFilter(address) {
  const [, host, port] = /^(\*|localhost):(\*|\d+)$/.exec(address);
  return (request) =>
    'port' in request && ['*', request.host].includes(host) && ['*', `${request.port}`].includes(port);
}

function parse(text) {
  const open = [[]];
  for (const [token, regex, string] of text.matchAll(/#"([^"]*)"|"((?:[^"\\]|\\.)*)"|[()]|[^\s()]+/gs)) {
    if (token === '(') open.push([]);
    else if (token === ')') open.at(-2).push(open.pop());
    else open.at(-1).push(regex ?? string?.replace(/\\(.)/gs, '$1') ?? token);
  }
  if (open.length !== 1) throw new Error('A parenthesis is not closed.');
  return open[0];
}
